"""Experiments: curves, statistics, many runs, reports and the grid game."""
