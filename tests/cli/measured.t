#!/usr/bin/env bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests
test_description='iogate mine where job_stats name the job'
# shellcheck source=tests/lib/setup.sh
. "$(dirname "$0")/../lib/setup.sh"
# shellcheck source=tests/lib/small-site.sh
. "$SOURCE/tests/lib/small-site.sh"

# job_stats [VARIABLE=VALUE...]: what `lctl get_param obdfilter.*.{stats,job_stats}` prints during
# six runs that write as in site_traffic. An entry expires after a minute without I/O, so each
# burst starts from zero again.
#   step      seconds between readings       counters  0 leaves out the OSTs' own counters
#   id        printf format of the run's id  hosts     ids that share a run's bytes, as with %H
#   other     bytes per second with no id    startup   bytes per second read in a run's first 30 s
#   first     1: writes only in its first 200 s  mdt       operations per second on an MDT
#   steady    1: writes all the time         slow      1: every third burst takes twice as long
job_stats() {
    local assignment options=()
    for assignment in step=5 counters=1 id=%d hosts=1 "$@"; do options+=(-v "$assignment"); done
    awk -v t="$EPOCH" -v slot="$SLOT_S" "${options[@]}" '
    function line(name, bytes) {
        printf "  %s: { samples: %d, unit: bytes, min: 1, max: 1000000, sum: %.0f }\n",
            name, bytes / 1e6, bytes
    }
    function report(ost, now,    h) {
        if (counters) {
            printf "obdfilter.scratch-OST000%d.stats=\nsnapshot_time %d.0 secs.nsecs\n", ost, now
            printf "read_bytes 1 samples [bytes] 1 1 %.0f\n", ost % 2 * all_read
            printf "write_bytes 1 samples [bytes] 1 1 %.0f\n", ost % 2 * all_written + s * other
        }
        printf "obdfilter.scratch-OST000%d.job_stats=\njob_stats:\n", ost
        for (h = 1; ost % 2 && read + written > 0 && h <= hosts; h++) {
            printf "- job_id: " id (hosts > 1 ? ".n" h : "") "\n  snapshot_time: %d\n", job, t + active
            line("read_bytes", read / hosts)
            line("write_bytes", written / hosts)
        }
    }
    BEGIN {
        for (s = 0; s <= 7 * slot; s++) {
            if (s - active > 60)
                read = written = 0
            if (!counters && s % step == 0)
                print t + s
            for (ost = 0; s % step == 0 && ost < 4; ost++)
                report(ost, t + s)
            if (mdt && s % step == 0) {
                print "mdt.scratch-MDT0000.job_stats=\njob_stats:"
                if (job)
                    printf "- job_id: %d\n  snapshot_time: %d\n  open: { samples: %d, unit: reqs }\n",
                        job, t + (s % slot > 1000 ? s - s % slot + 1000 : s), operations
                if (job) {
                    print "  samedir_rename: { samples: 0, unit: reqs }\n  crossdir_rename: { samples: 0, unit: reqs }"
                    line("read_bytes", 0)
                    line("write_bytes", 0)
                }
            }
            if (s % slot == 0)
                clock = 0
            if (s < slot || s >= 7 * slot || s % slot >= 1000)
                continue
            operations *= job == int(s / slot)
            job = int(s / slot)
            bursting = clock % 100 >= 80
            pace = slow && bursting && int(clock / 100) % 3 == 1 ? 0.5 : 1
            w = first ? (s % slot < 200) * 5e8 : (steady || bursting) * pace * 1e8
            operations += mdt
            r = (s % slot < 30) * startup
            clock += pace
            written += w; all_written += w; read += r; all_read += r
            if (w + r > 0)
                active = s + 1
        }
    }'
}

# measure STATE [VARIABLE=VALUE...]
measure() {
    job_stats "${@:2}" >"$1.txt" && iogate --state "$1" import jobs.txt "$1.txt" &&
        iogate --state "$1" mine >out && cat out
}

# near(X; TOLERANCE) for jq, and the pattern of site_traffic.
NEAR='def near($x; $t): . >= $x * (1 - $t) and . <= $x * (1 + $t);'
TRUE="$NEAR"' .[0] | .status == "validated" and .source == "measured" and .footprint == 2 and
    (.period_s | near(100; 0.01)) and (.burst_bytes | near(4e9; 0.01)) and
    (.burst_bytes_per_s | near(2e8; 0.01)) and .first_burst_s == 80 and (.peak_is_lower_bound | not)'

site_jobs 1 6 heavy >jobs.txt

test_expect_success 'the pattern is measured through expiry, and the inference agrees' '
    measure both other=1e6 &&
    apps_are both "$TRUE" &&
    grep "^job_stats measured 12 runs; 18.9% of the traffic" out &&
    grep "agrees on 2 of 2 applications: both find 1 heavy.*median error is 0.[0-9]% in period" out
'

# on_terminal STATE: mines, with the progress in `out`.
on_terminal() { script -qec "iogate --state $1 mine" /dev/null >out </dev/null; }

test_expect_success 'a later mining measures only what has changed, and agrees with a first one' '
    iogate --state both apps --all --json >scratch.json &&
    on_terminal both &&
    ! grep -a "measuring jobs" out &&
    iogate --state both apps --all --json | cmp - scratch.json &&
    awk "/^obdfilter/ { keep = !/OST0003.job_stats/ } keep" both.txt >part.txt &&
    iogate --state late import jobs.txt part.txt && iogate --state late mine &&
    iogate --state late import both.txt && on_terminal late &&
    grep -a "measuring jobs: 0 of 12" out &&
    iogate --state late apps --all --json | cmp - scratch.json
'

test_expect_success "the components of a heterogeneous job share what is under their leader's id" '
    awk -F"|" -v OFS="|" "NR == 1 { print \"JobID\", \$0 } /heavy/ {
        id = \$1; print id \"+0\", \$0; \$1 += 500; \$3 = 24; \$7 = \"partner\"; print id \"+1\", \$0 }" \
        jobs.txt >het.txt &&
    iogate --state het import het.txt both.txt && iogate --state het mine &&
    apps_are het "$NEAR map(select(.name == \"partner\"))[0] |
        .source == \"measured\" and (.burst_bytes | near(3e9; 0.01))"
'

test_expect_success 'runs that fail at once do not count against it' '
    awk -F"|" -v OFS="|" "NR == 1; /heavy/ { \$1 += 100; \$4 += 1020; \$5 = \$4 + 30; print }" jobs.txt >failed.txt &&
    iogate --state late import failed.txt && iogate --state late mine &&
    apps_are late "$TRUE and .runs == 12"
'

test_expect_success '--no-job-stats and the aid baseline only infer' '
    iogate --state both mine --no-job-stats &&
    apps_are both ".[0] | .status == \"validated\" and .source == \"inferred\"" &&
    iogate --state both mine --method aid &&
    apps_are both ".[0].source == \"inferred\""
'

test_expect_success 'job_stats clear an application that the inference blames' '
    measure blamed id=90%d &&
    test -z "$(published blamed)" &&
    grep "only the inference 1" out &&
    iogate --state blamed apps --explain --name heavy | grep "counters disagrees"
'

test_expect_success 'ids that name no job leave the inference standing' '
    measure nameless id=cp.%d &&
    grep " 100.0% of the traffic" out &&
    apps_are nameless ".[0] | .status == \"validated\" and .source == \"inferred\""
'

test_expect_success 'job_stats alone are enough' '
    measure alone counters=0 &&
    apps_are alone "$TRUE"
'

test_expect_success 'one id for each host is still one job on two OSTs' '
    echo "history: {jobid_pattern: \"%j.%H\"}" >hosts.yaml &&
    job_stats hosts=4 | iogate --config hosts.yaml --state hosts import jobs.txt - &&
    iogate --config hosts.yaml --state hosts mine &&
    apps_are hosts "$TRUE"
'

test_expect_success 'contention and a start-up read leave the pattern as it is' '
    measure stretched slow=1 startup=3e8 &&
    apps_are stretched "$TRUE and .read_share == 0 and (.startup_read_bytes | near(18e9; 0.01))"
'

test_expect_success 'a steady writer has a rate and no period' '
    measure steady steady=1 &&
    apps_are steady "$NEAR .[0] | .status == \"validated\" and .steady and .period_s == null and
        .footprint == 2 and (.burst_bytes_per_s | near(2e8; 0.01))"
'

test_expect_success 'coarse readings keep the volume, and mark the rate as a lower bound' '
    measure coarse step=30 &&
    apps_are coarse "$NEAR .[0] | .source == \"measured\" and .peak_is_lower_bound and
        (.burst_bytes | near(4e9; 0.05)) and (.period_s | near(100; 0.05))"
'

test_expect_success 'one long burst, or bursts in only a part of the run, give the mean and no period' '
    measure early first=1 &&
    apps_are early "$NEAR .[0] | .steady and (.mean_bytes_per_s | near(2e8; 0.01))" &&
    site_jobs 1 6 heavy | awk -F"|" -v OFS="|" "\$2 == \"ann\" { \$5 += 900 } \$2 != \"bob\"" >longer.txt &&
    job_stats startup=0 | sed "s/sum: \([0-9]*\)/sum: \10/" >large.txt &&
    iogate --state partly import longer.txt large.txt && iogate --state partly mine &&
    apps_are partly "$NEAR .[0] | .steady and (.mean_bytes_per_s | near(4e11 / 1900; 0.01))"
'

test_expect_success 'a pattern carries the metadata rate, and one can be heavy in that alone' '
    measure mixed mdt=50 && apps_are mixed "$TRUE and (.metadata_ops_per_s | near(50; 0.02))" &&
    { job_stats mdt=5000 counters=0 | awk "/^obdfilter/ { skip = 1 } /^mdt|^[0-9]/ { skip = 0 } !skip"; } >mdt.txt &&
    iogate --state operations import jobs.txt mdt.txt && iogate --state operations mine &&
    apps_are operations "$NEAR .[0] | .status == \"validated\" and .source == \"measured\" and
        .filesystem == \"scratch\" and .mean_bytes_per_s == 0 and (.metadata_ops_per_s | near(5000; 0.02))" &&
    test "$(iogate --state operations apps --json | jq length)" = 1
'

test_expect_success 'jobs that always overlap are measured one by one' '
    awk -F"|" -v OFS="|" "\$2 == \"ann\" { \$5 += 1100 } \$2 != \"bob\"" jobs.txt >chain.txt &&
    job_stats steady=1 counters=0 >chain-stats.txt && echo "miner: {min_runs: 3}" >three.yaml &&
    iogate --state chain import chain.txt chain-stats.txt &&
    iogate --config three.yaml --state chain mine &&
    apps_are chain "$NEAR .[0] | .status == \"validated\" and .runs == 1 and .examined_runs == 3 and
        (.mean_bytes_per_s | near(2e11 / 2100; 0.01))"
'

test_done
