#!/usr/bin/env bash
test_description='iogate generate writes a site that its options describe'
. "$(dirname "$0")/../lib/setup.sh"

generate() { iogate --state state generate --duration 1h "$@"; }

# refuses MESSAGE ARG...
refuses() {
    test_expect_code 2 generate "${@:2}" refused 2>error && grep -F -- "$1" error && test ! -e refused
}

test_expect_success 'the options shape the traffic' '
    generate --osts 3 --step 1m --start 2026-03-01 --filesystem work deep/site &&
    test "$(wc -l <deep/site/traffic.csv)" = $((1 + 3 * 61)) &&
    test "$(sed -n 4p deep/site/traffic.csv)" = 1772323200,work-OST0002,0,0
'

test_expect_success 'the truth has each kind, and the chosen keys are heavy and in the log' '
    generate --heavy 4 --light 7 --app "ann:a b:c:12,bob:d:1" site &&
    jq -e "group_by(.kind) | map({(.[0].kind): length}) | add ==
        {heavy: 4, light: 7, iosi: 1, shadow: 1, \"one-off\": 8, \"too-few-runs\": 1}" site/truth.json &&
    jq -e "map(select(.user == \"ann\" or .user == \"bob\") | [.name, .nodes, .kind]) ==
        [[\"a b:c\", 12, \"heavy\"], [\"d\", 1, \"heavy\"]]" site/truth.json &&
    test "$(grep -c "^[0-9]*|ann|batch|12|.*|a b:c$" site/jobs.txt)" -ge 7
'

test_expect_success 'the same seed gives the same files, also over an earlier site' '
    generate --seed 7 first && generate --seed 8 second && ! diff -rq first second &&
    generate --seed 7 second && diff -r first second
'

test_expect_success 'a real job log is not overwritten' '
    mkdir real && echo precious >real/jobs.txt &&
    test_expect_code 1 generate real && test "$(cat real/*)" = precious
'

test_expect_success 'a failed write is reported and leaves no half site' '
    (trap "" XFSZ && ulimit -f 100 && test_expect_code 1 generate cut) 2>error &&
    grep "cannot write cut/traffic.csv" error && test -z "$(ls cut)"
'

test_expect_success 'bad options are wrong usage, with the cause' '
    refuses "1 to 65536 OSTs" --osts 0 &&
    refuses "not both" --days 1 &&
    refuses "whole seconds" --step 0.5 &&
    refuses "the step must" --step 2h &&
    refuses --start --start 2026-02-30 &&
    refuses "file system" --filesystem "a,b" &&
    refuses --placement --placement random &&
    refuses "each shadow" --heavy 1 --shadows 2 &&
    refuses USER:NAME:NODES --app ann:4 &&
    refuses "job log" --app "ann:a|b:4" &&
    refuses "at least one node" --app ann:a:0 &&
    refuses twice --app ann:a:1,ann:a:1
'

test_done
