"""The robots' side of a game: observations, networks, `Robot` and the model file."""
