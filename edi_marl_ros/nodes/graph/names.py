"""The form of ROS names."""

import re

from edi_marl_ros.errors import UserError

FULL_NAME = re.compile(r"(/[A-Za-z_]\w*)+", re.ASCII)
"""A topic or a namespace that begins with a slash."""


def as_root(namespace: str) -> str:
    """Return what the names in a namespace begin with: `/bench_a` for `bench_a`, and nothing for none."""
    root = f"/{namespace.strip('/')}".rstrip("/")
    if root and not FULL_NAME.fullmatch(root):
        raise UserError(f"namespace must be a ROS name, such as bench_a, not {namespace!r}")
    return root
