"""`sim tune`: which values meet a goal?"""
