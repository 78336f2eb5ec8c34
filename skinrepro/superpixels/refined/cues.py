"""The numbers that describe each superpixel to the trees of `lf-slic-refined`.

`first_cues` look at the image alone. `second_cues` describe it again relative to a first guess at the lesion, whose
colour, outline and surrounding skin are by then roughly known. Colours are in CIELAB. Three words recur:

    offset      a superpixel's colour minus the colour that skin would have at its place
    contrast    the length of the lesion's typical offset
    likeness    an offset measured along the typical one: about 0 on skin, and about 1 in the lesion

Stored trees know a cue by its position. After any change to the cues or their order, fit the trees again.
"""

import cv2
import numpy as np

from skinrepro.imaging.masks import centrality, convex_hull, main_piece
from skinrepro.imaging.sizes import size_of
from skinrepro.superpixels.graph import Graph, means_over
from skinrepro.superpixels.labelling import LESION
from skinrepro.superpixels.refined.scene import CleanedImage

Cues = dict[str, np.ndarray]  # by name, a value (J,) for each superpixel

FIRST_REACHES = {"near": 0.025, "mid": 0.06, "far": 0.15}  # of neighbourhoods, as shares of the long side
SECOND_REACHES = {"near": 0.02, "mid": 0.05, "far": 0.12}
_LOCAL_SKIN_REACH = 0.1

_SKIN_FIT_ROUNDS = 4
_SKIN_SCATTER = 4  # a colour this far from the fit counts half
_SKIN_STIFFNESS = (0, 0.01, 0.01, 0.02)  # ridge penalties on the mean, the two tilts and the fall-off
_CORNER_TRUST = 1e-3  # a filled-in corner says next to nothing about the skin

_BARRIER_ROUNDS = 25  # the longest way in, in superpixels
_NO_WAY_IN = 200.0  # more than any step in colour

_GUESS_BLUR_PX = 3
_FAINT_SHARE = 0.7  # where no chance is high, the guess is what reaches this share of the highest
_POSSIBLE = 0.25  # a first chance above this is possibly lesion
_DEEPEST_PX = 300  # beyond the working size: the depth in a mask that has no border


def as_table(cues: Cues) -> np.ndarray:
    """The cues as the trees take them: (J, number of cues), in the dict's order."""
    return np.column_stack(list(cues.values()))


def first_cues(scene: CleanedImage) -> Cues:
    """Describe each superpixel by its colour against the skin, its texture, its place and the paper's labelling."""
    graph = scene.graph
    places = scene.places
    colours = means_over(graph.labels, scene.lab)
    central = scene.at_centres(centrality(size_of(scene.lab)))

    # With no guess yet, skin is what lies far from the middle, and the lesion is what stands out near it.
    offset = colours - _skin_colour(scene, colours, trust=(1 - central) ** 6)
    distance = np.linalg.norm(offset, axis=1)
    salience = distance**3 * central**2 * graph.areas + 1e-9
    typical_offset = np.average(offset, axis=0, weights=salience)
    lesion_place = np.average(places, axis=0, weights=salience)
    contrast = _contrast(typical_offset)
    likeness = _likeness(offset, typical_offset)

    texture = means_over(graph.labels, scene.texture)
    texture /= np.median(texture, axis=0) + 0.1  # relative to the image's own, which may be nil
    barrier = _barrier(graph, colours)
    in_mask = scene.at_centres(scene.steps.mask)

    cues = {
        **_channels("colour", colours),
        **_channels("offset", offset),
        **_channels("relative_offset", offset / contrast),
        "distance_from_skin": distance,
        "relative_distance_from_skin": distance / contrast,
        "likeness": likeness,
        "fine_texture": texture[:, 0],
        "coarse_texture": texture[:, 1],
        "cleaned_away": texture[:, 2],
        "labelled_lesion": scene.steps.rounds[-1] == LESION,
        "in_lf_slic_mask": in_mask,
        "likeness_rank": _rank(likeness, graph.areas),
        "lightness_rank": _rank(colours[:, 0], graph.areas),
        "barrier": barrier,
        "relative_barrier": barrier / contrast,
        "towards_frame": np.abs(places).max(axis=1),
        "distance_from_middle": np.linalg.norm(places, axis=1),
        "distance_from_lesion": np.linalg.norm(places - lesion_place, axis=1),
        "in_view": scene.at_centres(scene.in_view),
    }
    local = ("likeness", "fine_texture", "coarse_texture", "offset_a", "in_lf_slic_mask")
    cues |= _neighbourhoods(scene, {name: cues[name] for name in local}, FIRST_REACHES)
    whole_image = {
        "image_contrast": contrast,
        "image_likeness": np.average(np.abs(likeness), weights=graph.areas),
        "image_lf_slic_share": np.average(in_mask, weights=graph.areas),
    }
    return cues | _for_every_superpixel(graph, whole_image)


def second_cues(scene: CleanedImage, first: Cues, chance: np.ndarray) -> Cues:
    """Describe each superpixel again, relative to a first guess at the lesion.

    Args:
        scene: The image and its J superpixels.
        first: Its `first_cues`, with which the result begins.
        chance: The first trees' chance (J,) that each superpixel is lesion.
    """
    graph = scene.graph
    colours = np.column_stack([first["colour_L"], first["colour_a"], first["colour_b"]])

    guess = _guessed_mask(graph, chance)
    radius_px = np.sqrt(guess.sum() / np.pi) + 1
    depth_px = scene.at_centres(_depth(guess))
    hull_depth_px = scene.at_centres(_depth(convex_hull(guess)))

    # Skin is now what the first trees took for skin: fitted across the frame, or averaged nearby.
    offset = colours - _skin_colour(scene, colours, trust=(1 - chance) ** 4)
    local_offset = colours - scene.around(colours, _LOCAL_SKIN_REACH, weight=(1 - chance) ** 6)
    lesion_weight = (scene.at_centres(guess) * chance + 1e-6) * graph.areas
    typical_offset = np.average(offset, axis=0, weights=lesion_weight)
    likeness = _likeness(offset, typical_offset)

    cues = {
        **first,
        "chance": chance,
        "depth": depth_px,
        "relative_depth": depth_px / radius_px,
        "hull_depth": hull_depth_px,
        "relative_hull_depth": hull_depth_px / radius_px,
        **_channels("second_offset", offset),
        **_channels("local_offset", local_offset),
        "second_likeness": likeness,
        "local_likeness": _likeness(local_offset, typical_offset),
    }
    local = {"chance": chance, "second_likeness": likeness, "possible": chance > _POSSIBLE}
    cues |= _neighbourhoods(scene, local, SECOND_REACHES)
    expected_area_px = np.average(chance, weights=graph.areas) * guess.size
    whole_guess = {
        "guess_radius": radius_px,
        "guess_contrast": _contrast(typical_offset),
        **_channels("guess_offset", typical_offset),
        "guess_chance": np.average(chance, weights=lesion_weight),
        "expected_over_guessed_area": expected_area_px / guess.sum(),
    }
    return cues | _for_every_superpixel(graph, whole_guess)


def _channels(name: str, lab: np.ndarray) -> Cues:
    return {f"{name}_L": lab[..., 0], f"{name}_a": lab[..., 1], f"{name}_b": lab[..., 2]}


def _neighbourhoods(scene: CleanedImage, cues: Cues, reaches: dict[str, float]) -> Cues:
    """Each cue's mean around each superpixel, at each reach."""
    table = as_table(cues)
    means = {}
    for reach_name, reach in reaches.items():
        columns = scene.around(table, reach).T
        for name, column in zip(cues, columns, strict=True):
            means[f"{name}_{reach_name}"] = column
    return means


def _for_every_superpixel(graph: Graph, values: dict) -> Cues:
    return {name: np.full(len(graph.areas), value) for name, value in values.items()}


def _contrast(typical_offset: np.ndarray) -> np.floating:
    return np.linalg.norm(typical_offset) + 1  # never 0, even on plain skin


def _likeness(offset: np.ndarray, typical_offset: np.ndarray) -> np.ndarray:
    return offset @ typical_offset / _contrast(typical_offset) ** 2


def _skin_colour(scene: CleanedImage, colours: np.ndarray, trust: np.ndarray) -> np.ndarray:
    """The colour (J, 3) that skin would have at each superpixel, given the `trust` (J,) that each is skin.

    The model is a mean, a tilt in x and y, and a radial fall-off. Each round of least squares gives less weight to
    the superpixels that the last one fitted badly.
    """
    places = scene.places
    terms = np.column_stack([np.ones(len(places)), places, (places**2).sum(axis=1)])
    seen = scene.at_centres(scene.in_view) + _CORNER_TRUST
    trust = trust * scene.graph.areas * seen + 1e-9

    fitted = np.median(colours[trust >= np.median(trust)], axis=0)
    for _ in range(_SKIN_FIT_ROUNDS):
        squared_misfit = ((colours - fitted) ** 2).sum(axis=1)
        weights = trust / (1 + squared_misfit / _SKIN_SCATTER**2)
        weighted_terms = terms.T * weights / weights.sum()
        normal_matrix = weighted_terms @ terms + np.diag(_SKIN_STIFFNESS)
        coefficients = np.linalg.solve(normal_matrix, weighted_terms @ colours)
        fitted = terms @ coefficients
    return fitted


def _rank(values: np.ndarray, areas: np.ndarray) -> np.ndarray:
    """For each superpixel, the share of the image whose value is no higher."""
    order = np.argsort(values)
    rank = np.empty(len(values))
    rank[order] = np.cumsum(areas[order]) / areas.sum()
    return rank


def _barrier(graph: Graph, colours: np.ndarray) -> np.ndarray:
    """The largest step in colour that must be crossed on the easiest way in from the frame."""
    source, target = graph.edges.T
    steps = np.linalg.norm(colours[source] - colours[target], axis=1)
    barrier = np.where(graph.on_border, 0, _NO_WAY_IN)
    for _ in range(_BARRIER_ROUNDS):
        by_way_of_source = np.maximum(barrier[source], steps)
        np.minimum.at(barrier, target, by_way_of_source)
    return barrier


def _guessed_mask(graph: Graph, chance: np.ndarray) -> np.ndarray:
    """The likeliest piece of lesion (H, W). It is never empty."""
    painted = chance.astype(np.float32)[graph.labels]
    smooth = cv2.GaussianBlur(painted, (0, 0), _GUESS_BLUR_PX)
    threshold = min(0.5, _FAINT_SHARE * smooth.max())
    return main_piece(smooth >= threshold, weight=smooth * centrality(size_of(smooth)))


def _depth(mask: np.ndarray) -> np.ndarray:
    """Each pixel's distance to the mask's border: positive inside, negative outside."""
    inside = cv2.distanceTransform(mask.astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)
    outside = cv2.distanceTransform((~mask).astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)
    return np.clip(inside, 0, _DEEPEST_PX) - np.clip(outside, 0, _DEEPEST_PX)
