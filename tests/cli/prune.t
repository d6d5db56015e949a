#!/usr/bin/env bash
# shellcheck disable=SC2016
test_description='iogate prune, and mining after it or after an interrupt'
# shellcheck source=tests/lib/setup.sh
. "$(dirname "$0")/../lib/setup.sh"
# shellcheck source=tests/lib/small-site.sh
. "$SOURCE/tests/lib/small-site.sh"

# add FIRST LAST NAME: more runs, without I/O.
add() {
    site_traffic 6 "$2" >traffic.csv && site_jobs "$@" | iogate --state site import - traffic.csv
}

prune() { iogate --state site prune --older-than "$@"; }
size_of() { cat "$1"/knowledge.db* | wc -c; }

# digests STATE: how many days of traffic the miner has reduced.
digests() {
    /usr/bin/python3 -c 'import sqlite3, sys
print(sqlite3.connect(sys.argv[1]).execute("SELECT count(*) FROM digest").fetchone()[0])' "$1/knowledge.db"
}
has_digests() { test "$(digests "$1")" -gt 0; }

test_expect_success 'prune needs an age and a history' '
    test_expect_code 2 iogate --state site prune &&
    test_expect_code 2 prune 30 &&
    test_expect_code 1 prune 30d &&
    test ! -e site
'

test_expect_success 'a dry run changes nothing, and warns of history that was never mined' '
    add 1 6 heavy && add 7 16 other &&
    prune 4h --dry-run >out 2>err &&
    grep "would remove 16 jobs" out &&
    grep "never been mined" err &&
    iogate --state site jobs --json | jq -e "length == 32"
'

test_expect_success 'prune removes what is older, counted from the end of the history' '
    iogate --state site mine &&
    iogate --state site traffic --json | jq "map(select(.start >= $EPOCH + 5 * 3600))" >newer &&
    prune 4h | grep "removed 16 jobs" &&
    iogate --state site jobs --json | jq -e "length == 16 and all(.end > $EPOCH + 5 * 3600)" &&
    iogate --state site traffic --json | jq . | cmp - newer &&
    prune 4h | grep "removed 0 jobs, 0 decisions and 0 B"
'

test_expect_success 'what was learned stays, through later mining too' '
    test "$(published site)" = heavy:8 &&
    iogate --state site mine && iogate --state site mine &&
    test "$(published site)" = heavy:8 &&
    apps_are site ".[0] | .source == \"kept\" and .period_s == 100 and (.evidence | test(\"pruned\"))"
'

test_expect_success 'it still ages out' '
    cp -r site aged &&
    echo "miner: {max_age: 4h}" >short.yaml &&
    iogate --config short.yaml --state aged mine &&
    test -z "$(published aged)"
'

test_expect_success 'five later runs without it refute it, and four do not' '
    add 17 20 heavy && prune 4h && iogate --state site mine &&
    test "$(published site)" = heavy:8 &&
    add 21 21 heavy && prune 4h && iogate --state site mine &&
    test -z "$(published site)"
'

test_expect_success 'prune does not run beside a mining' '
    test_expect_code 1 flock site/mine.lock iogate --state site prune --older-than 1h
'

test_expect_success 'a killed mining resumes, to the same result' '
    iogate generate --seed 3 --days 12 --osts 16 --step 30 made &&
    iogate --state big import made/jobs.txt made/traffic.csv* &&
    cp -r big whole &&
    iogate --state whole mine &&
    { iogate --state big mine --threads 1 & } &&
    wait_until 60 has_digests big &&
    { kill -KILL $! && wait $! || true; } &&
    has_digests big &&
    iogate --state big mine &&
    iogate --state big apps --all --json >resumed &&
    iogate --state whole apps --all --json | cmp - resumed
'

test_expect_success 'the space goes back, while an import goes on' '
    before=$(size_of big) &&
    validated=$(published big) && test -n "$validated" &&
    end=$(iogate --state big jobs --json | jq "map(.end) | max") &&
    { EPOCH=$end site_traffic 1 | sed s/scratch/other/ | iogate --state big import - & } &&
    iogate --state big prune --older-than 2d &&
    wait $! &&
    iogate --state big prune --older-than 2d &&
    test "$(size_of big)" -lt $((before / 2)) &&
    iogate --state big traffic --csv | grep -c other-OST | grep -x 3200 &&
    iogate --state big mine &&
    test "$(published big)" = "$validated"
'

test_done
