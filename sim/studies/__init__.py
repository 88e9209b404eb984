"""A package for each command. `sim fight` is the function `fight` in `fight/study.py`."""
