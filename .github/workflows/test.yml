name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  vulkan:
    name: Vulkan and GL (Mesa), with lints
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable
      - run: .ci/run

  native:
    name: ${{ matrix.name }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: Metal, os: macos-latest, backend: metal }
          - { name: DX12 (WARP), os: windows-latest, backend: dx12 }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable
      # This fails if the back end has no adapter, where the tests would take another.
      - run: cargo run --locked -- verify --backend ${{ matrix.backend }}
      - run: cargo test --locked --no-fail-fast
