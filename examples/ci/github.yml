# Copy to .github/workflows/scorecard.yml, and set the repository variable REPORTGEN_URL to reportgen's git URL.
name: Scorecard
on: pull_request

permissions:
  contents: read
  pull-requests: write

jobs:
  scorecard:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install "git+${{ vars.REPORTGEN_URL }}"

      # Your own evaluation goes here, and saves results/new.csv.

      - name: Score and gate
        run: >-
          reportgen new=results/new.csv old=results/old.csv
          --baseline old --require 'accuracy>=baseline-0.01' --fail-on no-better-than-majority
          -o scorecard.html -o summary.md

      # A failed gate has still written both files. Bad input has written neither.
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && hashFiles('scorecard.html') != '' }}
        with:
          name: scorecard
          path: scorecard.html
      - name: Show the summary on the job's page
        if: ${{ !cancelled() && hashFiles('summary.md') != '' }}
        run: cat summary.md >> "$GITHUB_STEP_SUMMARY"
      - name: Post it on the pull request, unless that comes from a fork, whose token cannot write
        if: ${{ !cancelled() && hashFiles('summary.md') != '' && !github.event.pull_request.head.repo.fork }}
        run: gh pr comment ${{ github.event.pull_request.number }} --body-file summary.md
        env:
          GH_TOKEN: ${{ github.token }}
