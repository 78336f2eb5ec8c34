"""Find hairs and bubbles with the Hough transform (Navarro, "Artifact removal").

The paper gives no settings. Ours follow its description of artifacts as sharp and regular: lines are
sought among thin dark ridges, and circles only at a bubble's size, or a round lesion would remove itself.
"""

import cv2
import numpy as np

from skinrepro.imaging.filters import dark_ridges

RIDGE_DEPTH = 25  # grey levels
LINE_LENGTH = 0.15  # of the long side
BUBBLE_RADIUS = (0.012, 0.05)  # of the long side
ELLIPSE_RATIO = 1.35


def find_lines(grey: np.ndarray) -> np.ndarray:
    """The pixels on straight hairs."""
    length, found = round(LINE_LENGTH * max(grey.shape)), np.zeros(grey.shape, np.uint8)
    ridges = (dark_ridges(grey) > RIDGE_DEPTH).astype(np.uint8)
    lines = cv2.HoughLinesP(ridges, 1, np.pi / 180, length, minLineLength=length, maxLineGap=1)
    for x0, y0, x1, y1 in [] if lines is None else lines.reshape(-1, 4):
        cv2.line(found, (x0, y0), (x1, y1), (1,))
    return found > 0


def _stretches() -> list[np.ndarray]:
    """No stretch, for circles; then four that each make ellipses of one direction round."""
    directions = [np.array([np.cos(angle), np.sin(angle)]) for angle in np.arange(4) * np.pi / 4]
    return [np.eye(2)] + [np.eye(2) + (ELLIPSE_RATIO - 1) * np.outer(d, d) for d in directions]


def find_rings(grey: np.ndarray) -> np.ndarray:
    """The pixels on the rims of round and oval bubbles."""
    height, width = grey.shape
    smallest, largest = (max(round(share * max(grey.shape)), 2) for share in BUBBLE_RADIUS)
    angles = np.linspace(0, 2 * np.pi, 32)
    unit_circle, found = np.column_stack([np.cos(angles), np.sin(angles)]), np.zeros(grey.shape, np.uint8)
    for stretch in _stretches():
        corners = np.array([[0, 0], [width, 0], [0, height], [width, height]]) @ stretch
        origin, extent = corners.min(0), np.ptp(corners, axis=0).astype(int)
        view = cv2.warpAffine(
            grey, np.column_stack([stretch, -origin]), extent.tolist(), borderMode=cv2.BORDER_REPLICATE
        )
        circles = cv2.HoughCircles(
            view,
            cv2.HOUGH_GRADIENT_ALT,
            1,
            smallest,
            param1=300,
            param2=0.85,
            minRadius=smallest,
            maxRadius=largest,
        )
        for x, y, radius in [] if circles is None else circles.reshape(-1, 3):
            rim = (radius * unit_circle + [x, y] + origin) @ np.linalg.inv(stretch)
            cv2.polylines(found, [rim.round().astype(np.int32)], True, (1,))
    return found > 0


def find_artifacts(image: np.ndarray) -> np.ndarray:
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    return find_lines(grey) | find_rings(grey)
