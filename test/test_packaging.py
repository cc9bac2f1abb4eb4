import ast
import os
import re
import runpy
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from unittest.mock import patch
from xml.etree import ElementTree

ROOT = Path(__file__).parents[1]
SHARED = ("config", "launch", "models", "protos", "worlds")


def test_an_installation_finds_its_files_and_has_its_executables(tmp_path):
    source, prefix = tmp_path / "source", tmp_path / "my prefix"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__", "build", "runs", "*.egg-info"))
    options = ["--no-deps", "--no-index", "--no-build-isolation", "--no-compile", "--ignore-installed"]
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", *options, "--prefix", prefix, source], check=True)

    share, (site,) = prefix / "share/edi_marl_ros", prefix.glob("lib/python*/site-packages")
    code = "import edi_marl_ros as edi; edi.load('tag'); print(edi.files.share())"
    environment = os.environ | {"PYTHONPATH": str(site)}
    found = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=environment, text=True)
    assert Path(found.strip()) == share.resolve()
    for file in (file for folder in SHARED for file in (source / folder).rglob("*.*")):
        assert (share / file.relative_to(source)).is_file()
    assert (prefix / "share/ament_index/resource_index/packages/edi_marl_ros").is_file()
    assert all((site / file.relative_to(source)).is_file() for file in (source / "edi_marl_ros").rglob("*.*"))
    assert [path.name for path in (prefix / "bin").iterdir()] == ["edi-marl"]
    assert all(os.access(prefix / "lib/edi_marl_ros" / path.name, os.X_OK) for path in (ROOT / "scripts").iterdir())


def test_every_node_has_an_executable():
    served = {}
    for path in (ROOT / "edi_marl_ros").rglob("*.py"):
        for name in re.findall(r"^    serve\((\w+)\)$", path.read_text(), re.MULTILINE):
            served[name] = import_module(f"edi_marl_ros.{path.parent.name}.{path.stem}")
    for script in set((ROOT / "scripts").iterdir()) - {ROOT / "scripts/edi-marl"}:
        with patch("edi_marl_ros.nodes.graph.node.serve") as serve:
            runpy.run_path(str(script))
        (node,) = serve.call_args.args
        assert node is getattr(served.pop(node.__name__), node.__name__)
    assert not served


def test_the_manifest_names_every_ros_package_that_is_imported():
    declared = {element.text for element in ElementTree.parse(ROOT / "package.xml").iter("exec_depend")}
    sources = [*(ROOT / "edi_marl_ros").rglob("*.py"), *(ROOT / "launch").glob("*.py")]
    imports = [node for path in sources for node in ast.walk(ast.parse(path.read_text()))]
    packages = {node.module.partition(".")[0] for node in imports if isinstance(node, ast.ImportFrom)}
    ros = {name for name in packages if name.endswith(("_msgs", "_srvs", "_interfaces")) or "launch" in name}
    assert ros | {"rclpy", "webots_ros2_driver"} <= declared
