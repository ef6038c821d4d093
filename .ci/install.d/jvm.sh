#!/usr/bin/env bash
# A JDK and JUnit's console launcher, for the conformance tests.
set -euo pipefail

packages=(default-jdk-headless junit5 junit4)
if ! dpkg --status "${packages[@]}" >/dev/null 2>&1; then
	apt-get install --yes --no-install-recommends "${packages[@]}"
fi
