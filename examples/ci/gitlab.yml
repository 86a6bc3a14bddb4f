# Add to .gitlab-ci.yml. Set the CI variable REPORTGEN_URL to reportgen's git URL, and SCORECARD_TOKEN to an access
# token with the api scope. Mask that one, but do not protect it, or merge requests will not get it.
.scorecard:
  image: python:3.13
  before_script:
    - pip install "git+$REPORTGEN_URL"
    # Your own evaluation goes here, and saves results/predictions.csv.
    # Then come the default branch's predictions and ledger, from its last successful pipeline. A 404 means none yet.
    - |
      mkdir -p baseline
      for file in predictions.csv ledger.jsonl; do
        status=$(curl --silent --show-error --location --output "baseline/$file" --write-out '%{http_code}' \
          --header "PRIVATE-TOKEN: ${SCORECARD_TOKEN:?}" \
          "$CI_API_V4_URL/projects/$CI_PROJECT_ID/jobs/artifacts/$CI_DEFAULT_BRANCH/raw/baseline/$file?job=baseline")
        case "$status" in
          200) ;;
          404) rm -f "baseline/$file" ;;
          *) echo "Fetching $file failed with status $status." && exit 1 ;;
        esac
      done

baseline:
  extends: .scorecard
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  resource_group: scorecard
  script:
    - reportgen main=results/predictions.csv --ledger baseline/ledger.jsonl --label "$CI_COMMIT_SHORT_SHA"
    - cp results/predictions.csv baseline/
  artifacts:
    paths:
      - baseline/
      - scorecard.html

scorecard:
  extends: .scorecard
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - |
      echo "No scorecard could be made of $CI_COMMIT_SHORT_SHA. The job's log says why." > summary.md
      if [ -f baseline/predictions.csv ]; then
        set -- main=baseline/predictions.csv --baseline main --require 'accuracy>=baseline-0.01'
      else
        set -- --title "Scorecard, with no gate: main has saved no baseline"
      fi
      reportgen new=results/predictions.csv "$@" --ledger baseline/ledger.jsonl --label "$CI_COMMIT_SHORT_SHA" \
        -o scorecard.html -o summary.md -o junit.xml
  # This runs, and the artifacts are kept, when the gate has failed too. It writes over the earlier comment.
  after_script:
    - |
      [ -f summary.md ] || exit 0
      [ ! -f scorecard.html ] || printf '\n[Open the scorecard](%s)\n' "$CI_JOB_URL/artifacts/file/scorecard.html" >> summary.md
      printf '\n<!-- scorecard -->\n' >> summary.md
      api() { curl --fail --silent --show-error --header "PRIVATE-TOKEN: $SCORECARD_TOKEN" "$@"; }
      notes="$CI_API_V4_URL/projects/$CI_MERGE_REQUEST_PROJECT_ID/merge_requests/$CI_MERGE_REQUEST_IID/notes"
      earlier=$(api "$notes?sort=asc&per_page=100" | python -c \
        'import json, sys; print(next((n["id"] for n in json.load(sys.stdin) if "<!-- scorecard -->" in n["body"]), ""))')
      if [ -n "$earlier" ]; then
        api --output /dev/null --request PUT --data-urlencode body@summary.md "$notes/$earlier"
      else
        api --output /dev/null --data-urlencode body@summary.md "$notes"
      fi
  artifacts:
    when: always
    expose_as: scorecard # With one path, its link opens the page itself.
    paths:
      - scorecard.html
    reports:
      junit: junit.xml
