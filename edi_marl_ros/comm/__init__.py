"""When to talk, and what to believe meanwhile. It needs only NumPy, and knows no task."""
