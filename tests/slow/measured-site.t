#!/usr/bin/env bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads the description
test_description='patterns measured from job_stats on a crowded site, against its truth'
# shellcheck source=tests/lib/setup.sh
. "$(dirname "$0")/../lib/setup.sh"

# score SEED STEP_S: the validated applications of each kind, and the median error of each field.
score() {
    /usr/bin/python3 "$SOURCE/tests/helpers/jobstats_site.py" "$1" "$2" "site$1" &&
        iogate --state "state$1" import "site$1/jobs.txt" "site$1/lctl.txt" >&2 &&
        rm "site$1/lctl.txt" &&
        iogate --state "state$1" mine >&2 &&
        iogate --state "state$1" apps --json | jq -c --slurpfile truth "site$1/truth.json" '
            map(select(.status == "validated") | .truth = $truth[0][.name]) |
            def error($field): map(select(.truth.heavy) | (.[$field] // 0) / .truth[$field] - 1 |
                fabs) | sort | .[length / 2 | floor];
            {heavy: map(select(.truth.heavy)) | length, innocent: map(select(.truth.heavy | not)) | length,
             period: error("period_s"), volume: error("burst_bytes"),
             rate: error("burst_bytes_per_s"), footprint: error("footprint")}' | tee score.json
}

test_expect_success 'readings every 10 s: all heavy applications, within 10%' '
    score 1 10 &&
    jq -e ".heavy == 20 and .innocent == 0 and ([.period, .volume, .footprint] | max <= 0.1)" score.json
'

test_expect_success 'readings every minute: all heavy applications, volumes within 20%' '
    score 2 60 &&
    jq -e ".heavy == 20 and .innocent == 0 and .volume <= 0.2" score.json
'

test_done
