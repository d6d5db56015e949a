#!/usr/bin/env bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads the description
test_description='the options for users, --io-app and --io-pattern, on a real cluster'
. "$(dirname "$0")/../lib/setup.sh"
. "$SOURCE/tests/slurm/gate-lib.sh"

CLUSTER_PLUGINS='job_submit burst_buffer spank'

tags() { sqlite3 "$CLUSTER_STATE/knowledge.db" "SELECT label, app, pattern FROM tag" 2>/dev/null; }
has_tag() { tags | grep -qxF -- "$1"; }
wait_tag() { wait_until "$PATIENCE_S" has_tag "$1"; }

# held_has JOB CONDITION: jq's CONDITION holds for the job's entry in `iogate held`.
held_has() { cluster_iogate held --jobs --json | jq -e ".[] | select(.id | tonumber == $1) | $2"; }

test_expect_success 'a cluster starts, with the SPANK plugin' 'start_enforcing'

test_expect_success 'all three commands offer the options, and refuse bad values clearly' '
    printf "#!/bin/sh\n" >script &&
    for command in sbatch srun salloc; do
        "$command" --help >help && grep -e --io-app=NAME help && grep -e --io-pattern= help &&
        test_must_fail "$command" --io-pattern=volume=lots,period=5m script 2>stderr &&
        grep "io-pattern: the volume .lots. is not a size.*Example" stderr &&
        test_must_fail "$command" --io-app="two words" script 2>stderr &&
        grep "io-app: a name has" stderr || return 1
    done &&
    cluster_queue_empty
'

test_expect_success 'good values are silent, and --io-app names a heavy application' '
    job=$(submit run-17 --io-app=heavy 2>stderr) &&
    test_must_be_empty stderr &&
    wait_delayed "$job" &&
    wait_logged "recognised a submission as heavy" &&
    cluster_iogate release "$job" &&
    wait_tag "$job|heavy|" &&
    cluster_clear
'

test_expect_success 'a declared pattern delays an unknown job, within what the OSTs can do' '
    job=$(submit new --io-pattern=60GB/5m,rate=1GB/s,osts=2) &&
    wild=$(submit wild --io-pattern=900PB/1m) &&
    wait_held "$job" "$wild" &&
    comment "$job" | grep "60.0 GB every 5m at 1.00 GB/s on 2 OSTs of scratch" &&
    comment "$wild" | grep "120 GB every 1m at 2.00 GB/s on 4 OSTs of scratch" &&
    cluster_iogate why "$job" >why && grep "^Pattern: .*as declared" why &&
    grep "^Slowdown: .*; 1.30 is tolerated" why && grep "^Node-hours: .* 1[.0-9]* idled" why &&
    grep "^On its OSTs: *0 heavy jobs running" why &&
    held_has "$job" ".tolerated_slowdown == 1.3" &&
    wait_for_schedulers &&
    held_has "$job" ".user == \"$(id -un)\"" &&
    test "$(count_logged "JobId=$job ")" = 1 &&
    cluster_clear
'

test_expect_success 'neither option, nor a rename, frees a heavy application' '
    tagged=$(submit heavy --io-app=harmless) &&
    declared=$(submit heavy --io-pattern=1kB/1d,filesystem=elsewhere) &&
    renamed=$(submit heavy --hold) &&
    scontrol update job "$renamed" JobName=light &&
    scontrol release "$renamed" &&
    wait_held "$tagged" "$declared" "$renamed" &&
    comment "$declared" | grep "120 GB every 5m" &&
    cluster_controller_restart &&
    wait_for_schedulers &&
    wait_held "$tagged" "$declared" "$renamed" &&
    cluster_clear
'

test_expect_success 'a tag does not move a heavy application to another pool' '
    job=$(submit heavy --io-app=pooled) &&
    wait_held "$job" && held_has "$job" ".name == \"heavy\"" &&
    cluster_clear
'

test_expect_success 'the tags of srun, salloc, scripts, arrays and components are recorded' '
    id=$(srun --io-app=by-srun printenv SLURM_JOB_ID 2>stderr) &&
    ! grep -i "spank\|iogate" stderr &&
    wait_tag "$id|by-srun|" &&
    id=$(salloc --io-app=by-salloc printenv SLURM_JOB_ID) &&
    wait_tag "$id|by-salloc|" &&
    printf "#!/bin/sh\n#SBATCH --io-app=by-script\nsrun true\n" >script &&
    array=$(cluster_submit --array=3-4 "$PWD/script") &&
    wait_tag "${array}_3|by-script|" && wait_tag "${array}_4|by-script|" &&
    id=$(cluster_submit --io-app=first : --io-app=second --wrap true) &&
    wait_tag "$id+0|first|" && wait_tag "$id+1|second|" &&
    wait_until "$PATIENCE_S" cluster_queue_empty &&
    test_cmp /dev/null "$CLUSTER_DIR/jobs/slurm-${array}_3.out"
'

test_done
