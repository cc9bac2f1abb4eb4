"""Where robots are on the floor, and how they get to their starts."""
