"""Tasks, and the `Game` that plays one, as pure functions of batched arrays."""
