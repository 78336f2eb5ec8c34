"""What the chapters need beside the methods: an image to follow, a picture of each step, and the answer in words.

The notebooks compute each step themselves, with the papers' own code. These modules only draw what came out.

    lesions.py        the image that a chapter follows
    networks.py       the shipped detector and SkinNet, ready to be taken apart
    plates.py         a titled row of panels with a colour key
    masks.py          images, masks and scores (chapters 00, 01, 04 and 09)
    detection.py      anchors, proposals, RoI pooling and NMS (02)
    skinnet.py        the dense block, dilation, the Dice loss and the second stage (03 and 04)
    superpixels.py    seeds, mean shift, Grubbs' test and the Hough transform (05)
    registration.py   the descriptor, matches, the homography and the diameter (06)
    answers.py        each chapter's answer, computed from the results
"""
