#!/usr/bin/env bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads the description
test_description='the gate in a real slurmctld: it fails open, and can be removed'
. "$(dirname "$0")/../lib/setup.sh"
. "$SOURCE/tests/slurm/gate-lib.sh"

damage() { cp "$CLUSTER_STATE/$1" "$1.sound" && truncate -s -9 "$CLUSTER_STATE/$1"; }
repair() { cp "$1.sound" "$CLUSTER_STATE/$1" && wait_for_busy; }

test_expect_success 'with no table, a heavy job is admitted and the cause is logged once' '
    cluster_create && publish_snapshot && configure 1s 1h && cluster_iogate mode enforce &&
    cluster_start &&
    first=$(submit heavy) && second=$(submit heavy) &&
    wait_running "$first" && wait_running "$second" &&
    wait_logged "JobId=$second admitted: failing open" &&
    logged_times "admitting every job: .*table" 1 &&
    cluster_clear
'

test_expect_success 'the gate takes up its work when iogated starts' '
    osts_busy && start_iogated && wait_for_busy
'

test_expect_success 'a corrupt snapshot admits' '
    admits_after snapshot damage snapshot && repair snapshot
'

test_expect_success 'a corrupt control file admits' '
    admits_after control damage control && repair control
'

test_expect_success 'a stale table admits' '
    admits_after stale cluster_iogated_stop KILL && start_iogated && wait_for_busy
'

test_expect_success 'a thread that hangs admits, and does not hold up a shutdown' '
    cluster_controller_stop &&
    CLUSTER_PRELOAD="${CLUSTER_PRELOAD:-} $BUILD/tests/slurm/dead-directory.so" cluster_controller_start &&
    admits_after "thread hangs" \
        "$BUILD/tests/slurm/write-snapshot" "$CLUSTER_STATE" unanswered heavy 1 &&
    publish_snapshot &&
    cluster_controller_restart &&
    wait_for_busy
'

test_expect_success 'fifty reconfigurations keep the delay and start no more threads' '
    job=$(submit heavy) &&
    wait_delayed "$job" &&
    since=$(waiting_since "$job") &&
    seq 50 | xargs -I{} scontrol reconfigure &&
    wait_for_schedulers &&
    is_delayed "$job" &&
    test "$(waiting_since "$job")" = "$since" &&
    test "$(threads_named iogate-gate) $(threads_named iogate-submit)" = "1 1"
'

test_expect_success 'the gate works without job_submit, which a reconfiguration unloads' '
    CLUSTER_PLUGINS=burst_buffer cluster_configure &&
    scontrol reconfigure &&
    test "$(threads_named iogate-submit)" = 0 &&
    other=$(submit heavy) &&
    wait_held "$job" "$other"
'

test_expect_success 'delayed jobs run once the plugins are removed' '
    CLUSTER_PLUGINS= cluster_configure &&
    cluster_controller_restart &&
    wait_running "$job" && wait_running "$other"
'

test_done
