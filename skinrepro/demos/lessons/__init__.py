"""What the teaching demos draw, in one module for each demo notebook.

A lesson takes a scene and the values of its controls, and returns a `View`. Lessons are plain functions, so they can
be tested without a browser. None of them feeds a recorded result, and only `two_stage` needs torch.
"""
