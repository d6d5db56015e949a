#!/usr/bin/env bash
test_description='iogate traffic, and the history that it reads'

# shellcheck source=tests/lib/setup.sh
. "$(dirname "$0")/../lib/setup.sh"

export TZ=UTC

# total STATE [OPTION...]: the sum as "READ,WRITE".
total() {
    iogate --state "$1" traffic --total --csv "${@:2}" | tail -n 1 | cut -d, -f4,5
}

# counters FIRST LAST: two OSTs every 2 s, each writing 1,000 bytes in between.
counters() {
    echo time,target,read_bytes,write_bytes
    seq "$1" "$2" | awk '{ for (t = 0; t < 2; t++)
        printf "%d,a-OST000%d,0,%d\n", 1700000000 + 2 * $1, t, 1000 * $1 }'
}

cat >small.csv <<END
time,target,read_bytes,write_bytes
1700000000,b-OST000a,0,9007199254740993
1700000005,b-OST000a,1,18014398509481986
1700000000,a-OST0000,10,500
1700000005,a-OST0000,30,0
1700000010,a-OST0000,70,8
END

test_expect_success 'an empty state has no rows, a zero total, and is not created' '
    iogate --state none traffic --json | jq -e "length == 0" &&
    test "$(total none)" = 0,0 &&
    test ! -e none
'

test_expect_success 'rows are byte-exact and in order, and a reset has none' '
    iogate --state s import small.csv &&
    iogate --state s traffic --csv >got &&
    cat >want <<-END &&
	start,end,target,read_bytes,write_bytes
	1700000000,1700000005,b-OST000a,1,9007199254740993
	1700000005,1700000010,a-OST0000,40,8
	END
    test_cmp want got
'

test_expect_success 'the total is one row with the same fields' '
    iogate --state s traffic --total --csv | tail -n +2 >got &&
    echo 1700000000,1700000010,total,41,9007199254741001 >want &&
    test_cmp want got
'

test_expect_success 'filters select by time, file system and target' '
    test "$(total s --from 2023-11-14T22:13:25)" = 40,8 &&
    test "$(total s --from 2023-11-14 --to 1700000005)" = 1,9007199254740993 &&
    test "$(total s --filesystem a)" = 40,8 &&
    test "$(total s --target b-ost000A)" = 1,9007199254740993
'

test_expect_success 'counters that come back from a false zero are not traffic' '
    cat >zero.csv <<-END &&
	time,target,read_bytes,write_bytes
	1700000000,a-OST0000,0,36000000000000
	1700000005,a-OST0000,0,0
	1700000010,a-OST0000,0,0
	1700000015,a-OST0000,0,36000000000100
	1700000020,a-OST0000,0,36000000000107
	END
    iogate --state zero import zero.csv &&
    test "$(total zero)" = 0,7
'

test_expect_success 'a bad time, range or target is wrong usage' '
    test_expect_code 2 iogate --state s traffic --from soon 2>err &&
    grep -e "--from.*soon" err &&
    test_expect_code 2 iogate --state s traffic --from 2023-11-15 --to 2023-11-14 &&
    test_expect_code 2 iogate --state s traffic --target "a b"
'

test_expect_success 'imports that start together on a new folder all count' '
    pids= &&
    for i in 0 1 2 3 4 5; do
        counters $((i * 9000)) $((i * 9000 + 12000)) | iogate --state many import - &
        pids="$pids $!"
    done &&
    failed=0 &&
    for pid in $pids; do wait "$pid" || failed=1; done &&
    test $failed = 0 &&
    test "$(total many)" = 0,114000000
'

test_expect_success 'a file that is not a database is refused and kept' '
    mkdir other && cp small.csv other/knowledge.db &&
    test_expect_code 1 iogate --state other import small.csv 2>err &&
    grep "other/knowledge.db" err &&
    test_cmp small.csv other/knowledge.db
'

test_expect_success SHARED 'the real gap and reset are unknown time' '
    iogate --state reset import "$SHARED/data/lmt/lmtdb-reset.sqlite3" &&
    iogate --state reset traffic --json >rows &&
    jq -e "length > 0 and all(.end - .start <= 20 and .write_bytes < 1e11)" rows
'

test_expect_success SHARED 'five days of 32 OSTs take under a byte for each sample' '
    iogate --state calm import "$SHARED"/data/synthetic/calm/{jobs.txt,traffic.csv.zst} &&
    test "$(cat calm/* | wc -c)" -lt $((32 * 5 * 86400 / 5))
'

test_expect_success 'a time may be given as an age' '
    printf "%s\n" time,target,read_bytes,write_bytes "$((EPOCHSECONDS - 1300)),fs-OST0000,0,0" \
        "$((EPOCHSECONDS - 700)),fs-OST0000,0,1" "$((EPOCHSECONDS - 100)),fs-OST0000,0,3" |
        iogate --state ages import - &&
    iogate --state ages traffic --json --from 5m | jq -e "map(.write_bytes) == [2]" &&
    iogate --state ages traffic --json --from "1h ago" --to 15m | jq -e "map(.write_bytes) == [1]"
'

test_expect_success 'or as a time of today' '
    export TZ=UTC$(($(date -u +%-H) - 12)) && # where it is past noon
    iogate --state ages traffic --json --from "$(date -d "-5 min" +%T)" | jq -e "map(.write_bytes) == [2]" &&
    iogate --state ages traffic --json --from 9:00 | jq -e "length == 2" &&
    test_expect_code 2 iogate --state ages traffic --from 25:00
'

test_done
