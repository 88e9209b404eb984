"""`sim odds`: what are the chances of a roll?"""
