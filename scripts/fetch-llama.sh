#!/usr/bin/env bash
# Puts llama.cpp into .cache/, for the tests against a real chat server.
set -euo pipefail
cd "$(dirname "$0")/.."
[ -n "${LLAMA_SERVER:-}" ] || [ -x .cache/llama/bin/llama-server ] && exit 0
command -v micromamba >/dev/null || {
  echo "The tests of a real chat server need micromamba, or LLAMA_SERVER set to the path of llama-server." >&2
  exit 1
}
micromamba create --yes --quiet --prefix "$PWD/.cache/llama" --override-channels --channel conda-forge 'llama.cpp=9222=cpu*'
