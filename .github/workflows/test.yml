name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  colcon:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        distro: [humble, jazzy, kilted, lyrical]
    container:
      image: ros:${{ matrix.distro }}
      options: --shm-size=1g
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          path: src/depth_tracker_ros
      - name: Install the dependencies
        env:
          PIP_BREAK_SYSTEM_PACKAGES: 1
        run: |
          apt-get update
          apt-get install -y python3-pip
          rosdep update --rosdistro "$ROS_DISTRO"
          rosdep install --from-paths src --ignore-src -y
          python3 -m pip install rosbags mcap "numpy==$(python3 -c 'import numpy; print(numpy.__version__)')"
      - name: Build and test
        run: |
          source "/opt/ros/$ROS_DISTRO/setup.bash"
          colcon build
          source install/setup.bash
          colcon test --event-handlers console_direct+ --return-code-on-test-failure

  without-ros:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        include:
          - {versions: oldest, python: "3.10"}
          - {versions: newest, python: "3.14"}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: tools/test-wheel ${{ matrix.versions }}

  ros-from-pypi:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: make test
