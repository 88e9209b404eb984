"""`sim challenge`: does a character get through a challenge?"""
