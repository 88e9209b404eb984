"""`sim sweep`: how do results move with one value or two?"""
