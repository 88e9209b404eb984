"""`sim show`: what does a character or another entry come to?"""
