"""Demo 14: two methods side by side on each test image of a run."""

from contextlib import suppress
from importlib.util import find_spec

import numpy as np
import pandas as pd
from matplotlib.backends.backend_agg import FigureCanvasAgg

from skinrepro.data.datasets import Sample
from skinrepro.demos.panel import Control, Panel, Slider
from skinrepro.demos.scenes import at_scene_size, samples_by_id
from skinrepro.demos.sketch import BLUE, WHITE, YELLOW, Sketch
from skinrepro.demos.view import View
from skinrepro.experiments.scoring import picture
from skinrepro.imaging.mask_files import read_mask
from skinrepro.imaging.scores import NAMES, score
from skinrepro.imaging.sizes import resize, size_of
from skinrepro.learning.records import weights_file
from skinrepro.methods import METHODS, segment
from skinrepro.report.cells import SIZES, size_class
from skinrepro.report.style import COLOURS, panels
from skinrepro.runs import Run
from skinrepro.runs.record import uses_shipped_weights
from skinrepro.runs.results import Results
from skinrepro.support.errors import InputError

_ANY = "any"
_ORDERS = {  # the column to sort by, and whether it rises
    "left's worst first": ("left", True),
    "left's best first": ("left", False),
    "left's lead first": ("lead", False),
    "right's lead first": ("lead", True),
    "largest lesion first": ("lesion_share", False),
    "smallest lesion first": ("lesion_share", True),
}
_OPENING = ("default", "lf-slic")


class Browser:
    """The test images of a run, one by one.

    Args:
        run: A run folder. Empty means the run that is recorded with the kit.
        data: The folder with that run's images, if the run does not know it. Without them, only scores are shown.
    """

    def __init__(self, run: str = "", data: str = "") -> None:
        self.results = Results(run) if run else Results.recorded()
        self.rows = self.results.scores()
        self.rows["size"] = size_class(self.rows["lesion_share"])
        self.samples = samples_by_id(data)
        if run and not data:
            with suppress(InputError):  # the scores of a run whose images are gone can still be browsed
                self.samples = {sample.id: sample for sample in Run.open(run).dataset.samples}
        self._boxes = self.results["detections"] if "detections" in self.results else None

    def _recorded_box(self, method: str, image_id: str) -> np.ndarray | None:
        """The box of the method's detector in the first fold, as shares of the image's sides."""
        if self._boxes is None or method not in METHODS:
            return None
        by_its_detector = self._boxes["detector"].isin(METHODS[method].networks)
        found = self._boxes[by_its_detector & (self._boxes["image_id"] == image_id) & (self._boxes["fold"] == 0)]
        return found[["left", "top", "right", "bottom"]].to_numpy()[0] if len(found) else None

    def _mask_now(self, method: str, sample: Sample) -> np.ndarray | None:
        """The method's mask, if the method can run here. A run keeps its scores, but no masks."""
        if method not in METHODS:
            return None
        is_vesals = METHODS[method].family == "vesal"
        if is_vesals and not find_spec("torch"):
            return None
        trained_by_the_run = is_vesals and not uses_shipped_weights(self.results.record)
        if not trained_by_the_run and not METHODS[method].needs_weights:
            return segment(sample.image, method)
        if all(weights_file(self.results.folder, network).exists() for network in METHODS[method].networks):
            return segment(sample.image, method, self.results.folder)
        return None

    def _overlay(self, method: str, sample: Sample) -> tuple[np.ndarray, dict[str, float] | None]:
        """The image with as much of the method's answer as can be had, and the scores of the mask that is drawn."""
        truth = read_mask(sample.mask, of=sample.image)
        image = at_scene_size(picture(sample))
        size = size_of(image)
        sketch = Sketch(image).outline(resize(truth, size), BLUE)

        box = self._recorded_box(method, sample.id)
        if box is not None and box.any():
            sketch.boxes(box * np.tile(size, 2), WHITE)
        mask = self._mask_now(method, sample)
        if mask is None:
            return sketch.pixels, None
        return sketch.outline(resize(mask, size), YELLOW).pixels, score(resize(mask, size_of(truth)), truth)

    def _paired(self, left: str, right: str) -> pd.DataFrame:
        """A row for each image that both methods scored, by id, with each one's JI and the left one's lead."""
        of_left = self.rows[self.rows["method"] == left].set_index("image_id")
        of_right = self.rows[self.rows["method"] == right].set_index("image_id")
        pairs = of_left.assign(left=of_left["JI"], right=of_right["JI"]).dropna(subset="right")
        return pairs.assign(lead=pairs["left"] - pairs["right"])

    def view(
        self,
        left: str = _OPENING[0],
        right: str = _OPENING[1],
        size: str = _ANY,
        diagnosis: str = _ANY,
        order: str = "left's worst first",
        find: str = "",
        place: int = 1,
    ) -> View:
        """Two methods on one image, above their scores.

        Args:
            left: One method.
            right: The other.
            size: A name in `SIZES`, or "any".
            diagnosis: A diagnosis, or "any".
            order: How the images are sorted by their recorded scores, as in "left's worst first".
            find: An image's id or a part of it. It is looked for among all images, whatever the filters say.
            place: The image's place in that order, from 1. Any number past the last shows the last.
        """
        pairs = self._paired(left, right)
        wanted = find.strip()
        if wanted:
            pairs = pairs[pairs.index.astype(str).str.contains(wanted, case=False, regex=False)]
        if not wanted and size != _ANY:
            pairs = pairs[pairs["size"] == size]
        if not wanted and diagnosis != _ANY:
            pairs = pairs[pairs["diagnosis"] == diagnosis]
        if pairs.empty:
            return View({}, f"No test image has {wanted!r} in its id." if wanted else "No image fits these filters.")

        column, rises = _ORDERS[order]
        pairs = pairs.sort_values(column, ascending=rises, kind="stable")
        place = min(place, len(pairs))
        image_id = pairs.index[place - 1]
        text = (
            f"{image_id} is {place} of {len(pairs)}. Over this list, "
            f"the recorded mean JI is {pairs['left'].mean():.3f} for {left} "
            f"and {pairs['right'].mean():.3f} for {right} ({self.results.caption})."
        )

        pictures, table = self._side_by_side(image_id, {"Left": left, "Right": right})
        key = {"true border": BLUE, "the method's border": YELLOW, "recorded box": WHITE}
        if not pictures:
            pictures = {"Each dot is an image, and the ring marks this one": _scatter(pairs, image_id, left, right)}
            key = {}
            text += " To see these images, set the parameter data to their folder."
        return View(pictures, text, key, highest={"place": len(pairs)}, table=table)

    def _side_by_side(self, image_id: str, methods: dict[str, str]) -> tuple[dict[str, np.ndarray], pd.DataFrame]:
        """Each method's picture, if the image is at hand; and a table in which each mask has its own scores."""
        recorded = self.rows[self.rows["image_id"] == image_id].set_index("method")
        pictures = {}
        lines = []
        for side, method in methods.items():
            lines.append({"method": method, "mask": "recorded", **recorded.loc[method, list(NAMES)]})
            if image_id not in self.samples:
                continue
            overlay, scores = self._overlay(method, self.samples[image_id])
            if scores is None:
                pictures[f"{side}: {method}, whose mask was not kept"] = overlay
            else:
                pictures[f"{side}: {method}, JI {scores['JI']:.3f}"] = overlay
                lines.append({"method": method, "mask": "drawn above", **scores})
        table = pd.DataFrame(lines, columns=["method", "mask", *NAMES])
        table[list(NAMES)] = table[list(NAMES)].map("{:.3f}".format)
        return pictures, table

    def panel(self) -> Panel:
        """The live panel, with a control for each parameter of `view`."""
        methods = sorted(set(self.rows["method"]))
        controls: dict[str, Control] = {
            "left": sorted(methods, key=lambda method: method != _OPENING[0]),
            "right": sorted(methods, key=lambda method: method != _OPENING[1]),
            "order": list(_ORDERS),
            "size": [_ANY, *SIZES],
            "diagnosis": [_ANY, *sorted(set(self.rows["diagnosis"]))],
            "find": "an id, then Enter",
            "place": Slider(1, self.rows["image_id"].nunique(), step=1, first=1),
        }
        return Panel(self.view, controls)


def _scatter(pairs: pd.DataFrame, image_id: str, left: str, right: str) -> np.ndarray:
    """One method's JI against the other's, as an RGB picture."""
    figure, (ax,) = panels(size=(6, 3))
    figure.set_dpi(160)
    ax.plot([0, 1], [0, 1], color="grey")
    ax.scatter(pairs["left"], pairs["right"], s=14, color=COLOURS[0], alpha=0.5, linewidths=0)
    ax.scatter(*pairs.loc[image_id, ["left", "right"]], s=220, facecolors="none", edgecolors=COLOURS[1], linewidths=3)
    ax.set_xlabel(f"JI of {left}", fontsize=13, parse_math=False)
    ax.set_ylabel(f"JI of {right}", fontsize=13, parse_math=False)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return np.asarray(canvas.buffer_rgba())[..., :3]
