#!/usr/bin/env bash
test_description='doctor, metrics and a user'"'"'s why, on a real slurmctld'
# shellcheck source=tests/lib/setup.sh
. "$(dirname "$0")/../lib/setup.sh"
# shellcheck source=tests/slurm/gate-lib.sh
. "$SOURCE/tests/slurm/gate-lib.sh"

if ((EUID == 0)); then test_set_prereq ROOT; fi

metric() { cluster_iogate metrics | awk -v name="iogate_$1" '$1 == name { print $2 }'; }
metric_is() { [[ $(metric "$1") == "$2" ]]; }
metric_above() { [[ $(metric "$1" | awk -v least="$2" '{ print ($1 > least) }') == 1 ]]; }

# As on a login node, which has no state folder.
login_why() { iogate --state "$PWD/absent" why "$@"; }
as_nobody() { setpriv --reuid=nobody --regid=nogroup --clear-groups "$@"; }

test_expect_success 'doctor passes a cluster that works' '
    CLUSTER_NODES=2 start_enforcing PrivateData=jobs && cluster_iogate doctor
'

test_expect_success 'the metrics show a delayed job, and have all that the alerts use' '
    job=$(submit heavy) && wait_held "$job" &&
    metric_is jobs_delayed 1 && metric_is gate_up 1 && metric_is failing_open 0 &&
    metric_is "osts_missing{filesystem=\"scratch\"}" 0 &&
    wait_until 60 metric_above longest_delay_seconds 1 &&
    cluster_iogate metrics >out.prom && promtool check metrics <out.prom &&
    grep -o "iogate_[a-z_]*" "$SOURCE/etc/alerts.yaml" | sort -u >used &&
    grep -o "iogate_[a-z_]*" out.prom | sort -u | comm -13 - used >unknown &&
    test_cmp /dev/null unknown
'

test_expect_success 'on a login node, why gives the cause, the pattern and the latest release' '
    wait_delayed "$job" && login_why "$job" >out &&
    grep "delayed: scratch" out && grep "pattern: " out && grep "latest release" out &&
    test "$(login_why --json "$job" | jq -r ".[0].decision")" = delay
'

test_expect_success 'a job name cannot pose as the gate, and an unknown job is an error' '
    other=$(submit "$(printf "x\n1\037PENDING\037IOGate\037IOGate: lies")" --hold) &&
    login_why "$other" >out && grep "has not delayed" out &&
    test_expect_code 1 login_why 999999
'

test_expect_success ROOT 'why hides from another user what PrivateData hides' '
    cp "$BUILD/iogate" "$CLUSTER_DIR/" && as_nobody sinfo &&
    test_expect_code 1 as_nobody "$CLUSTER_DIR/iogate" --state "$CLUSTER_STATE" why "$job" >out 2>&1 &&
    ! grep -e heavy -e scratch out
'

test_expect_success ROOT 'another user can write neither the table nor the state' '
    for file in "$(cluster_table)" "$CLUSTER_STATE"/{.,snapshot,control,controller}; do
        test -e "$file" && as_nobody test ! -w "$file" || return 1
    done
'

test_expect_success 'once iogated is killed, metrics, status and doctor all say so' '
    before=$(metric failing_open_seconds_total) &&
    cluster_iogated_stop KILL && wait_until 60 metric_is failing_open 1 &&
    wait_until 60 metric_above failing_open_seconds_total "$before" &&
    wait_until 60 metric_is load_table_up 0 && metric_above load_table_age_seconds 5 &&
    test_expect_code 1 cluster_iogate status --strict &&
    test_expect_code 1 cluster_iogate doctor
'

test_done
