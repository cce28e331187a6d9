name: nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  fuzz:
    name: fuzz (${{ matrix.vectors }})
    runs-on: ubuntu-latest
    timeout-minutes: 180
    strategy:
      fail-fast: false
      matrix:
        include:
          - vectors: widest
            flags: ""
          # The scan has a second kernel, for processors without AVX-512.
          - vectors: narrow
            flags: --cfg disable_dispatch_avx512
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable
      - uses: actions/cache/restore@v4
        with:
          path: fuzz/corpus
          key: fuzz-corpus-${{ matrix.vectors }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: fuzz-corpus-${{ matrix.vectors }}-
      - run: .ci/fuzz 900
        env:
          RUSTFLAGS: ${{ matrix.flags }}
      - uses: actions/cache/save@v4
        if: always()
        with:
          path: fuzz/corpus
          key: fuzz-corpus-${{ matrix.vectors }}-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: fuzz-findings-${{ matrix.vectors }}
          path: |
            fuzz/artifacts
            target/fuzz/*.log

  every-character:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable
      - run: cargo test --release --package xpia-harness --no-default-features --test suite -- --ignored

  planted-bugs:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable
      - run: cargo install --locked cargo-fuzz
      - run: fuzz/planted/run

  mutants:
    runs-on: ubuntu-latest
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable
      - run: .ci/mutants
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: mutants
          path: target/mutants.out

  throughput:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - run: rustup update stable
      - run: .ci/throughput

  tokenizer:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable
      - run: .ci/tokenizer
