#!/usr/bin/env bash
# The .NET SDK, whose compiler and formatter check the edits to C#.
set -euo pipefail
# shellcheck source=.ci/install.d/packages
source "$(dirname "$0")/packages"

[[ -x $FLAKETENDER_TOOLS/dotnet/lib/dotnet/dotnet ]] || from_conda_forge "$FLAKETENDER_TOOLS/dotnet" dotnet-sdk=10
