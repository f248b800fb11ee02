name: CI

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 3 * * *"

permissions:
  contents: read

jobs:
  test:
    name: Bazel ${{ matrix.bazel }}
    runs-on: ubuntu-24.04
    timeout-minutes: 150
    strategy:
      fail-fast: false
      matrix:
        bazel: ["7.7.1", "8.7.0", "9.0.0"]
    container:
      # The tests install Debian 12's ROCm, and make roots of newer Debians, which needs mounts.
      image: debian:12
      options: --privileged
    env:
      RULES_ROCM_BAZEL: /opt/bazel/bazel
    steps:
      - name: Install what the test command cannot
        env:
          BAZEL: https://github.com/bazelbuild/bazel/releases/download/${{ matrix.bazel }}/bazel-${{ matrix.bazel }}-linux-x86_64
          MICROMAMBA: https://github.com/mamba-org/micromamba-releases/releases/latest/download/micromamba-linux-64
        run: |
          apt-get update
          apt-get install --yes --no-install-recommends ca-certificates curl g++ git
          curl --fail --location --create-dirs --output "$RULES_ROCM_BAZEL" "$BAZEL" --output /usr/local/bin/micromamba "$MICROMAMBA"
          chmod +x "$RULES_ROCM_BAZEL" /usr/local/bin/micromamba
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v4
      # Every compiler and mode runs at night.
      - run: .ci/run ${{ github.event_name == 'schedule' && '--all' || '' }}
