"""Single items: which of them a report lists, which may be mislabelled, and what the mistakes have in common."""
