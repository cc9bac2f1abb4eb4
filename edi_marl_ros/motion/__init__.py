"""How robots move: particles, wheels and controllers, as pure functions of batched arrays."""
