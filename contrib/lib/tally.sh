# Counts test results for contrib/check. Source it from bash.
# shellcheck shell=bash

tally_passed=0 tally_failed=0 tally_skipped=0 tally_culprits=()

# tally NAME PASSED FAILED SKIPPED [LOG]: in CI nothing may be missing, so there a skip fails.
tally() {
    local name=$1 passed=$2 failed=$3 skipped=$4 log=${5:-}
    if [[ ${CI:-} == true ]]; then failed=$((failed + skipped)) skipped=0; fi
    tally_passed=$((tally_passed + passed))
    tally_failed=$((tally_failed + failed))
    tally_skipped=$((tally_skipped + skipped))
    if ((failed == 0)); then
        if ((skipped)); then echo "skip  $name ($skipped of $((passed + skipped)))"; else
            echo "ok    $name ($passed)"
        fi
        return
    fi
    tally_culprits+=("$name")
    echo "FAIL  $name ($failed of $((passed + failed + skipped)))"
    if [[ -f $log ]]; then
        grep -a -B 40 -A 10 -E '^(not ok|ERROR:|ok .*# *(skip|SKIP))' "$log" || tail -n 40 "$log"
    fi | head -n 400 | sed 's/^/    | /'
}

# tally_results NAME TRS LOG: from Automake's result file, which has ERROR for a crash or a broken
# plan. A test that left no result has failed.
tally_results() {
    local passed failed skipped
    passed=$(grep -csE '^:test-result: PASS' "$2")
    failed=$(grep -csE '^:test-result: (FAIL|XPASS)' "$2")
    # A script with a failed test also exits with an error, which is not one more failure.
    if ((failed == 0)) && grep -qs '^:test-result: ERROR' "$2"; then failed=1; fi
    skipped=$(grep -csE '^:test-result: (SKIP|XFAIL)' "$2")
    ((passed + failed + skipped)) || failed=1
    tally "$1" "${passed:-0}" "$failed" "${skipped:-0}" "$3"
}

# tally_output NAME STATUS LOG: for any program. Its TAP lines count if it has some, else its status.
tally_output() {
    local passed failed skipped
    skipped=$(grep -aciE '^(ok .*|1\.\.0 *)# *skip' "$3")
    passed=$(grep -aE '^ok( |$)' "$3" | grep -acivE '# *skip')
    failed=$(grep -acE '^not ok( |$)' "$3")
    if (($2 != 0 && failed == 0)); then failed=1; fi
    ((passed + failed + skipped)) || passed=1
    tally "$1" "$passed" "$failed" "$skipped" "$3"
}

# Prints the last line, and fails if anything did.
tally_finish() {
    local line="$tally_passed passed, $tally_failed failed"
    if ((tally_skipped)); then line+=", $tally_skipped skipped"; fi
    if ((tally_failed)); then echo "failing: ${tally_culprits[*]}"; fi
    echo "$line"
    ((tally_failed == 0))
}
