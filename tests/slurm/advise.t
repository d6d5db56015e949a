#!/usr/bin/env bash
test_description='iogate advise, on a real slurmctld that has no plugin of ours'
. "$(dirname "$0")/../lib/setup.sh"
. "$SOURCE/tests/slurm/gate-lib.sh"

CLUSTER_PLUGINS=
CLUSTER_NODES=2
FORGED=$'x"|, 99999|PENDING\n99999 heavy\033[2J$(touch owned)'

# advice_is FILTER [OPTION...]
advice_is() { cluster_iogate advise --json "${@:2}" >advice && jq -e "$1" advice >/dev/null; }
job_has() { advice_is "map(select(.id == \"$1\")) | length == 1 and (.[0] | $2)" "${@:3}"; }

test_expect_success 'without patterns it says to mine' '
    cluster_create &&
    test_expect_code 1 cluster_iogate advise 2>err &&
    grep "iogate mine" err
'

test_expect_success 'a missing squeue is named' '
    "$BUILD/tests/slurm/write-snapshot" "$CLUSTER_STATE" "$(id -un)" heavy 1 "$FORGED" 1 &&
    (PATH=/nowhere && test_expect_code 1 cluster_iogate advise 2>err) &&
    grep squeue err
'

test_expect_success 'an empty queue gives an empty list' '
    configure 1s 1h &&
    cluster_start "PartitionName=closed Nodes=ALL State=DOWN Hidden=YES" &&
    advice_is ". == []"
'

test_expect_success 'without a load table the advice is to run, and only heavy jobs get any' '
    job=$(submit heavy -p closed) &&
    submit light -p closed &&
    submit heavy -p closed -N 2 &&
    advice_is "map([.id, .decision, .cause]) == [[\"$job\", \"run\", \"no-data\"]]" 2>err &&
    grep "always to run" err
'

test_expect_success 'on idle OSTs a job may run, but not every task of a large array' '
    osts_idle && start_iogated &&
    wait_until 60 job_has "$job" ".cause == \"within-limit\"" &&
    array=$(submit heavy -p closed --array=1,3-999:2%400) &&
    job_has "$array" ".tasks == 500 and .tasks_to_run < 500" &&
    job_has "$array" ".decision == \"run\"" --alone
'

test_expect_success 'the jobs ahead in the queue count against a job, unless they are held' '
    last=$(submit heavy -p closed) &&
    job_has "$last" ".decision == \"delay\"" &&
    scontrol hold "$job,$array" &&
    job_has "$last" ".decision == \"run\"" &&
    job_has "$job" ".eligible == false" &&
    scancel "$array" "$job"
'

test_expect_success 'an array counts only by the tasks that its throttle lets start' '
    array=$(submit heavy -p closed --array=1-50%2) &&
    echo "policy: {stagger: false, load_limit: 1, tolerated_slowdown: 100}" >lax.yaml &&
    CLUSTER_CONFIG=$PWD/lax.yaml job_has "$array" ".tasks == 50 and .tasks_to_run == 2" &&
    scancel "$array"
'

test_expect_success 'a running job is charged' '
    cluster_iogate advise --json | jq ".[0].load" >before &&
    running=$(submit heavy) && wait_running "$running" &&
    job_has "$last" ".load > $(cat before)"
'

test_expect_success 'on busy OSTs the advice is to delay, whatever the mode and the environment' '
    osts_busy &&
    cluster_iogate mode off &&
    scancel "$running" &&
    wait_until 60 job_has "$last" ".decision == \"delay\" and .tasks_to_run == 0" &&
    SQUEUE_NAMES=other SQUEUE_PARTITION=main SQUEUE_ARRAY=1 SLURM_TIME_FORMAT=relative \
        job_has "$last" ".decision == \"delay\"" &&
    cluster_job_is "$last" PENDING && has_no_comment "$last"
'

test_expect_success 'an exemption applies without a reload' '
    echo "policy: {exempt: {partitions: [closed]}}" >exempt.yaml &&
    iogate --config exempt.yaml --state "$CLUSTER_STATE" advise --json |
        jq -e "map(.cause) == [\"exempt\"]"
'

test_expect_success 'a hostile name stays one job and stays text' '
    forged=$(submit "$FORGED" -p closed) &&
    advice_is "map(.id) == [\"$last\", \"$forged\"]" &&
    jq -e --arg name "$FORGED" ".[1].name == \$name" advice &&
    cluster_iogate advise --wide >table &&
    test "$(wc -l <table)" = 3 &&
    ! grep -q "[[:cntrl:]]" table &&
    test ! -e owned
'

test_done
