"""Two visits of one lesion: Navarro's SP-SIFT pipeline, and our `compare`."""
