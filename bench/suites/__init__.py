"""Each module here is a suite: see run.py."""
