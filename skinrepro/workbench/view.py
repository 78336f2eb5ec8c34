"""A correction as it is seen on the screen, and the way from screen pixels back to the photograph's."""

from functools import cached_property

import cv2
import numpy as np

from skinrepro.batch.correcting.correction import Correction
from skinrepro.batch.correcting.edits import Patch, Point, Stroke
from skinrepro.imaging import drawing
from skinrepro.imaging.decoding import read_reduced
from skinrepro.imaging.geometry import diameter
from skinrepro.imaging.masks import grow, outlines
from skinrepro.imaging.sizes import resize, size_of, with_long_side
from skinrepro.superpixels import slic

SIDE_PX = 800  # of the picture on the screen
_PATCHES = 500  # about 30 px across on the screen: small enough to follow a border, large enough to hit
_TINT = 0.12  # enough to tell inside from outside, and too little to hide the pigment


class View:
    """One photograph at the screen's size. Screen points are (x, y) from the picture's top left corner."""

    def __init__(self, correction: Correction) -> None:
        self.correction = correction
        image, full_size = read_reduced(correction.photograph, SIDE_PX, at_least=SIDE_PX)
        self._image = resize(image, with_long_side(full_size, SIDE_PX))
        self._full_per_screen = np.divide(full_size, size_of(self._image))

    def in_photograph(self, screen_points: np.ndarray) -> list[Point]:
        """Screen points (N, 2) in the photograph's pixels, which count from the centre of the first."""
        return (screen_points * self._full_per_screen - 0.5).round(2).tolist()

    def stroke(self, screen_points: np.ndarray, radius_px: float, is_lesion: bool) -> Stroke:
        """The edit of a brush whose radius is given in screen pixels."""
        return Stroke(self.in_photograph(screen_points), radius_px * self._full_per_screen.mean(), is_lesion)

    @cached_property
    def _patches(self) -> np.ndarray:
        return slic(self._image, _PATCHES)

    def _mask(self) -> np.ndarray:
        return resize(self.correction.mask, size_of(self._image))

    def patch_at(self, screen_point: np.ndarray) -> Patch:
        """The edit of a click: its superpixel joins the lesion if the click was on skin, and otherwise leaves it."""
        last_pixel = np.subtract(size_of(self._image), 1)
        column, row = screen_point.clip(0, last_pixel).astype(int)
        patch = self._patches == self._patches[row, column]
        border = outlines(grow(patch, 1))[0][:, 0]  # grown, so that no crack is left between neighbours
        corners = border + 0.5  # the pixels' centres, except at the frame, which the patch must reach
        corners[border == 0] -= 0.5
        corners[border == last_pixel] += 0.5
        return Patch(self.in_photograph(corners), is_lesion=not self._mask()[row, column])

    def picture(self, first_mark: Point | None = None) -> np.ndarray:
        """The photograph with the outline and the ruler. `first_mark` is the start of a ruler that has no end yet."""
        mask = self._mask()
        picture = drawing.contour(drawing.tint(self._image, mask, drawing.GREEN, _TINT), mask)
        ruler = self.correction.ruler
        if first_mark is not None:
            marks = [first_mark]
        elif ruler:
            marks = [ruler.start, ruler.end]
        else:
            return picture
        on_screen = (np.array(marks) + 0.5) / self._full_per_screen - 0.5
        cv2.polylines(picture, [on_screen.round().astype(np.int32)], False, drawing.BLUE, 1, cv2.LINE_AA)
        return drawing.dots(picture, on_screen, drawing.BLUE)

    def size_in_words(self) -> str:
        """The lesion's diameter as it would be saved now."""
        diameter_px = diameter(self.correction.mask)
        if not diameter_px:
            return "No lesion is outlined."
        scale = self.correction.mm_per_pixel
        if scale is None:
            return f"Diameter {diameter_px:.0f} px; no scale."
        return f"Diameter {diameter_px * scale:.2f} mm, at {scale:.4g} mm per pixel."
