# What the gate's tests share: a cluster with four heavy applications, and OSTs to turn up or down.
# shellcheck shell=bash

# shellcheck source=contrib/lib/cluster.sh
. "$SOURCE/contrib/lib/cluster.sh"
cleanup cluster_stop

PATIENCE_S=${PATIENCE_S:-60}

publish_snapshot() {
    "$BUILD/tests/slurm/write-snapshot" "$CLUSTER_STATE" "$(id -un)" heavy 1 pair 2 wide 4 \
        pooled 1.flash
}

# configure WINDOW MAX_DELAY [POLICY_KEYS]
configure() {
    cat >"$CLUSTER_CONFIG" <<END
load: {window: $1, windows: 2, stale_after: ${STALE_AFTER:-10s}, ost_capacity: 500MB/s}
history: {flush_interval: 1s}
policy: {max_delay: $2, release_spacing: ${SPACING:-0s}${3:+, $3}}
END
    cluster_iogate reload
}

set_rate() { echo "$1" >"$CLUSTER_DIR/rate.new" && mv "$CLUSTER_DIR/rate.new" "$CLUSTER_DIR/rate"; }
osts_busy() { set_rate 500; }
osts_idle() { set_rate 0; }

start_iogated() {
    cluster_iogated_start --interval 0.3s \
        --command "'$SOURCE/tests/slurm/gate-osts.sh' $CLUSTER_DIR" </dev/null
}

wait_for_table() { wait_until "$PATIENCE_S" test -s "$(cluster_table)"; }
gate_has_data() { ! cluster_iogate held 2>&1 | grep -q 'failing open\|no controller'; }

# Succeeds if the gate delays a heavy job, which is then cancelled.
probe_is_delayed() {
    local job status
    job=$(submit heavy) && wait_until "$PATIENCE_S" has_verdict "$job" || return
    is_delayed "$job"
    status=$?
    scancel "$job" && wait_until "$PATIENCE_S" cluster_queue_empty && return "$status"
}

has_verdict() { is_delayed "$1" || cluster_job_is "$1" RUNNING; }
wait_for_busy() { osts_busy && wait_until "$PATIENCE_S" probe_is_delayed; }

# start_enforcing [LINE...]: a cluster whose gate enforces, on saturated OSTs.
start_enforcing() {
    cluster_create && publish_snapshot && configure 1s 1h && cluster_iogate mode enforce &&
        osts_busy && start_iogated && wait_for_table && cluster_start "$@" && wait_for_busy
}

gate_mode_is() {
    local notes
    notes=$(cluster_iogate held 2>&1 >/dev/null)
    if [[ $1 == enforce ]]; then [[ $notes != *'mode is'* ]]; else [[ $notes == *"mode is $1"* ]]; fi
}

set_mode() { cluster_iogate mode "$1" && wait_until "$PATIENCE_S" gate_mode_is "$1"; }

# submit NAME [OPTION...]
submit() { cluster_submit -J "$1" -t 10 "${@:2}" --wrap 'sleep 600'; }

reason() { cluster_job_field "$1" Reason; }
comment() { cluster_job_field "$1" system_comment | sed 's/^(null)$//'; }
reason_is() { [[ $(reason "$1") == "$2" ]]; }
has_no_comment() { [[ -z $(comment "$1") && $(cluster_job_field "$1" State) ]]; }
is_delayed() { [[ $(reason "$1") == IOGate:* ]]; }
wait_delayed() { wait_until "$PATIENCE_S" is_delayed "$1"; }
wait_running() { cluster_wait_job "$1" RUNNING; }
wait_logged() { wait_until "$PATIENCE_S" cluster_logged "iogate: $1"; }
count_logged() { grep -cE "iogate: $1" "$CLUSTER_LOG"; }
waiting_since() { comment "$1" | sed -n 's/.*waiting since @//p' | grep .; }

factor() { sprio -h -j "$1" -o %S | tr -d ' '; }
factor_is() { [[ $(factor "$1") == "$2" ]]; }

# held_are [JOB...]
held_are() {
    local rows
    rows=$(cluster_iogate held --jobs --json) && [[ $(jq -r '.[].id' <<<"$rows" | sort -n | xargs) == "$*" ]]
}
wait_held() { wait_until "$PATIENCE_S" held_are "$@"; }

backfill_cycles() { sdiag | awk '/Total cycles:/ { cycles = $3 } END { print cycles }'; }
backfill_ran_beyond() { (($(backfill_cycles) > $1)); }

# A submission has the main scheduler run, and gives backfill a reason to.
provoke_pass() { scancel "$(submit light --hold)"; }

provoked_beyond() { backfill_ran_beyond "$1" || { provoke_pass && sleep 0.3 && false; }; }

# Lets both schedulers have their turn at the pending jobs.
wait_for_schedulers() { wait_until "$PATIENCE_S" provoked_beyond "$(backfill_cycles)"; }

# The gate's thread rewrites the delayed list in a round in which the control file has changed.
list_differs_from() { ! cmp -s "$1" "$CLUSTER_STATE/controller/delayed"; }
wait_for_gate_rounds() {
    for _ in 1 2; do
        cp "$CLUSTER_STATE/controller/delayed" list.before && cluster_iogate reload 2>/dev/null &&
            wait_until "$PATIENCE_S" list_differs_from list.before || return
    done
}

logged_times() { test "$(count_logged "$1")" = "$2"; }
threads_named() { cat "/proc/$(cluster_pid slurmctld)"/task/*/comm | grep -cx "$1"; }

# admits_after CAUSE COMMAND...: COMMAND frees a delayed job, and one log line gives the cause.
admits_after() {
    local job before
    before=$(count_logged "admitting every job: .*$1")
    job=$(submit heavy) && wait_delayed "$job" && "${@:2}" && wait_running "$job" &&
        wait_until "$PATIENCE_S" logged_times "admitting every job: .*$1" $((before + 1)) &&
        cluster_clear
}
