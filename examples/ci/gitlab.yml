# Add to .gitlab-ci.yml. Set the CI variable REPORTGEN_URL to reportgen's git URL and, to post the summary on the
# merge request, SCORECARD_TOKEN to an access token with the api scope.
scorecard:
  image: python:3.12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - pip install "git+$REPORTGEN_URL"
    # Your own evaluation goes here, and saves results/new.csv.
    - >-
      reportgen new=results/new.csv old=results/old.csv
      --baseline old --require 'accuracy>=baseline-0.01' --fail-on no-better-than-majority
      -o scorecard.html -o summary.md
  # This runs, and the artifacts are kept, when the gate has failed too.
  after_script:
    - |
      if [ -f summary.md ] && [ -n "$SCORECARD_TOKEN" ]; then
        curl --fail --silent --show-error --output /dev/null \
          --header "PRIVATE-TOKEN: $SCORECARD_TOKEN" --data-urlencode body@summary.md \
          "$CI_API_V4_URL/projects/$CI_MERGE_REQUEST_PROJECT_ID/merge_requests/$CI_MERGE_REQUEST_IID/notes"
      fi
  artifacts:
    when: always
    expose_as: scorecard
    paths:
      - scorecard.html
      - summary.md
