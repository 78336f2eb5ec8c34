"""The settings with which `lf-slic-refined` runs LF-SLIC. All are ours, and the shipped trees were fitted with them."""

from skinrepro.superpixels.settings import LfSlicSettings

REFINED = LfSlicSettings(
    n_segments=500,
    sift_contrast=0.02,  # a cleaned image has few strong points
    spread=0.1,
    grid_share=0.6,  # the trees vote on plain skin too, so it needs superpixels of its own
    m_counts="superpixels",
    remove_artifacts=False,  # cleaning takes the place of the Hough transform
)
