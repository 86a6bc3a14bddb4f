"""What the report says, as blocks that hold no markup and know no format."""
