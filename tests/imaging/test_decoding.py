import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image, ImageCms

from skinrepro.data.folders import list_pictures
from skinrepro.imaging import decoding
from skinrepro.imaging.decoding import as_image, picture_size, read_image
from skinrepro.imaging.mask_files import read_mask
from skinrepro.support.errors import InputError


def turned(pixels, orientation=6):
    exif = Image.Exif()
    exif[274] = orientation
    return Image.fromarray(np.rot90(pixels, {6: 1, 3: 2, 8: 3}[orientation])), exif


@pytest.mark.parametrize("name", ["a.png", "b.BMP", "é c.d.tiff", "d.webp", "really-png.jpg"])
@pytest.mark.parametrize("mode", ["RGB", "RGBA"])
def test_lossless_formats(tmp_path, drawn, name, mode):
    Image.fromarray(drawn.image).convert(mode).save(tmp_path / name, "png" if "really" in name else None, lossless=True)
    assert np.array_equal(read_image(tmp_path / name), drawn.image)


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp"])
@pytest.mark.parametrize("orientation", [3, 6, 8])
def test_exif_rotation(tmp_path, drawn, suffix, orientation):
    picture, exif = turned(drawn.image, orientation)
    picture.save(path := tmp_path / f"a.{suffix}", exif=exif, quality=98)
    assert np.abs(read_image(path).astype(int) - drawn.image).mean() < 2
    assert picture_size(path) == (512, 384)


def test_isics_tags_are_ignored(tmp_path, drawn):
    picture, exif = turned(drawn.image)
    (folder := tmp_path / "ISIC-2017_Training_Data").mkdir()
    picture.save(folder / "ISIC_0000000.jpg", exif=exif)
    assert (
        read_image(folder / "ISIC_0000000.jpg").shape[1::-1] == picture_size(folder / "ISIC_0000000.jpg") == (384, 512)
    )


@pytest.mark.parametrize("stored", [False, True])
@pytest.mark.parametrize("orientation", [3, 6])
def test_a_mask_follows_its_turned_image(tmp_path, drawn, stored, orientation):
    picture, exif = turned(drawn.image, orientation)
    picture.save(tmp_path / "a.jpg", exif=exif)
    (turned(drawn.mask, orientation)[0] if stored else Image.fromarray(drawn.mask)).save(tmp_path / "m.png")
    assert np.array_equal(read_mask(tmp_path / "m.png", of=tmp_path / "a.jpg"), drawn.mask)


@pytest.mark.parametrize(("mode", "suffix"), [("CMYK", "jpg"), ("P", "png"), ("RGB", "jpg")])
def test_colour_modes(tmp_path, drawn, mode, suffix):
    picture = Image.fromarray(drawn.image)
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    (picture.quantize() if mode == "P" else picture.convert(mode)).save(
        tmp_path / f"a.{suffix}", quality=98, icc_profile=profile
    )
    assert np.abs(read_image(tmp_path / f"a.{suffix}").astype(int) - drawn.image).mean() < 2


def test_an_icc_profile_is_applied(tmp_path):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = profile.replace(b"rXYZ", b"temp").replace(b"bXYZ", b"rXYZ").replace(b"temp", b"bXYZ")
    swapped = swapped.replace("sRGB".encode("utf-16-be"), "sBGR".encode("utf-16-be"))
    Image.new("RGB", (20, 20), (200, 100, 20)).save(tmp_path / "a.png", icc_profile=swapped)
    assert np.allclose(read_image(tmp_path / "a.png")[0, 0], (20, 100, 200), atol=2)


def test_a_damaged_icc_profile_is_ignored(tmp_path, drawn):
    Image.fromarray(drawn.image).save(tmp_path / "a.png", icc_profile=b"junk" * 50)
    assert np.array_equal(read_image(tmp_path / "a.png"), drawn.image)


def test_sixteen_bit_grey(tmp_path, drawn):
    Image.fromarray(drawn.image[..., 1].astype(np.uint16) * 257).save(tmp_path / "a.png")
    assert np.array_equal(read_image(tmp_path / "a.png")[..., 2], drawn.image[..., 1])


def test_reduced_decoding_keeps_enough_pixels(tmp_path):
    Image.new("RGB", (2000, 1600)).save(tmp_path / "a.jpg")
    assert decoding.read_reduced(tmp_path / "a.jpg", at_least=384)[0].shape == (400, 500, 3)


def test_bad_files_are_named(photo, monkeypatch):
    (cut := photo.with_name("cut.png")).write_bytes(photo.read_bytes()[:5000])
    (text := photo.with_name("text.jpg")).write_text("hello")
    for path in (cut, text, photo.with_name("absent.png")):
        with pytest.raises(InputError, match=path.name):
            read_image(path)
    monkeypatch.setattr(decoding, "MAX_PIXELS", 1000)
    with pytest.raises(InputError, match="limit"):
        read_image(photo)


@pytest.mark.parametrize("array", [np.zeros((50, 50), np.uint8), np.zeros((50, 50, 3)), np.zeros((3, 50, 3), np.uint8)])
def test_wrong_arrays_are_refused(array):
    with pytest.raises(InputError):
        as_image(array)


def test_clutter_is_passed_over(photo):
    for name in ("._mole.png", "Thumbs.db", "__MACOSX/mole.png", ".hidden/a.png"):
        (photo.parent / name).parent.mkdir(exist_ok=True)
        (photo.parent / name).touch()
    assert list_pictures(photo.parent).pictures == [photo]


def test_twelve_bits_in_a_grey_sixteen_bit_file(tmp_path, drawn):
    Image.fromarray(drawn.image[..., 0].astype(np.uint16) * 16).save(tmp_path / "a.png")
    assert np.abs(read_image(tmp_path / "a.png")[..., 0].astype(int) - drawn.image[..., 0]).max() <= 1


@pytest.mark.parametrize("place", [0, 1])
def test_the_largest_page_is_the_picture(tmp_path, drawn, place):
    pages = [Image.fromarray(drawn.image[::12, ::12])]
    pages.insert(place, Image.fromarray(drawn.image))
    pages[0].save(tmp_path / "a.tif", save_all=True, append_images=pages[1:])
    assert np.array_equal(read_image(tmp_path / "a.tif"), drawn.image)
    assert picture_size(tmp_path / "a.tif") == (512, 384)


@pytest.mark.parametrize("suffix", ["tif", "png", "webp"])
def test_several_pages_of_one_size_are_refused(tmp_path, drawn, suffix):
    other = Image.fromarray(drawn.image[::-1])
    Image.fromarray(drawn.image).save(tmp_path / f"a.{suffix}", save_all=True, append_images=[other])
    with pytest.raises(InputError, match="several pages"):
        read_image(tmp_path / f"a.{suffix}")


def test_a_cameras_extra_frames_are_ignored(tmp_path, drawn):
    other = Image.fromarray(drawn.image * 0)
    Image.fromarray(drawn.image).save(tmp_path / "a.jpg", "MPO", save_all=True, append_images=[other])
    assert np.abs(read_image(tmp_path / "a.jpg").astype(int) - drawn.image).mean() < 4


def test_the_home_folder_and_pil_images(photo, drawn, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(photo.parent))
    for picture in ("~/mole.png", Image.fromarray(drawn.image).convert("RGBA")):
        assert np.array_equal(decoding.read_reduced(picture)[0], drawn.image)


def test_reading_in_threads_leaves_warnings_as_they_were(photo):
    filters = list(warnings.filters)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(read_image, [photo] * 64))
    assert warnings.filters == filters
