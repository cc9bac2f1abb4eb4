"""The game of tag: rules, motion and controllers, as pure functions of batched arrays."""
