"""A disk that runs out of room."""

import resource
from contextlib import contextmanager


@contextmanager
def room(size):
    """Make every write fail that takes a file past `size` bytes. Unlike permissions, this binds root too."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
