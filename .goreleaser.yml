version: 2
project_name: flaketender

builds:
  - env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath, -buildvcs=true]
    # The go command stamps the version from the tag.
    ldflags:
      - -s -w
      # Built on Actions, the binary knows its own archives, and init pins them.
      - >-
        {{ if index .Env "GITHUB_REPOSITORY" }}-X github.com/flaketender/flaketender/internal/release.archives={{ .Env.GITHUB_SERVER_URL }}/{{ .Env.GITHUB_REPOSITORY }}/releases/download/{{ .Tag }}/flaketender_{os}_{arch}.{ext}{{ end }}
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  # A sweep workflow fills in the system and the architecture.
  - name_template: "{{ .ProjectName }}_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, "*.md", app.yml, docs/**, bench/*.md, examples/**]

checksum:
  name_template: checksums.txt

release:
  draft: true
