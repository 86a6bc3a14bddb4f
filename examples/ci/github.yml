# Copy to .github/workflows/scorecard.yml, and set the repository variable REPORTGEN_URL to reportgen's git URL.
name: Scorecard

on:
  push:
    branches: [main]
  pull_request:

permissions:
  actions: read
  contents: read
  pull-requests: write

# One run at a time on main, so that each adds to the last one's ledger. Of several that wait, the latest runs.
concurrency: scorecard-${{ github.ref }}

jobs:
  scorecard:
    runs-on: ubuntu-latest
    env:
      PULL_REQUEST: ${{ github.event.pull_request.number }}
      COMMIT: ${{ github.event.pull_request.head.sha || github.sha }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - run: pip install "git+${{ vars.REPORTGEN_URL }}"

      # Your own evaluation goes here, and saves results/predictions.csv.

      - name: Fetch main's predictions and ledger, if it has saved any
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          mkdir -p baseline
          run=$(gh run list --workflow "$GITHUB_WORKFLOW" --branch main --event push --status success --limit 1 \
            --json databaseId --jq '.[].databaseId')
          [ -n "$run" ] || exit 0
          kept=$(gh api "repos/$GITHUB_REPOSITORY/actions/runs/$run/artifacts?name=baseline" \
            --jq '.artifacts[] | select(.expired | not) | .id')
          [ -z "$kept" ] || gh run download "$run" --name baseline --dir baseline

      # The first summary stands if the command stops on bad input.
      - name: Score, and gate a pull request
        run: |
          echo "No scorecard could be made of $COMMIT. The job's log says why." > summary.md
          if [ -z "$PULL_REQUEST" ]; then
            set -- main=results/predictions.csv
          elif [ -f baseline/predictions.csv ]; then
            set -- new=results/predictions.csv main=baseline/predictions.csv --baseline main \
              --require 'accuracy>=baseline-0.01'
          else
            set -- new=results/predictions.csv --title "Scorecard, with no gate: main has saved no baseline"
          fi
          reportgen "$@" --ledger baseline/ledger.jsonl --label "$COMMIT" -o scorecard.html -o summary.md

      # A failed gate has still written the page.
      - name: Publish the page, unzipped so that a browser shows it
        id: page
        if: ${{ !cancelled() && hashFiles('scorecard.html') != '' }}
        uses: actions/upload-artifact@v7
        with:
          path: scorecard.html
          archive: false

      - name: Show the summary on the job's page
        if: ${{ !cancelled() && hashFiles('summary.md') != '' }}
        env:
          PAGE: ${{ steps.page.outputs.artifact-url }}
        run: |
          [ -z "$PAGE" ] || printf '\n[Open the scorecard](%s)\n' "$PAGE" >> summary.md
          printf '\n<!-- scorecard -->\n' >> summary.md
          cat summary.md >> "$GITHUB_STEP_SUMMARY"

      # The token of a pull request from a fork cannot write.
      - name: Post it on the pull request, over the earlier comment
        if: ${{ !cancelled() && hashFiles('summary.md') != '' && github.event.pull_request.head.repo.full_name == github.repository }}
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          issues="repos/$GITHUB_REPOSITORY/issues"
          earlier=$(gh api --paginate "$issues/$PULL_REQUEST/comments" \
            --jq '.[] | select(.user.login == "github-actions[bot]" and (.body | contains("<!-- scorecard -->"))) | .id')
          if [ -n "$earlier" ]; then
            gh api --silent --method PATCH "$issues/comments/$(echo "$earlier" | head -n 1)" --field body=@summary.md
          else
            gh api --silent --method POST "$issues/$PULL_REQUEST/comments" --field body=@summary.md
          fi

      - name: On main, these predictions become the baseline
        if: ${{ github.event_name == 'push' }}
        run: cp results/predictions.csv baseline/
      - if: ${{ github.event_name == 'push' }}
        uses: actions/upload-artifact@v7
        with:
          name: baseline
          path: baseline/
          overwrite: true
