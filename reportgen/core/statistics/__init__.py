"""How sure a number is: measures with their influences, intervals, and tests between models."""
