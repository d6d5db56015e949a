#!/usr/bin/env bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads the description
test_description="the released plugins keep gating with today's programs, as during an upgrade"
. "$(dirname "$0")/../lib/setup.sh"
. "$SOURCE/tests/slurm/variant-lib.sh"
. "$SOURCE/tests/slurm/gate-lib.sh"

RELEASED=b31568f
if ! git -C "$SOURCE" cat-file -e "$RELEASED^{commit}" 2>/dev/null; then
    skip_all="needs the commit $RELEASED in the git history"
    test_done
fi
CLUSTER_PLUGINS='job_submit burst_buffer spank'

# Mined, so that the snapshot has all that today's miner puts there. The pin is for the probe.
publish_snapshot() {
    cluster_iogate generate --filesystem scratch --osts 4 --days 3 --heavy 2 --light 20 \
        --app "$(id -un):checkpoint:2" --start $((EPOCHSECONDS - 4 * 86400)) site &&
        cluster_iogate import site/jobs.txt site/traffic.csv && cluster_iogate mine &&
        cluster_iogate apps pin --user "$(id -un)" --name heavy --nodes 1 --filesystem scratch \
            --period 5m --burst 120GB --rate 1.2GB/s --footprint 4
}

test_expect_success 'the released plugins build' '
    tree=$SOURCE/build-released &&
    if test ! -x "$tree/configure"; then
        mkdir -p "$tree" && git -C "$SOURCE" archive "$RELEASED" | tar -x -C "$tree" &&
        autoreconf -i "$tree"
    fi &&
    slurm=$(own_slurm_source) &&
    SOURCE=$tree variant_build plugins "$slurm" "" CFLAGS=-O0
'

test_expect_success 'they read the control file, the snapshot and the load table' '
    start_enforcing &&
    mined=$(submit checkpoint -N 2) && pinned=$(submit heavy) &&
    declared=$(submit new --io-pattern=60GB/5m,rate=1GB/s) && light=$(submit light) &&
    wait_running "$light" &&
    wait_delayed "$mined" && wait_delayed "$pinned" && wait_delayed "$declared" &&
    ! cluster_logged "iogate: (admitting every job|losing|unable)"
'

test_expect_success "today's programs read their delayed list and their comments" '
    wait_held "$mined" "$pinned" "$declared" &&
    wait_until "$PATIENCE_S" cluster_gate_is_ready enforce &&
    cluster_iogate why "$mined" | grep "scratch is busy" &&
    iogate --state "$PWD/absent" why --json "$mined" | jq -e ".[0].decision == \"delay\""
'

test_expect_success 'they obey a release, and iogated stores their journal' '
    cluster_iogate release "$pinned" && wait_running "$pinned" && wait_held "$mined" "$declared" &&
    stored() { sqlite3 "$CLUSTER_STATE/knowledge.db" .dump | grep -q "cause=released"; } &&
    wait_until "$PATIENCE_S" stored &&
    cluster_iogate why "$pinned" | grep "released it"
'

test_expect_success 'they start a job when the load falls' '
    scancel "$pinned" "$declared" && osts_idle && wait_running "$mined" &&
    comment "$mined" | grep "^IOGate: started: scratch has room" && cluster_clear
'

test_expect_success 'they obey a change of mode' '
    wait_for_busy && job=$(submit heavy) && wait_delayed "$job" &&
    set_mode off && wait_running "$job"
'

test_done
