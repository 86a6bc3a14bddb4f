"""From files whose columns are understood to runs that sit the same test, row for row."""
