#!/usr/bin/env bash
test_description='iogate probe really writes and leaves nothing; iogate stragglers finds slow OSTs'
# shellcheck source=tests/lib/setup.sh
. "$(dirname "$0")/../lib/setup.sh"

NOW=$EPOCHSECONDS
export STRAGGLES='(.troubles // "" | contains("straggler"))'
nothing_is_left() { [[ -z $(find a b -mindepth 1) ]]; }
has_file_open() { find "/proc/$1/fd" -lname '*iogate-probe*' 2>/dev/null | grep -q .; }
slow_osts() { iogate --state "$1" stragglers --json | jq -r '.[] | "\(.ost) \(.source) \(.current)"' | xargs; }
none_is_slow() { iogate --state "$1" stragglers --json | jq -e '. == []'; }

# probes TIME SECONDS...: three bursts of 100 MB on each OST, which take that long.
probes() {
    local repeat ost times=("${@:2}")
    echo time,task,target,operation,bytes,concurrency,layout,seconds
    for repeat in 1 2 3; do
        for ost in "${!times[@]}"; do
            echo "$1.00000$repeat,0,scratch-OST000$ost,write,100000000,1,separate,${times[ost]}"
        done
    done
}

# stats TIME REQUESTS MICROSECONDS...: each OST's time for one request.
stats() {
    local ost times=("${@:3}")
    for ost in "${!times[@]}"; do
        printf '%s\n' "obdfilter.scratch-OST000$ost.stats=" "snapshot_time $1.000000000 secs.nsecs" \
            "write_bytes $2 samples [bytes] 1 1 $2" "write $2 samples [usecs] 1 1 $(($2 * times[ost])) 1"
    done
}

load_is() { [[ $(iogate --state "$1" load --json | jq -r "$2" | xargs) == "$3" ]]; }

test_expect_success 'it varies size, concurrency and layout, and stores every burst' '
    mkdir a b && iogate --state s probe --json --sizes 4KiB,64KiB --concurrency 1,3 --repeats 2 a disk=b >out &&
    nothing_is_left &&
    jq -e "length == 24 and ([.[].target] | unique) == [\"a\", \"disk\"] and all(.samples == 2 and
        .min_bytes_per_s > 0 and .min_bytes_per_s <= .median_bytes_per_s and
        .median_bytes_per_s <= .max_bytes_per_s and .effective_bandwidth > 0 and .effective_bandwidth <= 1)" out &&
    iogate --state s query --json "SELECT count(*) AS n FROM probes" | jq -e ".[0].n == 48"
'

test_expect_success 'the bytes are really written, up to --max-bytes' '
    bash -c "iogate probe --raw --csv --sizes 1MB --concurrency 2 --repeats 99 --max-bytes 7MB a >raw 2>err &&
        sed -n \"s/^wchar: //p\" /proc/\$\$/io" >written &&
    test "$(($(cat written) / 1000000))" = 6 && grep "stopped early" err &&
    iogate --state r import raw | grep "6 samples (6 new)" && iogate --state r import raw | grep "(0 new)"
'

test_expect_success 'a probe that is cut short has been to every target' '
    iogate probe --raw --json --sizes 4kB,1MB --max-bytes 1.1MB a b | jq -e "group_by(.target) | map(length) == [8, 6]"
'

test_expect_success 'a probe that is killed leaves nothing' '
    for signal in TERM KILL; do
        iogate probe --raw --sizes 8MiB --concurrency 1 --repeats 100000 --max-time 2m a >/dev/null &
        pid=$!
        wait_until 60 has_file_open "$pid" && kill -s "$signal" "$pid" && ! wait "$pid" && nothing_is_left || return 1
    done
'

test_expect_success 'what it cannot do is refused' '
    test_expect_code 2 iogate probe --raw --sizes 1TB a && test_expect_code 2 iogate probe --raw --layout x a &&
    test_expect_code 1 iogate probe --raw absent && test_expect_code 1 iogate probe --raw a ./a &&
    test_expect_code 1 iogate probe --raw --sizes 16GiB --concurrency 64 /dev/shm 2>err && grep tenth err
'

test_expect_success 'on Lustre it puts files on each active OST' '
    mkdir tools && cat >tools/lfs <<-"END" && chmod +x tools/lfs &&
	#!/bin/sh
	case $1 in
	osts) test $# = 2 && test -e "$2" || exit 4 # lfs takes one path here, and no option
	    printf "OBDS:\n0: fs-OST0000_UUID ACTIVE\n1: fs-OST0001_UUID INACTIVE\n26: fs-OST001a_UUID ACTIVE\n" ;;
	setstripe) test $# = 6 && test ! -e "$6" && case $5 in 0 | 26) ;; *) exit 22 ;; esac &&
	    echo "$2 $3 $4 $5" >>striped && : >"$6" ;;
	*) exit 22 ;;
	esac
	END
    PATH=$PWD/tools:$PATH iogate probe --lfs --raw --json --sizes 4KiB --concurrency 1 --repeats 1 a >out &&
    jq -e "([.[].target] | unique) == [\"fs-OST0000\", \"fs-OST001a\"]" out &&
    test "$(xargs <striped)" = "-c 1 -i 0 -c 1 -i 26" && nothing_is_left
'

test_expect_success 'probes show a slow OST, among its own pool' '
    probes $((NOW - 86400)) 0.05 0.1 1.0 0.1 0.11 | iogate --state p import - &&
    test "$(slow_osts p)" = "2 probe true" &&
    echo "filesystems: [{name: scratch, pools: [{name: old, osts: \"2\"}]}]" >pools.yaml &&
    test "$(iogate --config pools.yaml --state p stragglers --json)" = "[]" &&
    cp -r p reported && printf "Pool: scratch.old\nscratch-OST0002_UUID\n" | iogate --state reported import - &&
    none_is_slow reported
'

test_expect_success 'the load table learns of it and of its recovery, and no capacity falls' '
    iogate --state p stragglers --publish && echo "history: {flush_interval: 0.2s}" >quick.yaml &&
    { stats $((EPOCHSECONDS - 5)) 1 1 1 1 && stats "$EPOCHSECONDS" 2 1 1 1; } >counters &&
    { iogated --state p --config quick.yaml --stdin <counters >log 2>&1 & } && pid=$! &&
    test_when_finished "kill $pid; wait $pid" &&
    wait_until 60 load_is p ".[] | $STRAGGLES, .capacity_bytes_per_s" "false 2000000000 false 1000000000 true 1000000000" &&
    sqlite3 -cmd ".timeout 60000" p/knowledge.db "DELETE FROM probe WHERE target = \"scratch-OST0000\"" &&
    probes "$NOW" 0.2 0.2 0.2 0.2 0.2 | iogate --state p import - && iogate --state p stragglers --publish &&
    test "$(slow_osts p)" = "2 probe false" && wait_until 60 load_is p ".[] | $STRAGGLES" "false false false" &&
    load_is p ".[0].capacity_bytes_per_s" 2000000000
'

test_expect_success 'service times show one too' '
    { stats 1700000000 1 700 800 750 9000 && stats 1700000120 5001 700 800 750 9000; } | iogate --state t import - &&
    test "$(slow_osts t)" = "3 service false"
'

test_expect_success 'but not an OST whose requests take longer because they are larger' '
    { stats 1700000000 1 700 800 750 9000 && stats 1700000120 5001 700 800 750 9000; } |
        awk "/OST/ { large = /OST0003/ } large && /^write_bytes/ { \$NF *= 12 } 1" | iogate --state large import - &&
    none_is_slow large
'

test_expect_success SHARED 'Darshan shows OST 14 in sample-badost, and none in sample-goodost' '
    iogate --state good import "$SHARED/data/darshan/sample-goodost.parser.txt.gz" && none_is_slow good &&
    iogate --state bad import "$SHARED/data/darshan/sample-badost.parser.txt.gz" &&
    test "$(slow_osts bad)" = "14 darshan false" &&
    iogate --state bad stragglers --json | jq -e ".[0].seconds * 100 | round == 54643"
'

test_expect_success 'bursts saved from a spreadsheet are read' '
    printf "%s\n" "Time;Target;Task;Operation;Bytes;Concurrency;Layout;Seconds" \
        "2023-11-14 22:13:20Z;a;0;Write;4 194 304;1;Shared;1,250" | iogate --state sheet import - &&
    iogate --state sheet query --csv "SELECT * FROM probes" | grep -x 1700000000,a,0,write,4194304,1,shared,1.25
'

test_done
