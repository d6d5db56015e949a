#!/usr/bin/env bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads the description
test_description='the gate in a real slurmctld: the kinds of job'
. "$(dirname "$0")/../lib/setup.sh"
. "$SOURCE/tests/slurm/gate-lib.sh"

count_running() { squeue -h -r -t RUNNING -o %i | wc -l; }
running_are() { test "$(count_running)" = "$1"; }
is_planned() { [[ $(cluster_job_field "$1" SchedNodes) == n* ]]; }
none_pending() { test -z "$(squeue -h -t PENDING -o %i)"; }

test_expect_success 'a cluster starts, with the gate enforcing on busy OSTs' '
    start_enforcing PreemptType=preempt/partition_prio PreemptMode=CANCEL \
        "PartitionName=urgent Nodes=ALL PriorityTier=2" "PartitionName=small Nodes=n4"
'

test_expect_success 'an impossible job is still rejected' '
    test_must_fail submit heavy --mem=1T 2>stderr &&
    grep "not available" stderr &&
    test_must_fail timeout 60 srun -J heavy --mem=1T true 2>stderr &&
    grep "not available" stderr
'

test_expect_success '--bb is refused clearly' '
    test_must_fail submit light --bb=capacity=1G 2>stderr &&
    grep "no burst buffer: submit the job without --bb" stderr
'

test_expect_success 'jobs that a delay would kill are exempt' '
    job=$(submit heavy --deadline=now+1hour) &&
    wait_running "$job" &&
    wait_logged "JobId=$job admitted: exempt: it has a deadline" &&
    salloc --immediate -J heavy true &&
    wait_logged ".*exempt: it fails unless it starts at once" &&
    scontrol create reservation Reservation=short StartTime=now Duration=15 Nodes=n4 \
        Users="$(id -un)" Flags=IGNORE_JOBS &&
    job=$(submit heavy --reservation=short) &&
    wait_logged "JobId=$job admitted: exempt: its reservation" &&
    cluster_clear &&
    scontrol delete Reservation=short
'

test_expect_success 'srun waits, with the reason, and runs when released' '
    configure 1s 1h "exempt: {interactive: false}" &&
    { srun -J heavy echo ran >srun.out 2>&1 & } &&
    wait_until 30 grep -q "queued and waiting" srun.out &&
    job=$(squeue -h -o %i) &&
    is_delayed "$job" &&
    cluster_iogate release "$job" &&
    wait_until 60 grep -qx ran srun.out &&
    wait $!
'

test_expect_success 'a rename can make a job heavy, but not light' '
    job=$(submit light --hold) &&
    scontrol update job "$job" JobName=heavy &&
    wait_logged "recognised the change to JobId=$job as heavy" &&
    scontrol release "$job" &&
    wait_delayed "$job" &&
    scontrol update job "$job" JobName=light &&
    wait_for_schedulers &&
    wait_delayed "$job" &&
    cluster_clear
'

test_expect_success 'the node count comes from tasks, a range or a change' '
    tasks=$(submit pair -n 2) && range=$(submit wide -N 2-4) &&
    wait_held "$tasks" "$range" &&
    scancel "$tasks" "$range" &&
    job=$(submit pair -N 2) &&
    wait_delayed "$job" &&
    scontrol update job "$job" NumNodes=3-3 &&
    wait_running "$job" &&
    other=$(submit pair -n 1) &&
    wait_running "$other" &&
    cluster_clear
'

test_expect_success 'a job that does not fit is left alone until it does' '
    filler=$(submit light -N 4) &&
    wait_running "$filler" &&
    job=$(submit heavy) &&
    wait_for_schedulers &&
    wait_until 30 reason_is "$job" Resources &&
    has_no_comment "$job" &&
    test "$(count_logged "JobId=$job ")" = 0
'

test_expect_success 'a preemptor is delayed before its victim is touched' '
    urgent=$(submit heavy -p urgent) &&
    wait_delayed "$urgent" &&
    wait_for_schedulers &&
    cluster_job_is "$filler" RUNNING &&
    scancel "$urgent" "$filler" &&
    wait_delayed "$job" &&
    cluster_clear
'

test_expect_success 'a job for which preemption would make no room is left alone' '
    filler=$(submit light -w n1 -p urgent) && preemptable=$(submit light -w n2) &&
    wait_running "$filler" && wait_running "$preemptable" &&
    job=$(submit heavy -w n1 -p urgent) &&
    wait_for_schedulers && wait_for_schedulers &&
    has_no_comment "$job" &&
    scancel "$filler" && wait_delayed "$job" &&
    cluster_clear
'

test_expect_success 'a job with two partitions, one of them full, shows the reason' '
    filler=$(submit light -p small) &&
    wait_running "$filler" &&
    job=$(submit heavy -p main,small) &&
    wait_held "$job" &&
    wait_for_schedulers &&
    scancel "$(submit light --hold)" &&
    for _ in $(seq 30); do reason "$job" && sleep 0.1; done >reasons &&
    test "$(grep -c ^IOGate: reasons)" = 30 &&
    cluster_clear
'

test_expect_success 'a wide job that the cluster drained for is not delayed' '
    filler=$(submit light) &&
    wait_running "$filler" &&
    job=$(submit wide -N 4) &&
    wait_until 30 reason_is "$job" Resources &&
    scancel "$filler" &&
    wait_running "$job" &&
    wait_logged "JobId=$job admitted: exempt: it is wide" &&
    cluster_clear
'

test_expect_success 'a heterogeneous job waits as one, lets others pass, and starts whole' '
    job=$(cluster_submit -J light -t 10 : -J heavy -t 10 --wrap "sleep 600") &&
    wait_held $((job + 1)) &&
    test "$(squeue -h -o %r | grep -c ^IOGate:)" = 2 &&
    light=$(submit light -N 3) &&
    wait_running "$light" &&
    scancel "$light" &&
    cluster_iogate release "$job" &&
    wait_until 60 none_pending &&
    scontrol show job "$job" >shown &&
    test "$(grep -c JobState=RUNNING shown)" = 2 &&
    test "$(grep -c Restarts=0 shown)" = 2 &&
    cluster_clear
'

# Idle counters and long windows: from here on, the only load is what the gate has charged. Each
# task is charged 0.2, and the load limit alone decides.
test_expect_success 'each task of an array is charged as it starts, and the rest waits as one' '
    osts_idle &&
    cluster_iogated_stop &&
    cluster_controller_stop &&
    rm -f "$CLUSTER_STATE"/knowledge.db* "$(cluster_table)" &&
    configure 1h 1h "load_limit: 0.3, stagger: false, idle_cost: 1" &&
    start_iogated &&
    cluster_controller_start &&
    wait_until 60 gate_has_data &&
    array=$(submit heavy --array=1-4) &&
    wait_held "$array" &&
    wait_for_schedulers &&
    running_are 2 &&
    squeue -h -t PENDING -o %r | grep ^IOGate:
'

test_expect_success 'a restarted controller charges the running tasks again' '
    cluster_controller_restart &&
    wait_for_schedulers &&
    running_are 2 &&
    cluster_iogate held --json | jq -e ".[0].newborn_jobs == 2"
'

test_expect_success 'the end of a task makes room for the next, also with scancel --hurry' '
    scancel --hurry "${array}_1" &&
    wait_running "${array}_3" &&
    scancel "${array}_2" &&
    wait_running "${array}_4" &&
    wait_held
'

test_expect_success 'a small heavy job waits for a wide one that backfill has planned, while it has' '
    cluster_clear &&
    configure 1h 1h "load_limit: 0.1, stagger: false, idle_cost: 1" &&
    filler=$(submit light -w n1) && wait_running "$filler" &&
    wide=$(submit pair -N 2 -w n1,n2) &&
    wait_until 60 is_planned "$wide" &&
    job=$(submit heavy -t 60) &&
    wait_delayed "$job" &&
    comment "$job" | grep "a wide job is due" &&
    scancel "$wide" &&
    wait_running "$job"
'

test_expect_success 'a planned job of one task is not taken for the wide application of its name' '
    scancel "$job" &&
    narrow=$(submit wide -n 1 -w n1) &&
    wait_until 60 is_planned "$narrow" && wait_for_schedulers &&
    job=$(submit heavy -t 60) &&
    wait_until "$PATIENCE_S" has_verdict "$job" &&
    ! comment "$job" | grep "a wide job is due" &&
    wait_running "$job"
'

test_done
