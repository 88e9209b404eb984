"""`sim init`: copies the starter game into a folder."""
