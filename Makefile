PYTHON ?= python3

ifdef ROS_DISTRO
# A sourced ROS brings rclpy, built against the system's libraries, so those stay in use.
VENV = $(PYTHON) -m venv --system-site-packages
LIBRARIES = requirements/ubuntu.txt
else
VENV = $(PYTHON) -m venv
LIBRARIES = requirements/libraries.txt
ROS = ros
endif

PINS = setup.py $(wildcard requirements/*.txt)
INSTALL = -m pip install --quiet -c requirements/ros.txt -c requirements/tools.txt

.PHONY: demo test lint venv

demo: .venv/.demo
	.venv/bin/edi-marl demo --model deliver --episodes 1
	.venv/bin/edi-marl demo

# ROS 2 Jazzy's pytest plugins do not load in a current pytest.
test: lint .venv-ubuntu/.ready
	EDI_MARL_UBUNTU_PYTHON="$(CURDIR)/.venv-ubuntu/bin/python" PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 .venv/bin/pytest

lint: venv
	.venv/bin/ruff format --check . scripts/*
	.venv/bin/ruff check .
	.venv/bin/mypy

venv: .venv/.all

.venv/.demo: $(PINS)
	$(VENV) .venv
	.venv/bin/python $(INSTALL) -c $(LIBRARIES) -e ".$(ROS:%=[%])"
	touch $@

.venv/.all: .venv/.demo
	.venv/bin/python $(INSTALL) -c $(LIBRARIES) -e ".[test]" torch==2.13.0
	touch $@

# What `ros2 launch` has on Ubuntu 24.04: its library versions and no torch.
.venv-ubuntu/.ready: $(PINS)
	$(VENV) .venv-ubuntu
	.venv-ubuntu/bin/python $(INSTALL) -c requirements/ubuntu.txt -e ".$(ROS:%=[%])"
	touch $@
