#!/usr/bin/env bash
# A JDK and JUnit's console launcher, for the conformance tests.
set -euo pipefail
# shellcheck source=.ci/install.d/packages
source "$(dirname "$0")/packages"

from_debian default-jdk-headless junit5 junit4
