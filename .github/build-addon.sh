#!/bin/sh
# Builds the addon for this machine, runs the contract suites on it in memory, and tries it on the Redis of start-redis.sh.
set -eu

if [ "${1:-}" = --in-container ]; then
  if command -v apk >/dev/null; then apk add --no-cache build-base cmake curl linux-headers perl; fi
  curl --proto '=https' --tlsv1.2 -sSf https://sh.rustup.rs | sh -s -- -y --profile minimal
  PATH="$HOME/.cargo/bin:$PATH:/opt/node/bin"
fi

node scripts/build.mjs --no-wasm
FEEDWIRE_BACKENDS=memory node --test __test__/contract/*.test.mjs
node scripts/cross/smoke.mjs --certificates target/redis redis://127.0.0.1:6390 rediss://127.0.0.1:6391
