"""The one place where pictures are decoded and checked."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageCms, ImageOps, ImageSequence, UnidentifiedImageError

from skinrepro.imaging.sizes import MIN_SIDE, Size, shrink, size_of
from skinrepro.support.errors import InputError
from skinrepro.support.files import at_home

Picture = np.ndarray | Image.Image | str | Path

FORMATS = "JPEG, PNG, BMP, TIFF, WebP or AVIF"
MAX_PIXELS = 120_000_000
LONG_SIDE = 768  # no segmentation method looks closer than this
TAG_NAME = "skinrepro"  # of the text that the kit stores in its PNG files
_QUARTER_TURNS = {5, 6, 7, 8}  # the EXIF orientations that swap width and height
_ISIC_FOLDERS = ("ISIC-2017_", "ISIC2018_", "ISBI2016_")  # their masks follow the stored pixels, not the EXIF tag
_ONE_MAIN_FRAME = {"MPO", "HEIF"}  # a camera's further frames are previews, depth maps or gain maps
_WHITE_LEVELS = (1, 255, 1023, 4095, 16383)  # of floats, and of 8 to 14 bits kept in a 16-bit file


def _turn_to_main_page(picture: Image.Image, path: Path) -> None:
    """Of several pages, the largest is the picture and the others are its thumbnails."""
    if picture.format in _ONE_MAIN_FRAME or not getattr(picture, "is_animated", False):
        return
    areas = [page.width * page.height for page in ImageSequence.Iterator(picture)] if picture.format == "TIFF" else []
    if not areas or areas.count(max(areas)) > 1:
        raise InputError(f"{path}: holds several pages or frames of one size. Save the one that you mean on its own.")
    picture.seek(areas.index(max(areas)))


@contextmanager
def opened(path: str | Path) -> Iterator[Image.Image]:
    """Open a picture. Whatever goes wrong, then or while it is decoded, becomes an InputError."""
    path = Path(path)
    if at_home(path).is_dir():
        raise InputError(f"{path}: this folder cannot be opened, or stands where a picture is expected.")
    try:
        if path.suffix.lower() in (".heic", ".heif"):
            import pillow_heif

            pillow_heif.register_heif_opener()
        with Image.open(at_home(path)) as picture:
            _turn_to_main_page(picture, path)
            if picture.width * picture.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            if at_home(path).absolute().parent.name.startswith(_ISIC_FOLDERS):
                picture.getexif().pop(ExifTags.Base.Orientation, None)
            yield picture
    except InputError:
        raise
    except ImportError as error:
        raise InputError(f"{path}: reading HEIC needs `pip install pillow-heif`.") from error
    except Image.DecompressionBombError as error:
        raise InputError(f"{path}: over the limit of {MAX_PIXELS // 10**6} megapixels. Shrink it.") from error
    except FileNotFoundError as error:
        raise InputError(f"{path}: no such file.") from error
    except UnidentifiedImageError as error:
        raise InputError(f"{path}: not a picture. Expected {FORMATS}.") from error
    except (OSError, SyntaxError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{path}: cannot be read ({cause}). Copy or export it again.") from error


def orientation_of(picture: Image.Image) -> int:
    """The EXIF orientation, from 1 (upright) to 8."""
    return picture.getexif().get(ExifTags.Base.Orientation, 1)


def upright_size(picture: Image.Image) -> Size:
    if orientation_of(picture) in _QUARTER_TURNS and picture.format != "TIFF":  # Pillow turns a TIFF's size itself
        return picture.height, picture.width
    return picture.size


def _to_eight_bits(picture: Image.Image) -> Image.Image:
    """A grey picture of 16 bits or of floats, scaled by the smallest usual range that holds its values."""
    values = np.asarray(picture, np.float32)
    brightest = values.max()
    white = next((level for level in _WHITE_LEVELS if brightest <= level), 65535)
    return Image.fromarray(cv2.convertScaleAbs(values, alpha=255 / white))


def _with_profile_applied(picture: Image.Image, profile: bytes) -> Image.Image:
    with suppress(OSError, ImageCms.PyCMSError):  # viewers, too, ignore a damaged or unfitting profile
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if "sRGB" not in (source.profile.profile_description or ""):
            target = ImageCms.createProfile("sRGB")
            return ImageCms.profileToProfile(picture, source, target, outputMode="RGB") or picture
    return picture


def to_srgb(picture: Image.Image) -> Image.Image:
    """A picture of any mode as 8-bit sRGB. What is transparent turns black, like a dermatoscope's corners."""
    profile = picture.info.get("icc_profile")
    if picture.mode.startswith(("I", "F")):
        picture = _to_eight_bits(picture)
    if picture.has_transparency_data:
        black = Image.new("RGBA", picture.size, "black")
        picture = Image.alpha_composite(black, picture.convert("RGBA")).convert("RGB")
    if profile and picture.mode in ("RGB", "CMYK"):
        picture = _with_profile_applied(picture, profile)
    return picture if picture.mode == "RGB" else picture.convert("RGB")


def picture_size(path: str | Path) -> Size:
    """The size that `read_image` would give, from the header alone."""
    with opened(path) as picture:
        return upright_size(picture)


def read_tag(path: Path) -> str:
    """The text that `write_image` stored in a PNG file, or "" if there is none."""
    with opened(path) as picture:
        return picture.info.get(TAG_NAME, "")


def _decode(path: str | Path, at_least: int | None) -> tuple[np.ndarray, Size]:
    with opened(path) as picture:
        size = upright_size(picture)
        if at_least:
            picture.draft(None, (at_least, at_least))
        ImageOps.exif_transpose(picture, in_place=True)
        return np.array(to_srgb(picture)), size


def read_image(path: str | Path) -> np.ndarray:
    """Read a picture file as a viewer shows it: upright, in sRGB, as uint8 (H, W, 3)."""
    image, _ = _decode(path, at_least=None)
    return image


def as_image(picture: Picture) -> np.ndarray:
    """A checked RGB uint8 image (H, W, 3) from an array, a PIL image or a file."""
    if isinstance(picture, str | Path):
        pixels = read_image(picture)
    elif isinstance(picture, Image.Image):
        pixels = np.array(to_srgb(picture))
    else:
        pixels = np.asarray(picture)
    if pixels.ndim != 3 or pixels.shape[2] != 3 or pixels.dtype != np.uint8:
        raise InputError(
            f"Got a {pixels.dtype} array of shape {pixels.shape}; expected RGB uint8 of shape (H, W, 3). "
            "skinrepro.read_image(path) gives one."
        )
    if min(pixels.shape[:2]) < MIN_SIDE:
        raise InputError(f"The image is {pixels.shape[1]}×{pixels.shape[0]}; each side needs {MIN_SIDE} px.")
    return np.ascontiguousarray(pixels)


def read_reduced(
    picture: Picture, long_side: int | None = None, *, at_least: int | None = None
) -> tuple[np.ndarray, Size]:
    """An array, a PIL image or a file as a checked image of limited size. Every reduced decode goes through here.

    Args:
        picture: An RGB uint8 array (H, W, 3), a PIL image, or a picture file.
        long_side: The most pixels on the result's longer side. A smaller picture is not enlarged. None leaves it
            as it was decoded.
        at_least: A large JPEG is decoded at a half, a quarter or an eighth of its size, which is several times
            faster, so long as both sides keep this many pixels. The default is half of `long_side`.

    Returns:
        The reduced image, and the picture's full size.
    """
    if long_side and not at_least:
        at_least = long_side // 2
    if isinstance(picture, str | Path):
        image, size = _decode(picture, at_least)
        if min(size) < MIN_SIDE:
            raise InputError(f"{picture}: only {size[0]}×{size[1]} pixels; each side needs {MIN_SIDE}.")
    else:
        image = as_image(picture)
        size = size_of(image)
    if long_side:
        image = shrink(image, long_side)
    return image, size
