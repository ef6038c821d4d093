#!/usr/bin/env bash
# Node.js and the JavaScript test runners that the conformance tests start.
set -euo pipefail
# shellcheck source=.ci/install.d/packages
source "$(dirname "$0")/packages"

dir="$FLAKETENDER_TOOLS/node"
packages=(
	jasmine@7.0.0 jest@30.5.2 vitest@4.1.12 mocha@12.0.3 @playwright/test@1.66.1
	karma@6.4.4 karma-jasmine@5.1.0 karma-jsdom-launcher@22.0.0 jsdom@24.1.3
)

# Debian 12's Node.js 18 is too old for these runners.
if [[ ! -x "$dir/runtime/bin/node" ]]; then
	from_conda_forge "$dir/runtime" nodejs=22.22
fi

if [[ "$(cat "$dir/installed" 2>/dev/null)" != "${packages[*]}" ]]; then
	PATH="$dir/runtime/bin:$PATH" npm install --prefix "$dir" --no-audit --no-fund --no-package-lock --ignore-scripts --save-exact "${packages[@]}"
	echo "${packages[*]}" >"$dir/installed"
fi
