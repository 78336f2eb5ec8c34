"""Find hairs and bubbles with the Hough transform (Navarro, section III-A, "Artifact removal").

The paper gives no settings. Ours follow its description of artifacts as sharp and regular: lines are
sought among thin dark ridges, and circles only at a bubble's size, or a round lesion would remove itself.
"""

import cv2
import numpy as np

from skinrepro.imaging.filters import dark_ridges

RIDGE_DEPTH = 25  # grey levels by which a hair is darker than both its sides
LINE_LENGTH = 0.15  # the shortest hair, as a share of the long side
BUBBLE_RADIUS = (0.012, 0.05)  # the smallest and the largest, as shares of the long side
RIM_GRADIENT = 300  # Canny's upper threshold: only a sharp edge is a rim
RIM_ROUNDNESS = 0.85  # 1 accepts perfect circles only
ELLIPSE_RATIO = 1.35  # of an oval bubble's long axis to its short one
ELLIPSE_DIRECTIONS = 4
_RIM_POINTS = 32


def find_artifacts(image: np.ndarray) -> np.ndarray:
    """The "pixels voted as lines, circles or ellipses" in an RGB uint8 image (H, W, 3), as a mask (H, W)."""
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    return find_lines(grey) | find_rings(grey)


def find_lines(grey: np.ndarray) -> np.ndarray:
    """The mask (H, W) of the straight hairs in a grey uint8 image, each drawn one pixel wide."""
    length_px = round(LINE_LENGTH * max(grey.shape))
    ridges = (dark_ridges(grey) > RIDGE_DEPTH).astype(np.uint8)
    lines = cv2.HoughLinesP(
        ridges, rho=1, theta=np.pi / 180, threshold=length_px, minLineLength=length_px, maxLineGap=1
    )
    found = np.zeros(grey.shape, np.uint8)
    if lines is not None:
        for x0, y0, x1, y1 in lines.reshape(-1, 4):
            cv2.line(found, (x0, y0), (x1, y1), color=(1,))
    return found > 0


def find_rings(grey: np.ndarray) -> np.ndarray:
    """The mask (H, W) of the rims of round and oval bubbles in a grey uint8 image.

    OpenCV finds circles only. An ellipse is found as a circle in a copy that is stretched along its short axis.
    """
    smallest_px, largest_px = (max(round(share * max(grey.shape)), 2) for share in BUBBLE_RADIUS)
    angles = np.linspace(0, 2 * np.pi, _RIM_POINTS)
    unit_circle = np.column_stack([np.cos(angles), np.sin(angles)])

    found = np.zeros(grey.shape, np.uint8)
    for stretch in _stretches():
        view, origin = _stretched(grey, stretch)
        for x, y, radius in _circles(view, smallest_px, largest_px):
            stretched_rim = radius * unit_circle + [x, y] + origin
            rim = stretched_rim @ np.linalg.inv(stretch)
            cv2.polylines(found, [rim.round().astype(np.int32)], isClosed=True, color=(1,))
    return found > 0


def _stretches() -> list[np.ndarray]:
    """Symmetric 2×2 matrices: no stretch, for circles, and then one along each direction."""
    stretches = [np.eye(2)]
    for angle in np.arange(ELLIPSE_DIRECTIONS) * np.pi / ELLIPSE_DIRECTIONS:
        direction = np.array([np.cos(angle), np.sin(angle)])
        stretches.append(np.eye(2) + (ELLIPSE_RATIO - 1) * np.outer(direction, direction))
    return stretches


def _stretched(grey: np.ndarray, stretch: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The whole stretched image, and the stretched point that lies at its top left corner."""
    height, width = grey.shape
    corners = np.array([[0, 0], [width, 0], [0, height], [width, height]]) @ stretch
    origin = corners.min(axis=0)
    size = np.ptp(corners, axis=0).astype(int).tolist()
    image_to_view = np.column_stack([stretch, -origin])
    return cv2.warpAffine(grey, image_to_view, size, borderMode=cv2.BORDER_REPLICATE), origin


def _circles(grey: np.ndarray, smallest_px: int, largest_px: int) -> np.ndarray:
    """Rows of (x, y, radius)."""
    circles = cv2.HoughCircles(
        grey,
        cv2.HOUGH_GRADIENT_ALT,
        dp=1,
        minDist=smallest_px,
        param1=RIM_GRADIENT,
        param2=RIM_ROUNDNESS,
        minRadius=smallest_px,
        maxRadius=largest_px,
    )
    return np.empty((0, 3)) if circles is None else circles.reshape(-1, 3)
