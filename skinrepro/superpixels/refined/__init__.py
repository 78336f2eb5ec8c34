"""`lf-slic-refined`: our additions to LF-SLIC. They are not in the paper.

An image is cleaned (cleaning.py) and divided by LF-SLIC (scene.py). Each superpixel is described by some numbers
(cues.py), on which boosted decision trees (trees.py) vote (voting.py). fitting.py learns the trees from masks.
"""
