"""Learning: MADDPG, LRRL and the ζ fit. All but `recipe` needs torch, so import it lazily."""
