"""`lf-slic-refined`: our additions to LF-SLIC. They are not in the paper."""
