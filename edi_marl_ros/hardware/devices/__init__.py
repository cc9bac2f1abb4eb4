"""The parts of the bridges: wire formats, watchdogs and emulated firmware."""
