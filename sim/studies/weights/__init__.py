"""`sim weights`: what is a point of a stat, or another piece of gear, worth?"""
