"""Statistics on plain numbers and arrays. It knows no game."""
