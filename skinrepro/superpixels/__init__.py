"""Navarro's LF-SLIC segmentation (section III-A), step by step. Nothing here imports torch.

Start at `lf_slic.py`, which runs the steps in the paper's order:

    seeds.py        seeds drawn around SIFT points
    clustering.py   SLIC from those seeds (section II-A), with its loops in assignment.py and connectivity.py
    graph.py        each superpixel's centre, colour and neighbours
    labelling.py    skin or lesion, by mean shift and Grubbs' test
    artifacts.py    hairs and bubbles, by the Hough transform

Points are (x, y), in pixels from the centre of the top left pixel.
"""

from skinrepro.superpixels.clustering import slic

__all__ = ["slic"]
