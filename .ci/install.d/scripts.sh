#!/usr/bin/env bash
# The test runners of Python, Ruby, Elixir and PHP, for the conformance tests.
set -euo pipefail
# shellcheck source=.ci/install.d/packages
source "$(dirname "$0")/packages"

from_debian python3-nose ruby-rspec ruby-rspec-junit-formatter ruby-minitest phpunit elixir

# A runner that only the config describes.
from_debian bats

# For the recipes that move the clock and the time zone, and for the race detector.
from_debian faketime tzdata gcc libc6-dev

# Debian 12's pytest is two major versions old.
if ! compgen -G "$FLAKETENDER_TOOLS/python/conda-meta/pytest-randomly-3.15.0-*" >/dev/null; then
	from_conda_forge "$FLAKETENDER_TOOLS/python" python=3.12 pytest=9.1.1 pytest-randomly=3.15.0 hypothesis=6.170.1
fi

# The linters that edits must pass, the libraries that generate tests, and the programs that start a runner.
from_debian rubocop ruby-rubocop-rspec
if ! compgen -G "$FLAKETENDER_TOOLS/python-more/conda-meta/tox-4.50.3-*" >/dev/null; then
	from_conda_forge "$FLAKETENDER_TOOLS/python-more" python=3.12 pytest=9.1.1 django=6.0.3 parameterized=0.9.0 ddt=1.7.2 \
		black=26.5.1 ruff=0.16.9 flake8=7.3.0 isort=8.0.1 tox=4.50.3 nox=2026.2.9 uv=0.12.21 coverage=7.16.2
fi
