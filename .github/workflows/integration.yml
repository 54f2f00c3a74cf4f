name: Integration

on:
  schedule:
    - cron: "17 3 * * 1" # Mondays at 03:17 UTC
  workflow_dispatch:

permissions:
  contents: read

jobs:
  list:
    runs-on: ubuntu-latest
    timeout-minutes: 5
    outputs:
      scripts: ${{ steps.list.outputs.scripts }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - id: list
        working-directory: .ci/integration.d
        run: echo "scripts=$(jq -cn '$ARGS.positional' --args -- *)" >>"$GITHUB_OUTPUT"

  run:
    name: ${{ matrix.script }}
    needs: list
    runs-on: ubuntu-latest
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        script: ${{ fromJSON(needs.list.outputs.scripts) }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: actions/setup-node@v6
        with:
          node-version: 26
      - uses: mamba-org/setup-micromamba@v3
      - name: Run the script
        env:
          SCRIPT: ${{ matrix.script }}
          SEED: ${{ github.run_number }} # so that each run compares other queries with DuckDB
        run: .ci/integration "$SCRIPT"
