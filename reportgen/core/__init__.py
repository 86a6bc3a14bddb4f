"""All the arithmetic. Opens no file, reads no clock and knows no format."""
