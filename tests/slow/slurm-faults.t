#!/usr/bin/env bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads the description
test_description='the gate in a real slurmctld: damaged tables, a full disk, clock steps and a takeover'
. "$(dirname "$0")/../lib/setup.sh"
. "$SOURCE/tests/slurm/gate-lib.sh"

write_table() { rm -f "$(cluster_table)" && "$BUILD/tests/slurm/write-table" "$CLUSTER_STATE" 4 "$@"; }
spoil_table() { "$BUILD/tests/slurm/write-table" "$CLUSTER_STATE" 4 "$1"; }
mend_table() { write_table && wait_until "$PATIENCE_S" probe_is_delayed; }
# The gate keeps its last good table, which here lasts half an hour, unless it is restarted.
and_restart() { "$@" && cluster_controller_restart; }
signal_iogated() { kill -s "$1" "$(cluster_pid iogated)"; }

latest_release() { cluster_iogate held --json | jq '.[0].latest_release | floor'; }
has_waited() { ((EPOCHSECONDS + 7200 >= ${since:?} + $1)); }

by_user='' by_admin=''
if unshare --mount --uts true 2>/dev/null; then test_set_prereq PRIVILEGED; fi
FAKETIME=$(find /usr/lib /usr/lib64 /usr/local/lib -name libfaketimeMT.so.1 2>/dev/null | head -n 1)
if [[ $FAKETIME ]]; then test_set_prereq FAKETIME; fi

test_expect_success 'a cluster starts, with a held job of each kind that must stay held' '
    start_enforcing &&
    by_user=$(submit heavy) && by_admin=$(submit heavy) &&
    wait_held "$by_user" "$by_admin" &&
    scontrol uhold "$by_user" && scontrol hold "$by_admin"
'

# From here on the helpers leave the two held jobs alone.
cluster_queue_empty() { [[ $(squeue -h -o %i | sort -n | xargs) == "$by_user $by_admin" ]]; }
cluster_clear() { scancel --state=RUNNING && wait_until "$PATIENCE_S" cluster_queue_empty; }

test_expect_success 'a job without a name, partition or node count runs, and one with a wild name' '
    job=$(cluster_submit --job-name= --wrap "sleep 600") &&
    wait_running "$job" &&
    job=$(submit "$(printf "%%s%%n\033[2J%0900d" 0)") &&
    wait_running "$job" &&
    cluster_clear
'

test_expect_success 'a frozen iogated admits, and the gate resumes when it thaws' '
    admits_after stale signal_iogated STOP && signal_iogated CONT && wait_for_busy
'

test_expect_success 'a stopped iogated admits, and the gate resumes when it is started' '
    admits_after "no load table" cluster_iogated_stop && start_iogated && wait_for_busy
'

test_expect_success 'a locked knowledge base holds up neither the gate nor a release' '
    mkfifo commands &&
    { sqlite3 "$CLUSTER_STATE/knowledge.db" <commands >answers & } &&
    exec 8>commands &&
    printf ".timeout 30000\nBEGIN EXCLUSIVE;\nSELECT 42;\n" >&8 &&
    wait_until 60 grep -qx 42 answers &&
    job=$(submit heavy) && wait_delayed "$job" &&
    cluster_iogate release "$job" && wait_running "$job" &&
    exec 8>&- && wait $! &&
    cluster_clear
'

test_expect_success 'the last good table outlasts a damaged one' '
    cluster_iogated_stop && mend_table && wait_for_gate_rounds &&
    spoil_table torn && wait_for_gate_rounds && probe_is_delayed
'

test_expect_success 'a table of length zero admits' '
    mend_table &&
    admits_after empty and_restart truncate -s 0 "$(cluster_table)"
'

test_expect_success 'a table that is cut short admits' '
    mend_table && admits_after "cut short" and_restart truncate -s 40 "$(cluster_table)"
'

test_expect_success 'a table whose writer died in an update admits' '
    mend_table && admits_after checksum and_restart spoil_table torn
'

test_expect_success 'a table of another version admits' '
    mend_table && admits_after "of version" and_restart spoil_table foreign
'

test_expect_success 'a table that is an hour old admits' '
    mend_table && admits_after stale and_restart spoil_table old && mend_table
'

test_expect_success PRIVILEGED 'on a full disk the gate works on, says so once, and recovers' '
    full=$CLUSTER_STATE/controller &&
    mount -t tmpfs -o size=64k,mode=755 tmpfs "$full" &&
    test_when_finished "umount -l $full" &&
    test_must_fail cp /dev/zero "$full/filler" &&
    job=$(submit heavy) && wait_delayed "$job" &&
    wait_logged "losing decisions from the journal: .*No space" &&
    wait_logged "unable to publish the delayed list: .*No space" &&
    cluster_iogate release "$job" && wait_running "$job" &&
    logged_times "losing decisions" 1 &&
    rm "$full/filler" &&
    job=$(submit heavy) && wait_held "$job" &&
    wait_until 30 grep -q "job_id=$job\b" "$full/journal" &&
    scancel "$job" && cluster_clear
'

test_expect_success 'the jobs that others held are still held' '
    reason_is "$by_user" JobHeldUser && reason_is "$by_admin" JobHeldAdmin
'

test_expect_success FAKETIME 'a step of the clock forward is logged, and strands no job' '
    echo +0 >"$CLUSTER_DIR/clock" &&
    cluster_controller_stop &&
    FAKETIME_TIMESTAMP_FILE=$CLUSTER_DIR/clock FAKETIME_NO_CACHE=1 FAKETIME_DONT_FAKE_MONOTONIC=1 \
        FAKETIME_FORCE_MONOTONIC_FIX=0 CLUSTER_PRELOAD="${CLUSTER_PRELOAD:-} $FAKETIME" \
        cluster_controller_start &&
    job=$(submit heavy) && wait_delayed "$job" &&
    echo +7200 >clock && mv clock "$CLUSTER_DIR/clock" &&
    wait_running "$job" &&
    comment "$job" | grep "maximum delay is up" &&
    wait_until 30 logged_times "the clock stepped forward by 2h" 1
'

# Slurm itself schedules nothing until its clock is back where it was, so the step is short.
test_expect_success FAKETIME 'a step back is logged, and makes no wait longer' '
    configure 1s 1h && wait_for_gate_rounds &&
    job=$(submit heavy) && wait_held "$job" &&
    since=$(waiting_since "$job") && latest=$(latest_release) &&
    wait_until "$PATIENCE_S" has_waited 13 &&
    echo +7190 >clock && mv clock "$CLUSTER_DIR/clock" &&
    wait_logged "the clock stepped back by 10s" && wait_for_gate_rounds &&
    step=$((latest - $(latest_release))) && test "$step" -ge 9 && test "$step" -le 11 &&
    configure 1s 20s && wait_running "$job" &&
    comment "$job" | grep "maximum delay is up"
'

# The backup has a host name of its own: a number, which resolves to 127.0.0.2 without any file.
# It must not find the pid file of the primary, which it would stop.
test_expect_success PRIVILEGED 'a backup controller that takes over with no table admits' '
    cluster_stop && cluster_create && publish_snapshot && configure 1s 1h &&
    cluster_iogate mode enforce && write_table &&
    cluster_start SlurmctldTimeout=20 "SlurmctldHost=2130706434(127.0.0.2)" &&
    cp -r "$CLUSTER_STATE" "$CLUSTER_DIR/backup" &&
    rm "$CLUSTER_DIR/slurmctld.pid" &&
    cluster_daemon backup env IOGATE_STATE="$CLUSTER_DIR/backup" LD_PRELOAD="${CLUSTER_PRELOAD:-}" \
        unshare --uts sh -c "hostname 2130706434 && exec slurmctld -D" </dev/null &&
    wait_until 60 cluster_logged "[Rr]unning (as backup|in background mode)" &&
    job=$(submit heavy) && wait_delayed "$job" &&
    logged_times "the gate has started" 1 &&
    scontrol takeover &&
    wait_running "$job" &&
    wait_logged "admitting every job: no load table: .*/backup" &&
    cluster_alive backup
'

test_done
