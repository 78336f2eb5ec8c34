"""Navarro et al. (2019): SP-SIFT aligns two visits, to measure how a lesion changed."""
