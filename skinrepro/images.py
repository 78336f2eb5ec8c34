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
from PIL import ExifTags, Image, ImageCms, ImageOps, PngImagePlugin, UnidentifiedImageError

from skinrepro.errors import InputError
from skinrepro.files import atomic

Size = tuple[int, int]

SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".heic", ".heif"}
MAX_PIXELS = 120_000_000
MIN_SIDE = 16
_QUARTER_TURNS = {5, 6, 7, 8}  # the EXIF orientations that swap width and height


def find_pictures(folder: Path) -> list[Path]:
    """Every picture below a folder, in name order, passing over hidden files and `__MACOSX`."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in SUFFIXES
        and path.is_file()
        and not any(part.startswith((".", "__MACOSX")) for part in path.relative_to(folder).parts)
    )


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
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


def _upright_size(picture: Image.Image) -> Size:
    turned = picture.getexif().get(ExifTags.Base.Orientation) in _QUARTER_TURNS and picture.format != "TIFF"
    return (picture.height, picture.width) if turned else picture.size  # Pillow turns a TIFF's size itself


def _to_srgb(picture: Image.Image) -> Image.Image:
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
    with _opened(Path(path)) as picture:
        return _upright_size(picture)


def read_with_size(path: str | Path, at_least: int | None = None) -> tuple[np.ndarray, Size]:
    """What `read_image` and `picture_size` give, from one opening of the file."""
    with _opened(Path(path)) as picture:
        size = _upright_size(picture)
        if at_least:
            picture.draft(None, (at_least, at_least))
        ImageOps.exif_transpose(picture, in_place=True)
        return np.array(_to_srgb(picture)), size


def read_image(path: str | Path, at_least: int | None = None) -> np.ndarray:
    """Read a picture as a viewer shows it: upright, in sRGB, as uint8 (H, W, 3).

    With `at_least`, a large JPEG is decoded at a half, a quarter or an eighth of its size, so long as
    both sides keep that many pixels. That is several times faster.
    """
    return read_with_size(path, at_least)[0]


def read_mask(path: str | Path, of: Path | None = None) -> np.ndarray:
    """Read a mask saved as 0/1, 0/255, 1-bit, in colour or as a JPEG. Bright is lesion.

    `of` names the mask's image. If an EXIF tag turns that image, the mask may have been drawn on it as
    shown or as stored. The size tells which, or else the way in which the mask stands out from the rest.
    """
    with _opened(Path(path)) as picture:
        ImageOps.exif_transpose(picture, in_place=True)
        plain = picture.mode in ("1", "L") and not picture.has_transparency_data
        mask = as_mask(np.asarray(picture) if plain else _to_srgb(picture))
    if of is None:
        return mask
    with _opened(of) as image:
        orientation, size = image.getexif().get(ExifTags.Base.Orientation, 1), _upright_size(image)
    if orientation == 1:
        return mask
    stored = Image.fromarray(mask)
    stored.getexif()[ExifTags.Base.Orientation] = orientation
    turned = np.array(ImageOps.exif_transpose(stored))
    if turned.shape != mask.shape:
        return turned if size_of(turned) == size else mask
    grey = resize(read_image(of, at_least=64), (64, 64)).mean(axis=2)
    standing_out = [abs(((grey - grey.mean()) * resize(option, (64, 64))).sum()) for option in (mask, turned)]
    return turned if standing_out[1] > 1.05 * standing_out[0] else mask


def as_mask(pixels: np.ndarray | Image.Image) -> np.ndarray:
    """A bool mask from one of any depth, in grey or in colour."""
    values = np.asarray(pixels)
    values = values[..., :3].max(axis=2) if values.ndim == 3 else values
    if values.dtype.kind == "f":
        return values > values.max() / 2
    return values > (int(values.max()) + 1) * 128 // 257  # 0 for a 0/1 mask; about 128 for a 0/255 one


def write_image(path: Path, pixels: np.ndarray, tag: str = "") -> None:
    """Write an image, or a bool mask as 8-bit 0/255. A PNG's only metadata is `tag`."""
    text = PngImagePlugin.PngInfo()
    text.add_text("skinrepro", tag)
    with atomic(path) as temporary:
        eight_bit = pixels.astype(np.uint8) * 255 if pixels.dtype == bool else pixels
        Image.fromarray(eight_bit).save(temporary, quality=92, compress_level=1, pnginfo=text if tag else None)


def read_tag(path: Path) -> str:
    with _opened(path) as picture:
        return picture.info.get("skinrepro", "")


def encoded(pixels: np.ndarray, kind: str = "jpeg") -> bytes:
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, kind, quality=88)
    return buffer.getvalue()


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


def size_of(pixels: np.ndarray) -> Size:
    return pixels.shape[1], pixels.shape[0]


def resize(pixels: np.ndarray, size: Size) -> np.ndarray:
    """Resize an image, a float map or a bool mask: by area when shrinking, bilinearly when enlarging."""
    if size_of(pixels) == tuple(size):
        return pixels
    if pixels.dtype == bool:
        return resize(pixels.astype(np.uint8) * 255, size) > 127
    if pixels.ndim == 3 and pixels.shape[2] > 4:  # the most channels that OpenCV averages
        return np.dstack([resize(pixels[..., :4], size), resize(pixels[..., 4:], size)])
    while pixels.shape[1] >= 4 * size[0] and pixels.shape[0] >= 4 * size[1]:  # halving has a fast path
        pixels = cv2.resize(pixels, (pixels.shape[1] // 2, pixels.shape[0] // 2))
    shrinking = size[0] * size[1] < pixels.shape[0] * pixels.shape[1]
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if shrinking else cv2.INTER_LINEAR)


def scaled(size: Size, long_side: int) -> Size:
    """The size of the same shape whose longer side is `long_side`."""
    factor = long_side / max(size)
    return max(round(size[0] * factor), MIN_SIDE), max(round(size[1] * factor), MIN_SIDE)


def shrink(pixels: np.ndarray, long_side: int) -> np.ndarray:
    """Reduce to `long_side`, keeping the shape. Smaller pictures stay as they are."""
    size = size_of(pixels)
    return resize(pixels, scaled(size, long_side)) if max(size) > long_side else pixels
