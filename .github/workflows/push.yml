name: push

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable
      - uses: Swatinem/rust-cache@v2
      - run: .ci/run

  platforms:
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04-arm, macos-15-intel, macos-latest, windows-latest, windows-11-arm]
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: rustup update stable --no-self-update
      - uses: Swatinem/rust-cache@v2
        with:
          workspaces: |
            .
            python
      - run: cargo test --locked
      # The adapters are plain Python, and the job above tests them with their frameworks.
      - run: pip install ./python --config-settings build-args=--profile=dev pytest pydantic mcp tzdata
      - run: pytest python/tests --ignore python/tests/frameworks --ignore python/tests/test_docs.py
