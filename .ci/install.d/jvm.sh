#!/usr/bin/env bash
# A JDK, the test frameworks, Maven with its plugins, Gradle, and the checkers that edits to Java must pass.
set -euo pipefail
# shellcheck source=.ci/install.d/packages
source "$(dirname "$0")/packages"

from_debian default-jdk-headless junit5 junit4 testng checkstyle \
	maven libsurefire-java libmaven-compiler-plugin-java libmaven-resources-plugin-java

# Gradle runs on Debian's JDK.
[[ -d $FLAKETENDER_TOOLS/gradle/share/gradle-9.3.1 ]] ||
	from_conda_forge "$FLAKETENDER_TOOLS/gradle" --no-deps gradle=9.3.1
# The formatter needs a newer one, which comes with it.
[[ -x $FLAKETENDER_TOOLS/java-format/bin/google-java-format ]] ||
	from_conda_forge "$FLAKETENDER_TOOLS/java-format" google-java-format=1.35.0
[[ -x $FLAKETENDER_TOOLS/kotlin/bin/ktlint ]] ||
	from_conda_forge "$FLAKETENDER_TOOLS/kotlin" --no-deps kotlin=2.3.10 ktlint=1.8.0
