"""Who makes each choice in a fight: a priority list, or the tactical, search or random agent."""
