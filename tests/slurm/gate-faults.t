#!/usr/bin/env bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads the description
test_description='the gate in a real slurmctld: it fails open, and can be removed'
. "$(dirname "$0")/../lib/setup.sh"
. "$SOURCE/tests/slurm/gate-lib.sh"

damage() { cp "$CLUSTER_STATE/$1" "$1.sound" && truncate -s -9 "$CLUSTER_STATE/$1"; }
repair() { cp "$1.sound" "$CLUSTER_STATE/$1" && wait_for_busy; }

# table_lasts SECONDS: by stale_after_s in the header (loadtable/layout.h).
table_lasts() { [[ $(od -An -j 40 -N 8 -t f8 "$(cluster_table)") == *" $1" ]]; }

has_started() { [[ $(squeue -h -t RUNNING -o %i) ]]; }

nodes_have_registered() { sdiag | grep -E 'NODE_REGISTRATION_STATUS.*count:([4-9]|[1-9][0-9])'; }

# Slurm 25.05, with or without iogate, crashes if a node registers during a reconfiguration.
reconfigure_safely() {
    scontrol reconfigure || return
    if cluster_slurm_from 25.05 && ! cluster_slurm_from 25.11; then
        wait_until "$PATIENCE_S" nodes_have_registered >/dev/null
    fi
}

# go_spaced_after COMMAND...: of three delayed jobs it frees one, and the others wait their turn.
go_spaced_after() {
    local jobs
    mapfile -t jobs < <(submit heavy && submit heavy && submit heavy)
    wait_held "${jobs[@]}" && "$@" && wait_until "$PATIENCE_S" has_started && wait_for_schedulers &&
        test "$(squeue -h -t PENDING -o %r | grep -c ^IOGate:)" = 2 && cluster_clear
}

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

test_expect_success 'a stale table admits, and waiting jobs go spaced apart' '
    SPACING=10m configure 1s 1h && wait_for_gate_rounds &&
    go_spaced_after cluster_iogated_stop KILL &&
    wait_until "$PATIENCE_S" logged_times "admitting every job: .*stale" 1 &&
    configure 1s 1h && start_iogated && wait_for_busy
'

test_expect_success 'a restart of iogated frees no job' '
    STALE_AFTER=1h configure 1s 1h && wait_until "$PATIENCE_S" table_lasts 3600 &&
    job=$(submit heavy) && wait_delayed "$job" && wait_for_gate_rounds &&
    cluster_iogated_stop && test ! -e "$(cluster_table)" && wait_for_gate_rounds &&
    rm "$CLUSTER_STATE"/knowledge.db* && mv "$CLUSTER_DIR/rate" rate &&
    start_iogated && wait_for_table && wait_for_gate_rounds &&
    wait_for_schedulers && is_delayed "$job" &&
    osts_idle && wait_running "$job" &&
    comment "$job" | grep "scratch has room" &&
    configure 1s 1h && cluster_clear && wait_for_busy
'

test_expect_success 'a directory service that hangs frees no job, even with a new snapshot' '
    cluster_controller_stop &&
    CLUSTER_PRELOAD="${CLUSTER_PRELOAD:-} $BUILD/tests/slurm/hang.so" cluster_controller_start &&
    job=$(submit heavy) && wait_held "$job" &&
    touch "$CLUSTER_DIR/directory-hangs" && publish_snapshot && wait_for_gate_rounds &&
    wait_for_schedulers && is_delayed "$job" &&
    cluster_iogate release "$job" && wait_running "$job" &&
    rm "$CLUSTER_DIR/directory-hangs" && cluster_clear
'

test_expect_success 'a thread that hangs admits likewise, and does not hold up a shutdown' '
    SPACING=10m configure 1s 1h && wait_for_gate_rounds &&
    go_spaced_after touch "$CLUSTER_DIR/folder-hangs" &&
    logged_times "admitting every job: .*thread hangs" 1 &&
    configure 1s 1h &&
    cluster_controller_restart &&
    wait_for_busy
'

test_expect_success 'fifty reconfigurations keep the delay and start no more threads' '
    job=$(submit heavy) &&
    wait_delayed "$job" &&
    since=$(waiting_since "$job") &&
    for _ in $(seq 50); do reconfigure_safely || return 1; done &&
    wait_for_schedulers &&
    is_delayed "$job" &&
    test "$(waiting_since "$job")" = "$since" &&
    test "$(threads_named iogate-gate) $(threads_named iogate-submit)" = "1 1"
'

# Before 23.11, or with -D, such a mistake ends the controller. As a service it carries on. Its
# clients need a file that they can read.
cluster_slurm_from 23.11 && test_expect_success 'a reconfiguration that fails keeps the gate' '
    cluster_controller_stop &&
    NOTIFY_SOCKET=$CLUSTER_DIR/no-systemd cluster_controller_start --systemd &&
    cp "$SLURM_CONF" valid.conf && echo Typo=1 >>"$SLURM_CONF" &&
    test_when_finished "cp valid.conf $SLURM_CONF && cluster_controller_restart" &&
    (
        SLURM_CONF=$PWD/valid.conf &&
        test_must_fail scontrol reconfigure &&
        later=$(submit heavy) && wait_until "$PATIENCE_S" has_verdict "$later" &&
        is_delayed "$later" && scancel "$later" &&
        wait_for_schedulers && is_delayed "$job" &&
        test "$(waiting_since "$job")" = "$since"
    )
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
