#!/usr/bin/env bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads the description
test_description='a real slurmctld keys jobs by the rules that the miner used'
. "$(dirname "$0")/../lib/setup.sh"
. "$SOURCE/tests/slurm/gate-lib.sh"
# shellcheck source=tests/lib/small-site.sh
. "$SOURCE/tests/lib/small-site.sh"

USER_NAME=$(id -un)

# Six numbered runs on two or three nodes, then six heavy jobs named wrap. The rules are in no
# configuration that the controller's host has. The pin is for the probe of start_enforcing.
publish_snapshot() {
    echo "names: {fold: [{match: 'run_#'}], node_bands: [2, 4]}" >rules.yaml &&
        { site_jobs 1 6 run_%04d '2 + i % 2' && site_jobs 7 12 wrap 1 | sed 1d; } |
        sed "s/|ann|/|$USER_NAME|/" >jobs.txt &&
        site_traffic 12 | iogate --state elsewhere import jobs.txt - &&
        iogate --config rules.yaml --state elsewhere mine &&
        iogate --state elsewhere apps pin --user "$USER_NAME" --name heavy --nodes 1 \
            --filesystem scratch --period 5m --burst 120GB --rate 1.2GB/s --footprint 4 &&
        cluster_iogate mine --install elsewhere/snapshot
}

runs_at_once() { job=$(submit "$@") && wait_running "$job" && cluster_clear; }

test_expect_success 'a cluster starts, with a snapshot that was mined elsewhere' '
    start_enforcing &&
    test "$(published "$CLUSTER_STATE")" = "heavy:1 run_#:2"
'

test_expect_success 'new numbers are delayed anywhere in the band, by count, tasks or range' '
    count=$(submit run_0173 -N 3) && tasks=$(submit run_9 -n 2) && range=$(submit run_55 -N 1-3) &&
    wait_held "$count" "$tasks" "$range" &&
    since=$(waiting_since "$count") &&
    wait_for_schedulers &&
    test "$(waiting_since "$count")" = "$since" &&
    wait_logged "recognised a submission as run_# of $USER_NAME" &&
    cluster_clear
'

test_expect_success 'other sizes, other names and generic names run' '
    runs_at_once run_0173 -N 1 &&
    runs_at_once run_0173 -n 4 &&
    runs_at_once run_0173b -N 2 &&
    runs_at_once wrap -N 1
'

test_expect_success 'forget frees a waiting job' '
    job=$(submit run_7 -N 2) &&
    wait_delayed "$job" &&
    cluster_iogate apps forget --user "$USER_NAME" --name run_7 &&
    wait_running "$job"
'

test_done
