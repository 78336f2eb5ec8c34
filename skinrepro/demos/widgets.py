"""The teaching demos by name, as live panels or as still pictures."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from ipywidgets import FileUpload

from skinrepro.demos.lessons import detection, metrics, registration, superpixels
from skinrepro.demos.panel import Control, Panel, Slider, first_value
from skinrepro.demos.scenes import PHANTOMS, SIDE_PX, Scene, View, scene_named, scene_names, uploaded_scene
from skinrepro.report.style import Shown, captioned, picture_grid, rendered
from skinrepro.sp_sift.distortions import KINDS
from skinrepro.sp_sift.features import DESCRIBERS

_STILL_WIDTH_INCHES = 8
_CAPTION_INCHES = 0.5


@dataclass(frozen=True)
class Demo:
    """A lesson and its controls.

    Attributes:
        draw: The lesson. It takes the scene, if it needs one, and then each control's value by name.
        needs: Whether it works on an image, on an image with a lesion, or draws its own shapes.
        controls: Its sliders and menus, by the names of its parameters.
    """

    draw: Callable[..., View]
    needs: Literal["image", "lesion", "nothing"]
    controls: dict[str, Control]

    def view(self, scene: Scene, **values: Any) -> View:
        """The picture and its text. A control that is given no value has the one that it opens with."""
        values = {name: first_value(control) for name, control in self.controls.items()} | values
        if self.needs == "nothing":
            return self.draw(**values)
        if self.needs == "lesion" and not scene.truth.any():
            return scene.image, f"This demo needs a lesion, and the mask is empty. [{scene.label}]"
        picture, text = self.draw(scene, **values)
        return picture, f"{text} [{scene.label}]"


DEMOS = {
    "seeding": Demo(
        superpixels.seeding,
        needs="image",
        controls={
            "count": Slider(20, 800, step=10, first=150),
            "compactness": Slider(1, 40, step=1, first=10),
            "spread": Slider(0.02, 0.5, step=0.02, first=0.1),
        },
    ),
    "labelling": Demo(
        superpixels.labelling,
        needs="image",
        controls={"step": Slider(0, 15, step=1, first=2), "alpha": Slider(0.01, 0.99, step=0.01, first=0.91)},
    ),
    "anchors": Demo(
        detection.anchor_labels,
        needs="lesion",
        controls={"patch": Slider(1, 4, step=1, first=3), "positive_iou": Slider(0.4, 0.95, step=0.05, first=0.7)},
    ),
    "nms": Demo(detection.suppression, needs="lesion", controls={"nms_iou": Slider(0.0, 1.0, step=0.05, first=0.5)}),
    "dilation": Demo(
        detection.receptive_field,
        needs="image",
        controls={"layers": Slider(1, 6, step=1, first=4), "factor": Slider(1, 4, step=1, first=2)},
    ),
    "box": Demo(
        detection.moved_box,
        needs="lesion",
        controls={"shift": Slider(-1.0, 1.0, step=0.05, first=0.2), "zoom": Slider(0.3, 2.0, step=0.05, first=1.0)},
    ),
    "matching": Demo(
        registration.matching,
        needs="image",
        controls={
            "describer": list(DESCRIBERS),
            "distortion": list(reversed(KINDS)),
            "strength": Slider(0.0, 1.5, step=0.1, first=0.5),
        },
    ),
    "descriptor": Demo(
        registration.descriptor_view,
        needs="image",
        controls={"point": Slider(0, registration.LAST_POINT, step=1, first=5)},
    ),
    "growth": Demo(registration.hidden_growth, needs="lesion", controls={"percent": Slider(0, 50, step=5, first=20)}),
    "overlap": Demo(
        metrics.overlap_scores,
        needs="nothing",
        controls={
            "lesion_percent": Slider(0.5, 40.0, step=0.5, first=2.0),
            "shift": Slider(0.0, 1.0, step=0.05, first=0.4),
        },
    ),
    "pooling": Demo(
        metrics.pooled_scores,
        needs="nothing",
        controls={
            "small_percent": Slider(0.5, 40.0, step=0.5, first=1.0),
            "small_shift": Slider(0.0, 1.0, step=0.05, first=0.7),
        },
    ),
}


def interact(name: str, data: str = "") -> Panel:
    """A demo's live panel, which offers phantoms and takes uploads.

    Args:
        name: A name in `DEMOS`.
        data: A dataset's folder, to offer some of its images as well.
    """
    demo = DEMOS[name]
    if demo.needs == "nothing":
        return Panel(demo.draw, demo.controls)

    uploads: dict[str, Scene] = {}

    def draw(image: str, **values: Any) -> View:
        scene = uploads[image] if image in uploads else scene_named(image, data)
        return demo.view(scene, **values)

    button = FileUpload(accept="image/*", description="Your image")
    panel = Panel(draw, {"image": scene_names(data), **demo.controls}, extras=[button])

    def receive(_change: Any) -> None:
        for file in button.value:
            try:
                scene = uploaded_scene(file["name"], bytes(file["content"]))
            except Exception as error:  # as in `Panel.redraw`, Jupyter would only log it
                panel.show_failure(str(error) or type(error).__name__)
                return
            label = f"upload {len(uploads) + 1}: {file['name']}"
            uploads[label] = scene
            menu = panel.controls["image"]
            menu.options = [*menu.options, label]
            menu.value = label

    button.observe(receive, "value")
    return panel


def as_picture(title: str, view: View) -> Shown:
    """A picture with its line of text below it, as a notebook output."""
    picture, text = view
    height, width = picture.shape[:2]
    aspect = height / max(width, 2 * SIDE_PX)  # one scene alone is drawn as large as each of a pair
    figure = picture_grid([("", picture)], columns=1)
    figure.set_size_inches(_STILL_WIDTH_INCHES, _STILL_WIDTH_INCHES * aspect + _CAPTION_INCHES)
    return Shown(title, picture=rendered(captioned(figure, text), "jpeg"))


def still(name: str, **values: Any) -> Shown:
    """A demo as a plain picture, which also shows where widgets do not run.

    Args:
        name: A name in `DEMOS`.
        **values: The values of any of its controls.
    """
    view = DEMOS[name].view(scene_named(PHANTOMS[0]), **values)
    return as_picture(f"{name} demo", view)
