"""The settings with which `lf-slic-refined` runs LF-SLIC."""

from skinrepro.superpixels.settings import LfSlicSettings

REFINED = LfSlicSettings(
    n_segments=500,
    sift_contrast=0.02,
    spread=0.1,
    grid_share=0.6,
    m_counts="superpixels",
    remove_artifacts=False,
)
