"""Playing the game in batches: the one step, scores, calibration, pictures and PettingZoo."""
