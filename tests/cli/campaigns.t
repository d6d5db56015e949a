#!/usr/bin/env bash
test_description='applications that only run in campaigns are mined as one job of theirs'
# shellcheck source=tests/lib/setup.sh
. "$(dirname "$0")/../lib/setup.sh"

test_expect_success 'most have their true period and volume, and no light one is accused' '
    "$BUILD/tests/helpers/contended-site" default 7 21 truth &&
    iogate --state mined import jobs.txt traffic.csv && rm traffic.csv && iogate --state mined mine &&
    iogate --state truth apps --json >truth.json &&
    iogate --state mined apps --json | jq "map(select(.status == \"validated\"))" >mined.json &&
    jq -en --slurpfile true truth.json --slurpfile mined mined.json "
        def near(\$a; \$b): \$a and \$a > 0.9 * \$b and \$a < 1.1 * \$b;
        [\$mined[0][] as \$m | \$true[0][] | select(.name == \$m.name) |
            near(\$m.period_s; .period_s) and near(\$m.burst_bytes; .burst_bytes)] | debug |
        length > 0 and length == (\$mined[0] | length) and
        (map(select(.)) | length) >= 0.85 * (\$true[0] | length)"
'

test_done
