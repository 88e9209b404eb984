"""`sim adventure`: does a party finish an adventure, and where does it fall?"""
