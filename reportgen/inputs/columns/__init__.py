"""What a table's columns mean: which is the id, the truth, the prediction, the scores."""
