#!/usr/bin/env bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads the description
test_description='campaigns in a real slurmctld: never-seen floods, submit loops, tasks and users'
. "$(dirname "$0")/../lib/setup.sh"
. "$SOURCE/tests/slurm/gate-lib.sh"

LOOP_JOBS=${LOOP_JOBS:-150} # tests/slow/campaign.t has 5,000

# site [POLICY_KEYS]
site() {
    cat >"$CLUSTER_CONFIG" <<END
filesystems: [{name: scratch, metadata_capacity: 10000}]
load: {window: 2s, windows: 16, stale_after: 30s, ost_capacity: 500MB/s}
policy: {slow_start: 16s, stagger: false${1:+, $1}}
END
    cluster_iogate reload
}

# io_job NAME MB/S OPERATIONS/S [OPTION...]
io_job() {
    cluster_submit -J "$1" -t 600 -o /dev/null "${@:4}" \
        --wrap "echo \$\$ $2 $3 >'$CLUSTER_DIR'/io/\$SLURM_JOB_ID; exec sleep 3000"
}

running() { squeue -h -r -t RUNNING -n "$1" -o %i | wc -l; }
running_is() { (($(running "$1") == $2)); }
held_is() { cluster_iogate held --json | jq -e "$1" >/dev/null; }
wait_held_is() { wait_until "$PATIENCE_S" held_is "$1"; }
is_quiet() { cluster_iogate load --json | jq -e 'all(.write_bytes_per_s == 0)' >/dev/null; }
clear_all() { cluster_clear && wait_held && wait_until "$PATIENCE_S" is_quiet; }

# Each task takes 15% of the OSTs, so the budget of 60% has room for five. Slow start is over by the
# time that the array has waited for longer.
flood_is_held() {
    array=$(io_job "$1" 300 0 --array=1-200) &&
        wait_held_is "length == 1 and (.[0] | .basis == \"running\" and .measured_by == \"$2\" and
            .cause != \"slow-start\" and .waited_s > 17)" &&
        wait_for_schedulers && cluster_iogate why "$array" &&
        test "$(running "$1")" -ge 4 && test "$(running "$1")" -le 8
}

test_expect_success 'start a cluster of 32 slots' '
    cluster_create && mkdir "$CLUSTER_DIR/io" && publish_snapshot && site &&
    cluster_iogate mode enforce &&
    cluster_iogated_start --interval 0.5s \
        --command "$SOURCE/contrib/lib/storage.sh $CLUSTER_DIR" </dev/null &&
    CLUSTER_NODES=2 CLUSTER_CPUS=16 cluster_start MaxJobCount=20000 \
        SchedulerParameters=bf_interval=2,bf_max_job_test=50,sched_interval=600,batch_sched_delay=0 &&
    wait_until "$PATIENCE_S" gate_has_data
'

test_expect_success 'a never-seen array is held near the budget by the rise in load alone' '
    flood_is_held flood "server load"
'

test_expect_success 'a released task starts, and not the rest of its array' '
    before=$(running flood) &&
    cluster_iogate release "${array}_100" &&
    wait_running "${array}_100" &&
    wait_for_schedulers && running_is flood $((before + 1)) &&
    wait_until "$PATIENCE_S" eval "cluster_iogate why ${array}_100 | grep -q \"^Decision: *started\"" &&
    cluster_iogate why "${array}_100" | grep "^Because: .*an administrator released it" &&
    cluster_iogate why "${array}_101" | grep "^Decision: *delayed" &&
    test_expect_code 1 cluster_iogate why "${array}_1"
'

test_expect_success 'exempt.users frees a user by name' '
    site "exempt: {users: [no-such-user, $(id -un)]}" &&
    wait_until "$PATIENCE_S" running_is flood 32 &&
    wait_logged "the policy names a user unknown on this host: no-such-user" &&
    site && clear_all
'

test_expect_success 'the next job of a metadata flood waits while a bystander starts' '
    touch "$CLUSTER_DIR/job_stats" &&
    first=$(io_job untar_1 0 9000) && wait_running "$first" &&
    wait_until "$PATIENCE_S" eval "cluster_iogate top --json | jq -e \".[0].metadata_ops_per_s > 7000\"" &&
    wait_for_gate_rounds &&
    next=$(io_job untar_2 0 9000) &&
    wait_held_is ".[0] | .id == \"$next\" and .cause == \"metadata\" and .measured_by == \"job_stats\"" &&
    bystander=$(submit heavy) && wait_running "$bystander" && is_delayed "$next" &&
    scancel "$first" && wait_running "$next" && clear_all
'

test_expect_success 'a submit loop is held to the budget as one, and hides no light job' '
    for _ in $(seq "$LOOP_JOBS"); do last=$(io_job heavy 400 0) || return 1; done &&
    PATIENCE_S=300 wait_held_is "length == 1 and .[0].jobs >= $LOOP_JOBS - 5" &&
    test "$(running heavy)" -ge 2 && test "$(running heavy)" -le 5 &&
    cluster_iogate why "$last" | grep "^Campaign: .* jobs wait as one" &&
    light=$(submit light) && wait_running "$light" &&
    cluster_iogate release "$last" && wait_running "$last" &&
    test "$(running heavy)" -le 6 && test "$(count_logged "JobId=[0-9]+ delayed.*name heavy")" -le 20
'

test_done
