"""The default agent, which appraises each skill from its effects."""
