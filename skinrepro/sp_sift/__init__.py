"""Navarro's registration (section III-B): SP-SIFT aligns two visits, to measure how a lesion changed.

descriptor.py    SIFT's descriptor within one superpixel (section II-B)
features.py      SP-SIFT, SIFT and SURF behind one signature
matching.py      matching features, and judging the matches (section IV-B)
distortions.py   the four ways to retake a picture (Fig. 7)
evolution.py     the whole pipeline, from two images to a change in diameter (section IV-C)
"""
