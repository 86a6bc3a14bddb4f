"""Whether a score can be trusted: splits, slices, looks, other checks, and the gate."""
