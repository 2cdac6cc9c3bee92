#!/usr/bin/env bash
# clang-tidy on every source file that the sanitize build compiles, which has Clang's own flags.
set -euo pipefail
cd "$(dirname "$0")/.."
run-clang-tidy-19 -p build/sanitize -quiet -j "$(nproc)" -config-file .clang-tidy 2>&1 |
  { grep -v '^\[\|warnings\? generated\|^$' || true; }
