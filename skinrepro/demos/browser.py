"""Browse per-image results: filter, sort, and see an image's masks where it is present."""

from pathlib import Path

import numpy as np

from skinrepro.data.layouts import open_dataset
from skinrepro.demos.lessons import View
from skinrepro.demos.widgets import SIDE, Panel
from skinrepro.experiments.scoring import with_truth
from skinrepro.imaging import drawing
from skinrepro.imaging.scores import NAMES
from skinrepro.imaging.sizes import resize, size_of, with_long_side
from skinrepro.learning.records import weights_file
from skinrepro.methods import METHODS, segment
from skinrepro.report.cells import SIZES, size_class
from skinrepro.runs.results import Results

_ORDERS = {
    f"{name}, {word} first": (name, word == "lowest")
    for name in ("JI", "DC", "AC", "SE", "SP", "lesion_share")
    for word in ("lowest", "highest")
}


class Browser:
    def __init__(self, run: str = "", data: str = "") -> None:
        """`run` is a run folder (default: the recorded run); `data` the folder with its images."""
        self.results = Results(run) if run else Results.recorded()
        self.rows = self.results.scores()
        self.rows["size"] = size_class(self.rows["lesion_share"])
        self.samples = {sample.id: sample for sample in open_dataset(data).samples} if data else {}
        self.boxes = self.results["detections"].query("fold == 0").set_index(["detector", "image_id"]).sort_index()

    def _overlay(self, method: str, image_id: str) -> tuple[np.ndarray, str]:
        if image_id not in self.samples:
            return np.full((2, SIDE, 3), 255, np.uint8), "Set `data` to the folder with these images to see them."
        image, truth = with_truth(self.samples[image_id])
        size, networks = (
            with_long_side(size_of(image), SIDE),
            METHODS[method].networks if method in METHODS and METHODS[method].needs_weights else (),
        )
        painted, text = drawing.contour(resize(image, size), resize(truth, size)), "Truth green"
        if len(networks) == 2:
            box = self.boxes.loc[[(networks[0], image_id)], ["left", "top", "right", "bottom"]].to_numpy()[0]
            painted, text = drawing.box(painted, box * (size * 2)), f"{text}, recorded box blue"
        weights: Path | None = self.results.folder if networks else None
        if method != "two-stage-true-box" and all(
            weights_file(self.results.folder, name).exists() for name in networks
        ):
            painted, text = (
                drawing.contour(painted, resize(segment(image, method, weights), size), drawing.RED),
                f"{text}, {method} red",
            )
        return painted, f"{image_id}. {text}."

    def view(
        self,
        method: str = "default",
        size: str = "any",
        diagnosis: str = "any",
        order: str = "JI, lowest first",
        place: int = 1,
    ) -> View:
        rows = self.rows[self.rows["method"] == method]
        for column, wanted in (("size", size), ("diagnosis", diagnosis)):
            rows = rows if wanted == "any" else rows[rows[column] == wanted]
        rows = rows.sort_values(_ORDERS[order][0], ascending=_ORDERS[order][1])
        page = rows.iloc[min(place, len(rows)) - 1 :][:6]
        picture, legend = self._overlay(method, page["image_id"].iloc[0] if len(page) else "")
        if rows.empty:
            return picture, "No image fits these filters."
        table = page[["image_id", *NAMES, "lesion_share", "diagnosis"]].to_string(
            index=False, float_format="{:.3f}".format
        )
        return (
            picture,
            f"{legend}\n{len(rows)} images, mean JI {rows['JI'].mean():.3f} ({self.results.caption})\n\n{table}",
        )

    def panel(self) -> Panel:
        choices = {"method": sorted(set(self.rows["method"])), "size": ["any", *SIZES]}
        choices |= {"diagnosis": ["any", *sorted(set(self.rows["diagnosis"]))], "order": list(_ORDERS)}
        return Panel(self.view, {**choices, "place": (1, self.rows["image_id"].nunique(), 1, 1)})
