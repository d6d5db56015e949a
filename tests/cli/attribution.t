#!/usr/bin/env bash
# shellcheck disable=SC2016
test_description='the attribution method: its figures, its rules, and the days that it keeps'
# shellcheck source=tests/lib/setup.sh
. "$(dirname "$0")/../lib/setup.sh"

# mine STATE FILE...: imports and mines them, and leaves all applications in STATE.json.
mine() {
    local state=$1
    shift
    iogate --state "$state" import "$@" && iogate --state "$state" mine &&
        iogate --state "$state" apps --all --json >"$state.json"
}

# scores STATE TRUTH CONDITION
scores() {
    "$SOURCE/contrib/bench/score.py" "$2" <"$1.json" | tee score && jq -e "$3" score
}
exact='([.period_s, .burst_bytes, .footprint] | max <= 0.1)'

# app STATE NAME CONDITION, in which `near(N)` is true within 10%.
app() {
    jq --arg name "$2" '.[] | select(.name == $name)' "$1.json" | tee app &&
        jq -es "def near(\$n): . / \$n - 1 | fabs < 0.1; .[0] | $3" app
}

explains() {
    iogate --state "$1" apps --explain --name "$2" | tr -s '\n ' ' ' | tee explanation &&
        grep -E "$3" explanation
}

every() {
    awk -F, -v step="$1" 'NR == 1 || $1 % step == 0'
}

# bursts_every PERIOD STEP: seven hour-long runs write 1000 GB in 10 s, always to the same OSTs.
bursts_every() {
    awk -v period="$1" -v step="$2" 'BEGIN {
        t = 1767571200
        print "JobIDRaw|User|NNodes|Start|End|State|JobName" >"jobs.txt"
        print "time,target,read_bytes,write_bytes" >"traffic.csv"
        for (s = 0; s <= 8 * 14007; s++) {
            into = s < 14007 ? -1 : s % 14007
            if (into == 0)
                printf "%d|ann|8|%d|%d|COMPLETED|quick\n", s, t + s, t + s + 3600 >"jobs.txt"
            for (o = 0; s % step == 0 && o < 8; o++)
                printf "%d,scratch-OST%04x,0,%.0f\n", t + s, o, bytes >"traffic.csv"
            if (into >= 0 && into < 3600 && into % period >= period - 10)
                bytes += 100e9 / 8
        }
    }' && mine "p$1-s$2" jobs.txt traffic.csv
}

stamps() {
    sqlite3 "$1/knowledge.db" 'SELECT slice, stamp, rowid FROM digest ORDER BY slice'
}

calm=$SHARED/data/synthetic/calm
crowded=$SHARED/data/synthetic/crowded

test_expect_success SHARED 'calm: eleven of twelve heavy applications, and no innocent one' '
    mine calm "$calm/jobs.txt" "$calm/traffic.csv.zst" &&
    scores calm "$calm/truth.json" ".found >= 11 and .innocent == 0 and $exact"
'

test_expect_success SHARED 'calm: sizes that come in turn make one pattern' '
    app calm ior_b "(.period_s | near(116)) and (.burst_bytes | near(40e9))" &&
    app calm ior_c "(.period_s | near(115)) and (.burst_bytes | near(37.3e9))"
'

test_expect_success SHARED 'crowded: nine in ten' '
    mine crowded "$crowded/jobs.txt" "$crowded/traffic.csv.zst" &&
    scores crowded "$crowded/truth.json" ".found >= 27 and .innocent == 0 and $exact"
'

test_expect_success SHARED 'calm in one-minute samples' '
    zstd -dc "$calm/traffic.csv.zst" | every 60 >minutes.csv &&
    mine minutes "$calm/jobs.txt" minutes.csv &&
    scores minutes "$calm/truth.json" ".found >= 10 and .innocent == 0 and $exact"
'

test_expect_success 'a calm site of 96 OSTs, with scattered bursts' '
    iogate generate --seed 21 --osts 96 --step 15 --placement scattered wide-site &&
    mine wide wide-site/jobs.txt wide-site/traffic.csv &&
    scores wide wide-site/truth.json ".found >= 10 and .innocent == 0 and $exact"
'

test_expect_success 'on a crowded site, no job is blamed for the one that it runs inside' '
    iogate generate --seed 515 --heavy 30 --shadows 30 --step 15 --light 100 shadowed-site &&
    mine shadowed shadowed-site/jobs.txt shadowed-site/traffic.csv &&
    scores shadowed shadowed-site/truth.json ".found >= 24 and .innocent == 0"
'

test_expect_success 'readers, start-up reads, streams and alternating sizes' '
    iogate generate --seed 22 --days 4 --step 10 --osts 24 --placement scattered --heavy 0 \
        --one-offs 12 --readers 2 --loaders 2 --streamers 2 --alternators 2 site &&
    mine kinds site/jobs.txt site/traffic.csv &&
    scores kinds site/truth.json ".found == 8 and .innocent == 0 and $exact" &&
    jq -e --slurpfile apps kinds.json "map(select(.footprint and .kind != \"one-off\")) | all(
        . as \$true | \$apps[0][] | select(.name == \$true.name) |
        def near(\$n): (. // 0) - \$n | fabs <= 0.15 * \$n;
        (.burst_bytes | near(\$true.burst_bytes)) and (.period_s | near(\$true.period_s)) and
        (.burst_bytes_per_s | near(\$true.burst_bytes_per_s)) and
        (.startup_read_bytes | near(\$true.startup_read_bytes // 0)) and
        .steady == (\$true.kind == \"streamer\") and (.read_share == 1) == (\$true.kind == \"reader\"))
    " site/truth.json
'

test_expect_success 'a daily run reduces only what is new, and agrees with mining from scratch' '
    awk -F, "NR == 1 || \$1 <= 1767571200 + 3.5 * 86400" site/traffic.csv >early.csv &&
    mine daily site/jobs.txt early.csv &&
    stamps daily >before &&
    mine daily site/traffic.csv &&
    test_cmp kinds.json daily.json &&
    stamps daily >after &&
    test "$(head -2 before)" = "$(head -2 after)" &&
    test "$(tail -1 before)" != "$(tail -1 after)"
'

test_expect_success 'samples that arrive late bring their day up to date' '
    awk -F, "NR == 1 || \$1 < 1767571200 + 90000 || \$1 > 1767571200 + 160000" \
        site/traffic.csv >holed.csv &&
    mine late site/jobs.txt holed.csv &&
    ! cmp kinds.json late.json &&
    mine late site/traffic.csv &&
    test_cmp kinds.json late.json
'

test_expect_success 'a kept day that is damaged or missing is made again' '
    sqlite3 daily/knowledge.db "UPDATE digest SET data = substr(data, 37) WHERE slice % 2;
        DELETE FROM digest WHERE slice % 4 = 0" &&
    mine daily site/jobs.txt &&
    test_cmp kinds.json daily.json
'

test_expect_success 'the result does not depend on the threads' '
    for threads in 1 5; do
        sqlite3 daily/knowledge.db "DELETE FROM digest" &&
        iogate --state daily mine --threads $threads &&
        iogate --state daily apps --all --json | test_cmp kinds.json - || return 1
    done
'

test_expect_success 'short bursts in short samples are measured in full' '
    bursts_every 80 2 &&
    app p80-s2 quick "(.period_s | near(80)) and (.burst_bytes | near(1000e9)) and
        (.burst_bytes_per_s | near(100e9)) and (.first_burst_s | near(70)) and
        .peak_is_lower_bound == false"
'

test_expect_success 'one-minute samples give the volume, and a lower bound on the peak' '
    bursts_every 300 60 &&
    app p300-s60 quick "(.period_s | near(300)) and (.burst_bytes | near(1000e9)) and
        .peak_is_lower_bound" &&
    explains p300-s60 quick "lower bound"
'

test_expect_success 'a period under two samples is never reported, nor its alias' '
    for period in 45 70 80 90 100 110; do
        bursts_every $period 60 &&
        app p$period-s60 quick "(.period_s // 0) == 0 and (.status == \"light\" or
            .steady and .peak_is_lower_bound and .burst_bytes_per_s < 1100e9 / $period and
            (.burst_bytes // 0) < 1100e9)" || return 1
    done &&
    app p80-s60 quick ".burst_bytes_per_s | near(12.5e9)" &&
    app p45-s60 quick ".burst_bytes_per_s | near(22.2e9)"
'

test_expect_success 'untidy applications are found' '
    /usr/bin/python3 "$SOURCE/tests/helpers/rough_site.py" 1 5 &&
    printf "filesystems:\n  - name: scratch\n    pools:\n      - {name: fast, osts: 16-23}\n" >pools.yaml &&
    iogate --state rough import jobs.txt traffic.csv &&
    iogate --config pools.yaml --state rough mine &&
    iogate --state rough apps --all --json >rough.json &&
    app rough noisy "(.period_s | near(300)) and (.burst_bytes | near(63e9))" &&
    app rough jittery "(.period_s | near(300)) and (.burst_bytes | near(48e9))" &&
    app rough slow-start "(.period_s | near(300)) and .first_burst_s > 370" &&
    app rough uneven "(.burst_bytes | near(96e9)) and .footprint == 24" &&
    app rough irregular ".steady and (.burst_bytes_per_s / 74e6 - 1 | fabs < 0.2)"
'

test_expect_success 'a burst that tails off, or whose OSTs start apart, is measured whole' '
    app rough tailing "(.period_s | near(300)) and (.burst_bytes | near(34e9)) and .footprint == 8" &&
    app rough ragged "(.period_s | near(300)) and (.burst_bytes | near(33.6e9)) and .footprint == 16" &&
    explains rough ragged "fragments: "
'

test_expect_success 'runs that fail at once do not count against a pattern' '
    app rough false-starts ".status == \"validated\" and .runs == 32 and .examined_runs == 8"
'

test_expect_success 'a job is not blamed for a stream that only starts with it' '
    app rough same-clock ".status == \"light\"" &&
    explains rough same-clock "not seen to end when the runs do"
'

test_expect_success 'the pool is learned' '
    app rough pooled ".pool == \"fast\" and .filesystem == \"scratch\"" &&
    app rough jittery "(.pool // \"\") == \"\""
'

test_expect_success 'so is one that Lustre reports, the smallest that fits' '
    printf "Pool: scratch.all\n" >pools.txt && printf "scratch-OST%04x_UUID\n" $(seq 0 23) >>pools.txt &&
    printf "Pool: scratch.ssd\n" >>pools.txt && printf "scratch-OST%04x_UUID\n" $(seq 16 23) >>pools.txt &&
    mine rough pools.txt &&
    app rough pooled ".pool == \"ssd\""
'

test_expect_success 'a pattern is that of one task, whether or not an array bursts in step' '
    app rough in-step "(.period_s | near(300)) and (.burst_bytes | near(26.4e9))" &&
    app rough staggered "(.period_s | near(300)) and (.burst_bytes | near(38.4e9))"
'

test_expect_success 'jobs in, around or beside a heavy one are spared' '
    app rough host ".status == \"validated\" and .confidence > 0.99" &&
    for name in inside same-start same-end around always; do
        app rough $name ".status == \"light\"" || return 1
    done &&
    explains rough host "in 8 of 8 examined runs.*chance: " &&
    explains rough inside "before their start or after their end"
'

test_expect_success 'of two that always start and end together, neither is blamed' '
    app rough twin-a ".status == \"light\"" &&
    app rough twin-b ".status == \"light\"" &&
    explains rough twin-a "twin-b .8 nodes. explains that as well"
'

test_done
