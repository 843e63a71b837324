# For .github/workflows/, on a runner with no GPU. It runs the lab in kernels/ before and after a
# pull request. A wrong answer, a race, or a rise in an estimate or a count fails the job.
# Set the repository's variable GPULAB_WHEEL to the address of gpulab's wheel.
name: kernels
on: pull_request
permissions:
  contents: read
jobs:
  emulator:
    runs-on: ubuntu-24.04
    env:
      BASE: ${{ github.event.pull_request.base.sha }}
      WHEEL: ${{ vars.GPULAB_WHEEL }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - run: pipx install "$WHEEL"
      - run: |
          git worktree add --detach "$RUNNER_TEMP/base" "$BASE"
          run() { gpulab run kernels --device emulator --profile --sanitize racecheck "$@"; }
          # A pull request may be the one that adds the lab, or mends it.
          (cd "$RUNNER_TEMP/base" && run --out "$RUNNER_TEMP/before") || true
          status=0
          run --out after || status=$?
          if [ -f "$RUNNER_TEMP/before/results.json" ] && [ -f after/results.json ]; then
            # Exit code 3 means that no case passed in both runs.
            gpulab compare "$RUNNER_TEMP/before" after --markdown summary.md || [ $? = 3 ] || status=1
            cat summary.md >> "$GITHUB_STEP_SUMMARY"
          fi
          exit $status
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: gpulab
          path: after
