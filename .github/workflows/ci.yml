name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      # The scripts install every other tool. This only saves them time.
      - uses: actions/cache@v5
        with:
          path: |
            ~/.cache/tumblehop
            ~/.cargo/registry
          key: tools-${{ hashFiles('Cargo.lock', 'scripts/toolchain.ts', 'scripts/flink.ts') }}
          restore-keys: tools-
      # The scripts install system packages only as root. The runner has Chrome and Firefox.
      - run: |
          sudo apt-get update -qq
          sudo apt-get install -qq --yes --no-install-recommends webkit2gtk-driver xvfb xauth
      - run: .ci/run
