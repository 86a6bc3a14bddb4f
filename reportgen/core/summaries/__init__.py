"""What is said of the models on the headline split: ranks, standings, confusions and duels."""
