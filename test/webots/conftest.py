"""Fixtures for tests on the stand-in."""

import json
import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def facts():
    """Reads the tables of Webots' nodes and Python API, which are not ours to ship."""
    folder = os.environ.get("EDI_MARL_FACTS")
    if not folder or not Path(folder).is_dir():
        pytest.skip("set EDI_MARL_FACTS to the folder of webots_nodes.json and webots_python_api.json")
    return lambda name: json.loads(Path(folder, f"webots_{name}.json").read_text())
