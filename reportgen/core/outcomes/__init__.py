"""From a run's scores and answers to how it did on each item."""
