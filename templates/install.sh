# Install flaketender
if [ -z "$SOURCE" ]; then
  echo "::error::The repository variable FLAKETENDER_SOURCE is not set. Under Settings, Secrets and variables, Actions, set it to the URL of a release archive, a git URL with #REF, or a Go module with @VERSION."
  exit 1
fi
bin="$RUNNER_TEMP/flaketender" work="$RUNNER_TEMP/flaketender-source" address="${SOURCE%#*}"
mkdir -p "$bin" "$work" && cd "$work"
echo "$bin" >>"$GITHUB_PATH"
case "$RUNNER_OS" in Windows) os=windows ext=zip ;; macOS) os=darwin ext=tar.gz ;; *) os=linux ext=tar.gz ;; esac
case "$RUNNER_ARCH" in ARM64) arch=arm64 ;; *) arch=amd64 ;; esac
url="$(printf '%s' "$address" | sed "s/{os}/$os/g; s/{arch}/$arch/g; s/{ext}/$ext/g")"
get() { curl -fsSL --retry 3 ${TOKEN:+-H "Authorization: Bearer $TOKEN"} -o "$1" -- "$2"; }
sum() { { sha256sum || shasum -a 256; } <"$1" 2>/dev/null | cut -c 1-64; }
case "${url%%\?*}" in *.tar.gz | *.tgz | *.zip)
  get archive "$url"
  # The checksum is that of the archive, or of the list of checksums beside it.
  want="${SOURCE##*#sha256=}" got="$(sum archive)"
  if [ "$want" != "$SOURCE" ] && [ "$want" != "$got" ] &&
    ! { get sums "${url%/*}/checksums.txt" && [ "$(sum sums)" = "$want" ] && grep -q "^$got " sums; }; then
    echo "::error::The archive of flaketender does not match its checksum. If you changed its version, change the checksum too."
    exit 1
  fi
  case "${url%%\?*}" in *.zip) unzip -qo archive -d "$bin" ;; *) tar -xzf archive -C "$bin" ;; esac
  exit
  ;;
esac
# A version that cannot move is built once, and then comes from the cache.
if [ -n "$(ls "$bin")" ] && printf '%s' "$SOURCE" | grep -Eq '[@#](v[0-9]+\.[0-9]+\.[0-9]+.*|[0-9a-f]{40})$'; then exit; fi
go="$(command -v go || find "$RUNNER_TOOL_CACHE/go" -maxdepth 4 -path '*/bin/go' 2>/dev/null | sort | tail -n 1)" || true
if [ -z "$go" ]; then
  echo "::error::Building flaketender needs Go 1.21 or later on the runner. Install it, or use a release archive as the source."
  exit 1
fi
# The job's own Go settings are for its tests.
for name in $(env | sed -n 's/^\(GO[A-Z0-9]*\)=.*/\1/p'); do
  case "$name" in GO*PROXY | GO*SUMDB | GOPRIVATE | GOAUTH | GOCACHE) ;; *) unset "$name" ;; esac
done
export GOWORK=off GOTOOLCHAIN=auto GOBIN="$bin" GOMODCACHE="$work/modules" GOFLAGS=-modcacherw CGO_ENABLED=0
case "$SOURCE" in *:* | /*)
  case "$SOURCE" in *#*) ref="${SOURCE##*#}" ;; *) ref=HEAD ;; esac
  login="$(printf 'x-access-token:%s' "$TOKEN" | base64 | tr -d '\n')"
  git init -q source && cd source
  git ${TOKEN:+-c "http.extraHeader=Authorization: Basic $login"} fetch -q --depth 1 -- "$address" "$ref"
  git checkout -q FETCH_HEAD
  "$go" install .
  ;;
*) "$go" install "$SOURCE" ;;
esac
