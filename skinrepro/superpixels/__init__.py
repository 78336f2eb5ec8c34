"""Navarro's LF-SLIC segmentation, step by step. Nothing here imports torch."""

from skinrepro.superpixels.clustering import slic

__all__ = ["slic"]
