"""Settings of LF-SLIC. "paper" marks what Navarro et al. state; "ours" was chosen on training images."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class LfSlicSettings:
    """The choices in section III-A. Section IV-A states the paper's; docs/lf-slic.md explains ours."""

    long_side: int = 256  # ours: every image is resized to this, so that its size does not change the mask
    n_segments: int = 150  # ours: the number of seeds, and so about the number of superpixels
    seeding: Literal["features", "grid"] = "features"  # paper; "grid" is plain SLIC
    sift_contrast: float = 0.04  # paper: SIFT's default
    spread: float = 0.2  # ours: the Gaussian's deviation around an anchor, as a share of the long side
    grid_share: float = 0.0  # ours when above 0: the share of seeds laid on a grid all the same
    compactness: float = 10.0  # paper: SLIC's default
    bandwidth: Literal["vector", "length"] = "vector"  # paper, as we read it: one bandwidth for each axis
    sigma: Literal["distance", "channels"] = (
        "distance"  # ours: the RMS colour distance, or the channels' mean deviation
    )
    alpha: float = 0.91  # paper: the significance level of Grubbs' test
    bound: Literal["standard", "printed"] = "standard"  # ours: Grubbs' own bound, not the one that the paper prints
    m_counts: Literal["regions", "superpixels"] = "regions"  # ours: the paper uses M for both
    regroup: bool = True  # paper, as we read it: mean shift runs again in every round
    remove_artifacts: bool = True  # paper
    single_lesion: bool = True  # paper: it assumes one lesion, so we keep one piece
    seed: int = 0  # of the random numbers that place the seeds


PUBLISHED = LfSlicSettings()
