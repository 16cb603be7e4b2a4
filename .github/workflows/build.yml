# Builds and tests each binary package, and keeps the tarballs as artifacts. It publishes nothing.
name: Build

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 26
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run

  addon:
    name: ${{ matrix.platform }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x64-gnu, runner: ubuntu-24.04, image: quay.io/pypa/manylinux_2_28_x86_64 }
          - { platform: linux-arm64-gnu, runner: ubuntu-24.04-arm, image: quay.io/pypa/manylinux_2_28_aarch64 }
          - { platform: linux-x64-musl, runner: ubuntu-24.04, image: "node:26-alpine" }
          - { platform: linux-arm64-musl, runner: ubuntu-24.04-arm, image: "node:26-alpine" }
          - { platform: darwin-x64, runner: macos-15-intel }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: win32-x64-msvc, runner: windows-2025 }
    env:
      PLATFORM: ${{ matrix.platform }}
      IMAGE: ${{ matrix.image }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 26

      - name: Start Redis on Linux
        if: ${{ runner.os == 'Linux' }}
        run: sudo apt-get update && sudo apt-get install --yes redis-server && sh .github/start-redis.sh
      - name: Start Redis on macOS
        if: ${{ runner.os == 'macOS' }}
        run: brew install redis && sh .github/start-redis.sh
      - name: Install Redis in Windows's Linux
        if: ${{ runner.os == 'Windows' }}
        uses: Vampire/setup-wsl@v5
        with:
          distribution: Ubuntu-24.04
          wsl-version: 1
          additional-packages: openssl redis-server
      - name: Start Redis on Windows
        if: ${{ runner.os == 'Windows' }}
        shell: wsl-bash {0}
        run: sh .github/start-redis.sh

      - name: Build and test
        if: ${{ !matrix.image }}
        env:
          AWS_LC_SYS_PREBUILT_NASM: 1
        run: sh .github/build-addon.sh

      # The manylinux image has glibc 2.28 and no Node, so it borrows the runner's, which needs no more than that.
      - name: Build and test in a container
        if: ${{ matrix.image }}
        run: |
          node_home=$(dirname "$(dirname "$(command -v node)")")
          docker run --rm --network host --volume "$PWD:/build" --volume "$node_home:/opt/node:ro" --workdir /build "$IMAGE" \
            sh .github/build-addon.sh --in-container

      - name: Check that no glibc newer than 2.28 is needed
        if: ${{ endsWith(matrix.platform, '-gnu') }}
        run: |
          newest=$(objdump -T "npm/$PLATFORM/feedwire.$PLATFORM.node" | grep -o 'GLIBC_[0-9.]*' | sort -V | tail -n 1)
          echo "It needs $newest"
          printf '%s\n' "$newest" GLIBC_2.28 | sort -V --check

      - run: npm pack "./npm/$PLATFORM"
      - uses: actions/upload-artifact@v4
        with:
          name: addon-${{ matrix.platform }}
          path: |
            npm/*/*.node
            feedwire-*.tgz
          if-no-files-found: error

  tarball:
    needs: addon
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 26
      - run: node scripts/build.mjs --js-only --wasm
      - uses: actions/download-artifact@v4
        with:
          pattern: addon-*
          merge-multiple: true
      # `prepack` would replace the Linux addon with one that needs this runner's glibc.
      - run: npm pkg delete scripts devDependencies && mkdir packed && npm pack --pack-destination packed
      - uses: actions/upload-artifact@v4
        with:
          name: feedwire
          path: packed/*.tgz
          if-no-files-found: error
