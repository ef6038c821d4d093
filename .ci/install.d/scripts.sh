#!/usr/bin/env bash
# The test runners of Python, Ruby, Elixir and PHP, for the conformance tests.
set -euo pipefail
# shellcheck source=.ci/install.d/packages
source "$(dirname "$0")/packages"

from_debian python3-nose ruby-rspec ruby-rspec-junit-formatter ruby-minitest phpunit elixir

# For the recipes that move the clock and the time zone, and for the race detector.
from_debian faketime tzdata gcc libc6-dev

# Debian 12's pytest is two major versions old.
if ! compgen -G "$FLAKETENDER_TOOLS/python/conda-meta/pytest-randomly-3.15.0-*" >/dev/null; then
	from_conda_forge "$FLAKETENDER_TOOLS/python" python=3.12 pytest=9.1.1 pytest-randomly=3.15.0 hypothesis=6.170.1
fi
