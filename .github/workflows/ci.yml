name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  debian:
    name: ${{ matrix.command }}
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        command: [.ci/run, tests/portability/run]
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends bzip2 ca-certificates git python3
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: ${{ matrix.command }}

  wheels:
    name: Wheels on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: python -m pip install build cibuildwheel==4.4.0
      - run: python -m cibuildwheel --output-dir dist
      - if: matrix.os == 'ubuntu-latest'
        run: python -m build --sdist
      - uses: actions/upload-artifact@v4
        with:
          name: python-${{ matrix.os }}
          path: dist

  native:
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: MSVC, os: windows-latest }
          - { name: clang-cl, os: windows-latest, options: -T ClangCL }
          - { name: Apple clang, os: macos-latest }
    steps:
      - uses: actions/checkout@v4
      - if: runner.os == 'macOS'
        run: brew install nlohmann-json re2 graphicsmagick libsndfile mpg123 libsoxr
      - if: runner.os == 'Windows'
        shell: pwsh
        run: |
          vcpkg install nlohmann-json:x64-windows
          "CMAKE_PREFIX_PATH=$env:VCPKG_INSTALLATION_ROOT/installed/x64-windows" >> $env:GITHUB_ENV
      - run: >
          cmake -S . -B build -DCMAKE_BUILD_TYPE=Release -DONNXLITE_BUILD_TESTS=ON -DONNXLITE_UNITY_TESTS=ON
          -DONNXLITE_WERROR=ON ${{ matrix.options }}
      - run: cmake --build build --config Release --parallel 3
      - run: ctest --test-dir build --build-config Release --output-on-failure --no-tests=error
