#!/usr/bin/env bash
test_description="each run's I/O, and what backtest forecasts from it"
# shellcheck source=tests/lib/setup.sh
. "$(dirname "$0")/../lib/setup.sh"
. "$SOURCE/tests/lib/darshan.sh"

USAGE=$SOURCE/tests/data/sacct-usage
LIVE=$SOURCE/tests/data/lustre-live
T=$DARSHAN_START
HEADER='JobID|User|JobName|NNodes|Start|End|State|TRESUsageInTot|TRESUsageOutTot'

site() { iogate --state state "$@"; }
fresh() { rm -rf state && site import "$@"; }
written() { site jobs --json | jq -r 'sort_by(.id | tonumber) | map(.write_bytes // "null") | join(" ")'; }
forecasts() { site backtest --jobs --json | jq -r 'map("\(.basis):\(.forecast_bytes_per_s)") | join(" ")'; }

# job ID NAME NODES START END BYTES [STATE]
job() {
    echo "$1|ana|$2|$3|$((T + $4))|$((T + $5))|${7:-COMPLETED}||"
    echo "$1.batch||batch|1|$((T + $4))|$((T + $5))|COMPLETED|fs/disk=0|fs/disk=$6"
}

# job_stats TIME LAST_ACTIVITY BYTES: of job 7.
job_stats() {
    printf '%s\n' "$((T + $1))" obdfilter.scratch-OST0000.job_stats= job_stats: '- job_id: 7' \
        "  snapshot_time: $((T + $2))" \
        '  read_bytes: { samples: 0, unit: bytes, min: 0, max: 0, sum: 0 }' \
        "  write_bytes: { samples: $3, unit: bytes, min: 1, max: 1, sum: $3 }"
}

test_expect_success 'the steps of a real sacct add up, as text and as JSON' '
    known="209715299 262147989 600000011 1 1 31457375 31457375" &&
    fresh "$USAGE/tres.txt" && test "$(written)" = "$known" &&
    site jobs --id 2 --json | jq -e ".[0] | .read_bytes == 262307213 and .io_source == \"sacct\" and .metadata_ops == null" &&
    fresh "$USAGE/sacct.json.zst" && test "$(written)" = "$known" &&
    fresh "$USAGE/avedisk.txt" && [[ $(written) == "209715200 262144000 "* ]]
'

test_expect_success 'steps count once, in any order, and an export without them takes nothing away' '
    { head -n 1 "$USAGE/tres.txt" && tail -n +2 "$USAGE/tres.txt" | tac && cat "$USAGE/tres.txt"; } >twice &&
    grep -v "^[0-9_]*\.[0-9b]" "$USAGE/tres.txt" >allocations &&
    fresh allocations && test "$(written)" = "null null null null null null null" &&
    site import twice allocations && test "$(written)" = "$known"
'

test_expect_success 'units, fs/lustre, marks of no value and bad figures' '
    { echo "$HEADER" && job 1 a 1 0 9 1.50M && job 2 a 1 0 9 9000,fs/lustre=700 &&
        job 3 a 1 0 9 900000000,fs/lustre=12 && job 4 a 1 0 9 18446744073709551614 &&
        job 5 a 1 0 9 lots; } >odd &&
    fresh odd 2>err && grep "odd: the I/O on line 11 is not a size" err &&
    test "$(written)" = "1572864 700 900000000 0 null"
'

test_expect_success 'each run of a requeued job has its own bytes' '
    { echo "$HEADER" && job 7 a 1 0 100 11 REQUEUED && job 7 a 1 300 400 22; } >requeued &&
    fresh requeued && test "$(written)" = "11 22" &&
    { job_stats 0 0 0 && job_stats 100 90 500 && job_stats 300 90 500 && job_stats 400 390 1200; } >stats &&
    site import stats && test "$(written)" = "500 700"
'

test_expect_success 'Darshan goes before sacct' '
    { echo "$HEADER" && job 7 a 1 0 100 11; } >one &&
    { darshan_header 7 1 100 && darshan_file 1 0 0 5000 0 50; } >darshan &&
    fresh one darshan && site jobs --json | jq -e ".[0] | .write_bytes == 5000 and .io_source == \"darshan\""
'

test_expect_success 'job_stats of a live Lustre give bytes, operations, and zero for an idle job' '
    fresh --timezone UTC "$LIVE/run.jobcomp" && site import "$LIVE/run.lctl.zst" &&
    site jobs --json | jq -e "all(.io_source == \"job_stats\") and (INDEX(.id) |
        .\"1\".write_bytes == 201326592 and .\"6\".read_bytes == 0 and .\"7\".metadata_ops == 2420 and
        .\"8\".read_bytes + .\"9\".read_bytes + .\"10\".read_bytes == 603979776)"
'

test_expect_success 'its array of short tasks is not light' '
    echo "load: {ost_capacity: 6MB/s}" >live.yaml &&
    printf "%s\n" "$HEADER" "11|ben|sweep|1|1798600000|1798600030|COMPLETED||" >next &&
    site import next &&
    site --config live.yaml backtest --jobs --json |
        jq -e "last | .basis == \"history\" and .forecast_bytes_per_s > 5e6 and .bytes_per_s == null" &&
    site --config live.yaml mine | grep "hindsight: .iogate backtest" &&
    site apps --all --json | jq -e "any(.name == \"sweep\" and .status != \"light\")"
'

test_expect_success 'backtest uses only what had ended' '
    { echo "$HEADER" && job 1 run_1 1 0 100 50000000000 && job 2 run_1 1 99 199 50000000000 &&
        job 3 run_1 1 100 200 50000000000 && job 4 run_2 2 300 400 100; } >series &&
    fresh series &&
    test "$(forecasts)" = "null:null null:null history:500000000 similar:1000000000" &&
    site backtest --json | jq -e "INDEX(.basis) | .similar.flagged_innocent_jobs == 1 and
        .all.heavy_bytes == 15e10 and .history.flagged_heavy_bytes == 5e10" &&
    site backtest | grep "in time: 33.3% of the bytes"
'

test_expect_success 'status knows that forecasts need no mining, and notices a damaged history' '
    row() { site status --json | jq -e ".[] | select(.item == \"$1\") | .state == \"$2\""; } &&
    row forecast ok && row snapshot ok &&
    echo x >>state/io-history && row forecast warning && row snapshot problem
'

test_expect_success 'each basis can be turned off' '
    echo "forecast: {bases: {similar: false}}" >off.yaml &&
    site --config off.yaml backtest --jobs --json | jq -e "map(.basis) == [null, null, \"history\", null]"
'

test_expect_success "the OSTs' counters bound what sacct claims, and only while they are known" '
    server_traffic 0,1 500 0 >idle && fresh series idle &&
    site backtest --jobs --json | jq -e ".[3].forecast_bytes_per_s == 0" && [[ $(written) == 50000000000* ]] &&
    server_traffic 0,1 500 400000000 >busy && fresh series busy &&
    site backtest --jobs --json | jq -e ".[3].forecast_bytes_per_s == 1e9"
'

test_expect_success 'backtest says what is missing' '
    fresh allocations && site backtest 2>err && grep "no job.s I/O is known" err && test ! -e state/io-history
'

test_expect_success 'after an upgrade, forecasts only advise until the mode is set again' '
    rm -rf state && mkdir state && tar -C state --no-same-owner -xf "$SOURCE/tests/released/0.1/state.tar.zst" &&
    site reload && site mode >out 2>err && grep -x enforce out && grep "only advice" err &&
    site mode enforce && site mode 2>err && test_must_be_empty err
'

test_done
