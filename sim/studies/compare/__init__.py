"""`sim compare`: what does a tweak change?"""
