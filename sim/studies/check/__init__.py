"""`sim check`: did the edits since the baseline break anything?"""
