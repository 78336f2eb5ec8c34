"""The one place where pictures are decoded, checked, resized and written.

Images are RGB uint8 (H, W, 3) and masks bool (H, W). Throughout the kit, points are (x, y),
boxes are (left, top, right, bottom) in pixel edges, and a `Size` is (width, height).
"""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageCms, ImageOps, UnidentifiedImageError

from skinrepro.imaging.sizes import MIN_SIDE, Size, shrink, size_of
from skinrepro.support.errors import InputError

Picture = np.ndarray | str | Path

MAX_PIXELS = 120_000_000
_QUARTER_TURNS = {5, 6, 7, 8}  # the EXIF orientations that swap width and height


@contextmanager
def opened(path: Path) -> Iterator[Image.Image]:
    """Open a picture. Whatever goes wrong, then or while it is decoded, becomes an InputError."""
    try:
        if path.suffix.lower() in (".heic", ".heif"):
            import pillow_heif

            pillow_heif.register_heif_opener()
        with warnings.catch_warnings(action="ignore"), Image.open(path) as picture:
            if picture.width * picture.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            if path.parent.name.startswith("ISIC-2017_"):  # masks there follow the pixels, not the tag
                picture.getexif().pop(ExifTags.Base.Orientation, None)
            yield picture
    except ImportError as error:
        raise InputError(f"{path}: reading HEIC needs `pip install pillow-heif`.") from error
    except Image.DecompressionBombError as error:
        raise InputError(f"{path}: over the limit of {MAX_PIXELS // 10**6} megapixels. Shrink it.") from error
    except FileNotFoundError as error:
        raise InputError(f"{path}: no such file.") from error
    except UnidentifiedImageError as error:
        raise InputError(f"{path}: not a picture. Expected JPEG, PNG, BMP, TIFF or WebP.") from error
    except (OSError, SyntaxError, ValueError) as error:
        raise InputError(f"{path}: cannot be read ({error}). Copy or export it again.") from error


def upright_size(picture: Image.Image) -> Size:
    turned = picture.getexif().get(ExifTags.Base.Orientation) in _QUARTER_TURNS and picture.format != "TIFF"
    return (picture.height, picture.width) if turned else picture.size  # Pillow turns a TIFF's size itself


def to_srgb(picture: Image.Image) -> Image.Image:
    profile = picture.info.get("icc_profile")
    if picture.mode.startswith(("I", "F")):
        values = np.asarray(picture, np.float32)
        white = next((top for top in (1, 255) if values.max() <= top), 65535)
        picture = Image.fromarray(cv2.convertScaleAbs(values, alpha=255 / white))
    if picture.has_transparency_data:  # what is cut away turns black, like a dermatoscope's corners
        black = Image.new("RGBA", picture.size, "black")
        picture = Image.alpha_composite(black, picture.convert("RGBA")).convert("RGB")
    if profile and picture.mode in ("RGB", "CMYK"):
        with suppress(OSError, ImageCms.PyCMSError):  # viewers, too, ignore a damaged or unfitting profile
            source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            if "sRGB" not in (source.profile.profile_description or ""):
                target = ImageCms.createProfile("sRGB")
                picture = ImageCms.profileToProfile(picture, source, target, outputMode="RGB") or picture
    return picture if picture.mode == "RGB" else picture.convert("RGB")


def picture_size(path: str | Path) -> Size:
    """The size that `read_image` would give, from the header alone."""
    with opened(Path(path)) as picture:
        return upright_size(picture)


def _decode(path: str | Path, at_least: int | None = None) -> tuple[np.ndarray, Size]:
    """What `read_image` and `picture_size` give, from one opening of the file."""
    with opened(Path(path)) as picture:
        size = upright_size(picture)
        if at_least:
            picture.draft(None, (at_least, at_least))
        ImageOps.exif_transpose(picture, in_place=True)
        return np.array(to_srgb(picture)), size


def read_image(path: str | Path, at_least: int | None = None) -> np.ndarray:
    """Read a picture as a viewer shows it: upright, in sRGB, as uint8 (H, W, 3).

    With `at_least`, a large JPEG is decoded at a half, a quarter or an eighth of its size, so long as
    both sides keep that many pixels. That is several times faster.
    """
    return _decode(path, at_least)[0]


def read_tag(path: Path) -> str:
    with opened(path) as picture:
        return picture.info.get("skinrepro", "")


def as_image(image: np.ndarray | str | Path) -> np.ndarray:
    """A checked image from an array or a path."""
    pixels = read_image(image) if isinstance(image, str | Path) else np.asarray(image)
    if pixels.ndim != 3 or pixels.shape[2] != 3 or pixels.dtype != np.uint8:
        raise InputError(
            f"Got a {pixels.dtype} array of shape {pixels.shape}; expected RGB uint8 of shape (H, W, 3). "
            "skinrepro.read_image(path) gives one."
        )
    if min(pixels.shape[:2]) < MIN_SIDE:
        raise InputError(f"The image is {pixels.shape[1]}×{pixels.shape[0]}; each side needs {MIN_SIDE} px.")
    return np.ascontiguousarray(pixels)


LONG_SIDE = 768  # no segmentation method looks closer than this


def read_reduced(
    picture: Picture, long_side: int | None = None, *, at_least: int | None = None
) -> tuple[np.ndarray, Size]:
    """An array or a file as a checked image of limited size. Every reduced decode goes through here.

    Args:
        picture: An RGB uint8 array (H, W, 3), or a picture file.
        long_side: The most pixels on the result's longer side. A smaller picture is not enlarged. None
            leaves it as it was decoded.
        at_least: A large JPEG is decoded at a half, a quarter or an eighth of its size, which is several times
            faster, so long as both sides keep this many pixels. The default is half of `long_side`.

    Returns:
        The reduced image, and the picture's full size.
    """
    if not isinstance(picture, str | Path):
        image = as_image(picture)
        size = size_of(image)
    else:
        image, size = _decode(picture, at_least or (long_side or 0) // 2)
    if min(size) < MIN_SIDE:
        raise InputError(f"{picture}: only {size[0]}×{size[1]} pixels; each side needs {MIN_SIDE}.")
    return (shrink(image, long_side) if long_side else image), size
