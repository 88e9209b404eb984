"""`sim matrix`: which builds are too strong, and what beats what?"""
