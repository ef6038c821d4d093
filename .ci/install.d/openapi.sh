#!/usr/bin/env bash
# GitHub's OpenAPI description, against which tests check the sandbox and the client.
set -euo pipefail
# shellcheck source=.ci/install.d/packages
source "$(dirname "$0")/packages"

unpack() {
	local package=$1 checksum=$2 target="$FLAKETENDER_OPENAPI/$3.json" archive
	if [[ -s $target && $(cat "$target.version" 2>/dev/null) == "$package" ]]; then
		return
	fi
	command -v npm >/dev/null || from_debian npm
	archive=$(npm pack --silent "$package")
	sha256sum --check --quiet <<<"$checksum  $archive"
	tar --extract --gzip --to-stdout --file "$archive" package/generated/api.github.com.json >"$target"
	rm "$archive"
	echo "$package" >"$target.version"
}

mkdir -p "$FLAKETENDER_OPENAPI"
cd "$FLAKETENDER_OPENAPI"
unpack @octokit/openapi@23.0.2 71a18407dd5e8464f4e0525daf03deabbe65abd9287d6adc7b5d98f516cd0d0c api
unpack @octokit/openapi-webhooks@12.1.0 112b87c7dcda464640248dcf5965bcd69027c65bb45c26ae78fbf3f0d1eaa740 webhooks
