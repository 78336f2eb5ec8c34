"""The teaching demos by name, as live panels or as still pictures."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

from skinrepro.change.painting import PAINTERS
from skinrepro.demos.lessons import change, detection, metrics, registration, superpixels, two_stage
from skinrepro.demos.panel import Control, Panel, Slider, first_value
from skinrepro.demos.scenes import LATER, PHANTOMS, Scene, scene_named
from skinrepro.demos.sketch import Sketch
from skinrepro.demos.uploads import ALBUM
from skinrepro.demos.view import View
from skinrepro.report.style import Shown
from skinrepro.sp_sift.distortions import KINDS
from skinrepro.sp_sift.features import DESCRIBERS
from skinrepro.support.errors import UsageError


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

    def view(self, image: Scene, **values: Any) -> View:
        """What the lesson shows. A control that is given no value has the one that it opens with."""
        values = {name: first_value(control) for name, control in self.controls.items()} | values
        if self.needs == "nothing":
            return self.draw(**values)
        if self.needs == "lesion" and not image.truth.any():
            view = View({"The image": Sketch(image.image).pixels}, "This demo needs a lesion, and the mask is empty.")
        else:
            view = self.draw(image, **values)
        return replace(view, text=f"{view.text} [{image.label}]")


DEMOS = {
    "seeding": Demo(
        superpixels.seeding,
        needs="image",
        controls={
            "count": Slider(20, 800, step=10, first=150),
            "compactness": Slider(1, 40, step=1, first=10),
            "spread": Slider(0.02, 0.3, step=0.02, first=0.1),
        },
    ),
    "labelling": Demo(
        superpixels.labelling,
        needs="image",
        controls={"step": Slider(0, 15, step=1, first=2), "alpha": Slider(0.01, 0.91, step=0.1, first=0.91)},
    ),
    "anchors": Demo(
        detection.anchor_labels,
        needs="lesion",
        controls={"patch": Slider(1, 4, step=1, first=3), "positive_iou": Slider(0.4, 0.7, step=0.05, first=0.7)},
    ),
    "nms": Demo(detection.suppression, needs="lesion", controls={"nms_iou": Slider(0.2, 0.8, step=0.05, first=0.5)}),
    "dilation": Demo(
        detection.receptive_field,
        needs="image",
        controls={"layers": Slider(1, detection.MOST_LAYERS, step=1, first=3), "factor": Slider(1, 4, step=1, first=2)},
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
        controls={"point": Slider(0, registration.LAST_POINT, step=1, first=0)},
    ),
    "growth": Demo(
        registration.hidden_growth,
        needs="lesion",
        controls={"percent": Slider(0, 50, step=5, first=20), "points": ["in the lesion", "anywhere"]},
    ),
    "overlap": Demo(
        metrics.overlap_scores,
        needs="nothing",
        controls={
            "lesion_percent": Slider(0.5, 25.0, step=0.5, first=2.0),
            "shift": Slider(0.0, 1.0, step=0.05, first=0.4),
        },
    ),
    "pooling": Demo(
        metrics.pooled_scores,
        needs="nothing",
        controls={
            "small_percent": Slider(0.5, 25.0, step=0.5, first=1.0),
            "small_shift": Slider(0.0, 1.0, step=0.05, first=0.7),
        },
    ),
    "detector": Demo(two_stage.first_stage, needs="image", controls={"proposal": Slider(1, 8, step=1, first=1)}),
    "skinnet": Demo(
        two_stage.second_stage,
        needs="image",
        controls={"shift": Slider(-0.5, 0.5, step=0.05, first=0.0), "zoom": Slider(0.5, 2.0, step=0.1, first=1.0)},
    ),
    "change": Demo(
        change.painted_change,
        needs="lesion",
        controls={
            "change": sorted(PAINTERS, key=lambda kind: kind != "dark blotch"),  # that one comes first
            "strength": Slider(0.0, 2.0, step=0.25, first=1.0),
        },
    ),
}


def _demo_named(name: str) -> Demo:
    if name not in DEMOS:
        raise UsageError(f"There is no demo {name!r}. Choose one of {', '.join(DEMOS)}.")
    return DEMOS[name]


def interact(name: str, data: str = "", **first: float) -> Panel:
    """A demo's live panel, which offers phantoms and takes uploads.

    Args:
        name: A name in `DEMOS`.
        data: A dataset's folder, to offer some of its images as well.
        **first: Other values for its sliders to open with.
    """
    demo = _demo_named(name)
    if demo.needs == "nothing":
        panel = Panel(demo.draw, demo.controls)
    else:
        panel = ALBUM.panel(demo.view, {"image": PHANTOMS}, demo.controls, data)
    for control, value in first.items():
        panel.controls[control].value = value
    return panel


def two_visits() -> Panel:
    """The live panel that compares two images, each a phantom or an upload."""
    later = [name + LATER for name in PHANTOMS]
    return ALBUM.panel(change.two_visits, {"before": PHANTOMS, "after": later}, {})


def still(name: str, **values: Any) -> Shown:
    """A demo on its first phantom as a plain picture, with no controls.

    Args:
        name: A name in `DEMOS`.
        **values: The values of any of its controls.
    """
    view = _demo_named(name).view(scene_named(PHANTOMS[0]), **values)
    return Shown(f"{name} demo", picture=view.still())
