"""The compiled engine: a forward model of a fight that knows no agent."""
