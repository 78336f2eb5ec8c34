"""A run folder: what it was made from, its results, and the chain of notebooks that fills it."""

from skinrepro.runs.run import Run

__all__ = ["Run"]
