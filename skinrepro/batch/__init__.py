"""The work on users' files and folders: `segment`, `evaluate` and `compare`."""

from skinrepro.batch.segmenting import segment_files

__all__ = ["segment_files"]
