#!/usr/bin/env bash
test_description='import, mine and iogated are killed at random, 200 times in all'
# shellcheck source=tests/lib/setup.sh
. "$(dirname "$0")/../lib/setup.sh"

RANDOM=${SEED:-1}
CHUNK_BYTES=$((4 * 5000 * 4096))

gate() { iogate --state state "$@"; }
written() { gate traffic --total --json "$@" | jq '.[0].write_bytes // 0'; }
now_ms() { echo $((${EPOCHREALTIME/./} / 1000)); }

# chunk NAME: CHUNK_BYTES of traffic on a file system of that name.
chunk() {
    awk -v name="$1" 'BEGIN {
        print "time,target,read_bytes,write_bytes"
        for (i = 0; i <= 5000; i++)
            for (ost = 0; ost < 4; ost++) printf "%d,%s-OST%04x,0,%d\n", 1700000000 + 2 * i, name, ost, 4096 * i
    }'
}

# time_ms COMMAND...: how long it takes, so that the kills fall all over its run.
time_ms() {
    local start
    start=$(now_ms) && "$@" >/dev/null && echo $(($(now_ms) - start + 1))
}

# interrupt MS COMMAND...: kills COMMAND at a random point of that time. Sets `outcome` to killed or
# done, and fails if it ended in any other way.
interrupt() {
    local wait_us=$((RANDOM * $1 * 1000 / 32768 + 1)) seconds
    printf -v seconds '%d.%06d' $((wait_us / 1000000)) $((wait_us % 1000000))
    timeout --foreground -s KILL "$seconds" "${@:2}" >last.out 2>&1 </dev/null
    case $? in
    0) outcome='done' ;;
    124 | 137) outcome=killed ;;
    *) cat last.out && return 1 ;;
    esac
}

is_sound() { [[ $(sqlite3 state/knowledge.db 'PRAGMA quick_check') == ok ]]; }

kill_imports() {
    local kills=0 round=0 stored=$CHUNK_BYTES length_ms got
    chunk first >chunk.csv && length_ms=$(time_ms gate import chunk.csv) || return 1
    while ((kills < $1)); do
        chunk "c$((++round))" >chunk.csv && interrupt "$length_ms" iogate --state state import chunk.csv &&
            got=$(written) || return 1
        [[ $got == $((stored + CHUNK_BYTES)) || ($outcome == killed && $got == "$stored") ]] &&
            is_sound || return 1
        stored=$got
        if [[ $outcome == killed ]]; then ((++kills)); fi
    done
}

snapshot_is_whole() { gate status --csv | grep -q '^snapshot,ok'; }

# Every round starts from a knowledge base that has not seen the second half, so there is work to do.
kill_mining() {
    local kills=0 length_ms
    iogate generate --days 2 --osts 8 --heavy 3 --light 20 site >/dev/null && rm -rf state &&
        awk 'NR <= 200000' site/traffic.csv | gate import site/jobs.txt - && gate mine &&
        gate apps --csv >before && gate import site/traffic.csv && cp -a state start &&
        length_ms=$(time_ms gate mine) && gate apps --csv >after || return 1
    while ((kills < $1)); do
        rm -rf state && cp -a start state && interrupt "$length_ms" iogate --state state mine &&
            is_sound && snapshot_is_whole && gate apps --csv >got || return 1
        cmp -s got after || { [[ $outcome == killed ]] && cmp got before; } || return 1
        if [[ $outcome == killed ]]; then ((++kills)); fi
        if ((kills % 10 == 0)); then gate mine >/dev/null && gate apps --csv | cmp - after || return 1; fi
    done
}

spooled() { find spool -type f | wc -l; }
spool_is_empty() { (($(spooled) == 0)); }

# iogated acknowledges a spooled file by removing it.
kill_daemon() {
    local round daemon=(iogated --state state --config quick.yaml --spool spool --interval 0.1s) pid
    rm -rf state && mkdir spool && echo 'history: {flush_interval: 0.1s}' >quick.yaml || return 1
    for ((round = 1; round <= $1; round++)); do
        chunk "d$round" >spool/.new && touch -d '1 minute ago' spool/.new && mv spool/.new "spool/$round" &&
            interrupt 1200 "${daemon[@]}" && [[ $outcome == killed ]] &&
            (($(written) >= (round - $(spooled)) * CHUNK_BYTES)) || return 1
    done
    is_sound && chunk last >spool/last || return 1
    "${daemon[@]}" >last.out 2>&1 </dev/null &
    pid=$!
    wait_until 120 spool_is_empty
    kill "$pid" && wait "$pid" && (($(written) == ($1 + 1) * CHUNK_BYTES))
}

test_expect_success 'a killed import stores all of its file or none, and loses no other' 'kill_imports 70'
test_expect_success 'killed mining leaves the old results or the new, and the next run completes' 'kill_mining 60'
test_expect_success 'a killed iogated keeps all that it took from the spool' 'kill_daemon 70'

test_done
