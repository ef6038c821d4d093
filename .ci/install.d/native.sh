#!/usr/bin/env bash
# C++, Rust and Ginkgo, for the conformance tests, and the formatters that their edits must pass.
set -euo pipefail
# shellcheck source=.ci/install.d/packages
source "$(dirname "$0")/packages"

from_debian cmake make g++ libgtest-dev catch2 clang-format php-codesniffer librust-test-case-dev
command -v cargo >/dev/null || from_debian cargo
command -v rustfmt >/dev/null || from_debian rustfmt

go -C "$(dirname "$0")/../../internal/conformance/testdata/ginkgo/project" mod download
go -C "$(dirname "$0")/../../internal/runner/testdata/siblings/go" mod download
