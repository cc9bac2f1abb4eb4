"""The parts of the `share_pose` node."""
