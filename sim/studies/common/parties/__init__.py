"""Plays parties drawn from the builds against varied foes, and works out what each build is worth to a party."""
