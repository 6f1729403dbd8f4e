name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  tests:
    # Tests that need Xvfb run on Linux only. Those that need OpenGL or the reference data skip where there is none.
    name: ${{ matrix.system }}, Python ${{ matrix.python }}
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, windows-latest, macos-latest]
        python: ["3.11", "3.12"]
    env:
      UV_PYTHON: ${{ matrix.python }}
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
      - name: Install a virtual display and Mesa
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq --no-install-recommends \
            xvfb xdotool libgl1 libgl-dev libglx-mesa0 libgl1-mesa-dri libegl1 libegl-dev libegl-mesa0
      - run: uv sync
      - name: Lint
        if: runner.os == 'Linux' && matrix.python == '3.11'
        run: |
          uv run ruff check .
          uv run ruff format --check .
          uv run mypy
          uv run lint-imports
      - name: Compile the kernels once, for every test process
        run: uv run dronesim run split-s --laps 1
      - run: uv run pytest -n auto
