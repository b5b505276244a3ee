name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      # Keeps the embedding model in one place on all three systems, where it can be cached.
      HF_HOME: ${{ github.workspace }}/target/huggingface
    steps:
      - uses: actions/checkout@v4
      # The workspace's `rust-version`. Pinning it keeps new lints from failing an unrelated change.
      - run: rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt --no-self-update
      - run: rustup default 1.95
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cargo/registry
            target
          key: ${{ matrix.os }}-${{ hashFiles('Cargo.lock', 'Cargo.toml', '.github/workflows/ci.yml') }}
      - run: cargo fetch --locked
      - run: cargo xtask ci

  # `cargo xtask ci` leaves out the adapters to langchain-rust, which Cargo's default features include.
  adapters:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal --component clippy --no-self-update
      - run: rustup default 1.95
      - run: cargo clippy --locked --all-targets -- --deny=warnings
      - run: cargo test --locked
