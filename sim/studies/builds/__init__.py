"""`sim builds`: what is the strongest legal build?"""
