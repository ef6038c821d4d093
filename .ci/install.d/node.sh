#!/usr/bin/env bash
# Node.js and the JavaScript test runners that tests start, with their formatter and linters.
set -euo pipefail
# shellcheck source=.ci/install.d/packages
source "$(dirname "$0")/packages"

dir="$FLAKETENDER_TOOLS/node"
packages=(
	jasmine@7.0.0 jest@30.5.2 vitest@4.1.12 mocha@12.0.3 @playwright/test@1.66.1
	karma@6.4.4 karma-jasmine@5.1.0 karma-jsdom-launcher@22.0.0 jsdom@24.1.3
	# What an edit to a test must pass.
	prettier@3.10.3 typescript@6.0.3 eslint@10.17.0 @eslint/js@10.0.1 typescript-eslint@8.79.0
	eslint-plugin-jest@29.18.15 @vitest/eslint-plugin@1.6.28 eslint-plugin-mocha@12.0.2 eslint-plugin-playwright@2.12.3
	@types/node@22.20.8 @types/jasmine@7.0.0 @types/mocha@10.0.10
)

# Debian 12's Node.js 18 is too old for these runners.
if [[ ! -x "$dir/runtime/bin/node" ]]; then
	from_conda_forge "$dir/runtime" nodejs=22.22
fi

if [[ "$(cat "$dir/installed" 2>/dev/null)" != "${packages[*]}" ]]; then
	PATH="$dir/runtime/bin:$PATH" npm install --prefix "$dir" --no-audit --no-fund --no-package-lock --ignore-scripts --save-exact "${packages[@]}"
	echo "${packages[*]}" >"$dir/installed"
fi
