"""The parts of the `robot` node."""
