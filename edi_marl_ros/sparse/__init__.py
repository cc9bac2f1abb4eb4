"""Sparse messages for somebody else's environment and policy: a wrapper, a fitted trigger, and its curve."""
