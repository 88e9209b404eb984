"""`sim replay`: what happened in one fight?"""
