#!/usr/bin/env bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads the description
test_description='the plugins under AddressSanitizer, and they and the load table under ThreadSanitizer'
. "$(dirname "$0")/../lib/setup.sh"
. "$SOURCE/tests/slurm/variant-lib.sh"

# SlurmUser must be able to write its reports, and to reach the folder.
REPORTS=$(mktemp -d) && chmod 777 "$REPORTS"
cleanup rm -rf "$REPORTS"

# Slurm is not instrumented, and frees little as it ends: only reports that name a plugin count.
export ASAN_OPTIONS=detect_leaks=0:log_path=$REPORTS/report
export UBSAN_OPTIONS=print_stacktrace=1:log_path=$REPORTS/report
export TSAN_OPTIONS=ignore_noninstrumented_modules=1:report_thread_leaks=0:log_path=$REPORTS/report

# sanitize NAME CHECKS RUNTIME [TARGET]
sanitize() {
    variant_build "$1" "$(own_slurm_source)" "${4:-}" "CFLAGS=-O1 -g -fsanitize=$2" &&
        CLUSTER_PRELOAD=$(cc -print-file-name="$3") && export CLUSTER_PRELOAD
}

# Only slurmctld has the sanitizer's library, and slurmd and the clients load the SPANK plugin.
export CLUSTER_SPANK_DIR=$BUILD/plugins

runs_clean() {
    local status=0 report
    variant_run "$1" || status=1
    for report in "$REPORTS"/*; do
        if grep -qs 'iogate\.so\|runtime error' "$report"; then cat "$report" && status=1; fi
        rm -f "$report"
    done
    return "$status"
}

test_expect_success 'the plugins build with AddressSanitizer' '
    sanitize asan address,undefined libasan.so &&
    nm -D "$CLUSTER_PLUGIN_DIR/burst_buffer_iogate.so" | grep -q __asan_report
'

for suite in slurm/{gate,gate-jobs,gate-faults,options}.t slow/slurm-{site,accounting}.t; do
    test_expect_success "AddressSanitizer: $suite" 'runs_clean "$suite"'
done

test_expect_success 'ThreadSanitizer: the load table, with a writer and two readers' '
    sanitize tsan thread libtsan.so tests/unit/loadtable &&
    TSAN_OPTIONS= "$SOURCE/build-tsan/tests/unit/loadtable"
'

test_expect_success 'ThreadSanitizer: the hooks beside the thread of the gate' 'runs_clean slurm/gate.t'

test_done
