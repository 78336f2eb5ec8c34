"""The controls around the teaching demos."""

import inspect
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from html import escape
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from skinrepro.data.layouts import open_dataset
from skinrepro.data.phantoms import phantom
from skinrepro.demos import lessons
from skinrepro.demos.lessons import Scene, View
from skinrepro.experiments.scoring import spread_out, with_truth
from skinrepro.imaging.decoding import as_image
from skinrepro.imaging.encoding import encoded
from skinrepro.imaging.sizes import resize, size_of, with_long_side
from skinrepro.methods import segment
from skinrepro.report.style import Shown, captioned, picture_grid, rendered
from skinrepro.sp_sift.distortions import KINDS
from skinrepro.sp_sift.features import DESCRIBERS
from skinrepro.support.errors import InputError

SIDE = 384
Control = tuple[float, float, float, float] | list[str]  # (lowest, highest, step, first value), or choices


@dataclass(frozen=True)
class Demo:
    draw: Callable[..., View]
    controls: dict[str, Control]

    @property
    def has_scene(self) -> bool:
        return "scene" in inspect.signature(self.draw).parameters

    def view(self, scene: Scene, **values: Any) -> View:
        first = {name: c[0] if isinstance(c, list) else c[3] for name, c in self.controls.items()}
        picture, text = self.draw(*[scene] * self.has_scene, **(first | values))
        return picture, f"{text} [{scene.label}]" if self.has_scene else text


DEMOS = {
    "seeding": Demo(
        lessons.seeding,
        {"count": (20, 800, 10, 150), "compactness": (1, 40, 1, 10), "spread": (0.02, 0.5, 0.02, 0.1)},
    ),
    "labelling": Demo(lessons.labelling, {"step": (0, 15, 1, 2), "alpha": (0.01, 0.99, 0.01, 0.91)}),
    "anchors": Demo(lessons.anchor_labels, {"patch": (1, 4, 1, 3), "positive_iou": (0.4, 0.95, 0.05, 0.7)}),
    "nms": Demo(lessons.suppression, {"nms_iou": (0.0, 1.0, 0.05, 0.5)}),
    "dilation": Demo(lessons.receptive_field, {"layers": (1, 6, 1, 4), "factor": (1, 4, 1, 2)}),
    "box": Demo(lessons.moved_box, {"shift": (-1.0, 1.0, 0.05, 0.2), "zoom": (0.3, 2.0, 0.05, 1.0)}),
    "matching": Demo(
        lessons.matching,
        {"describer": list(DESCRIBERS), "distortion": list(KINDS[::-1]), "strength": (0.0, 1.5, 0.1, 0.5)},
    ),
    "descriptor": Demo(lessons.descriptor_view, {"point": (0, 30, 1, 5)}),
    "growth": Demo(lessons.hidden_growth, {"percent": (0, 50, 5, 20)}),
    "overlap": Demo(lessons.overlap_scores, {"lesion_percent": (0.5, 40.0, 0.5, 2.0), "shift": (0.0, 1.0, 0.05, 0.4)}),
    "pooling": Demo(
        lessons.pooled_scores, {"small_percent": (0.5, 40.0, 0.5, 1.0), "small_shift": (0.0, 1.0, 0.05, 0.7)}
    ),
}


_dataset = cache(open_dataset)


@cache
def scene_named(name: str, data: str = "") -> Scene:
    """A phantom ("phantom 3"), or an image id of the dataset in `data`."""
    if name.startswith("phantom "):
        drawn = phantom(int(name.split()[1]), (SIDE, SIDE * 3 // 4))
        return Scene(drawn.image, drawn.mask, f"synthetic {name}")
    image, truth = with_truth(next(sample for sample in _dataset(data).samples if sample.id == name))
    size = with_long_side(size_of(image), SIDE)
    return Scene(resize(image, size), resize(truth, size), name)


def uploaded_scene(name: str, content: bytes) -> Scene:
    """An upload goes no further than the kernel. With no true mask, the shipped model's stands in."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / f"upload{Path(name).suffix}"
        path.write_bytes(content)
        try:
            image = as_image(path)
        except InputError as error:
            raise InputError(str(error).replace(str(path), name)) from None
    image = resize(image, with_long_side(size_of(image), SIDE))
    return Scene(image, segment(image), f"{name}; its mask is the model's")


def _control(name: str, control: Control) -> widgets.Widget:
    look = {"description": name.replace("_", " "), "style": {"description_width": "8em"}}
    if isinstance(control, list):
        return widgets.Dropdown(options=control, **look)
    low, high, step, value = control
    slider = widgets.IntSlider if isinstance(step, int) else widgets.FloatSlider
    return slider(value, min=low, max=high, step=step, continuous_update=False, **look)


class Panel(widgets.VBox):
    """Controls above a picture and a line of text, which `draw` renews from the controls' values."""

    def __init__(self, draw: Callable[..., View], controls: dict[str, Control], extras: tuple = ()) -> None:
        self.draw, self.controls = draw, {name: _control(name, control) for name, control in controls.items()}
        self.picture, self.text = (
            widgets.Image(format="jpeg", layout={"max_width": "768px", "align_self": "flex-start"}),
            widgets.HTML(),
        )
        for control in self.controls.values():
            control.observe(lambda _: self.redraw(), "value")
        super().__init__(
            [
                widgets.Box([*self.controls.values(), *extras], layout={"flex_flow": "row wrap"}),
                self.picture,
                self.text,
            ]
        )
        self.redraw()

    def redraw(self) -> None:
        picture, text = self.draw(**{name: control.value for name, control in self.controls.items()})
        self.picture.value, self.text.value = (
            encoded(picture),
            f"<pre style='line-height:1.4;white-space:pre-wrap'>{escape(text)}</pre>",
        )

    def __repr__(self) -> str:
        return "An interactive panel. Run this notebook in JupyterLab to use it."


def interact(name: str, data: str = "") -> Panel:
    """A demo's panel: on phantoms, on images of the dataset in `data`, or on an upload."""
    demo, uploads = DEMOS[name], dict[str, Scene]()
    real = [sample.id for sample in spread_out(_dataset(data).samples, 20)] if data else []

    def draw(image: str = "phantom 1", **values: Any) -> View:
        return demo.view(uploads.get(image) or scene_named(image, data), **values)

    if not demo.has_scene:
        return Panel(draw, demo.controls)
    button = widgets.FileUpload(accept="image/*", description="Your image")
    panel = Panel(
        draw,
        {"image": [f"phantom {n}" for n in (3, 1, 2, 4, 5, 6, 7, 8, 9)] + real} | demo.controls,
        (button,),
    )

    def receive(_: Any) -> None:
        for file in button.value:
            try:
                uploads[key := f"upload {len(uploads) + 1}"] = uploaded_scene(file["name"], bytes(file["content"]))
            except InputError as error:
                panel.text.value = escape(str(error))
            else:
                choice = panel.controls["image"]
                choice.options, choice.value = [*choice.options, key], key

    button.observe(receive, "value")
    return panel


def as_picture(title: str, view: View) -> Shown:
    figure = picture_grid([("", view[0])], 1)
    figure.set_size_inches(8, 8 * view[0].shape[0] / max(view[0].shape[1], 2 * SIDE) + 0.5)
    return Shown(title, picture=rendered(captioned(figure, view[1]), "jpeg"))


def still(name: str, **values: Any) -> Shown:
    """A demo as a plain picture, which also shows where widgets do not run."""
    return as_picture(f"{name} demo", DEMOS[name].view(scene_named("phantom 3"), **values))
