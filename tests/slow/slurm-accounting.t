#!/usr/bin/env bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads the description
test_description='exemptions, roll-out and the priority factor, on a cluster with accounting'
. "$(dirname "$0")/../lib/setup.sh"
. "$SOURCE/tests/slurm/gate-lib.sh"
. "$SOURCE/tests/slurm/accounting-lib.sh"

# Slurm recalculates priorities once a minute at best.
PATIENCE_S=150
CLUSTER_PLUGINS='job_submit burst_buffer site_factor spank'
LINES_=('PartitionName=debug Nodes=ALL' PriorityCalcPeriod=1
    'PrioritySiteFactorParameters=lower=500,lift=70' PriorityWeightPartition=1000)

# exempt NOTE OPTION...: a heavy job with these options starts, and the log says why.
exempt() {
    local job
    job=$(submit heavy "${@:2}") && wait_running "$job" &&
        wait_logged "JobId=$job admitted: exempt: $1" && cluster_clear
}

wait_factor() { wait_until "$PATIENCE_S" factor_is "$@"; }

test_expect_success 'a cluster starts, with accounting' '
    cluster_create && accounting_start && start_enforcing "${ACCOUNTING[@]}" "${LINES_[@]}" &&
    scontrol create reservation Reservation=course StartTime=now Duration=1-0 Nodes=n4 \
        Users="$(id -un)" Flags=IGNORE_JOBS
'

test_expect_success 'a QOS, partition, account or reservation waits until the site exempts it' '
    jobs=$(submit heavy --qos=urgent && submit heavy -p debug && submit heavy -A biology &&
        submit heavy --reservation=course && submit heavy -A physics) &&
    set -- $jobs &&
    wait_held "$@" &&
    configure 1s 1h "exempt: {qos: [urgent], partitions: [debug], accounts: [biology],
        reservations: [course]}" &&
    wait_logged "JobId=$1 admitted: exempt: the site exempts the QOS urgent" &&
    wait_logged "JobId=$2 admitted: exempt: the site exempts the partition debug" &&
    wait_logged "JobId=$3 admitted: exempt: the site exempts the account biology" &&
    wait_logged "JobId=$4 admitted: exempt: the site exempts the reservation course" &&
    wait_running "$4" &&
    scancel "$1" && wait_delayed "$5" && wait_held "$5" &&
    cluster_clear &&
    scontrol delete Reservation=course
'

# The gate takes the jobs that have just ended off the load, although these OSTs stay as busy.
test_expect_success 'a job with two partitions starts in the exempt one' '
    wait_for_busy &&
    job=$(submit heavy -p main,debug) &&
    wait_running "$job" &&
    test "$(cluster_job_field "$job" Partition)" = debug &&
    cluster_clear
'

test_expect_success 'srun and salloc are exempt by default' '
    timeout 60 srun -J heavy true && timeout 60 salloc -J heavy true &&
    wait_until 30 logged_times ".*exempt: it is interactive" 2
'

test_expect_success 'where deadlines may wait, only a pressing one is exempt' '
    configure 1s 1h "exempt: {deadlines: false}" &&
    exempt "it has a deadline" --deadline=now+1hour &&
    job=$(submit heavy --deadline=now+1day) &&
    wait_delayed "$job" &&
    cluster_clear
'

test_expect_success 'a roll-out delays its partitions and accounts, and advises elsewhere' '
    configure 1s 1h "enforce: {partitions: [debug], accounts: [biology]}" &&
    by_partition=$(submit heavy -p debug -A physics) && by_account=$(submit heavy -A biology) &&
    advised=$(submit heavy -A physics) &&
    wait_running "$advised" &&
    wait_logged "JobId=$advised would delay" &&
    has_no_comment "$advised" &&
    wait_held "$by_partition" "$by_account"
'

test_expect_success 'taking the roll-out back starts its job, without a comment' '
    configure 1s 1h "enforce: {accounts: [biology]}" &&
    wait_running "$by_partition" &&
    has_no_comment "$by_partition" &&
    is_delayed "$by_account"
'

test_expect_success 'beside the gate, the factor lifts a job that waited and then lost its nodes' '
    factor_is "$by_account" 0 &&
    scancel "$advised" "$by_partition" &&
    filler=$(submit light -N 4) &&
    wait_running "$filler" &&
    wait_factor "$by_account" 70 &&
    test "$(threads_named iogate-gate)" = 1 &&
    scancel "$by_account"
'

test_expect_success 'without the gate, the factor lowers a heavy job at once and says so' '
    configure 1s 1h &&
    CLUSTER_PLUGINS="job_submit site_factor spank" cluster_configure "${ACCOUNTING[@]}" "${LINES_[@]}" &&
    cluster_controller_restart &&
    wait_logged "the priority factor has started" &&
    heavy=$(submit heavy -N 1) && freed=$(submit heavy) && by_hand=$(submit heavy) &&
    light=$(submit light -N 4 --io-app=tagged) &&
    factor_is "$heavy" -500 && factor_is "$light" 0 &&
    comment "$heavy" | grep "^IOGate: priority lowered; delayed: scratch is busy" &&
    wait_held "$heavy" "$freed" "$by_hand" &&
    iogate --state "$PWD/absent" why --json "$heavy" | jq -e ".[0].decision == \"delay\""
'

test_expect_success 'a later light job passes it; a release lifts; a factor set by hand stays' '
    scontrol update job "$by_hand" SiteFactor=-33 &&
    scancel "$filler" &&
    wait_running "$light" &&
    cluster_iogate release "$freed" &&
    wait_factor "$freed" 70 &&
    comment "$freed" | grep "^IOGate: priority lifted; .*released it" &&
    factor_is "$heavy" -500 &&
    factor_is "$by_hand" -33 &&
    wait_until 30 grep -q "^tag.*job_id=$light\b.*app=tagged" "$CLUSTER_STATE/controller/journal"
'

test_expect_success 'a lowered job starts on idle nodes, and mode off restores the others' '
    scancel "$freed" "$by_hand" "$light" &&
    wait_running "$heavy" &&
    waiting=$(submit wide -N 4) &&
    factor_is "$waiting" -500 &&
    wait_until "$PATIENCE_S" grep -q "event=started.*job_id=$heavy\b" "$CLUSTER_STATE/controller/journal" &&
    set_mode off &&
    wait_factor "$waiting" 0 &&
    has_no_comment "$waiting"
'

test_done
