import cv2
import numpy as np
import pytest
from PIL import Image

from skinrepro.imaging.mask_files import as_mask, read_mask
from skinrepro.imaging.masks import grow
from skinrepro.imaging.scores import score
from skinrepro.support.errors import InputError, UsageError

DISTANCE = np.hypot(*(np.indices((120, 160)) - np.array([55, 90])[:, None, None]))
DISC, CORE = DISTANCE < 30, DISTANCE < 12
SOFT = cv2.GaussianBlur(DISC.astype(np.float32), (0, 0), 1)
FRAME = ~np.pad(np.ones((118, 158), bool), 1)


def painted(paint, ground, where=DISC):
    return np.where(where[..., None], paint, ground).astype(np.uint8)


def with_palette(classes, palette, **info):
    picture = Image.fromarray(classes.astype(np.uint8))
    picture.putpalette(palette)
    picture.info.update(info)
    return picture


def saved(pixels, path):
    (pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)).save(path)
    return path


PLAIN = {
    "1-bit.png": DISC,
    "0-1.png": DISC.astype(np.uint8),
    "0-255.bmp": DISC * np.uint8(255),
    "1-2.png": DISC + np.uint8(1),
    "16-bit 0-1.png": DISC.astype(np.uint16),
    "16-bit.png": DISC * np.uint16(65535),
    "0-1 in RGB.png": painted([1, 1, 1], [0, 0, 0]),
    "0-1 in the red channel.png": painted([1, 0, 0], [0, 0, 0]),
    "red on black.png": painted([128, 0, 0], [0, 0, 0]),
    "red on white.png": painted([200, 0, 0], [255, 255, 255]),
    "yellow on purple.png": painted([253, 231, 36, 255], [68, 1, 84, 255]),
    "red on white palette.png": with_palette(DISC, [255, 255, 255, 200, 0, 0]),
    "palette without colours.png": with_palette(DISC, [0] * 6),
    "transparent palette.png": with_palette(DISC, [9, 9, 9, 0, 0, 0], transparency=0),
    "black paint.png": painted([0, 0, 0, 255], [0, 0, 0, 0]),
    "black paint on clear white.png": painted([0, 0, 0, 255], [255, 255, 255, 0]),
    "translucent paint.png": painted([0, 90, 255, 90], [0, 0, 0, 0]),
    "translucent paint on black.png": painted([255, 0, 0, 90], [0, 0, 0, 255]),
    "white paint in grey.png": painted([255, 255], [255, 0]),
    "unused alpha.png": painted([255, 255, 255, 0], [0, 0, 0, 0]),
    "clear margin.png": painted([255] * 4, painted([0] * 4, [0, 0, 0, 255], FRAME)),
    "cut out.png": np.dstack([np.random.default_rng(0).integers(30, 200, (120, 160, 3)), DISC * 255]).astype(np.uint8),
    "logits.tif": (30 - DISTANCE - 0.01).astype(np.float32),
    "signs.tif": np.where(DISC, 1, -1).astype(np.float32),
    "chances.tif": np.where(DISC, 0.7, 0.4).astype(np.float32),
    "chances with a rounding error.tif": np.where(FRAME, -1e-7, np.where(DISC, 0.9, 0.1)).astype(np.float32),
    "floats to 255.tif": DISC * np.float32(255),
}
BLURRED = {
    "grey.jpg": DISC * np.uint8(255),
    "dim.jpg": DISC * np.uint8(100),
    "red.jpg": painted([255, 0, 0], [0, 0, 0]),
    "green on white.jpg": painted([0, 160, 0], [255, 255, 255]),
    "soft edge.png": (255 * SOFT).astype(np.uint8),
    "five levels.png": (np.round(4 * SOFT) * 63.75).astype(np.uint8),
    "resized floats.tif": cv2.resize(
        cv2.resize(DISC * np.float32(1), None, fx=0.7, fy=0.7), (160, 120), interpolation=2
    ),
    "16-bit chances.png": (65535 / (1 + np.exp((DISTANCE - 30) / 5))).astype(np.uint16),
    "timid chances.png": (25 + 205 * SOFT).astype(np.uint8),
    "soft brush.png": np.dstack([0 * SOFT] * 3 + [255 * SOFT]).astype(np.uint8),
    "chances to 255.png": (250 / (1 + np.exp((DISTANCE - 30) / 5))).astype(np.uint8),
}
AMBIGUOUS = {
    "void rim.png": (np.where(DISC, 1, grow(DISC, 2) * 255).astype(np.uint8), "1"),
    "white frame.png": (np.where(FRAME, 255, DISC).astype(np.uint8), "1"),
    "two classes.png": (DISC + CORE * np.uint8(1), "1, 2"),
    "two greys.png": (DISC * np.uint8(127) + CORE * np.uint8(128), "100-255"),
    "two light greys.jpg": (DISC * np.uint8(160) + CORE * np.uint8(95), "80-255"),
    "two greys.jpg": (DISC * np.uint8(127) + CORE * np.uint8(128), "64-255"),
    "two colours.png": (painted([0, 128, 0], painted([128, 0, 0], [0, 0, 0]), CORE), "#800000 #008000"),
    "two reds.png": (painted([250, 125, 83], painted([250, 50, 83], [0, 0, 0]), CORE), "#fa3253 #fa7d53"),
    "two layers.png": (painted([0, 255, 0, 255], painted([255, 0, 0, 255], [0] * 4), CORE), "#ff0000 #00ff00"),
    "two palette classes.png": (with_palette(DISC + 1 * CORE, [0, 0, 0, 128, 0, 0, 0, 128, 0]), "1,2"),
}


@pytest.mark.parametrize("name", PLAIN)
def test_masks_as_tools_save_them(tmp_path, name):
    assert np.array_equal(read_mask(saved(PLAIN[name], tmp_path / name)), DISC)


@pytest.mark.parametrize("name", BLURRED)
def test_masks_with_soft_edges(tmp_path, name):
    assert score(read_mask(saved(BLURRED[name], tmp_path / name)), DISC)["JI"] > 0.96


@pytest.mark.parametrize("name", AMBIGUOUS)
def test_further_classes_are_refused_until_the_user_chooses(tmp_path, name):
    pixels, values = AMBIGUOUS[name]
    path = saved(pixels, tmp_path / name)
    with pytest.raises(InputError, match=r"holds the values .*%.*lesion-values\.txt"):
        read_mask(path)
    (tmp_path / "lesion-values.txt").write_text(f"{values}\r\n", encoding="utf-8-sig")
    assert score(read_mask(path), DISC)["JI"] > 0.99


@pytest.mark.parametrize("lesion", [DISC, np.roll(DISTANCE < 50, 40, axis=1) & (np.arange(160) > 60), DISTANCE < 4])
def test_an_inverted_mask_is_named(tmp_path, lesion):
    path = saved(~lesion, tmp_path / "m.png")
    with pytest.raises(InputError, match="looks inverted"):
        read_mask(path)
    assert np.array_equal(read_mask(path, lesion_values="0-127"), lesion)
    assert np.array_equal(read_mask(path, may_be_inverted=True), ~lesion)


@pytest.mark.parametrize("radius", [70, 85, 100])
@pytest.mark.parametrize("paint", [[255, 255, 255], [255, 0, 0]])
def test_a_lesion_that_fills_the_frame_is_not_inverted(tmp_path, radius, paint):
    path = saved(painted(paint, [0, 0, 0], radius > DISTANCE), tmp_path / "m.png")
    assert np.array_equal(read_mask(path), radius > DISTANCE)


def test_a_photograph_is_no_mask(tmp_path, drawn):
    for pixels in (drawn.image, drawn.image[..., 1]):
        with pytest.raises(InputError, match="looks like a photograph"):
            read_mask(saved(pixels, tmp_path / "m.png"))


def test_low_chances_are_no_lesion(tmp_path):
    assert not as_mask(0.3 * SOFT).any()
    assert not as_mask((90 * np.exp(-((DISTANCE / 15) ** 2))).astype(np.uint8)).any()


def test_values_that_are_no_values(tmp_path):
    with pytest.raises(UsageError, match="128-255"):
        read_mask(saved(DISC, tmp_path / "m.png"), lesion_values="red")


@pytest.mark.parametrize("name", ["m.gif", "margin.png"])
def test_the_advice_on_an_inverted_mask_works_in_any_form(tmp_path, name):
    layer = painted([0, 0, 0, 255], painted([0] * 4, [255] * 4, FRAME))
    path = saved(layer if "margin" in name else ~DISC * np.uint8(255), tmp_path / name)
    with pytest.raises(InputError, match="looks inverted"):
        read_mask(path)
    assert np.array_equal(read_mask(path, lesion_values="0-127"), DISC)


def test_a_chosen_colour_is_found_in_a_jpeg(tmp_path):
    path = saved(painted([255, 0, 0], [0, 0, 0]), tmp_path / "m.jpg")
    assert score(read_mask(path, lesion_values="#ff0000"), DISC)["JI"] > 0.93


def test_a_blank_mask_is_never_all_lesion():
    assert not as_mask(np.full((20, 20, 4), [255, 255, 255, 0], np.uint8)).any()
    with pytest.raises(InputError, match="all one colour"):
        as_mask(np.full((20, 20, 3), [68, 1, 84], np.uint8))
