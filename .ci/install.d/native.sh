#!/usr/bin/env bash
# C++, Rust and Ginkgo, for the conformance tests.
set -euo pipefail
# shellcheck source=.ci/install.d/packages
source "$(dirname "$0")/packages"

from_debian cmake make g++ libgtest-dev catch2
command -v cargo >/dev/null || from_debian cargo

go -C "$(dirname "$0")/../../internal/conformance/testdata/ginkgo/project" mod download
