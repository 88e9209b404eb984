"""`sim lint`: is the game valid, and free of likely mistakes?"""
