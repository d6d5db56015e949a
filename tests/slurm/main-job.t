#!/usr/bin/env bash
test_description="NERSC's real counters, replayed through iogated, delay a job in a real slurmctld"
. "$(dirname "$0")/../lib/setup.sh"
. "$SOURCE/contrib/lib/cluster.sh"

if ! test_have_prereq SHARED; then
    skip_all="needs the counters in $SHARED/data/lmt"
    test_done
fi
cleanup cluster_stop

COUNTERS=$SHARED/data/lmt/snx11025_2018-01-28.csv
STALE_AFTER_S=15
# Those five minutes were quiet, so only OSTs this slow are busy with them.
LOW_CAPACITY=1kB/s
origin_s=0 # when the first counters were read, after the shift

# Prints the counters as they were recorded, but with their first minute just past: that comes at
# once, and the other four in real time.
replay() {
    local clock rest due_s
    head -n 1 "$COUNTERS"
    sort -s -t, -k1,1 "$COUNTERS" | grep '^2018-01-28 00:' | while IFS=', ' read -r _ clock rest; do
        due_s=$((origin_s + 10#${clock:3:2} * 60 + 10#${clock:6:2}))
        if ((due_s > EPOCHSECONDS)); then sleep $((due_s - EPOCHSECONDS)); fi
        echo "$due_s,$rest" || return
    done
}

all_osts_known() {
    cluster_iogate load --json | jq -e 'map(select(.known)) | length == 24' >/dev/null
}

# watch CAPACITY
watch() {
    echo "load: {ost_capacity: $1, stale_after: ${STALE_AFTER_S}s}" >"$CLUSTER_CONFIG" &&
        cluster_iogate reload &&
        cluster_iogated_start --stdin < <(replay) &&
        wait_until 60 all_osts_known
}

submit_heavy() { cluster_submit --job-name checkpoint --nodes 2 --time 10 --wrap 'sleep 600'; }
is_delayed() { [[ $(cluster_job_field "$1" Reason) == IOGate* ]] && cluster_job_is "$1" PENDING; }
is_listed() { cluster_iogate held --csv | grep -q "^$1,"; }

stays_delayed() {
    local until=$((SECONDS + $2))
    while ((SECONDS < until)); do
        cluster_job_is "$1" PENDING || return
        sleep 0.5
    done
}

test_expect_success 'the application is mined from generated history' '
    cluster_create &&
    cluster_iogate generate --filesystem snx11025 --osts 24 --days 3 --heavy 3 --light 40 \
        --app "$(id -un):checkpoint:2" --start $((EPOCHSECONDS - 4 * 86400)) site &&
    cluster_iogate import site/jobs.txt site/traffic.csv &&
    cluster_iogate mine &&
    cluster_iogate apps --json | jq -e "map(select(.name == \"checkpoint\") |
        [.status, .filesystem]) == [[\"validated\", \"snx11025\"]]"
'

test_expect_success 'iogated takes in the real counters, and Slurm starts' '
    origin_s=$((EPOCHSECONDS - 60)) &&
    watch $LOW_CAPACITY &&
    cluster_start &&
    wait_until 60 cluster_gate_is_ready advise
'

test_expect_success 'in advise mode the job runs, and the delay is only logged' '
    job=$(submit_heavy) &&
    cluster_wait_job "$job" RUNNING &&
    wait_until 60 cluster_logged "JobId=$job would delay: snx11025 is busy" &&
    ! cluster_logged "JobId=$job delayed" &&
    cluster_clear
'

test_expect_success 'in enforce mode the job is delayed, while a light one passes' '
    cluster_iogate mode enforce &&
    wait_until 60 cluster_gate_is_ready enforce &&
    job=$(submit_heavy) &&
    light=$(cluster_submit --job-name analysis --nodes 2 --wrap "sleep 600") &&
    cluster_wait_job "$light" RUNNING &&
    wait_until 60 is_delayed "$job" &&
    wait_until 60 is_listed "$job" &&
    cluster_iogate why "$job" | grep "snx11025 is busy"
'

test_expect_success 'it waits for as long as iogated keeps the table fresh' '
    stays_delayed "$job" $((STALE_AFTER_S + 3))
'

test_expect_success 'it is admitted once iogated is killed and the table goes stale' '
    cluster_iogated_stop KILL &&
    test -f "$(cluster_table)" &&
    cluster_wait_job "$job" RUNNING &&
    wait_until 60 cluster_logged "JobId=$job (admitted|started): failing open" &&
    cluster_clear
'

test_expect_success 'the same counters delay nothing on OSTs of a true capacity' '
    watch 500MB/s &&
    cluster_controller_restart &&
    wait_until 60 cluster_gate_is_ready enforce &&
    job=$(submit_heavy) &&
    cluster_wait_job "$job" RUNNING &&
    wait_until 60 cluster_logged "JobId=$job (admitted|started): snx11025 has room"
'

test_done
