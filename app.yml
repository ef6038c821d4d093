# The GitHub App manifest. docs/security.md gives each permission's reason.
name: flaketender
# The setup page puts the server's own address here.
url: https://example.com
description: Looks after flaky-test issues from the first report to the close.
public: false

default_permissions:
  actions: write
  contents: write
  issues: write
  metadata: read
  pull_requests: write

default_events:
  - issue_comment
  - issues
  - pull_request
  - push
  - repository
  - workflow_run
