#!/usr/bin/env bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads the description
test_description='the gate beside the rest of a site: resources, preemption, Lua and an unprivileged SlurmUser'
. "$(dirname "$0")/../lib/setup.sh"
. "$SOURCE/tests/slurm/gate-lib.sh"

CLUSTER_CPUS=4
if ((EUID == 0)); then CLUSTER_SLURM_USER=daemon; fi

node_line() {
    echo "NodeName=n$1 NodeHostname=n$1 NodeAddr=$(cluster_address) Port=$((CLUSTER_PORT + $1))" \
        "CPUs=4 RealMemory=1000 ${*:2}"
}

is_left_to_slurm() { wait_for_schedulers && ! is_delayed "$1"; }

# waits_only_if_it_fits "OPTIONS" ["FILLER'S OPTIONS"]: behind a light job that has what it needs, a
# heavy job is left to Slurm, although CPUs are idle. Once that has gone, the gate delays it,
# until another such job comes.
waits_only_if_it_fits() {
    local filler job options filler_options
    read -ra options <<<"--mem=10 $1"
    read -ra filler_options <<<"--mem=10 ${2:-$1}"
    filler=$(submit light "${filler_options[@]}") && wait_running "$filler" &&
        job=$(submit heavy "${options[@]}") && wait_for_schedulers && wait_for_schedulers &&
        cluster_job_is "$job" PENDING && has_no_comment "$job" &&
        scancel "$filler" && wait_delayed "$job" &&
        filler=$(submit light "${filler_options[@]}") && wait_running "$filler" &&
        wait_until "$PATIENCE_S" is_left_to_slurm "$job" && cluster_clear
}

test_expect_success 'a cluster starts, with shared nodes, GRES, features and a Lua plugin' '
    cluster_create &&
    echo "NodeName=n1 Name=widget Count=2 Flags=CountOnly" >"$CLUSTER_DIR/gres.conf" &&
    cat >"$CLUSTER_DIR/job_submit.lua" <<-\END &&
	function slurm_job_submit(job, partitions, uid)
	    if job.name == "alias" then job.name = "heavy" end
	    if job.comment == "refuse" then return slurm.ERROR end
	    if job.comment == "hold" then job.priority = 0 end
	    return slurm.SUCCESS
	end
	function slurm_job_modify(request, job, partitions, uid) return slurm.SUCCESS end
	END
    start_enforcing JobSubmitPlugins=lua,iogate GresTypes=widget SelectTypeParameters=CR_CPU_Memory \
        DefMemPerCPU=10 PreemptType=preempt/partition_prio PreemptMode=REQUEUE \
        "$(node_line 1 Gres=widget:2)" "$(node_line 2 Features=fast,big)" "$(node_line 3 Features=big)" \
        "PartitionName=urgent Nodes=ALL PriorityTier=2"
'

test_expect_success 'slurmctld is not root, and writes only its own subfolder' '
    test "$(ps -o uid= -p "$(cluster_pid slurmctld)")" -ne 0 &&
    wait_until 30 test -f "$CLUSTER_STATE/controller/journal" &&
    test "$(stat -c %u "$CLUSTER_STATE/controller/journal")" -ne 0 &&
    ! cluster_logged "iogate: (losing|unable)"
'

test_expect_success 'GRES' 'waits_only_if_it_fits --gres=widget:1 --gres=widget:2'
test_expect_success 'a feature' 'waits_only_if_it_fits "-C fast" "-C fast -c 4"'
test_expect_success 'two features' 'waits_only_if_it_fits "-C fast&big" "-w n2 -c 4"'
test_expect_success 'one of two features' 'waits_only_if_it_fits "-C [fast|big]" "-C big -N 2 --exclusive"'
test_expect_success 'a count of a feature' 'waits_only_if_it_fits "-C fast*1" "-C fast -c 4"'
test_expect_success 'memory' 'waits_only_if_it_fits --mem=600 "-N 4 --mem=600"'
test_expect_success 'a whole node' 'waits_only_if_it_fits --exclusive "-N 4"'

test_expect_success 'a job that fits in what is left of shared nodes is delayed' '
    filler=$(submit light -N 4 -c 3) && wait_running "$filler" &&
    job=$(submit heavy) && wait_delayed "$job" &&
    cluster_clear
'

test_expect_success 'a job that only prefers a busy feature is delayed' '
    filler=$(submit light -C fast -c 4) && wait_running "$filler" &&
    job=$(submit heavy --prefer=fast) && wait_held "$job" &&
    wait_for_schedulers &&
    cluster_job_is "$job" PENDING &&
    cluster_clear
'

test_expect_success 'a job that a reservation keeps out is left alone until that ends' '
    scontrol create reservation Reservation=all StartTime=now Duration=1-0 Nodes=ALL Users=daemon &&
    job=$(submit heavy) &&
    wait_for_schedulers && wait_for_schedulers &&
    has_no_comment "$job" &&
    scontrol delete Reservation=all &&
    wait_delayed "$job" &&
    cluster_clear
'

test_expect_success 'a released preemptor starts, and its heavy victim waits afresh' '
    victim=$(submit heavy -w n4 -c 4) && wait_delayed "$victim" &&
    cluster_iogate release --all && wait_running "$victim" &&
    urgent=$(submit heavy -w n4 -p urgent) && wait_delayed "$urgent" &&
    cluster_job_is "$victim" RUNNING &&
    cluster_iogate release "$urgent" && wait_running "$urgent" &&
    cluster_wait_job "$victim" PENDING &&
    scancel "$urgent" &&
    scontrol update job "$victim" StartTime=now &&
    wait_delayed "$victim" &&
    cluster_clear
'

test_expect_success 'salloc waits where the site wants it to, and is then granted' '
    configure 1s 1h "exempt: {interactive: false}" &&
    { salloc -J heavy echo ran >salloc.out 2>&1 & } &&
    wait_until 30 grep -q "queued and waiting" salloc.out &&
    job=$(squeue -h -o %i) &&
    wait_delayed "$job" &&
    cluster_iogate release "$job" &&
    wait $! &&
    grep -x ran salloc.out
'

test_expect_success 'what the Lua plugin renames, refuses and holds stands' '
    test_must_fail submit heavy --comment=refuse &&
    held=$(submit heavy --comment=hold) &&
    renamed=$(submit alias) &&
    wait_held "$renamed" &&
    set_mode off &&
    wait_running "$renamed" &&
    reason "$held" | grep ^JobHeld
'

test_done
