"""SLIC's inner step: give each pixel the centre that is nearest in place and colour (Navarro, section II-A).

The image is cut into 8×8 tiles, and a centre competes for every tile that its search window touches. The innermost
loop then always runs over 64 adjacent numbers, which the compiler turns into vector instructions. Each function
works on a band of tile rows, so that threads can share an image.

A centre is a row of (x, y, L, a, b). An unsigned index spares Numba its check for a negative one.
"""

import cv2
import numpy as np
from numba import njit

from skinrepro.superpixels.bits import differences, lowest_bit, without_lowest_bit

TILE = 8
X, Y, L, A, B, COUNT = range(6)  # the columns of a centre; a row of sums has the last one as well
UNREACHED = -1  # the label of a pixel that lies in no centre's search window
_LIGHTNESS_WEIGHT = (100 / 255) ** 2  # CIELAB's L runs to 100, but OpenCV stores it from 0 to 255
_FAR = 1e30  # stands for infinity, which fast arithmetic does not allow

Band = tuple[int, int]  # the first row of tiles, and the one after the last


def cut_into_tiles(lab: np.ndarray) -> np.ndarray:
    """A uint8 image (H, W, 3) as tiles (rows, columns, 3, 64). Its edge is repeated to fill the last tiles."""
    extra_rows = -lab.shape[0] % TILE
    extra_columns = -lab.shape[1] % TILE
    if extra_rows or extra_columns:
        lab = cv2.copyMakeBorder(lab, 0, extra_rows, 0, extra_columns, cv2.BORDER_REPLICATE)
    rows = lab.shape[0] // TILE
    columns = lab.shape[1] // TILE

    # The 8 bytes of one line of a tile are moved as a single 64-bit number.
    tiles = np.empty((rows, columns, 3, TILE), np.uint64)
    for channel, plane in enumerate(cv2.split(lab)):
        lines = plane.view(np.uint64).reshape(rows, TILE, columns)
        tiles[:, :, channel] = lines.transpose(0, 2, 1)
    return tiles.view(np.uint8)


@njit(cache=True, nogil=True)
def _touched(middle: float, reach: float, first: int, end: int) -> tuple[int, int]:
    """Along one axis, the range of tiles between `first` and `end` that a search window touches."""
    return max(int(middle - reach) // TILE, first), min(int(middle + reach) // TILE + 1, end)


@njit(cache=True, nogil=True)
def _candidates(centres: np.ndarray, reach: np.ndarray, band: Band, columns: int) -> tuple[np.ndarray, np.ndarray]:
    """The centres that compete for the band's tile number t are `members[starts[t] : starts[t + 1]]`."""
    first_row, end_row = band
    tile_count = (end_row - first_row) * columns

    # Count each tile's centres, so that all the lists fit in one array.
    starts = np.zeros(tile_count + 1, np.int32)
    for k in range(len(centres)):
        top, bottom = _touched(centres[k, Y], reach[k], first_row, end_row)
        left, right = _touched(centres[k, X], reach[k], 0, columns)
        for row in range(top - first_row, bottom - first_row):
            for column in range(left, right):
                starts[row * columns + column + 1] += 1
    for tile in range(tile_count):
        starts[tile + 1] += starts[tile]

    members = np.empty(starts[-1], np.int32)
    next_free = starts.copy()
    for k in range(len(centres)):
        top, bottom = _touched(centres[k, Y], reach[k], first_row, end_row)
        left, right = _touched(centres[k, X], reach[k], 0, columns)
        for row in range(top - first_row, bottom - first_row):
            for column in range(left, right):
                tile = row * columns + column
                members[next_free[tile]] = k
                next_free[tile] += 1
    return starts, members


@njit(cache=True, nogil=True)
def _workspace(cells: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Room for one tile: its pixels (5, 64) with x and y filled in, their least distances and their winners."""
    pixels = np.empty((5, cells), np.float32)
    for i in range(cells):
        pixels[X, i] = i % TILE
        pixels[Y, i] = i // TILE
    return pixels, np.empty(cells, np.float32), np.empty(cells, np.int32)


@njit(cache=True, nogil=True, inline="always")
def _compete(
    tile: np.ndarray,
    left: int,
    top: int,
    centres: np.ndarray,
    candidates: np.ndarray,
    space_weight: float,
    pixels: np.ndarray,
    least: np.ndarray,
    winners: np.ndarray,
) -> None:
    """Write each of a tile's pixels' nearest candidate into `winners`. With no candidate, that is left as it is."""
    cells = len(winners)
    for i in range(cells):
        pixels[L, i] = tile[0, i]
        pixels[A, i] = tile[1, i]
        pixels[B, i] = tile[2, i]
    for i in range(cells):
        least[i] = _FAR

    place_weight = np.float32(space_weight)
    lightness_weight = np.float32(_LIGHTNESS_WEIGHT)
    for n in range(len(candidates)):
        k = candidates[n]
        x = centres[k, X] - np.float32(left)
        y = centres[k, Y] - np.float32(top)
        lightness, a, b = centres[k, L], centres[k, A], centres[k, B]
        for i in range(cells):
            dx = pixels[X, i] - x
            dy = pixels[Y, i] - y
            dl = pixels[L, i] - lightness
            da = pixels[A, i] - a
            db = pixels[B, i] - b
            distance = place_weight * (dx * dx + dy * dy) + lightness_weight * dl * dl + da * da + db * db
            closer = distance < least[i]
            winners[i] = k if closer else winners[i]
            least[i] = distance if closer else least[i]


@njit(cache=True, nogil=True, inline="always")
def _transfer(tile: np.ndarray, left: int, top: int, old: np.ndarray, new: np.ndarray, sums: np.ndarray) -> None:
    """Move the pixels that changed centre from one row of sums to another. After a few rounds, few do."""
    changed = differences(new, old)
    while changed:
        i = lowest_bit(changed)
        changed = without_lowest_bit(changed)
        x = left + i % TILE
        y = top + i // TILE
        pixel = (x, y, np.int64(tile[0, i]), np.int64(tile[1, i]), np.int64(tile[2, i]), 1)
        for column in range(len(pixel)):
            sums[old[i], column] -= pixel[column]
            sums[new[i], column] += pixel[column]


@njit(cache=True, nogil=True, fastmath=True)
def reassign(
    tiles: np.ndarray,
    centres: np.ndarray,
    reach: np.ndarray,
    space_weight: float,
    band: Band,
    owners: np.ndarray,
    sums: np.ndarray,
) -> None:
    """One round of assignment, which keeps the sums from which the centres are then moved.

    Args:
        tiles: The image, from `cut_into_tiles`.
        centres: (N, 5) float32.
        reach: (N,), half the side of each centre's search window, in pixels.
        space_weight: What a squared pixel of distance counts for, in squared CIELAB units.
        band: The rows of tiles to work on.
        owners: (rows, columns, 64) int32, each pixel's centre or UNREACHED. It is updated in place.
        sums: (N + 1, 6) int64, the totals of x, y, L, a, b and 1 over each centre's pixels. It is updated in place.
            The last row is the one that UNREACHED indexes, and means nothing.
    """
    columns = tiles.shape[1]
    starts, members = _candidates(centres, reach, band, columns)
    pixels, least, winners = _workspace(tiles.shape[3])
    for row in range(band[0], band[1]):
        for column in range(columns):
            number = (row - band[0]) * columns + column
            candidates = members[starts[number] : starts[number + 1]]
            tile = tiles[row, column]
            owner = owners[row, column]
            left, top = column * TILE, row * TILE

            for i in range(len(winners)):
                winners[i] = owner[i]
            _compete(tile, left, top, centres, candidates, space_weight, pixels, least, winners)
            _transfer(tile, left, top, owner, winners, sums)
            for i in range(len(winners)):
                owner[i] = winners[i]


@njit(cache=True, nogil=True, fastmath=True)
def draw_labels(
    tiles: np.ndarray, centres: np.ndarray, reach: np.ndarray, space_weight: float, labels: np.ndarray, band: Band
) -> None:
    """The last round of assignment, which writes each pixel's centre, or UNREACHED, into a picture.

    `labels` is (8 × rows, 8 × columns) int32. The other arguments are those of `reassign`.
    """
    columns = tiles.shape[1]
    starts, members = _candidates(centres, reach, band, columns)
    pixels, least, winners = _workspace(tiles.shape[3])
    for row in range(band[0], band[1]):
        for column in range(columns):
            number = (row - band[0]) * columns + column
            candidates = members[starts[number] : starts[number + 1]]
            left, top = column * TILE, row * TILE

            for i in range(len(winners)):
                winners[i] = UNREACHED
            _compete(tiles[row, column], left, top, centres, candidates, space_weight, pixels, least, winners)
            for down in range(TILE):
                for across in range(TILE):
                    labels[np.uint64(top + down), np.uint64(left + across)] = winners[down * TILE + across]
