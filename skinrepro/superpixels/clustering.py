"""SLIC from any seeds (Navarro, section II-A; Achanta et al., 2012).

The image is cut into 8×8 tiles. A centre competes for the tiles that its search window touches, so the
inner loop always runs over 64 adjacent numbers, which the compiler turns into vector instructions.
Where superpixels are large, their centres are found from a sample; the last round assigns every pixel.
"""

from functools import partial

import cv2
import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros

from skinrepro.imaging.decoding import as_image
from skinrepro.imaging.sizes import Size, size_of
from skinrepro.superpixels.connectivity import connect
from skinrepro.support.errors import InputError
from skinrepro.support.parallel import at_once, spare_threads

TILE = 8
CELLS = TILE * TILE
_SAMPLES = 12.5  # centres are found from a regular sample with at least so many pixels to a grid step
_BAND_PIXELS = 150_000  # with fewer for each thread, waking it costs more than it saves


def grid_seeds(size: Size, count: int) -> np.ndarray:
    """About `count` evenly spaced points (x, y)."""
    step = np.sqrt(size[0] * size[1] / count)
    counts = [min(max(round(side / step), 1), side) for side in size]
    xs, ys = ((np.arange(n) + 0.5) * side / n - 0.5 for n, side in zip(counts, size, strict=True))
    return np.stack(np.meshgrid(xs, ys), -1).reshape(-1, 2)


@njit(cache=True, nogil=True)
def _settle(lab: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    """Centres (x, y, L, a, b): each seed, moved to the lowest gradient of its 3×3 neighbourhood."""
    height, width = lab.shape[:2]
    centres = np.empty((len(seeds), 5), np.float32)
    for k in range(len(seeds)):
        lowest = np.inf
        for dy in (0, -1, 1):
            for dx in (0, -1, 1):
                x = min(max(round(seeds[k, 0]) + dx, 1), width - 2)
                y = min(max(round(seeds[k, 1]) + dy, 1), height - 2)
                gradient = 0.0
                for c in range(3):
                    gradient += (float(lab[y, x + 1, c]) - float(lab[y, x - 1, c])) ** 2
                    gradient += (float(lab[y + 1, x, c]) - float(lab[y - 1, x, c])) ** 2
                if gradient < lowest:
                    lowest = gradient
                    centres[k, 0], centres[k, 1] = x, y
                    for c in range(3):
                        centres[k, 2 + c] = lab[y, x, c]
    return centres


@njit(cache=True, nogil=True)
def _candidates(
    centres: np.ndarray, reach: np.ndarray, first: int, last: int, columns: int
) -> tuple[np.ndarray, np.ndarray]:
    """The centres that compete for tile t, counted from row `first`, are `members[starts[t] : starts[t + 1]]`."""
    starts = np.zeros((last - first) * columns + 2, np.int32)
    members = np.empty(0, np.int32)
    for filling in (False, True):
        for k in range(len(centres)):
            x, y, r = centres[k, 0], centres[k, 1], reach[k]
            for row in range(max(int(y - r) // TILE, first), min(int(y + r) // TILE + 1, last)):
                for column in range(max(int(x - r) // TILE, 0), min(int(x + r) // TILE + 1, columns)):
                    tile = (row - first) * columns + column
                    if filling:
                        members[starts[tile + 1]] = k
                        starts[tile + 1] += 1
                    else:
                        starts[tile + 2] += 1
        if not filling:
            starts = np.cumsum(starts).astype(np.int32)
            members = np.empty(starts[-1], np.int32)
    return starts, members


@njit(cache=True, nogil=True, fastmath=True)
def _assign(
    tiles: np.ndarray,
    centres: np.ndarray,
    reach: np.ndarray,
    weight: float,
    labels: np.ndarray,
    sums: np.ndarray,
    band: int,
) -> None:
    """Give each pixel in one band of the tiles (rows, columns, 3, 64) its nearest centre.

    With `sums` (bands, centres, 6), which hold x, y, L, a, b and a count, those are kept up to date, and `labels`
    is in tiles too. With empty `sums`, `labels` is written afresh as a picture.
    """
    rows, columns, _, cells = tiles.shape
    first, last = rows * band // len(sums), rows * (band + 1) // len(sums)
    pixels, best, winner = np.empty((5, cells), np.float32), np.empty(cells, np.float32), np.empty(cells, np.int32)
    pixels[0], pixels[1] = np.arange(cells) % TILE, np.arange(cells) // TILE
    near, lightness = np.float32(weight), np.float32((100 / 255) ** 2)  # OpenCV stores L from 0 to 255
    starts, members = _candidates(centres, reach, first, last, columns)
    colours, kept, changes = tiles.reshape(-1, 3, cells), labels.reshape(-1, cells), sums[band]
    for t in range(first * columns, last * columns):
        left, top = t % columns * TILE, t // columns * TILE
        for i in range(cells):
            pixels[2, i], pixels[3, i], pixels[4, i] = colours[t, 0, i], colours[t, 1, i], colours[t, 2, i]
        for i in range(cells):
            best[i], winner[i] = 1e30, kept[t, i] if len(changes) else -1
        for m in range(starts[t - first * columns], starts[t - first * columns + 1]):
            k = members[m]
            x, y = centres[k, 0] - np.float32(left), centres[k, 1] - np.float32(top)
            light, a, b = centres[k, 2], centres[k, 3], centres[k, 4]
            for i in range(cells):
                dx, dy = pixels[0, i] - x, pixels[1, i] - y
                dl, da, db = pixels[2, i] - light, pixels[3, i] - a, pixels[4, i] - b
                distance = near * (dx * dx + dy * dy) + lightness * dl * dl + da * da + db * db
                closer = distance < best[i]
                winner[i] = k if closer else winner[i]
                best[i] = distance if closer else best[i]
        if len(changes):
            _transfer(colours[t], left, top, kept[t], winner, changes)
            for i in range(cells):
                kept[t, i] = winner[i]
        else:
            for down in range(TILE):
                for across in range(TILE):
                    labels[np.uint64(top + down), np.uint64(left + across)] = winner[down * TILE + across]


@njit(cache=True, nogil=True, inline="always")
def _transfer(tile: np.ndarray, left: int, top: int, old: np.ndarray, new: np.ndarray, sums: np.ndarray) -> None:
    """Move the pixels that changed centre from one row of sums to another. After a few rounds, few do."""
    changed = np.uint64(0)  # one bit a pixel
    for n in range(len(new)):
        changed |= np.uint64(new[n] != old[n]) << np.uint64(n)
    while changed:
        i = np.int64(trailing_zeros(changed))  # type: ignore
        changed &= changed - np.uint64(1)
        values = left + i % TILE, top + i // TILE, np.int64(tile[0, i]), np.int64(tile[1, i]), np.int64(tile[2, i]), 1
        for c in range(6):
            sums[old[i], c] -= values[c]
            sums[new[i], c] += values[c]


def _tiled(lab: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The image as tiles, and room for their labels."""
    if lab.shape[0] % TILE or lab.shape[1] % TILE:
        lab = cv2.copyMakeBorder(lab, 0, -lab.shape[0] % TILE, 0, -lab.shape[1] % TILE, cv2.BORDER_REPLICATE)
    rows, columns = lab.shape[0] // TILE, lab.shape[1] // TILE
    tiles = np.empty((rows, columns, 3, TILE), np.uint64)  # a tile's row of 8 bytes moves as one number
    for c, plane in enumerate(cv2.split(lab)):
        tiles[:, :, c] = plane.view(np.uint64).reshape(rows, TILE, columns).transpose(0, 2, 1)
    return tiles.view(np.uint8), np.empty(lab.shape[:2], np.int32)


@njit(cache=True, nogil=True)
def _recentre(centres: np.ndarray, sums: np.ndarray) -> float:
    """Move each centre to the mean of its pixels, and return the mean distance moved."""
    moved = 0.0
    for k in range(len(centres)):
        if sums[k, 5]:
            x, y = centres[k, 0], centres[k, 1]
            for c in range(5):
                centres[k, c] = sums[k, c] / sums[k, 5]
            moved += np.hypot(centres[k, 0] - x, centres[k, 1] - y)
    return moved / len(centres)


def _reach(seeds: np.ndarray, size: Size, step: float) -> np.ndarray:
    """Half of each search window: as in SLIC, twice the distance to the far edge of the seed's own cell."""
    from scipy.spatial import KDTree

    probes = grid_seeds(size, 4 * len(seeds))
    distance, nearest = KDTree(seeds).query(probes, p=np.inf)
    reach = np.full(len(seeds), step / 2)
    np.maximum.at(reach, nearest, 2 * distance + step / 4)
    return reach


def _checked(seeds: np.ndarray, size: Size) -> np.ndarray:
    points = np.array(seeds, float)
    if points.ndim != 2 or points.shape[1] != 2 or not len(points):
        raise InputError(f"Got seeds of shape {points.shape}; expected one or more rows of (x, y).")
    if not np.all((points >= -0.5) & (points <= size)):
        raise InputError(f"Some seeds lie outside the {size[0]}×{size[1]} image. Seeds are (x, y), not (row, column).")
    return points


def slic(
    image: np.ndarray,
    n_segments: int = 1000,
    seeds: np.ndarray | None = None,
    compactness: float = 5.0,
    max_iterations: int = 10,
    tolerance: float = 0.01,
) -> np.ndarray:
    """Label an RGB uint8 image (H, W, 3) with connected superpixels, numbered from 0.

    Args:
        n_segments: about how many to make, from a regular grid. Ignored if there are `seeds`.
        seeds: starting centres (N, 2) as (x, y). Superpixels are small where these are dense.
        compactness: the CIELAB distance that counts as much as one grid step. Higher gives rounder shapes.
            SLIC's usual value is 10; skin's soft borders are followed better with less.
        max_iterations: the most rounds of assigning pixels and moving centres.
        tolerance: stop once centres move less than this share of a grid step, on average.
    """
    image = as_image(image)
    if n_segments < 1 or compactness <= 0 or max_iterations < 1:
        raise InputError("n_segments, compactness and max_iterations must all be positive.")
    size = width, height = size_of(image)
    points = grid_seeds(size, n_segments) if seeds is None else _checked(seeds, size)
    step = float(np.sqrt(width * height / len(points)))
    reach = np.full(len(points), step) if seeds is None else _reach(points, size, step)
    lab = cv2.cvtColor(image, cv2.COLOR_RGB2Lab)
    centres, weight = _settle(lab, points), (compactness / step) ** 2
    stride = max(min(int(step / _SAMPLES), min(size) // TILE), 1)
    centres[:, :2] /= stride
    sample = cv2.resize(lab, None, fx=1 / stride, fy=1 / stride, interpolation=cv2.INTER_NEAREST) if stride > 1 else lab
    bands = max(min(spare_threads(), width * height // _BAND_PIXELS), 1)
    (tiles, labels), sums = _tiled(sample), np.zeros((bands, len(centres) + 1, 6), np.int64)
    labels.fill(-1)  # until a centre reaches the pixel; the last row of sums is this label's
    assign = partial(_assign, tiles, centres, reach / stride, weight * stride**2, labels, sums)
    for _ in range(max_iterations - 1):
        at_once(assign, range(bands))
        if _recentre(centres, sums.sum(0)) < tolerance * step / stride:
            break
    centres[:, :2] *= stride
    tiles, labels = _tiled(lab)
    at_once(partial(_assign, tiles, centres, reach, weight, labels, np.empty((bands, 0, 6), np.int64)), range(bands))
    return connect(np.ascontiguousarray(labels[:height, :width]), int(step * step / 4))
