"""Demo 16: what `compare` makes of a known change, and of two photographs."""

from skinrepro.batch.comparing.pictures import LEGEND, change_picture
from skinrepro.change.comparison import compare
from skinrepro.change.growth import follow_up
from skinrepro.change.painting import paint
from skinrepro.change.result import Comparison
from skinrepro.demos.scenes import Scene
from skinrepro.demos.sketch import YELLOW, Sketch
from skinrepro.demos.view import View


def _view_of(result: Comparison) -> View:
    """Both visits with the borders that were measured, and the map if there is one."""
    frame = result.frame
    text = f"Finding: {result.summary()}."
    if frame is None:
        before, after = (Sketch(visit.image).outline(visit.lesion, YELLOW) for visit in result.visits)
        return View({"Before": before.pixels, "After, not aligned": after.pixels}, text, {"border": YELLOW})

    pictures = {}
    for title, image, lesion in zip(("Before", "After, aligned"), frame.images, frame.lesions, strict=True):
        pictures[title] = Sketch(image * frame.in_view[..., None]).outline(lesion, YELLOW).pixels
    if result.change_map is None:
        return View(pictures, text, {"border": YELLOW})
    pictures["Change map"] = Sketch(change_picture(frame, result.change_map)).pixels
    key = {"border": YELLOW, "darker": LEGEND["darker"], "paler": LEGEND["paler"]}
    return View(pictures, f"{text} Stripes were not assessed.", key)


def painted_change(scene: Scene, change: str, strength: float) -> View:
    """Paint a change, retake the picture with another camera and light, and compare it with the first.

    Args:
        scene: The image, which must show a lesion.
        change: A name in `painting.PAINTERS`.
        strength: 0 changes nothing but the camera, and 1 is meant to be clearly visible.
    """
    painted, lesion = paint(scene.image, scene.truth, change, strength)
    retaken = follow_up(painted, lesion, factor=1)
    return _view_of(compare(scene.image, retaken.image))


def two_visits(before: Scene, after: Scene) -> View:
    """Compare any two images, with the shipped model's borders."""
    view = _view_of(compare(before.photograph, after.photograph))
    return View(view.pictures, f"{view.text} [{before.name}; {after.name}]", view.key)
