"""Demo 14: filter and sort a run's per-image scores, and see an image's masks where the image is at hand."""

import numpy as np
import pandas as pd

from skinrepro.data.datasets import Sample
from skinrepro.demos.panel import Control, Panel, Slider
from skinrepro.demos.scenes import SIDE_PX, View, at_scene_size, samples_by_id
from skinrepro.imaging import drawing
from skinrepro.imaging.decoding import read_image
from skinrepro.imaging.mask_files import read_mask
from skinrepro.imaging.scores import NAMES, score
from skinrepro.imaging.sizes import resize, size_of
from skinrepro.learning.records import weights_file
from skinrepro.methods import METHODS, segment
from skinrepro.report.cells import SIZES, size_class
from skinrepro.runs.results import Results

_ANY = "any"
_PAGE_ROWS = 6
_NO_PICTURE = np.full((2, SIDE_PX, 3), 255, np.uint8)
_ORDERS = [
    f"{column}, {end} first"
    for column in ("JI", "DC", "AC", "SE", "SP", "lesion_share")
    for end in ("lowest", "highest")
]


class Browser:
    """The test images of a run, one by one.

    Args:
        run: A run folder. Empty means the run that is recorded with the kit.
        data: The folder with that run's images. Without it, only the scores are shown.
    """

    def __init__(self, run: str = "", data: str = "") -> None:
        self.results = Results(run) if run else Results.recorded()
        self.rows = self.results.scores()
        self.rows["size"] = size_class(self.rows["lesion_share"])
        self.samples = samples_by_id(data)
        self._boxes = None
        if "detections" in self.results:
            self._boxes = self.results["detections"]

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
        if METHODS[method].family != "vesal" and not METHODS[method].needs_weights:  # a run scores its own networks
            return segment(sample.image, method)
        if all(weights_file(self.results.folder, network).exists() for network in METHODS[method].networks):
            return segment(sample.image, method, self.results.folder)
        return None

    def _overlay(self, row: pd.Series) -> View:
        """One image with its true border, and with as much of the method's answer as can be had."""
        method = row["method"]
        image_id = row["image_id"]
        if image_id not in self.samples:
            return _NO_PICTURE, "Set `data` to the folder with these images to see them."
        sample = self.samples[image_id]
        truth = read_mask(sample.mask, of=sample.image)
        picture = at_scene_size(read_image(sample.image))
        size = size_of(picture)
        picture = drawing.contour(picture, resize(truth, size))
        legend = f"{image_id}. Green: the truth."

        box = self._recorded_box(method, image_id)
        if box is not None:
            picture = drawing.box(picture, box * np.tile(size, 2))
            legend += " Blue: the recorded box."

        mask = self._mask_now(method, sample)
        if mask is None:
            return picture, f"{legend} The mask of {method} was not kept, and cannot be computed here."
        # Another copy of the image, another release or a mean over folds would each give another score.
        jaccard = score(resize(mask, size_of(truth)), truth)["JI"]
        legend += f" Red: {method}, computed just now, with JI {jaccard:.3f}. The run recorded {row['JI']:.3f}."
        return drawing.contour(picture, resize(mask, size), drawing.RED), legend

    def view(
        self,
        method: str = "default",
        size: str = _ANY,
        diagnosis: str = _ANY,
        order: str = "JI, lowest first",
        place: int = 1,
    ) -> View:
        """One image, above the recorded scores of it and of the next few.

        Args:
            method: Whose scores to list.
            size: A name in `SIZES`, or "any".
            diagnosis: A diagnosis, or "any".
            order: A column and an end to start from, as in "JI, lowest first".
            place: The image's place in that order, from 1.
        """
        rows = self.rows[self.rows["method"] == method]
        if size != _ANY:
            rows = rows[rows["size"] == size]
        if diagnosis != _ANY:
            rows = rows[rows["diagnosis"] == diagnosis]
        if rows.empty:
            return _NO_PICTURE, "No image fits these filters."

        column, end = order.split(", ")
        rows = rows.sort_values(column, ascending=end == "lowest first")
        first = min(place, len(rows)) - 1
        page = rows.iloc[first : first + _PAGE_ROWS]

        picture, legend = self._overlay(page.iloc[0])
        heading = f"As recorded: {len(rows)} images, mean JI {rows['JI'].mean():.3f} ({self.results.caption})"
        columns = ["image_id", *NAMES, "lesion_share", "diagnosis"]
        table = page[columns].to_string(index=False, float_format="{:.3f}".format)
        return picture, f"{legend}\n{heading}\n\n{table}"

    def panel(self) -> Panel:
        """The live panel, with a control for each parameter of `view`."""
        controls: dict[str, Control] = {
            "method": sorted(set(self.rows["method"])),
            "size": [_ANY, *SIZES],
            "diagnosis": [_ANY, *sorted(set(self.rows["diagnosis"]))],
            "order": _ORDERS,
            "place": Slider(1, self.rows["image_id"].nunique(), step=1, first=1),
        }
        return Panel(self.view, controls)
