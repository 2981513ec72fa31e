name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: rustup default 1.100
      # The runner's conda supplies the newer lavapipe.
      - run: bash .ci/run

  other-systems:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: macos-latest, device: metal }
          # WARP, the software adapter of DirectX 12.
          - { os: windows-latest, device: Microsoft Basic Render Driver }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    env:
      XGCN_DEVICE: ${{ matrix.device }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup default 1.100
      - run: cargo test --release --locked --test kernels
      - run: scripts/try-binary target/release/xgcn-gpu
