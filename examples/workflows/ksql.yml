# Reviews the KSQL of a pull request. It reads the paths from ksqldiff.yaml.
name: KSQL
on: pull_request
permissions:
  contents: read
  pull-requests: write
jobs:
  review:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2 # the merge commit, and the base as its first parent
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version: stable
          cache: false
      - run: go install github.com/ksqldiff/ksqldiff/cmd/ksqldiff@latest
      - name: Annotate the files
        run: ksqldiff check --format github || [ $? -eq 1 ]
      - name: Review
        run: ksqldiff review --base HEAD^1 > "$RUNNER_TEMP/review.md"
      - name: Comment
        if: ${{ !cancelled() }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}
        run: |
          [ -s "$RUNNER_TEMP/review.md" ] || exit 0
          cat "$RUNNER_TEMP/review.md" >> "$GITHUB_STEP_SUMMARY"
          # A fork's token cannot comment; the job's summary has the same text.
          gh pr comment "$NUMBER" --edit-last --create-if-none --body-file "$RUNNER_TEMP/review.md" || true
