"""Distance, terrain, movement and areas."""
