"""A team with no supervisor: each robot's own loop, its machine's gateway to the air, and the console's beacon."""
