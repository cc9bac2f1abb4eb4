name: Webots

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  live:
    runs-on: ubuntu-24.04
    container:
      image: ros:jazzy-ros-base
      options: --init --shm-size=1g
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    env:
      DEBIAN_FRONTEND: noninteractive
      USER: root
      WEBOTS_HOME: /usr/local/webots
      WEBOTS_OFFSCREEN: "1"
      LIBGL_ALWAYS_SOFTWARE: "1"
      PYTEST_DISABLE_PLUGIN_AUTOLOAD: "1"
    steps:
      - uses: actions/checkout@v4

      - name: Install Webots R2025a and the package's dependencies
        run: |
          apt-get update
          apt-get install -y curl xvfb xauth libxcb-cursor0
          curl -fsSL -o /tmp/webots.deb https://github.com/cyberbotics/webots/releases/download/R2025a/webots_2025a_amd64.deb
          apt-get install -y /tmp/webots.deb
          rosdep update --rosdistro jazzy
          rosdep install --from-paths . --ignore-src --rosdistro jazzy -y

      - name: Build
        run: |
          source /opt/ros/jazzy/setup.bash
          colcon build

      # The doctor comes first, so that a missing Webots fails the job instead of skipping the tests.
      - name: Play
        run: |
          source install/setup.bash
          python3 -m edi_marl_ros doctor
          python3 -m pytest -s test/launch_files/test_tag_webots.py
