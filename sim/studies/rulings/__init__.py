"""`sim rulings`: which assumptions about the rules matter?"""
