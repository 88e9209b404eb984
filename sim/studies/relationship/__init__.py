"""`sim relationship`: where do deeds and days leave a relationship?"""
