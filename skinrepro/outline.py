"""What every segmentation method returns: a smooth map that can be drawn as a mask of any size."""

from dataclasses import dataclass

import numpy as np

from skinrepro.images import Size, size_of
from skinrepro.masks import centrality, draw_at, grow, main_piece


@dataclass(frozen=True)
class Outline:
    level: np.ndarray  # float32 at the method's working size; above 0.5 in the lesion
    confidence: float = float("nan")  # 0 to 1; low values predict poor masks
    note: str = ""

    def mask(self, size: Size) -> np.ndarray:
        return draw_at(self.level, size)

    @classmethod
    def of(cls, chance: np.ndarray, threshold: float = 0.5, tidy: bool = True, note: str = "") -> "Outline":
        """From each pixel's chance of being lesion. `tidy` keeps one piece and fills its holes.

        The confidence is the Jaccard that the mask would score if those chances were right.
        """
        mask = chance > threshold
        level = 0.5 + (chance - threshold) / np.where(mask, np.float32(2 - 2 * threshold), np.float32(2 * threshold))
        if tidy:
            mask = main_piece(mask, chance**2 * centrality(size_of(chance), 0.35))
            level = np.where(grow(mask, -1), 1, np.where(mask, level.clip(0.51), level.clip(0, 0.5) * grow(mask, 2)))
        inside = chance[mask]
        confidence = inside.sum() / max(len(inside) + chance.sum() - inside.sum(), 1)
        return cls(level.astype(np.float32), float(confidence), note)
