name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  make:
    name: make ${{ matrix.targets }}
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        targets:
          - lint demo scenarios
          - test
          - test-slow
          - test-cluster
          - test-versions
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          # The last one becomes `python3`.
          python-version: |
            3.14
            3.11
          cache: pip
          cache-dependency-path: constraints*.txt
      - run: sudo apt-get update && sudo apt-get install --yes graphviz postgresql redis-server
      - run: make ${{ matrix.targets }}
