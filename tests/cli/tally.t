#!/usr/bin/env bash
test_description='contrib/check counts every way in which a test can fail'
. "$(dirname "$0")/../lib/setup.sh"

# ends_with STATUS LINE COMMAND...: the verdict after one tally_* COMMAND.
ends_with() {
    (. "$SOURCE/contrib/lib/tally.sh" && "${@:3}" && tally_finish) >output
    test $? = "$1" && test "$(tail -n 1 output)" = "$2"
}

results() { printf ':test-result: %s\n' "$@" >t.trs; }

test_expect_success 'a skip is reported, and fails in CI' '
    results PASS PASS SKIP &&
    CI= ends_with 0 "2 passed, 0 failed, 1 skipped" tally_results t t.trs t.log &&
    CI=true ends_with 1 "2 passed, 1 failed" tally_results t t.trs t.log
'

test_expect_success 'a crash fails, and its log is shown' '
    results PASS ERROR && echo "Segmentation fault" >t.log &&
    ends_with 1 "1 passed, 1 failed" tally_results t t.trs t.log &&
    grep "Segmentation fault" output
'

test_expect_success 'a test that left no result fails' '
    ends_with 1 "0 passed, 1 failed" tally_results t absent.trs absent.log
'

test_expect_success 'a slow suite counts by its TAP and by its status' '
    printf "ok 1\nnot ok 2\nok 3 # SKIP why\n" >tap.log && echo words >plain.log &&
    CI= ends_with 1 "1 passed, 1 failed, 1 skipped" tally_output t 0 tap.log &&
    ends_with 0 "1 passed, 0 failed" tally_output t 0 plain.log &&
    ends_with 1 "0 passed, 1 failed" tally_output t 3 plain.log
'

test_done
