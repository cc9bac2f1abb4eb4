"""The thesis, repeated: its report, its hypotheses and its grid game."""
