"""What skills and conditions do: damage, checks, conditions and the other effects."""
