"""Read a mask as a person or a program saved it."""

from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps

from skinrepro.imaging.decoding import opened, orientation_of, read_reduced, upright_size
from skinrepro.imaging.mask_values import AmbiguousMask, lesion_pixels, looks_inverted
from skinrepro.imaging.sizes import resize, size_of
from skinrepro.support.files import at_home
from skinrepro.support.sheets import read_text

VALUES_FILE = "lesion-values.txt"  # beside ambiguous masks, it names the values that are lesion
_HOW_TO_CHOOSE = f"Write the lesion's values, such as 1,2 or 128-255 or #ff0000, into a file {VALUES_FILE} beside it."
_THUMBNAIL = (64, 64)


def values_beside(mask: str | Path) -> str:
    """What the user has written into the values file in a mask's folder, or ""."""
    path = at_home(mask).parent / VALUES_FILE
    return read_text(path).strip() if path.is_file() else ""


def _stored_pixels(picture: Image.Image, lesion_values: str = "") -> np.ndarray:
    """One channel, RGB or RGBA. A palette gives its colours, or its class numbers where they are needed."""
    if picture.mode == "P":
        colours = np.asarray(picture.convert("RGBA"))
        is_grey = not np.ptp(colours[..., :3], axis=2).any()
        wants_numbers = bool(lesion_values) and "#" not in lesion_values and not is_grey
        hides_classes = len(picture.convert("RGBA").getcolors() or ()) < len(picture.getcolors() or ())
        return np.asarray(picture) if wants_numbers or hides_classes else colours
    if picture.has_transparency_data:
        return np.asarray(picture.convert("RGBA"))
    if picture.mode.startswith(("1", "L", "I", "F")):
        return np.asarray(picture)
    return np.asarray(picture.convert("RGB"))


def as_mask(pixels: np.ndarray | Image.Image) -> np.ndarray:
    """A bool mask (H, W) from an array or a PIL image of any depth, in grey or in colour."""
    try:
        return lesion_pixels(_stored_pixels(pixels) if isinstance(pixels, Image.Image) else np.asarray(pixels))
    except AmbiguousMask as error:
        raise AmbiguousMask(f"The mask is ambiguous: {error} Pass a bool array, such as `mask == 1`.") from None


def _turned_like(mask: np.ndarray, image_file: str | Path) -> np.ndarray:
    """A mask that lies on its image as a viewer shows that image.

    If an EXIF tag turns the image, the mask may have been drawn on it as shown or as stored. After a quarter turn,
    only one of the two has the image's size. After a half turn both have, and the right one is the one under which
    the image differs most from the rest.
    """
    with opened(image_file) as image:
        orientation = orientation_of(image)
        size = upright_size(image)
    if orientation == 1:
        return mask

    stored = Image.fromarray(mask)
    stored.getexif()[ExifTags.Base.Orientation] = orientation
    turned = np.array(ImageOps.exif_transpose(stored))
    if turned.shape != mask.shape:
        return turned if size_of(turned) == size else mask

    small, _ = read_reduced(image_file, at_least=max(_THUMBNAIL))
    grey = resize(small, _THUMBNAIL).mean(axis=2)
    grey -= grey.mean()
    contrast_as_shown = abs(grey[resize(mask, _THUMBNAIL)].sum())
    contrast_as_stored = abs(grey[resize(turned, _THUMBNAIL)].sum())
    return turned if contrast_as_stored > 1.05 * contrast_as_shown else mask


def read_mask(
    path: str | Path, of: str | Path | None = None, lesion_values: str = "", may_be_inverted: bool = False
) -> np.ndarray:
    """Read a mask file as a bool array (H, W), true on the lesion.

    It may hold 0/1 or 0/255, one paint on a plain or transparent background, chances or logits, and it may be a JPEG.

    Args:
        path: The mask file.
        of: The mask's image file. If an EXIF tag turns that image, the mask is turned to fit it.
        lesion_values: The values that are lesion, such as "1,2", "128-255" or "#ff0000". The default is what a file
            lesion-values.txt beside the mask says. With neither, the mask must plainly have two classes.
        may_be_inverted: Accept a mask whose lesion surrounds its skin, as a poor prediction's may.

    Raises:
        InputError: If the file is unreadable or ambiguous. The message lists its values, and says how to choose.
    """
    lesion_values = lesion_values or values_beside(path)
    with opened(path) as picture:
        ImageOps.exif_transpose(picture, in_place=True)
        pixels = _stored_pixels(picture, lesion_values)
    try:
        mask = lesion_pixels(pixels, lesion_values)
    except AmbiguousMask as error:
        raise AmbiguousMask(f"{path}: {error} {_HOW_TO_CHOOSE}") from None
    if not (lesion_values or may_be_inverted) and looks_inverted(mask):
        raise AmbiguousMask(
            f"{path} looks inverted: its bright part ({mask.mean():.0%} of it) surrounds the dark one. If the "
            f"lesion is the dark part, write 0-127 into a file {VALUES_FILE} beside it (0 for class numbers); "
            "if not, 128-255."
        )
    return mask if of is None else _turned_like(mask, of)
