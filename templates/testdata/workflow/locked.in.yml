on: pull_request
permissions:
  contents: write
  packages: write
  id-token: write
jobs:
  unit:
    runs-on: [self-hosted, linux, "${{ matrix.arch }}"]
    strategy:
      matrix:
        arch: [x64]
        image: ["golang:1.25"]
    container: ${{ fromJSON(format('{{"image":"{0}"}}', matrix.image)) }}
    services:
      cache:
        image: redis:{stable}-${{ matrix.arch }}
    steps:
      - uses: actions/checkout@1111111111111111111111111111111111111111 # v4.1.0
        with:
          submodules: true
          token: ${{ secrets.SUBMODULES }}
      - uses: example/cloud-login@2222222222222222222222222222222222222222 # v2
      - run: cd sub; go test -race ./...
      - run: ./report
