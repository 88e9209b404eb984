"""`sim fight`: who wins, how fast, and at what cost?"""
