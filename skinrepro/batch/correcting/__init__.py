"""Correct the masks of a results folder by hand. `workbench.editor` puts controls around this; nothing needs torch.

edits.py        strokes, patches and a ruler, and what they do to a mask
correction.py   one mask being corrected: its draft on disk, and saving it
folder.py       a results folder's masks, least confident first, each with its photograph
keeping.py      a copy of each file that a correction replaces
dataset.py      the corrected masks with their photographs, laid out for `finetune`
"""

from skinrepro.batch.correcting.edits import FillHoles, Patch, Ruler, Stroke
from skinrepro.batch.correcting.folder import ResultsFolder

__all__ = ["FillHoles", "Patch", "ResultsFolder", "Ruler", "Stroke"]
