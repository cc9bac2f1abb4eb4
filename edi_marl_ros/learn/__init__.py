"""Learning: MADDPG, LRRL and the ζ fit. Recipes need no torch; import the rest lazily."""
