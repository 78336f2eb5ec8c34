"""Vesal et al. (2018): Faster R-CNN finds the lesion, and SkinNet segments it."""
