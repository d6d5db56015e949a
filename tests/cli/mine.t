#!/usr/bin/env bash
# shellcheck disable=SC2016
test_description='iogate mine and iogate apps'
# shellcheck source=tests/lib/setup.sh
. "$(dirname "$0")/../lib/setup.sh"
# shellcheck source=tests/lib/small-site.sh
. "$SOURCE/tests/lib/small-site.sh"

# score SITE: mines it, and lists the validated applications, each with its truth.
score() {
    local site=$SHARED/data/synthetic/$1
    iogate --state "$1" import "$site/jobs.txt" "$site/traffic.csv.zst" >&2 &&
        iogate --state "$1" mine --method aid >&2 &&
        iogate --state "$1" apps --json | jq --slurpfile truth "$site/truth.json" '
            map(select(.status == "validated") | . as $app | .truth = ($truth[0] |
                map(select([.user, .name, .nodes] == ($app | [.user, .name, .nodes]))) | first))'
}

no_innocent() {
    jq -e 'all(.truth.kind == "heavy" or .truth.kind == "iosi")' "$1"
}

site_jobs 1 6 heavy >jobs.txt
site_traffic 6 >traffic.csv

test_expect_success 'apps before any mining is empty, and says what to do' '
    iogate --state none apps --json | jq -e ". == []" &&
    iogate --state none apps 2>err &&
    grep "iogate mine" err
'

test_expect_success 'mine names what is missing' '
    test_expect_code 1 iogate --state empty mine 2>err &&
    grep "no finished jobs and no traffic" err &&
    iogate --state empty import jobs.txt &&
    test_expect_code 1 iogate --state empty mine 2>err &&
    grep "there is no traffic" err
'

test_expect_success 'logs that do not overlap point to the time zone' '
    site_jobs 15 20 heavy >late.txt &&
    iogate --state late import late.txt traffic.csv &&
    test_expect_code 1 iogate --state late mine 2>err &&
    grep "time zone" err
'

test_expect_success 'an unknown method is wrong usage' '
    test_expect_code 2 iogate --state none mine --method guess 2>err &&
    grep "choose from: .*aid" err
'

test_expect_success 'mine validates the heavy application and publishes it alone' '
    iogate --state site import jobs.txt traffic.csv &&
    iogate --state site mine >out &&
    grep "2 applications in 12 jobs: 1 validated, 0 on probation, 1 light" out &&
    grep -q heavy site/snapshot &&
    ! grep -q light site/snapshot
'

test_expect_success 'apps gives its pattern' '
    iogate --state site apps --json | jq -e "length == 1 and (.[0] |
        [.user, .name, .nodes, .status, .runs, .filesystem, .footprint] ==
            [\"ann\", \"heavy\", 8, \"validated\", 6, \"scratch\", 2] and
        ([.period_s / 100, .burst_bytes / 4e9, .burst_bytes_per_s / 2e8] |
            all(. > 0.999 and . < 1.001)))"
'

test_expect_success 'apps --all adds the light one, without a pattern' '
    iogate --state site apps --all --csv >out &&
    grep "^bob,light,1,light,6,,,,,,[a-z0-9]" out
'

test_expect_success 'a failed mine keeps the published patterns' '
    cp site/snapshot late/snapshot &&
    test_expect_code 1 iogate --state late mine &&
    cmp site/snapshot late/snapshot
'

test_expect_success 'only one mine runs at a time' '
    test_expect_code 1 flock site/mine.lock iogate --state site mine 2>err &&
    grep "another .iogate mine. is running" err
'

test_expect_success 'an application on probation is listed but not published' '
    echo "miner: {min_runs: 7}" >strict.yaml &&
    iogate --config strict.yaml --state site mine &&
    iogate --state site apps --json | jq -e "map(.status) == [\"probation\"]" &&
    ! grep -q heavy site/snapshot
'

test_expect_success 'a snapshot from another host is installed with its rules, under local overrides' '
    echo "names: {fold_numbers: true}" >fold.yaml &&
    iogate --config fold.yaml --state site mine &&
    cp site/snapshot travelled &&
    iogate --state controller mine --install travelled | grep "installed 1 pattern" &&
    cmp site/snapshot controller/snapshot &&
    iogate --state controller apps --json | jq -e "map([.name, .source]) == [[\"heavy\", \"installed\"]]" &&
    iogate --state controller apps forget --user ann --name heavy &&
    iogate --state controller mine --install travelled &&
    ! grep -q heavy controller/snapshot
'

test_expect_success 'a snapshot that was damaged on its way is refused' '
    cp controller/snapshot before &&
    sed s/heavy/hefty/ travelled >damaged &&
    test_expect_code 1 iogate --state controller mine --install damaged 2>err &&
    grep "damaged: its checksum" err &&
    cmp before controller/snapshot
'

test_expect_success 'progress shows on a terminal only' '
    iogate --state shown import jobs.txt traffic.csv &&
    cp -r shown quiet &&
    script -qec "iogate --state shown mine" /dev/null >out </dev/null &&
    grep -a "days of traffic: 0 of 1" out &&
    iogate --state quiet mine 2>err &&
    test_must_be_empty err
'

test_expect_success SHARED 'calm: at least 6 heavy applications, within 10%, and no innocent' '
    score calm >calm.json &&
    no_innocent calm.json &&
    jq -e "map(select(.truth.kind == \"heavy\")) | length >= 6 and all(
        (\"period_s\", \"burst_bytes\", \"burst_bytes_per_s\", \"footprint\") as \$field |
        .[\$field] / .truth[\$field] | . > 0.9 and . < 1.1)" calm.json
'

test_expect_success SHARED 'crowded: no innocent application' '
    score crowded >crowded.json &&
    no_innocent crowded.json &&
    iogate --state crowded apps --json | jq -e "any(.status != \"light\")"
'

test_done
