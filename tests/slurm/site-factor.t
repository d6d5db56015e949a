#!/usr/bin/env bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads the description
test_description='the priority factor without the gate; its periodic update is in slow/slurm-accounting.t'
. "$(dirname "$0")/../lib/setup.sh"
. "$SOURCE/tests/slurm/gate-lib.sh"

CLUSTER_NODES=1
CLUSTER_PLUGINS='job_submit site_factor'

# Slurm asks the plugin again about a job that is released.
factor_becomes() { scontrol hold "$1" && scontrol release "$1" && factor_is "$@"; }

test_expect_success 'a cluster starts, with its node in use and busy OSTs' '
    cluster_create && publish_snapshot && configure 1s 1h && cluster_iogate mode enforce &&
    "$BUILD/tests/slurm/write-table" "$CLUSTER_STATE" 4 &&
    cluster_start PrioritySiteFactorParameters=lower=500,lift=70 PriorityWeightPartition=1000 &&
    wait_until "$PATIENCE_S" cluster_gate_is_ready enforce &&
    filler=$(submit light) && wait_running "$filler"
'

test_expect_success 'a heavy job is lowered as it is submitted, and says so' '
    heavy=$(submit heavy) && light=$(submit light) &&
    factor_is "$heavy" -500 && factor_is "$light" 0 &&
    comment "$heavy" | grep "^IOGate: priority lowered; delayed: scratch is busy" &&
    wait_held "$heavy"
'

test_expect_success 'a later light job passes it' '
    scancel "$filler" && wait_running "$light" && cluster_job_is "$heavy" PENDING
'

test_expect_success 'a release lifts it, and it then starts first' '
    cluster_iogate release "$heavy" && wait_held &&
    wait_until "$PATIENCE_S" factor_becomes "$heavy" 70 &&
    comment "$heavy" | grep "^IOGate: priority lifted; .*released it" &&
    later=$(submit light --nice=-30) &&
    scancel "$light" && wait_running "$heavy" && cluster_job_is "$later" PENDING
'

test_done
