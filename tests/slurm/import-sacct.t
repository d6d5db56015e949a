#!/usr/bin/env bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads the description
test_description='iogate import --sacct against a real slurmdbd, and the same jobs in other logs'
. "$(dirname "$0")/../lib/setup.sh"
. "$SOURCE/contrib/lib/cluster.sh"
. "$SOURCE/tests/slurm/accounting-lib.sh"

CLUSTER_PLUGINS=
CLUSTER_NODES=2
CLUSTER_CPUS=4
cleanup cluster_stop

# A name that would pose as a record, or fail the import, under any fixed delimiter.
ODD_NAME=$'a|b c\n9\x1f9|'

# accounted COUNT STATE: slurmdbd has so many jobs in that state.
accounted() { test "$(sacct -a -X -n -S now-1day -o State | grep -c "$2")" = "$1"; }

# runs STATE_FOLDER
runs() { iogate --state "$1" jobs --json | jq -c 'map([.id, .label, .user, .name, .nodes, .start, .end, .state])'; }

test_expect_success 'a cluster with accounting runs some jobs' '
    cluster_create && accounting_start &&
    cluster_start "${ACCOUNTING[@]}" JobCompType=jobcomp/filetxt "JobCompLoc=$CLUSTER_DIR/jobcomp" &&
    long=$(cluster_submit -J long --wrap "sleep 600") &&
    cluster_submit -J "$ODD_NAME" -N 2 --wrap "sleep 2" &&
    cluster_submit -J sweep --array 1-2 --wrap "sleep 2" &&
    wait_until 120 accounted 3 COMPLETED && wait_until 60 accounted 1 RUNNING
'

test_expect_success 'the first import goes back a day at a time, in any time zone' '
    TZ=Asia/Tokyo SLURM_TIME_FORMAT=relative iogate --state state import --sacct --since 3d >out &&
    test "$(wc -l <out)" = 3 &&
    iogate --state state jobs --all --json | jq -e --arg odd "$ODD_NAME" "
        (map([.name, .nodes, .state]) | sort) == [[\$odd, 2, \"COMPLETED\"], [\"long\", 1, \"RUNNING\"],
            [\"sweep\", 1, \"COMPLETED\"], [\"sweep\", 1, \"COMPLETED\"]] and all(now - .start | fabs < 900)"
'

test_expect_success 'the next goes on from there, and ends the job that was running' '
    scancel "$long" && wait_until 120 accounted 1 CANCELLED &&
    iogate --state state import --sacct >out &&
    test "$(wc -l <out)" -le 2 &&
    test "$(grep -o "[0-9]* new" out | awk "{ n += \$1 } END { print n }")" = 1 &&
    runs state >expected && jq -e "length == 4" expected
'

test_expect_success 'jobcomp/filetxt and sacct --json give the same runs' '
    wait_until 60 grep -q CANCELLED "$CLUSTER_DIR/jobcomp" &&
    iogate --state jobcomp import "$CLUSTER_DIR/jobcomp" &&
    runs jobcomp >actual && test_cmp expected actual &&
    sacct -a -S now-1day --json | iogate --state json import - &&
    runs json >actual && test_cmp expected actual
'

test_expect_success 'with slurmdbd down the import fails, says why, and keeps its place' '
    bookmark() { sqlite3 state/knowledge.db "SELECT value FROM property WHERE name = \"bookmark sacct\""; } &&
    before=$(bookmark) && test -n "$before" &&
    cluster_end slurmdbd &&
    test_expect_code 1 iogate --state state import --sacct 2>err &&
    grep "stopped at .*sacct exited with 1: .*refused" err &&
    test "$(bookmark)" = "$before"
'

test_done
