"""Builds with colcon and with pip."""

from pathlib import Path
from xml.etree import ElementTree

from setuptools import find_packages, setup

NAME = "edi_marl_ros"
MANIFEST = ElementTree.parse("package.xml")
SHARED = ("config", "launch", "models", "protos", "worlds")
ROS_WHEELS = {
    "rclpy[fastrtps]": "7.1.6",
    "rosgraph-msgs": "2.0.3",
    **dict.fromkeys(("diagnostic-msgs", "geometry-msgs", "nav-msgs", "sensor-msgs"), "5.3.6"),
    **dict.fromkeys(("std-msgs", "std-srvs", "visualization-msgs"), "5.3.6"),
}
"""For machines without ROS. They are not Open Robotics' builds, and must never go over a real ROS."""

BASE = ["matplotlib>=3.6", "numpy>=1.26", "pillow>=10.2", "psutil>=5.9", "pyusb>=1.2", "pyyaml>=6.0", "tqdm>=4.66"]
"""Ubuntu 24.04 packages all of these, so `ros2 launch` needs nothing from pip."""
TRAIN = ["torch>=2.4", "tensorboard"]
STUDY = [*TRAIN, "dask", "distributed", "jinja2", "scikit-learn", "scipy"]
PETTINGZOO = ["pettingzoo>=1.24", "gymnasium>=1.1"]
CAMERA = ["opencv-python-headless>=4.7"]
"""The wheel has markers from 4.7. Ubuntu's own 4.6 has them too."""
BAGS = ["mcap-ros2-support"]
CHECKS = ["mujoco", "mypy", "pytest", "ruff", "stable-baselines3", "types-PyYAML", "types-tqdm"]
OUTSIDERS = ["mpe2", "pyrvo", "rosbags", "supersuit"]
"""Other people's environments, controllers and readers, against which the tests check ours."""


def files(folder: Path) -> list[str]:
    """List the files directly in a folder."""
    return sorted(str(path) for path in folder.glob("[!.]*") if path.is_file())


folders = [folder for top in SHARED for folder in Path(top).glob("**/") if folder.name != "__pycache__"]

setup(
    name=NAME,
    version=MANIFEST.findtext("version"),
    description=MANIFEST.findtext("description"),
    license=MANIFEST.findtext("license"),
    python_requires=">=3.11",
    packages=find_packages(include=[NAME, f"{NAME}.*"]),
    include_package_data=True,
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        *((f"share/{NAME}/{folder}", files(folder)) for folder in folders),
        # `ros2 run` looks here. Entry points would put names like `robot` on the PATH of pip's users instead.
        (f"lib/{NAME}", files(Path("scripts"))),
    ],
    entry_points={"console_scripts": [f"edi-marl = {NAME}.cli:main"]},
    install_requires=[*BASE, "threadpoolctl"],
    extras_require={
        "ros": [f"ros-jazzy-{name}=={version}" for name, version in ROS_WHEELS.items()],
        "train": TRAIN,
        "study": STUDY,
        "pettingzoo": PETTINGZOO,
        "camera": CAMERA,
        "bags": BAGS,
        "test": [*STUDY, *PETTINGZOO, *CAMERA, *BAGS, *CHECKS, *OUTSIDERS],
    },
    zip_safe=False,
)
