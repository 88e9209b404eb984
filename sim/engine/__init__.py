"""The combat rules, as compiled code. It plays on to each decision, and leaves the choice to an agent."""
