"""Turns a Result into text, a file or a page. It knows no study: it works from what `sim/result.py` declares."""
