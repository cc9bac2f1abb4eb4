"""Recorded trajectories, for `edi-marl replay-poses`."""
