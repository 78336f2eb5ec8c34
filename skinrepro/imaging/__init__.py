"""Pictures and masks: decoding, geometry, drawing, outlines, measurements and scores.

Images are RGB uint8 (H, W, 3) and masks bool (H, W). Throughout the kit, points are (x, y), boxes are
(left, top, right, bottom) in pixel edges, and a `Size` is (width, height).
"""
