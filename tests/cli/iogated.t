#!/usr/bin/env bash
test_description='iogated collects from each source, and iogate load and status show it'
. "$(dirname "$0")/../lib/setup.sh"
. "$SOURCE/tests/lib/daemon.sh"

HEADER=time,target,read_bytes,write_bytes
percents_are() { load_is "map((.utilization // -1) * 1000 | round / 10) == $1"; }
table() { gate status --json | jq -r '.[] | select(.item == "load_table").path'; }
heartbeat() { "$BUILD/tests/helpers/heartbeat" state "$@"; }
gone() { ! grep -qs '^State:.[^Z]' "/proc/$1/status"; }

# status_is ITEM STATE TEXT
status_is() {
    gate status --json | jq -e --arg item "$1" --arg state "$2" --arg text "$3" \
        '.[] | select(.item == $item) | .state == $state and (.detail | contains($text))'
}

# rows OST FROM TO: a sample every 5 s at 1 MB/s, between these offsets from the test's start.
rows() {
    for ((s = $2; s <= $3; s += 5)); do echo "$((now + s)),$1,0,$(((s + 100000) * 1000000))"; done
}

# lock_database: holds the write lock until descriptor 8 is closed.
lock_database() {
    rm -f locked
    exec 8> >(python3 -c '
import sqlite3, sys
db = sqlite3.connect("state/knowledge.db", timeout=30)
db.execute("BEGIN IMMEDIATE")
open("locked", "w").close()
sys.stdin.read()')
    wait_until 30 test -e locked
}

cat >stats <<'EOF'
#!/bin/sh
# What a stats file holds for an OST that writes 1 MB/s.
ms=$(date +%s%3N)
echo "snapshot_time ${ms%???}.${ms#??????????}000000 secs.nsecs"
echo "read_bytes 1 samples [bytes] 1 1 1"
echo "write_bytes 1 samples [bytes] 1 1 ${ms}000"
EOF
chmod +x stats
LCTL='echo obdfilter.fs-OST0000.stats=; ./stats'
export LCTL HEADER

test_expect_success 'wrong usage and a bad configuration are refused' '
    test_expect_code 2 iogated --state state --interval soon 2>error && grep "soon" error &&
    test_expect_code 2 iogated --state state --what && test_expect_code 2 iogated operand &&
    test_expect_code 1 iogated --state state --command true --interval 1h 2>error &&
    grep stale_after error &&
    echo "lod: 1" >bad.yaml && test_expect_code 1 iogated --config bad.yaml --state state 2>error &&
    grep bad.yaml:1 error && test ! -e state
'

test_expect_success 'with nothing set up, status says what to do and load fails' '
    fresh "" && test_expect_code 1 gate load &&
    status_is knowledge_base warning "iogate import" && status_is snapshot problem "iogate mine" &&
    status_is mode ok advise && status_is load_table problem "start iogated" &&
    status_is gate problem BurstBufferType && test ! -e state
'

test_expect_success 'status notices an edited configuration and damaged files' '
    fresh "load: {bands: 8}" && status_is configuration warning "iogate reload" &&
    gate reload && status_is configuration ok iogate.yaml &&
    echo "load: {bands: 9}" >iogate.yaml && status_is configuration warning "last reloaded" &&
    mkdir state/controller &&
    for file in knowledge.db snapshot control controller/delayed; do seq 999 >state/$file; done &&
    status_is knowledge_base problem backup && status_is snapshot problem state/snapshot &&
    status_is mode problem "iogate reload" && status_is gate problem delayed
'

test_expect_success 'status tells a running gate from a lagging, failing or silent one' '
    fresh "" && gate mode enforce && status_is mode ok enforce &&
    heartbeat 0 1 "" && status_is gate ok "running in enforce mode" &&
    heartbeat 0 0 "" && status_is gate warning "without the last mode" &&
    heartbeat 0 1 "no table" && status_is gate problem "failing open: no table" &&
    heartbeat 600 1 "" && status_is gate problem "silent since"
'

test_expect_success 'a backlog on stdin fills the windows; an old one is recorded but unknown' '
    fresh "load: {ost_capacity: 2MB/s, bands: 2}" &&
    { echo $HEADER && rows fs-OST0001 -7300 -7200 && rows fs-OST0000 -300 0; } >input &&
    start --stdin <input && logged "standard input has ended" && logged "behind this host" &&
    wait_until 30 percents_are "[50, -100]" &&
    gate load | grep -E "fs-OST0001 +unknown +- +- +2.00 MB/s +- " &&
    gate load --bands --json | jq -e "map(.share) == [0, 1, null, null]" &&
    status_is load_table warning "1 of 2 OSTs unknown, such as fs-OST0001" &&
    test "$(stat -c %a "$(table)")" = 644 &&
    stop && test ! -e "$(table)" && recorded 400000000
'

test_expect_success 'a restart warms the table from the history' '
    test_when_finished stop && start </dev/null && logged "no source" &&
    load_is "map([.known, (.mean_bytes_per_s | . and round == 1000000)]) == [[true, true], [false, false]]"
'

test_expect_success 'stdin loses nothing but its bad lines, and logs few of them' '
    fresh "" && {
        echo "target;write_bytes;time;read_bytes" &&
        rows fs-OST0000 -500 0 | awk -F, -v OFS=";" "{ print \$2, \$4, \$1, \$3; print \"junk\" }"
    } >input &&
    start --stdin <input && logged "standard input has ended" && stop &&
    grep "standard input:3: " log && test "$(grep -c warning log)" = 1 && recorded 500000000
'

test_expect_success 'a backlog larger than the queue is recorded whole' '
    fresh "" && awk -v now="$now" -v header=$HEADER "BEGIN { print header
        for (i = 0; i <= 3000; i++) for (t = 0; t < 100; t++)
            printf \"%d,fs-OST%04x,0,%d\n\", now - 3000 + i, t, i }" >input &&
    start --stdin <input && wait_until 120 grep -q "has ended" log && stop &&
    gate traffic --csv >traffic && test "$(wc -l <traffic)" = 300001
'

test_expect_success 'one iogated to a folder; a killed one leaves a table that goes stale' '
    fresh "load: {stale_after: 2s}" && start --command "$LCTL" --interval 0.2 &&
    test_expect_code 1 iogated --state state 2>error && grep "running already" error &&
    wait_until 30 load_is ".[0].write_bytes_per_s | . and round == 1000000" &&
    test_expect_code 137 stop KILL && wait_until 30 status_is load_table problem stale &&
    load_is ".[0].known == false" &&
    start --command "$LCTL" --interval 0.2 && wait_until 30 status_is load_table ok "1 OST"
'

test_expect_success 'a hung command is killed with its children, and stalls no other source' '
    fresh "sources:
  - {command: \"sleep 300 & echo \$! >>hung; wait\", timeout: 0.5s, interval: 1m}
  - {command: \"echo no route >&2; exit 3\", interval: 0.1s}
  - {command: \"yes junk\", interval: 1m, timeout: 0.3s}
  - {command: \"$LCTL; exit 1\", interval: 0.2s}" &&
    start && logged "was killed at its time-out" && test -s hung && wait_until 30 gone "$(head -1 hung)" &&
    logged "exited with 3: no route" && wait_until 30 load_is ".[0].known" &&
    test "$(grep -c "exited with 3" log)" = 1
'

test_expect_success 'a sample that a time-out cuts short is dropped, and the whole ones are kept' '
    fresh "sources: [{command: \"cat input; sleep 300\", timeout: 2s, interval: 1m}]" &&
    { echo $HEADER && rows fs-OST0000 -10 -5 && printf "%s" "$now,fs-OST0000,0,9999999999999"; } >input &&
    start && logged time-out && stop && recorded 5000000
'

test_expect_success 'Lustre files are read, never written, and go unknown when they freeze' '
    fresh "load: {stale_after: 4s}" && file=root/proc/fs/lustre/obdfilter/fs-OST0003/stats &&
    mkdir -p "${file%/*}" && ./stats >$file && start --lustre root --interval 0.1 &&
    wait_until 30 load_is ".[0].target == \"fs-OST0003\"" &&
    ./stats >new && cp -p new kept && mv new $file &&
    wait_until 30 load_is ".[0].known" && wait_until 30 load_is ".[0].known == false" &&
    cmp kept $file && test ! $file -nt kept
'

test_expect_success 'the spool takes complete files and sets bad ones aside' '
    fresh "history: {flush_interval: 0.2s}" && mkdir spool &&
    for name in .hidden x.tmp open; do { echo $HEADER && rows fs-OST0002 -5 0; } >spool/$name; done &&
    exec 8>>spool/open &&
    { echo $HEADER && rows fs-OST0001 -50 0 && echo junk; } >spool/bad &&
    { echo $HEADER && rows fs-OST0000 -50 0; } | gzip >spool/good &&
    start --spool spool --interval 0.1 && logged "spool/bad:13: " &&
    wait_until 30 recorded 50000000 && wait_until 30 test ! -e spool/taken/good &&
    wait_until 30 load_is "map(.target) == [\"fs-OST0000\"]" &&
    test -f spool/rejected/bad && test -f spool/open && test ! -e spool/good &&
    exec 8>&- && wait_until 30 recorded 55000000 && test -f spool/.hidden && test -f spool/x.tmp
'

test_expect_success 'a locked database stalls no source, and loses nothing' '
    fresh "history: {flush_interval: 0.1s}" && mkdir spool && echo $HEADER >input &&
    start --spool spool --command "cat input" --interval 0.1 &&
    wait_until 30 test -s state/knowledge.db && lock_database &&
    { echo $HEADER && rows fs-OST0000 -50 0; } >spool/file &&
    { echo $HEADER && rows fs-OST0001 -50 0; } >new && mv new input &&
    wait_until 30 load_is "map(.known) == [true, true]" && wait_until 30 test -f spool/taken/file &&
    exec 8>&- && wait_until 30 recorded 100000000 && wait_until 30 test ! -e spool/taken/file
'

test_expect_success 'reload and SIGHUP apply the configuration, and a bad one changes nothing' '
    fresh "sources: [{type: stdin}]" && { echo $HEADER && rows fs-OST0001 -300 0; } >input &&
    start <input && wait_until 30 percents_are "[0.2]" &&
    echo "{load: {ost_capacity: 4MB/s}, sources: [{command: \"$LCTL\", interval: 0.2}]}" >iogate.yaml &&
    gate reload && wait_until 30 percents_are "[25, 25]" &&
    cp iogate.yaml good.yaml && echo "lod: 1" >iogate.yaml && kill -HUP $daemon &&
    logged "keeping the old configuration" && sed s/4MB/2MB/ good.yaml >iogate.yaml &&
    percents_are "[25, 25]" &&
    kill -HUP $daemon && wait_until 30 percents_are "[50, 50]"
'

test_expect_success 'another time zone restarts it in place, and an unknown one changes nothing' '
    fresh "history: {timezone: UTC}" && mkdir spool && start --spool spool --interval 0.1 &&
    echo "history: {timezone: Mars/Tharsis}" >iogate.yaml && kill -HUP $daemon && logged "keeping the old" &&
    echo "history: {timezone: Asia/Tokyo}" >iogate.yaml && kill -HUP $daemon &&
    started_twice() { test "$(grep -c "keeping the load table" log)" = 2; } && wait_until 30 started_twice &&
    printf "%s\n" $HEADER 2024-01-01T09:00:00,fs-OST0000,0,0 2024-01-01T09:00:05,fs-OST0000,0,7 >spool/file &&
    wait_until 30 test ! -e spool/file && grep -x iogated /proc/$daemon/comm && stop &&
    gate traffic --json | jq -e "map(.start) == [1704067200]"
'

test_expect_success 'systemd is told when the table is there, and of the stop' '
    fresh "" && python3 -c "
import os, socket, subprocess
inbox = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
inbox.bind(\"\\0iogate-test-%d\" % os.getpid())
inbox.settimeout(30)
daemon = subprocess.Popen([\"iogated\", \"--state\", \"state\"], env=dict(os.environ, NOTIFY_SOCKET=\"@iogate-test-%d\" % os.getpid()))
try:
    assert inbox.recv(99) == b\"READY=1\"
    subprocess.check_call([\"iogate\", \"--state\", \"state\", \"load\"])
finally:
    daemon.terminate()
assert inbox.recv(99) == b\"STOPPING=1\" and daemon.wait() == 0"
'

test_expect_success 'a full queue drops records but not the table, and a lock does not hold up the stop' '
    fresh "history: {flush_interval: 0.1s}" && mkfifo pipe && exec 9<>pipe && start --stdin <pipe &&
    wait_until 30 test -s state/knowledge.db && lock_database &&
    awk -v now="$now" -v header=$HEADER "BEGIN { print header
        for (i = 0; i <= 9000; i++) for (t = 0; t < 100; t++)
            printf \"%d,fs-OST%04x,0,%d\n\", now - 9000 + i, t, i }" >&9 &&
    logged "the history will have a gap" && wait_until 30 load_is "map(select(.known)) | length == 100" &&
    kill $daemon && wait_until 40 gone $daemon && test_expect_code 1 wait $daemon && daemon= &&
    exec 8>&- 9>&- && grep "records could not be stored" log
'

test_expect_success 'decisions move from the journal into the knowledge base, once' '
    stored() { test "$(sqlite3 -cmd ".timeout 9000" state/knowledge.db "SELECT group_concat(job_id) FROM decision")" = "$1"; } &&
    fresh "history: {flush_interval: 0.1s}" && start && "$BUILD/tests/helpers/decide" state 11 &&
    wait_until 30 stored 11 && stop && "$BUILD/tests/helpers/decide" state 12 && start && stop && stored 11,12
'

if ((EUID == 0)) && command -v setpriv >/dev/null; then test_set_prereq ROOT; fi
test_expect_success ROOT 'an ordinary user can run it on a folder of their own, and on no other' '
    home=$(mktemp -d) && test_when_finished "stop; rm -rf $home" && cp "$BUILD/iogated" stats "$home" &&
    mkdir "$home/roots" && chown 65534 "$home" &&
    set -- setpriv --reuid 65534 --regid 65534 --clear-groups env -C "$home" ./iogated --command "$LCTL" --interval 0.1 &&
    test_expect_code 1 "$@" --state roots && { "$@" --state own 2>log 5>&- & } && daemon=$! &&
    known() { iogate --state "$home/own" load | grep -q " known "; } && wait_until 30 known && stop &&
    iogate --state "$home/own" traffic | grep fs-OST0000
'

test_expect_success 'chosen block devices make up a named file system' '
    fresh "sources: [{type: diskstats, path: disks, devices: \"loop[01], /dev/sdb\", filesystem: lab, interval: 0.1}]" &&
    printf "7 0 %s 1 0 8 1 1 0 8 1 0 0 0\n" loop0 loop1 loop2 sda sdb >disks && start &&
    wait_until 30 load_is "map(select(.known and .filesystem == \"lab\").target) == [\"lab/loop0\", \"lab/loop1\", \"lab/sdb\"]"
'

cat >troubled <<'EOF'
#!/usr/bin/env bash
# Four OSTs at 1,000 requests a second: one is full and one slow. The MDT serves 50,000 a second.
ms=$(date +%s%3N)
n=$((ms - now * 1000))
time="snapshot_time ${ms%???}.${ms: -3}000000 secs.nsecs"
for i in 0 1 2 3; do
    printf '%s\n' "obdfilter.fs-OST000$i.stats=" "$time" \
        "write_bytes $n samples [bytes] 1 1 $((n * 260000))" \
        "write $n samples [usecs] 1 1 $((n * (i == 2 ? 9000 : 1000))) 1" \
        "obdfilter.fs-OST000$i.kbytesfree=$((i == 1 ? 2 : 50))" "obdfilter.fs-OST000$i.kbytestotal=100"
done
printf '%s\n' obdfilter.fs-OST0000.job_stats= job_stats: "- job_id: 77" "  snapshot_time: ${ms%???}" \
    "  write_bytes: { samples: $n, unit: bytes, min: 1, max: 1, sum: $n }" \
    mdt.fs-MDT0000.md_stats= "$time" "open $((n * 50)) samples [reqs]" \
    "Pool: fs.disk" fs-OST0000_UUID fs-OST0001_UUID fs-OST0002_UUID
EOF

test_expect_success 'load shows pools, full and slow OSTs and a storm, which are recorded too' '
    fresh "filesystems: [{name: fs, metadata_storm: 20000, pools: [{name: disk, ost_capacity: 1GB/s}]}]" &&
    start --command "now=$now bash troubled" --interval 0.2 &&
    wait_until 30 load_is "map([.pool, .capacity_origin, .troubles]) == [[\"disk\", \"configured\", \"metadata_storm\"],
        [\"disk\", \"configured\", \"nearly_full,metadata_storm\"], [\"disk\", \"configured\", \"slow,metadata_storm\"],
        [null, \"assumed\", \"metadata_storm\"]]" &&
    gate load --pools --json | jq -e "map([.osts, .nearly_full, .slow, (.metadata_load * 10 | round)]) == [[1, 0, 0, 25], [3, 1, 1, 25]]" &&
    { gate load --watch || true; } | head -12 >map && grep -x "OST0000 2 2F2S" map && grep -x "OST0003 5 " map &&
    grep "METADATA STORM  1 nearly full  1 slow" map && test_expect_code 2 gate load --watch --json &&
    stop && start </dev/null && load_is ".[1] | .pool == \"disk\" and .fullness == 0.98" &&
    test "$(sqlite3 state/knowledge.db "SELECT count(DISTINCT kind) FROM sheet")" = 4
'

test_done
