"""Watching a run from outside it: diagnostics, markers for RViz, and rqt."""
