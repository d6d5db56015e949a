#!/usr/bin/env bash
# shellcheck disable=SC2016
test_description='iogate apps: job names, explanations, ageing and overrides'
# shellcheck source=tests/lib/setup.sh
. "$(dirname "$0")/../lib/setup.sh"
# shellcheck source=tests/lib/small-site.sh
. "$SOURCE/tests/lib/small-site.sh"

echo "names: {fold: [{match: 'run_#'}], node_bands: [32, 64]}" >fold.yaml
site_traffic 6 >traffic.csv

# mined STATE NAME [NODES]
mined() {
    site_jobs 1 6 "$2" "$3" | iogate --state "$1" import - traffic.csv && iogate --state "$1" mine
}

heavy() { iogate --state site apps "$@" --user ann --name heavy; }

test_expect_success 'exact keys give ten applications, none with five runs' '
    iogate --state names import "$SOURCE/tests/data/job-names.txt" &&
    iogate --state names apps keys --json | jq -e "length == 10 and all(.runs < 5) and
        (map(select(.generic).name[:6]) == [\"000000\", \"intera\", \"sbatch\", \"wrap\"])" &&
    iogate --state names apps keys | grep "^53.8% of the node-hours have no usable key.* 46.2% "
'

test_expect_success 'a rule folds the numbered runs' '
    iogate --config fold.yaml --state names apps keys --name run_0173 --json |
        jq -e "map([.name, .runs]) == [[\"run_#\", 6]]" &&
    iogate --config fold.yaml --state names apps keys | grep "^53.8% .* 0.0% "
'

test_expect_success 'overlapping array tasks are one observation' '
    iogate --state array import "$SOURCE/tests/data/array-het.txt" &&
    iogate --state array apps keys --json | jq -e "map([.name, .nodes, .jobs, .runs]) ==
        [[\"coupled\", 4, 1, 1], [\"coupled\", 128, 1, 1], [\"sweep\", 1, 2, 1]]"
'

test_expect_success 'a mistaken rule is refused with its line' '
    printf "names:\n  fold:\n    - match: a\n    - match: run_[0-9]+\n" >regex.yaml &&
    test_expect_code 1 iogate --config regex.yaml --state names apps keys 2>err &&
    grep "regex.yaml:4: .*regular expression" err
'

test_expect_success 'numbered runs of varying size are validated only with the rules' '
    mined runs run_%04d "32 + i" &&
    test -z "$(published runs)" &&
    iogate --config fold.yaml --state runs mine &&
    test "$(published runs)" = "run_#:32" &&
    apps_are runs "map([.status, .runs, .nodes, .max_nodes]) == [[\"validated\", 6, 32, 63]]" &&
    iogate --state runs apps --explain --name run_7 --nodes 50 | grep "^run_# of ann on 32 to 63 nodes"
'

test_expect_success 'an override publishes the rules that were mined with, not those configured' '
    iogate --state runs apps pin --user ann --name run_9 &&
    grep "^fold.match=run_#" runs/snapshot &&
    test "$(published runs)" = "run_#:32"
'

test_expect_success 'a generic name is never published, however heavy' '
    mined wrap wrap >out &&
    grep "^90.9% of the node-hours have no usable key" out &&
    test -z "$(published wrap)" &&
    apps_are wrap ".[0] | .status == \"probation\" and .generic and (.evidence | test(\"generic\"))" &&
    test_expect_code 1 iogate --state wrap apps pin --user ann --name wrap 2>err &&
    grep "generic name" err
'

test_expect_success '--explain covers the light applications too, and filters' '
    mined site heavy &&
    iogate --state site apps --explain >out &&
    grep "^heavy of ann on 8 nodes: validated" out &&
    grep "pattern: *4.00 GB every 1m40s" out &&
    grep "runs: *6 from .*; 6 examined" out &&
    iogate --state site apps --explain --user bob >out &&
    grep -A1 "^light of bob on 1 node: light" out | grep "why: *[a-z0-9]" &&
    ! grep "of ann" out
'

test_expect_success 'a name cannot reach the terminal unescaped' '
    mined escape "$(printf "a\033[2Jb")" &&
    iogate --state escape apps --explain >out &&
    grep -F "a\x1b[2Jb of ann" out &&
    ! grep "$(printf "\033")" out
'

test_expect_success 'forget publishes at once, is listed and survives mining' '
    heavy forget &&
    test -z "$(published site)" &&
    iogate --state site mine &&
    test -z "$(published site)" &&
    apps_are site "map([.status, .override]) == [[\"light\", \"forgotten\"]]" &&
    iogate --state site apps 2>&1 | grep "1 forgotten application"
'

test_expect_success 'reset undoes it, once' '
    heavy reset &&
    test "$(published site)" = heavy:8 &&
    apps_are site "map([.status, .override]) == [[\"validated\", null]]" &&
    test_expect_code 1 heavy reset
'

test_expect_success 'a pin outlasts a miner that disagrees, and may correct the pattern' '
    heavy pin --period 5m &&
    echo "miner: {min_runs: 50}" >strict.yaml &&
    iogate --config strict.yaml --state site mine &&
    test "$(published site)" = heavy:8 &&
    apps_are site ".[0] | .override == \"pinned\" and .period_s == 300 and .footprint == 2" &&
    heavy reset &&
    test -z "$(published site)"
'

test_expect_success 'a pin that would match nothing, or is too wide, gets a warning' '
    iogate --state doubtful import traffic.csv &&
    known=$(iogate --state doubtful traffic --json | jq -r ".[0].target | sub(\"-OST.*\"; \"\")") &&
    set -- --state doubtful apps pin --nodes 1 --rate 1GB/s &&
    iogate "$@" --user "$(id -un)" --name fine --filesystem "$known" --footprint 1 2>err &&
    ! grep warning err &&
    iogate "$@" --user no-such-user --name "run*" --filesystem typo --footprint 1 2>err &&
    grep "knows no user .no-such-user" err && grep "no wildcard" err && grep "no file system .typo" err &&
    iogate "$@" --user "$(id -un)" --name wide --filesystem "$known" --footprint 9999 2>err &&
    grep "footprint of 9999 is more than" err
'

test_expect_success 'pinning what the miner has not seen needs a whole, sound pattern' '
    set -- --state fresh apps pin --user cy --name new --nodes 4 &&
    test_expect_code 1 iogate "$@" 2>err &&
    grep -e "--filesystem, --rate and --footprint" err &&
    set -- "$@" --filesystem scratch --footprint 4 &&
    test_expect_code 2 iogate "$@" --rate fast &&
    test_expect_code 1 iogate "$@" --rate 1GB/s --period 10s &&
    test_expect_code 1 iogate "$@" --rate 1GB/s --period 10s --burst 1TB &&
    iogate "$@" --rate 1GB/s &&
    test "$(published fresh)" = new:4 &&
    iogate --state fresh apps --json | jq -e ".[0] | .steady and .period_s == null" &&
    iogate --state fresh apps reset --user cy --name new &&
    test -z "$(published fresh)"
'

test_expect_success 'a misspelt application is not forgotten in silence' '
    test_expect_code 1 iogate --state site apps forget --user ann --name haevy &&
    test_expect_code 2 iogate --state site apps forget --user ann
'

test_expect_success 'an override works during mining, and despite a bad configuration' '
    flock site/mine.lock iogate --config regex.yaml --state site apps pin --user ann --name heavy &&
    test "$(published site)" = heavy:8
'

test_expect_success 'a forget follows its application through a change of rules' '
    mined moved run_1 40 &&
    iogate --state moved apps forget --user ann --name run_1 --nodes 40 &&
    iogate --config fold.yaml --state moved mine &&
    apps_are moved "map([.name, .override]) == [[\"run_#\", \"forgotten\"]]" &&
    iogate --state moved apps reset --user ann --name run_1 --nodes 40 &&
    test "$(published moved)" = "run_#:32"
'

test_expect_success 'an override keeps a snapshot that was copied in by hand' '
    mkdir copied && cp runs/snapshot copied &&
    iogate --state copied apps pin --user cy --name new --nodes 1 --filesystem a --rate 1GB/s \
        --footprint 1 &&
    test "$(published copied)" = "run_#:32 new:1"
'

# tag STATE NAME: as if ann's six runs had been submitted with --io-app NAME.
tag() {
    /usr/bin/python3 - "$1/knowledge.db" "$2" <<'END'
import sqlite3, sys
with sqlite3.connect(sys.argv[1]) as db:
    db.execute("REPLACE INTO tag (job_id, time_s, cluster, label, app, pattern) SELECT"
               " id, start_s, cluster, label, ?, '' FROM job WHERE user = 'ann'", sys.argv[2:])
END
}

test_expect_success 'tagged runs count under the tag, unless it is generic' '
    tag wrap ocean && iogate --state wrap mine &&
    test "$(published wrap)" = ocean:8 &&
    tag wrap bash && iogate --state wrap mine &&
    apps_are wrap "map(.name) == [\"wrap\"]"
'

test_expect_success 'a tag does not free an application that is known by its name' '
    mined known heavy &&
    tag known innocent && iogate --state known mine &&
    test "$(published known)" = heavy:8
'

test_expect_success 'patterns age from the end of the history, not from today' '
    echo "miner: {max_age: 4h}" >short.yaml &&
    mined old heavy &&
    iogate --config short.yaml --state old mine &&
    test "$(published old)" = heavy:8 &&
    site_traffic 6 16 >later.csv &&
    site_jobs 7 16 other | iogate --state old import - later.csv &&
    iogate --state old mine &&
    test "$(published old)" = heavy:8 &&
    iogate --config short.yaml --state old mine 2>err &&
    grep "1 application last ran before" err &&
    test -z "$(published old)" &&
    apps_are old ".[0].evidence | test(\"aged out\")"
'

test_expect_success 'a user who fixes their I/O stops being delayed' '
    site_jobs 1 16 heavy | iogate --state fixed import - later.csv &&
    iogate --config short.yaml --state fixed mine &&
    apps_are fixed "map([.status, .runs]) == [[\"light\", 7]]"
'

test_done
