"""The game of tag: its rules and rewards, as pure functions of batched arrays."""
