#!/usr/bin/env bash
# shellcheck disable=SC2016
test_description='iogate assess'
# shellcheck source=tests/lib/setup.sh
. "$(dirname "$0")/../lib/setup.sh"
# shellcheck source=tests/lib/small-site.sh
. "$SOURCE/tests/lib/small-site.sh"

mkdir tmp
export TZ=UTC TMPDIR=$PWD/tmp IOGATE_STATE=$PWD/own

# log BYTES [QUEUED_S]: every four hours ann starts eight jobs that each write that much in an hour.
log() {
    awk -v t="$EPOCH" -v bytes="$1" -v queued="${2:-14400}" 'BEGIN {
        print "JobID|JobIDRaw|User|NNodes|Submit|Start|End|State|JobName|TRESUsageInTot|TRESUsageOutTot"
        for (id = 1; id <= 96; id++) {
            s = t + int((id - 1) / 8) * 14400
            printf "%d|%d|ann|16|%d|%d|%d|COMPLETED|run_%d\033[2J||\n", id, id, s - queued, s, s + 3600, id
            printf "%d.batch|%d.batch||16||%d|%d|COMPLETED|batch|fs/disk=0|fs/disk=%.0f\n", id, id, s, s + 3600, bytes
        }
    }'
}
says() { tr -s ' \n' ' ' <out | grep -F -- "$1" >/dev/null || ! cat out; }

test_expect_success 'jobs that collide on slow storage: it would help, on one screen' '
    log 2e12 >heavy.txt && iogate assess --capacity 8GB/s heavy.txt >out &&
    says "Verdict It would help" && says "ann moved 100% (run_" && says "192 TB" && says "known of 92% of" &&
    test "$(wc -l <out)" -le 24 && test "$(wc -L <out)" -le 100 && ! grep "$(printf "\033")" out &&
    test ! -e own && test -z "$(ls tmp)"
'

test_expect_success 'waits leave nodes idle only where no job was queued' '
    iogate assess --capacity 8GB/s --json heavy.txt | jq -e ".[0] | .idled_node_hours / .waited_node_hours | . > 0.04 and . < 0.06" &&
    log 2e12 0 >unqueued.txt &&
    iogate assess --capacity 8GB/s --json unqueued.txt | jq -e ".[0] | .idled_node_hours == .waited_node_hours and .delayed_jobs > 0"
'

test_expect_success 'the same jobs on fast storage: it would not' '
    iogate assess --capacity 500GB/s heavy.txt >out && says "It would not help here" && says "Leave the gate out"
'

test_expect_success 'where only light jobs collide, neither it nor replay says that all is well' '
    log 2e11 >small.txt && iogate assess --state small --capacity 200MB/s small.txt >out &&
    says "No single job was heavy" && says "Light jobs can still wait" &&
    iogate --state small replay --policy none --capacity 200MB/s 2>err && grep "light jobs stalled each other" err &&
    iogate --state small replay --policy none --capacity 500GB/s 2>err && ! grep stalled err
'

test_expect_success 'where the capacity is a guess, it gives the range and the way to settle it' '
    iogate assess heavy.txt >out && says "is a guess" && says "--capacity" &&
    iogate assess --json heavy.txt | jq -e "length == 3 and all(.capacity_is_guessed) and
        .[0].capacity_bytes_per_s < .[2].capacity_bytes_per_s and .[0].stalled_node_hours > .[2].stalled_node_hours"
'

test_expect_success 'a log without bytes gets no verdict, but the way to one' '
    site_jobs 1 8 flow >jobs.txt && iogate assess jobs.txt >out && says "Cannot tell" && says JobAcctGatherType
'

test_expect_success 'with counters it mines, from a folder too, and keeps a state that was named' '
    mkdir site && mv jobs.txt site && site_traffic 8 >site/traffic.csv && echo hello >site/README &&
    iogate --state kept assess site >out 2>err && grep "without 1 of the 3 files" err &&
    says "would not have helped" && says "(flow)" && says "38% of the heavy applications" &&
    iogate --state kept apps | grep flow && iogate --state kept assess >again && test_cmp out again
'

test_expect_success 'traffic that no job explains gives no "no"' '
    awk -v t="$EPOCH" "BEGIN { print \"time,target,read_bytes,write_bytes\"
        for (s = 0; s < 172800; s += 300) printf \"%d,fs-OST0000,0,%.0f\n\", t + s, s * 4.9e8 }" >busy.csv &&
    log 1e9 >light.txt && iogate assess light.txt busy.csv >out &&
    says "Cannot tell yet" && says "100% of the servers" && says "kept the storage busy"
'

test_expect_success 'nor does a simulation that shows less slowdown than was measured' '
    iogate generate --osts 8 --days 1 --heavy 12 --light 20 crowded &&
    iogate assess --capacity 40GB/s crowded/jobs.txt crowded/traffic.csv >out && says "Cannot tell yet"
'

test_expect_success 'a file that cannot be read stops it, as does a missing sacct' '
    test_expect_code 1 iogate assess site/README 2>err && grep README err &&
    test_expect_code 1 env PATH=/nowhere "$BUILD/iogate" assess 2>err && grep sacct err &&
    test_expect_code 2 iogate assess --capacity 5 heavy.txt && test -z "$(ls tmp)"
'

test_expect_success 'it leaves nothing behind when it is stopped' '
    mkfifo slow && { iogate assess slow & } && pid=$! &&
    wait_until 60 compgen -G "tmp/*/knowledge.db" && kill "$pid" && ! wait "$pid" && test -z "$(ls tmp)"
'

test_expect_success 'a "no" that rests on a guess names the option that settles it' '
    log 1e5 >light.txt && iogate assess light.txt >out && says "would not help" && says "--capacity RATE"
'

test_expect_success 'no figure is rounded to nothing, here or in the report' '
    { log 2e12 | sed 33q && awk -v t="$EPOCH" "BEGIN { for (id = 101; id <= 3100; id++) {
        printf \"%d|%d|bob%d|1|%d|%d|%d|COMPLETED|idle||\n\", id, id, id, t, t, t + 172800
        printf \"%d.batch|%d.batch||1||%d|%d|COMPLETED|batch|fs/disk=0|fs/disk=9\n\", id, id, t, t + 172800
    } }"; } >diluted.txt &&
    iogate --state diluted assess --capacity 12GB/s diluted.txt >out &&
    says "Mean turnaround would hardly change" && says "none of the light jobs" && ! grep -e " 0%" -e bob out &&
    iogate --state diluted report --output - | grep -A 2 "<td>bob" | grep "under 0.01%" &&
    sed 3q light.txt | iogate assess - >out && says "there is nothing to gain"
'

test_expect_success 'a few jobs, or a few hours, get no firm verdict' '
    sed "34,177d" heavy.txt >few.txt && iogate --state few assess --capacity 8GB/s few.txt >out &&
    says "too short to rely on. Over its 24 jobs in 1d21h, gating would have helped" && says "more history" &&
    iogate --state few report --output - | grep "<blockquote>.*too short" &&
    sed 113q light.txt | sed "s/$((EPOCH + 86400))/$((EPOCH + 82800))/; s/$((EPOCH + 90000))/$((EPOCH + 86399))/" >brief.txt &&
    iogate assess brief.txt >out && says "too short to rely on. Over its 56 jobs in 23h59m" && says "more history" &&
    iogate assess --json brief.txt | jq -e "all(.history_is_short and .verdict == \"no\")" &&
    iogate assess --json light.txt | jq -e "all(.history_is_short == false)"
'

test_expect_success 'a long name is cut between characters, and an empty one is left out' '
    sed "s/run_[^|]*/模拟计算模拟计算模拟计算模拟计算/" light.txt | iogate assess - >out &&
    says "(模拟计算模拟计算模拟计+)" &&
    sed "s/run_[^|]*//" light.txt | iogate assess - >out && says "ann moved 100%."
'

test_expect_success 'a wrong option points to the help of assess' '
    test_expect_code 2 iogate assess --since banana 2>err && grep "iogate assess --help" err &&
    test_expect_code 2 iogate assess --timezone Mars light.txt 2>err && grep "iogate assess --help" err
'

test_done
