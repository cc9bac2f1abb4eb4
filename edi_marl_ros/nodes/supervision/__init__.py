"""The parts of the `supervisor` node."""
