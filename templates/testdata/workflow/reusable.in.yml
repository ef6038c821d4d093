on:
  workflow_call:
    inputs:
      node: {type: string, default: "22"}
defaults:
  run:
    working-directory: web
jobs:
  plan:
    runs-on: ubuntu-latest
    outputs: {matrix: "{}"}
    steps:
      - run: echo plan
  unit:
    needs: plan
    runs-on: ubuntu-latest
    container: node:${{ inputs.node }}
    strategy:
      matrix: ${{ fromJSON(needs.plan.outputs.matrix) }}
    steps:
      - uses: actions/checkout@v5
        with: {path: web}
      - run: apt-get install -y ${{ matrix.browser.package }}
      - run: npm ci && npm run test:unit
