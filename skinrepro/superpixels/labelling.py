"""Grow the skin inwards from the border (Navarro, section III-A, "region labeling", and Fig. 3).

The paper keeps two sets of superpixels: N, which is skin and is grouped into regions R_1 … R_M, and L, the lesion.
Here one array holds both. It gives each superpixel its region's number, or LESION.
"""

import numpy as np
from scipy.special import stdtrit

from skinrepro.superpixels.graph import Graph
from skinrepro.superpixels.mean_shift import mean_shift, squared_distances
from skinrepro.superpixels.settings import LfSlicSettings

LESION = -1
SMALLEST_SAMPLE = 3  # Grubbs' test has M - 2 degrees of freedom
_SMALLEST_VARIANCE = 1e-6  # keeps G finite in a region of one flat colour


def label_rounds(graph: Graph, settings: LfSlicSettings) -> list[np.ndarray]:
    """Label the superpixels, round by round, until "no further reassignments are performed".

    Args:
        graph: The image's J superpixels.
        settings: Of these, `alpha`, `bandwidth`, `bound`, `m_counts`, `sigma` and `regroup` matter here.

    Returns:
        An array (J,) for each round t, which holds the paper's N_t and L_t: every superpixel's skin region, or
        LESION. In the first, only the superpixels on the image's border are skin. The last is the result.
    """
    points = graph.points / graph.bandwidth(settings.bandwidth)
    regions = np.where(graph.on_border, 0, LESION)
    rounds: list[np.ndarray] = []
    while True:
        if settings.regroup or not rounds:
            skin = regions != LESION
            regions[skin] = mean_shift(points[skin])
        rounds.append(regions)

        grown = _absorb(graph, regions, settings)
        if np.array_equal(grown, regions):
            return rounds
        regions = grown


def grubbs_bound(sizes: np.ndarray | int, alpha: float, form: str = "standard") -> np.ndarray:
    """The largest G at which a superpixel still belongs to a region: the inequality after equation 1.

    Args:
        sizes: One or more values of M. The test needs an M of three, so less counts as three.
        alpha: The significance level. The higher it is, the lower the bound, and the more is left as lesion.
        form: "standard" is Grubbs' own bound, with t² above the line under the root. "printed" has M - 1 there,
            as the paper does.
    """
    m = np.maximum(sizes, SMALLEST_SAMPLE)
    t = stdtrit(m - 2, alpha / (2 * m))  # that quantile of Student's t, with M - 2 degrees of freedom
    numerator = t**2 if form == "standard" else m - 1
    return (m - 1) / np.sqrt(m) * np.sqrt(numerator / (m - 2 + t**2))


def _absorb(graph: Graph, regions: np.ndarray, settings: LfSlicSettings) -> np.ndarray:
    """One round: each lesion superpixel that touches skin joins a region in which it is no outlier."""
    in_lesion = regions[graph.edges] == LESION
    on_front = in_lesion[:, 0] & ~in_lesion[:, 1]
    candidate, neighbour = graph.edges[on_front].T
    region = regions[neighbour]

    sizes, means, deviations = _colour_statistics(graph.colours, regions)
    if settings.sigma == "channels":
        deviations = _channel_deviations(graph.colours, regions, means)
    g = np.linalg.norm(graph.colours[candidate] - means[region], axis=1) / deviations[region]  # equation 1

    m = sizes if settings.m_counts == "superpixels" else np.full(len(sizes), len(sizes))
    bounds = grubbs_bound(m, settings.alpha, settings.bound)
    testable = sizes >= SMALLEST_SAMPLE
    accepted = np.flatnonzero(testable[region] & (g <= bounds[region]))

    # Several regions may accept one superpixel. The last assignment stays, so the lowest G goes last.
    accepted = accepted[np.argsort(-g[accepted], kind="stable")]
    grown = regions.copy()
    grown[candidate[accepted]] = region[accepted]
    return grown


def _colour_statistics(colours: np.ndarray, regions: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each region's number of superpixels, their mean colour E[c], and σ[c]: their RMS distance from that mean."""
    region_numbers = np.arange(regions.max() + 1)
    is_member = regions == region_numbers[:, None]  # (regions, superpixels)
    sizes = is_member.sum(axis=1)
    means = is_member @ colours / sizes[:, None]
    scatter = (is_member * squared_distances(means, colours)).sum(axis=1)
    variances = scatter / np.maximum(sizes - 1, 1)
    return sizes, means, np.sqrt(np.maximum(variances, _SMALLEST_VARIANCE))


def _channel_deviations(colours: np.ndarray, regions: np.ndarray, means: np.ndarray) -> np.ndarray:
    """Another reading of σ[c]: each region's deviations in red, green and blue, averaged."""
    is_member = regions == np.arange(len(means))[:, None]  # (regions, superpixels)
    sizes = is_member.sum(axis=1, keepdims=True)
    scatter = is_member @ colours**2 - sizes * means**2
    variances = scatter / np.maximum(sizes - 1, 1)
    return np.sqrt(np.maximum(variances, _SMALLEST_VARIANCE)).mean(axis=1)
