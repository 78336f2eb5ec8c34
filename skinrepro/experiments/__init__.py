"""The experiments that the notebooks call. Each writes one row per image into a run's `results/`."""
