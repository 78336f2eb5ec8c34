"""The kit timed beside its peers. Run `python -m benchmarks --help`; the tests do not run it."""
