"""The numbers that describe each superpixel to the trees of `lf-slic-refined`.

`first_cues` look at the image alone. `second_cues` describe it again relative to a first guess at the
lesion, whose colour, outline and surrounding skin are by then roughly known.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from skinrepro.imaging.filters import weighted_blur
from skinrepro.imaging.masks import centrality, convex_hull, main_piece
from skinrepro.imaging.sizes import size_of
from skinrepro.superpixels.graph import Graph, means_over
from skinrepro.superpixels.labelling import LESION
from skinrepro.superpixels.lf_slic import Steps, lf_slic, working_copy
from skinrepro.superpixels.refined.cleaning import clean
from skinrepro.superpixels.settings import LfSlicSettings


@dataclass(frozen=True)
class CleanedImage:
    """An image after cleaning and LF-SLIC."""

    steps: Steps
    lab: np.ndarray  # CIELAB of the cleaned image
    in_view: np.ndarray  # not in a black corner
    texture: np.ndarray  # (H, W, 3): fine detail, coarser detail, and what cleaning removed

    @classmethod
    def of(cls, image: np.ndarray, settings: LfSlicSettings) -> "CleanedImage":
        image = working_copy(image, settings)
        cleaned, in_view = clean(image)
        lab = cv2.cvtColor(cleaned.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)
        grey, bald = (cv2.cvtColor(x, cv2.COLOR_RGB2GRAY).astype(np.float32) for x in (image, cleaned))
        details = [grey - cv2.blur(grey, (3, 3)), bald - cv2.blur(bald, (9, 9)), grey - bald]
        return cls(lf_slic(cleaned, settings), lab, in_view, np.abs(np.dstack(details)))

    @property
    def graph(self) -> Graph:
        return self.steps.graph

    def at_centres(self, maps: np.ndarray) -> np.ndarray:
        x, y = self.graph.points[:, :2].round().astype(int).T
        return maps[y, x]

    def around(self, values: np.ndarray, reach: float, weight: np.ndarray | None = None) -> np.ndarray:
        """Each superpixel's Gaussian-weighted mean of `values` nearby; `reach` is a share of the long side."""
        coarse = self.graph.labels[::4, ::4]
        weights = self.in_view[::4, ::4] * (1 if weight is None else weight[coarse])
        blurred = weighted_blur(values.astype(np.float32)[coarse], weights, reach * max(coarse.shape))
        x, y = (self.graph.points[:, :2] // 4).astype(int).T
        return blurred[y, x]


def _place(scene: CleanedImage) -> np.ndarray:
    return scene.graph.points[:, :2] / size_of(scene.lab) * 2 - 1


def _skin_colour(scene: CleanedImage, colours: np.ndarray, trust: np.ndarray) -> np.ndarray:
    """The colour that skin would have at each superpixel: a robust fit of tilt and radial fall-off."""
    place = _place(scene)
    terms = np.column_stack([np.ones(len(place)), place, (place**2).sum(1)])
    trust = trust * scene.graph.areas * (scene.at_centres(scene.in_view) + 1e-3) + 1e-9
    fitted = np.median(colours[trust >= np.median(trust)], axis=0)
    for _ in range(4):
        weights = trust / (1 + ((colours - fitted) ** 2).sum(1) / 16)
        weighted = terms.T * weights / weights.sum()
        fitted = terms @ np.linalg.solve(weighted @ terms + np.diag([0, 0.01, 0.01, 0.02]), weighted @ colours)
    return fitted


def _rank(values: np.ndarray, areas: np.ndarray) -> np.ndarray:
    """The share of the image that has a lower value."""
    order, rank = np.argsort(values), np.empty(len(values))
    rank[order] = np.cumsum(areas[order]) / areas.sum()
    return rank


def _barrier(graph: Graph, colours: np.ndarray) -> np.ndarray:
    """The largest colour step that must be crossed on the easiest way in from the frame."""
    source, target = graph.edges.T
    steps, barrier = (
        np.linalg.norm(colours[source] - colours[target], axis=1),
        np.where(graph.on_border, 0, 200.0),
    )
    for _ in range(25):
        np.minimum.at(barrier, target, np.maximum(barrier[source], steps))
    return barrier


def first_cues(scene: CleanedImage) -> np.ndarray:
    graph, place = scene.graph, _place(scene)
    colours, texture = means_over(graph.labels, scene.lab), means_over(graph.labels, scene.texture)
    central = scene.at_centres(centrality(size_of(scene.lab)))
    skin = _skin_colour(scene, colours, (1 - central) ** 6)
    offset = colours - skin
    distance = np.linalg.norm(offset, axis=1)
    salience = distance**3 * central**2 * graph.areas + 1e-9
    typical, heart = np.average(offset, 0, salience), np.average(place, 0, salience)
    strength = np.linalg.norm(typical) + 1
    along, barrier = offset @ typical / strength**2, _barrier(graph, colours)
    texture /= np.median(texture, axis=0) + 0.1
    grubbs = np.column_stack([scene.steps.rounds[-1] == LESION, scene.at_centres(scene.steps.mask)])
    local = np.column_stack([along, texture[:, :2], offset[:, 1], grubbs[:, 1]])
    whole = [strength, np.average(np.abs(along), 0, graph.areas), np.average(grubbs[:, 1], 0, graph.areas)]
    return np.column_stack([
        *(colours, offset, offset / strength, distance, distance / strength, along, texture, grubbs),
        *(_rank(along, graph.areas), _rank(colours[:, 0], graph.areas), barrier, barrier / strength),
        *(np.abs(place).max(1), np.linalg.norm(place, axis=1), np.linalg.norm(place - heart, axis=1)),
        *(scene.at_centres(scene.in_view), *(scene.around(local, reach) for reach in (0.025, 0.06, 0.15))),
        np.tile(whole, (len(place), 1)),
    ])  # fmt: skip


def _depth(mask: np.ndarray) -> np.ndarray:
    """The distance to the mask's border: positive inside, negative outside."""
    inside, outside = (cv2.distanceTransform(part.astype(np.uint8), cv2.DIST_L2, 5) for part in (mask, ~mask))
    return np.clip(inside, 0, 300) - np.clip(outside, 0, 300)


def second_cues(scene: CleanedImage, first: np.ndarray, chance: np.ndarray) -> np.ndarray:
    graph, colours = scene.graph, first[:, :3]
    smooth = cv2.GaussianBlur(chance.astype(np.float32)[graph.labels], (0, 0), 3)
    guess = main_piece(smooth >= min(0.5, 0.7 * smooth.max()), smooth * centrality(size_of(smooth)))
    radius, weight = np.sqrt(guess.sum() / np.pi) + 1, (scene.at_centres(guess) * chance + 1e-6) * graph.areas
    depth, hull = scene.at_centres(_depth(guess)), scene.at_centres(_depth(convex_hull(guess)))
    offset = colours - _skin_colour(scene, colours, (1 - chance) ** 4)
    nearby = colours - scene.around(colours, 0.1, (1 - chance) ** 6)
    typical = np.average(offset, 0, weight)
    strength = np.linalg.norm(typical) + 1
    along = np.column_stack([offset, nearby]).reshape(-1, 2, 3) @ typical / strength**2
    local = np.column_stack([chance, along[:, 0], chance > 0.25])
    whole = [
        radius,
        strength,
        *typical,
        np.average(chance, 0, weight),
        np.average(chance, 0, graph.areas) * guess.size / guess.sum(),
    ]
    return np.column_stack([
        *(first, chance, depth, depth / radius, hull, hull / radius, offset, nearby, along),
        *(scene.around(local, reach) for reach in (0.02, 0.05, 0.12)),
        np.tile(whole, (len(chance), 1)),
    ])  # fmt: skip
