#!/usr/bin/env bash
test_description='iogate simulate compares the policies on a simulated cluster'
. "$(dirname "$0")/../lib/setup.sh"

simulate() { iogate --state state simulate "$@"; }

# refuses MESSAGE ARG...
refuses() { test_expect_code 2 simulate "${@:2}" 2>error && grep -F -- "$1" error; }

# Three users take turns to submit four jobs of 16 nodes and an hour, every two hours.
write_trace() {
    echo '; Version: 2.2'
    echo '; UnixStartTime: 1767225600'
    for job in $(seq 0 143); do
        round=$((job / 4))
        echo "$((job + 1)) $((round * 7200)) 0 3600 16 -1 -1 16 7200 -1 1" \
            "$((round % 3 + 1)) 1 $((round % 3 + 1)) 1 1 -1 -1"
    done
}

test_expect_success '--compare gives a row for each policy, with mined and known patterns' '
    simulate --compare --seed 1 --json >rows &&
    jq -e "map(.policy) == [\"none\", \"busy\", \"licences\", \"aid\", \"default\"]" rows &&
    jq -e "all(.[]; .patterns == \"mined\" and .found_apps > 0 and .known_io_slowdown >= 1 and
        .p95_io_slowdown >= 1 and .stalled_node_hours > 0)" rows &&
    jq -e "all(.[1, 2]; .longest_delay_s | . > 0 and . <= 14400)" rows &&
    test ! -e state
'

test_expect_success 'on mined patterns, default halves the excess I/O time and costs no turnaround' '
    jq -e ".[0] as \$none | .[4] | .mean_io_slowdown - 1 < (\$none.mean_io_slowdown - 1) / 2 and
        .mean_turnaround_s < 1.01 * \$none.mean_turnaround_s" rows
'

test_expect_success 'over three seeds, default has the shortest turnaround, and at most aid a lower slowdown' '
    for seed in 2 3; do simulate --compare --seed $seed --patterns known --json || return; done >more &&
    jq -se "add | group_by(.policy) | min_by(map(.known_turnaround_s) | add)[0].policy == \"default\" and
        (sort_by(map(.known_io_slowdown) | add) | map(.[0].policy) - [\"aid\"] |
            first == \"default\" and last == \"none\")" rows more
'

test_expect_success 'a baseline runs at its best setting, or at the one given' '
    best=$(jq ".[2].known_io_slowdown" rows) &&
    for licences in 1 4 12; do
        simulate --policy licences --setting $licences --patterns known --json |
            jq -e ".[0] | .setting == $licences and .mean_io_slowdown >= $best" || return
    done
'

test_expect_success 'a seed gives the same result again, and another seed a different one' '
    simulate --patterns known --csv --seed 5 | cut -d, -f 1-8 >first &&
    simulate --patterns known --csv --seed 5 | cut -d, -f 1-8 >again &&
    simulate --patterns known --csv --seed 6 | cut -d, -f 1-8 >other &&
    test_cmp first again &&
    test -s other && ! cmp -s first other
'

test_expect_success 'the configuration counts' '
    echo "policy: {max_delay: 10m}" >short.yaml &&
    iogate --config short.yaml --state state simulate --patterns known --json |
        jq -e ".[0].mean_delay_s | . > 0 and . <= 600" &&
    jq -e ".[4].mean_delay_s > 600" rows
'

test_expect_success 'a steady background slows the jobs, and the gate still pays' '
    simulate --compare --seed 1 --background 0.4 --days 1 --patterns known --json >noisy &&
    simulate --policy none --seed 1 --days 1 --patterns known --json >quiet &&
    jq -se "add | .[0].mean_io_slowdown > .[5].mean_io_slowdown + 0.2 and
        .[4].mean_io_slowdown < .[0].mean_io_slowdown" noisy quiet
'

test_expect_success 'jobs come from an SWF trace' '
    write_trace >trace.swf &&
    simulate --compare --trace trace.swf --heavy-share 1 --json >traced &&
    jq -e "all(.[]; .jobs == 144 and .heavy_jobs == 144) and
        .[4].known_io_slowdown < .[0].known_io_slowdown" traced &&
    simulate --policy none --trace trace.swf --heavy-share 0 --patterns known --json 2>warning |
        jq -e ".[0].mean_turnaround_s == 3600" &&
    grep "no job of this workload does I/O" warning
'

test_expect_success 'a program of a trace is drawn as heavy though each name ran once' '
    { echo "JobID|User|JobName|NNodes|Start|End|State" &&
        for job in 1 2 3; do echo "$job|ann|run_$job|8|1767225600|1767229200|COMPLETED"; done; } >once &&
    simulate --policy none --trace once --heavy-share 1 --patterns none --json |
        jq -e ".[0] | .heavy_jobs == 3 and .patterns == \"none\""
'

test_expect_success 'a trace that is missing or damaged is named' '
    test_expect_code 1 simulate --trace absent.swf 2>error && grep absent.swf error &&
    sed "5s/3600/soon/" trace.swf >damaged.swf &&
    test_expect_code 1 simulate --trace damaged.swf 2>error && grep "damaged.swf.*5" error
'

test_expect_success 'wrong options are refused' '
    refuses "is not none, busy" --policy best &&
    refuses "takes no --policy" --compare --policy aid &&
    refuses "--setting is for" --setting 2 &&
    refuses "whole number" --policy licences --setting 1.5 &&
    refuses "--seed" --seed -1 &&
    refuses "--days" --days nan &&
    refuses "--background" --background 1 &&
    refuses "is not default, calm" --scenario stormy &&
    refuses "neither mined nor known" --patterns guessed &&
    refuses "is not sacct" --measure darshan &&
    refuses "neither single nor campaigns" --warm-up long &&
    refuses "gives the jobs" --trace trace.swf --days 2
'

test_done
