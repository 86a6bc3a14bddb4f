"""Do the intervals cover, are they tight, and do the tests keep quiet between equal models? See docs/statistics.md."""
