"""Playing many episodes at once: the simulation step, scores, calibration, pictures and environments."""
