#!/usr/bin/env bash
# C++, Rust and Ginkgo, for the conformance tests.
set -euo pipefail

packages=(cmake make g++ libgtest-dev catch2)
if ! command -v cargo >/dev/null; then
	packages+=(cargo)
fi
if ! dpkg --status "${packages[@]}" >/dev/null 2>&1; then
	apt-get install --yes --no-install-recommends "${packages[@]}"
fi

go -C "$(dirname "$0")/../../internal/conformance/testdata/ginkgo/project" mod download
