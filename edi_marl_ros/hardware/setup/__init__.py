"""The fleet file, the processes that it needs, and its check-up."""
