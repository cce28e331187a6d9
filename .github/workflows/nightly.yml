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
    timeout-minutes: 360
    strategy:
      fail-fast: false
      matrix:
        include:
          - vectors: widest
            flags: ""
          # The same kernels, on vectors of 32 bytes where the runner has wider ones.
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
      - run: .ci/growth 300
        if: matrix.vectors == 'widest'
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
    timeout-minutes: 60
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
    timeout-minutes: 360
    strategy:
      fail-fast: false
      matrix:
        part: ["", guard]
        shard: [0, 1, 2, 3, 4, 5, 6, 7]
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable
      - run: .ci/mutants ${{ matrix.part }} --shard ${{ matrix.shard }}/8
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: mutants-${{ matrix.part }}-${{ matrix.shard }}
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

  dojo:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable
      - run: .ci/dojo

  tokenizer:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable
      - run: .ci/tokenizer

  install:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable
      - run: .ci/install
