#!/usr/bin/env bash
# The test runners of Python, Ruby, Elixir and PHP, for the conformance tests.
set -euo pipefail

packages=(python3-nose ruby-rspec ruby-rspec-junit-formatter ruby-minitest phpunit elixir)
if ! dpkg --status "${packages[@]}" >/dev/null 2>&1; then
	apt-get install --yes --no-install-recommends "${packages[@]}"
fi

# Debian 12's pytest is two major versions old.
if ! compgen -G "$FLAKETENDER_TOOLS/python/conda-meta/pytest-randomly-3.15.0-*" >/dev/null; then
	micromamba create --yes --quiet --prefix "$FLAKETENDER_TOOLS/python" --override-channels --channel conda-forge \
		python=3.12 pytest=9.1.1 pytest-randomly=3.15.0 hypothesis=6.170.1
fi
