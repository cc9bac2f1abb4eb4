import ast
import re
import subprocess
import sys
from pathlib import Path

import edi_marl_ros

LAYERS = "comm motion game team play sparse learn study nodes radio watch webots hardware camera cli".split()  # noqa: SIM905
PACKAGE = Path(edi_marl_ros.__file__).parent


def imports(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}".split(".") for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)


def level(name):
    return LAYERS.index(name) if name in LAYERS else -1


def test_a_module_imports_only_from_its_own_layer_and_earlier_ones():
    assert set(LAYERS) == {path.parent.name for path in PACKAGE.glob("*/__init__.py")}
    for path in set(PACKAGE.rglob("*.py")) - set(PACKAGE.glob("__*.py")):
        layer = path.relative_to(PACKAGE).parts[0]
        for top, *rest in imports(path):
            assert top != "edi_marl_ros" or level(rest[0]) <= level(layer), f"{path} imports {rest}"
            assert top != "torch" or layer == "learn", f"{path} imports torch"


def test_the_architecture_page_lists_the_same_layers():
    page = (Path(__file__).parents[1] / "docs/architecture.md").read_text()
    assert re.findall(r"^\| `(\w+)` \|", page, re.MULTILINE) == LAYERS


def test_no_command_imports_torch_before_it_trains():
    script = (
        "import importlib, sys; from edi_marl_ros.cli import COMMANDS, main\n"
        "for name in COMMANDS: importlib.import_module('edi_marl_ros.cli.' + name.replace('-', '_'))\n"
        "sys.exit(main(['evaluate', 'tag', '--episodes', '1']) or 'torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
