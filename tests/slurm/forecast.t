#!/usr/bin/env bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads the description
test_description="the gate learns from Slurm's own accounting, with no mining and no import"
. "$(dirname "$0")/../lib/setup.sh"
. "$SOURCE/tests/slurm/gate-lib.sh"
. "$SOURCE/tests/slurm/accounting-lib.sh"

CLUSTER_CPUS=2
PATIENCE_S=120

# Slurm misses what a job does after its last poll, so these go on for a while.
WRITE='dd if=/dev/zero of=out bs=1M count=100 && rm out && sleep 3'
PIPE='head -c 50M /dev/zero | cat >/dev/null && sleep 3'

# learned NAME COUNT: iogated has stored the I/O of so many jobs, and has then published it.
stored() { cluster_iogate jobs --json | jq -e "map(select(.name == \"$1\" and .io_source)) | length == $2"; }
history_is_newer() { test "$CLUSTER_STATE/io-history" -nt "$1"; }
learned() {
    wait_until "$PATIENCE_S" stored "$@" >/dev/null || return
    for _ in 1 2; do
        touch mark && wait_until "$PATIENCE_S" history_is_newer mark || return
    done
    wait_for_gate_rounds
}

running_are() { test "$(squeue -h -r -t R | wc -l)" = "$1"; }

# The control file as a release without forecasts wrote it, with its checksum.
as_before_the_upgrade() {
    python3 - "$CLUSTER_STATE/control" <<'PYTHON'
import functools, os, sys
text = b"".join(open(sys.argv[1], "rb").readlines()[:-1]).replace(b"\tnew_bases_advised=0", b"")
fnv = functools.reduce(lambda h, c: (h ^ c) * 0x100000001B3 % 2**64, text, 0xCBF29CE484222325)
with open(sys.argv[1] + ".old", "wb") as new:
    new.write(text + b"end %016x\n" % fnv)
os.rename(new.name, sys.argv[1])
PYTHON
}

test_expect_success 'a cluster starts, with accounting of the jobs I/O, and busy OSTs' '
    cluster_create && accounting_start && configure 1s 1h &&
    echo "forecast: {sacct_interval: 1s, heavy_rate: 1MB/s}" >>"$CLUSTER_CONFIG" &&
    cluster_iogate reload && cluster_iogate mode enforce && osts_busy &&
    cluster_start "${ACCOUNTING[@]}" JobAcctGatherType=jobacct_gather/linux JobAcctGatherFrequency=task=1 &&
    start_iogated
'

test_expect_success 'a writing job and a light one end, and their I/O is known' '
    writer=$(cluster_submit -J run_001 --wrap "$WRITE") && cluster_submit -J think --wrap "sleep 3" &&
    wait_until "$PATIENCE_S" stored think 1 && learned run_001 1 &&
    cluster_iogate jobs --id "$writer" --json | jq -e ".[0] | .io_source == \"sacct\" and .write_bytes >= 100 * 1048576"
'

test_expect_success 'its successor of another number and size is delayed, while the light job passes' '
    job=$(submit run_002 -N 2) && wait_delayed "$job" &&
    light=$(submit think) && wait_running "$light" && is_delayed "$job" &&
    basis="like your last job named run_#" &&
    comment "$job" | grep "$basis" && wait_logged "JobId=$job delayed: scratch is busy.*$basis" &&
    wait_held "$job" && cluster_iogate why "$job" | grep "$basis" &&
    cluster_iogate advise --json | jq -e "map([.id, .decision, .basis]) == [[\"$job\", \"delay\", \"similar\"]]"
'

test_expect_success 'a site that has upgraded gets only advice, until it enforces again' '
    as_before_the_upgrade && wait_running "$job" && cluster_clear &&
    job=$(submit run_003 -N 3) && wait_running "$job" && wait_logged "JobId=$job would delay" &&
    cluster_clear && cluster_iogate mode enforce &&
    job=$(submit run_004 -N 4) && wait_delayed "$job" &&
    osts_idle && wait_running "$job" && cluster_clear
'

test_expect_success 'an array that only filled pipes, on idle OSTs, runs at full width' '
    sed -i "s|500MB/s|20MB/s|" "$CLUSTER_CONFIG" && cluster_iogate reload &&
    printf "%s\n" "JobID|User|JobName|NNodes|Start|End|State|TRESUsageInTot|TRESUsageOutTot" \
        "900|$(id -un)|pipes|1|$((EPOCHSECONDS - 9000))|$((EPOCHSECONDS - 8000))|COMPLETED|fs/disk=0|fs/disk=60G" |
        cluster_iogate import - && wait_for_gate_rounds &&
    array=$(cluster_submit -J pipes -t 10 --array 1-8 --wrap "while $PIPE; do :; done") &&
    wait_logged "JobId=[0-9]* delayed: .*named pipes" &&
    wait_until 300 running_are 8
'

test_expect_success 'a step counts although it ended before the time that sacct is asked for' '
    cluster_clear && cluster_iogate mode off &&
    job=$(cluster_submit -J steps --wrap "srun sh -c \"$WRITE\"; until test -e go; do sleep 0.2; done") &&
    wait_until "$PATIENCE_S" eval "sacct -n -j $job.0 -o State | grep COMPLETED" &&
    after=$((EPOCHSECONDS + 62)) && wait_until 90 eval "((EPOCHSECONDS > after))" &&
    touch "$CLUSTER_DIR/jobs/go" && wait_until "$PATIENCE_S" stored steps 1 &&
    iogate --state late import --sacct --since 1m &&
    iogate --state late jobs --id "$job" --json | jq -e ".[0].write_bytes >= 100 * 1048576"
'

test_done
