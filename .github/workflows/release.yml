# Runs the slow tests, builds the library on each platform, packs them all into one release, and tries that release on
# each platform.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  tests:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with: { distribution: temurin, java-version: 17 }
      - uses: mamba-org/setup-micromamba@v2
        with: { init-shell: none }
      - run: scripts/test-release

  library:
    strategy:
      matrix:
        include:
          # The manylinux2014 images have glibc 2.17.
          - { os: ubuntu-24.04, image: quay.io/pypa/manylinux2014_x86_64 }
          - { os: ubuntu-24.04-arm, image: quay.io/pypa/manylinux2014_aarch64 }
          - { os: macos-15-intel }
          - { os: macos-15 }
          - { os: windows-2022, rustflags: -C target-feature=+crt-static }
    runs-on: ${{ matrix.os }}
    env:
      BUILD: source scripts/lib.sh && build_native release
      IMAGE: ${{ matrix.image }}
      RUSTFLAGS: ${{ matrix.rustflags }}
    steps:
      - uses: actions/checkout@v4
      - if: matrix.image
        run: |
          docker run --rm --volume "$PWD:/flaky" --workdir /flaky "$IMAGE" bash -ec "
            curl --proto =https -fsS https://sh.rustup.rs | sh -s -- -y --profile minimal
            source ~/.cargo/env
            $BUILD"
      - if: ${{ !matrix.image }}
        run: bash -ec "$BUILD"
      - uses: actions/upload-artifact@v4
        with:
          name: natives-${{ matrix.os }}
          path: target/natives

  repository:
    needs: [tests, library]
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with: { distribution: temurin, java-version: 17 }
      - uses: actions/download-artifact@v4
        with: { pattern: natives-*, merge-multiple: true, path: natives }
      - run: scripts/release --natives natives ${MAVEN_GPG_KEY:+--sign} repository
        env:
          MAVEN_GPG_KEY: ${{ secrets.GPG_KEY }}
          MAVEN_GPG_PASSPHRASE: ${{ secrets.GPG_PASSPHRASE }}
      - uses: actions/upload-artifact@v4
        with: { name: repository, path: repository }

  trial:
    needs: repository
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-15, windows-2022]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with: { distribution: temurin, java-version: 17 }
      - uses: actions/download-artifact@v4
        with: { name: repository, path: ~/.m2/repository }
      - run: |
          source scripts/lib.sh
          cd it-projects/samples/shop
          mvn --batch-mode "dev.flaky:flaky-maven-plugin:$version:repair"
          grep -q '"verified"' target/flaky/report.json
