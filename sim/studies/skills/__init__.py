"""`sim skills`: what is each skill worth?"""
