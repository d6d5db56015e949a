#!/usr/bin/env bash
test_description='calibrate and replay, on the logs of a simulated site whose slowdowns are known'
. "$(dirname "$0")/../lib/setup.sh"

export TZ=UTC
site() { iogate --state state "$@"; }
# holds FILTER COMMAND...
holds() { site "${@:2}" --json >out && jq -e "$1" out >/dev/null; }
is_calibrated() { grep -q '^calibration' state/control; }

# mark STATE CONDITION: journals "delay" for the runs that meet an awk condition on their id and
# true slowdown, and "run" for the others.
mark() {
    mkdir "$1" && cp state/knowledge.db "$1" &&
        site jobs --csv | awk -F, 'NR == FNR { truth[$1] = $2; next }
            FNR > 1 && $1 in truth { id = $1; slowdown = truth[id]
                print id, $5 + 1, ('"$2"') ? "delay" : "run" }' truth.csv - |
        "$BUILD/tests/helpers/journal-starts" "$1"
}

test_expect_success 'with nothing to go on, each command says what to do' '
    test_expect_code 1 site calibrate 2>err && grep "iogate mine" err &&
    test_expect_code 1 site replay 2>err && grep "iogate mine" err &&
    test_expect_code 1 site replay --decisions 2>err && grep "advise mode" err &&
    test ! -e state
'

test_expect_success 'wrong usage' '
    test_expect_code 2 site calibrate --show nothing &&
    test_expect_code 2 site calibrate --max-slowdown 0.5 &&
    test_expect_code 2 site calibrate --from yesterday &&
    test_expect_code 2 site replay --policy best &&
    test_expect_code 2 site replay --nodes 0 &&
    test_expect_code 2 site replay --decisions --policy aid
'

test_expect_success 'the site is imported, with its true patterns' '
    "$BUILD/tests/helpers/contended-site" default 2 3 state &&
    site import jobs.txt traffic.csv && rm traffic.csv
'

test_expect_success 'the measured slowdowns are within a factor of 1.5 of the true ones' '
    site calibrate --dry-run --show runs --csv >runs.csv &&
    awk -F, "NR == FNR { truth[\$1] = \$2; next }
        FNR > 1 { runs++; near += \$11 && \$11 > truth[\$1] / 1.5 && \$11 < truth[\$1] * 1.5 }
        END { print near, runs; exit !(runs > 40 && near > 0.8 * runs) }" truth.csv runs.csv &&
    test ! -e state/control
'

test_expect_success 'a calibration is stored, and outlasts reload and mode' '
    holds ".[0] | .verdict == \"better\" and .error > 0 and .error < .default_error" calibrate &&
    grep "^weight" state/control >before &&
    site reload && site mode enforce &&
    grep "^weight" state/control | test_cmp before - &&
    echo "load: {bands: 8}" >coarse.yaml &&
    site --config coarse.yaml reload 2>&1 | grep "calibration is for 16 bands" &&
    site reload
'

test_expect_success 'a higher impact factor gives higher limits' '
    echo "policy: {aid: {impact_factor: 2}}" >lax.yaml &&
    site calibrate --dry-run --show limits --json >strict &&
    site --config lax.yaml calibrate --dry-run --show limits --json |
        jq -e --slurpfile strict strict \
            "length == 9 and ([., \$strict[0]] | transpose | all(.[0].limit > .[1].limit))"
'

test_expect_success 'too short a range is refused, and the calibration stays until --reset' '
    late=$(sed 1d runs.csv | cut -d, -f5 | sort -n | tail -n 10 | head -n 1) &&
    test_expect_code 1 site calibrate --from "$late" 2>err &&
    grep "nothing changed: a fit needs 40 .* has 10 (of 10 in the range)" err &&
    is_calibrated && site calibrate --reset && ! is_calibrated
'

test_expect_success 'replay estimates every policy, and with none it matches the truth' '
    true_mean=$(awk -F, "NR > 1 { sum += \$2 } END { print sum / (NR - 1) }" truth.csv) &&
    holds "map(.policy) == [\"none\", \"busy\", \"licences\", \"aid\", \"default\"] and
        all(.basis == \"estimate\") and .[0].delayed_jobs == 0 and
        (.[0].mean_io_slowdown / $true_mean - 1 | fabs) < 0.25" replay 2>err &&
    grep "these are estimates" err && ! grep distrust err
'

test_expect_success 'with a wrong capacity it says not to trust the estimate' '
    echo "load: {ost_capacity: 5GB/s}" >wrong.yaml &&
    site --config wrong.yaml replay --policy none 2>&1 | grep "distrust the estimates"
'

test_expect_success 'a learned capacity counts as that same one configured, with no iogated running' '
    ost=$(site query --json "SELECT min(target) AS t, filesystem FROM targets" |
        jq -r ".[0] | [.t, \"peak\", .filesystem] | @csv") &&
    cp -r state learned && sqlite3 learned/knowledge.db "INSERT INTO finding VALUES ($ost, 2e9, 0)" &&
    iogate --state learned replay --policy none --csv >learned.csv 2>err && ! grep "only assumed" err &&
    echo "load: {ost_capacity: 2GB/s}" >given.yaml &&
    site --config given.yaml replay --policy none --csv >given.csv && cmp learned.csv given.csv
'

test_expect_success 'it says so too where the slowdown is small, but the simulation misses most of it' '
    iogate generate --seed 77 --days 2 --osts 16 --light 20 mild &&
    iogate --state mild import mild/jobs.txt mild/traffic.csv && iogate --state mild mine &&
    iogate --state mild replay --policy none 2>&1 | grep "under half of the measured excess"
'

# The longest that a user's jobs waited with none of them starting. A wait for nodes adds to it.
# shellcheck disable=SC2016,SC2034 # jq's variables, for the test below
LONGEST_STANDSTILL='([group_by(.user)[] | map({arrival, start: (.arrival + .delay_s)}) |
    sort_by(.start) | . as $jobs | keys[] |
    $jobs[.].start - ([$jobs[.].arrival, $jobs[:.][].start] | max)] | max)'

test_expect_success 'it lists who would have waited, no campaign standing still past the maximum' '
    echo "policy: {max_delay: 10m, aid: {impact_factor: 1.1}}" >tight.yaml &&
    waited=$(site --config tight.yaml replay --policy aid --json | jq ".[1].delayed_jobs") &&
    holds "length == $waited and length > 0 and $LONGEST_STANDSTILL <= 720" \
        --config tight.yaml replay --policy aid --jobs &&
    jq -r ".[] | select(.cause != \"slow-start\").id" out >ids && test -s ids &&
    cut -d, -f1 runs.csv >heavy && ! grep -vxFf heavy ids
'

test_expect_success 'the jobs of an exempt reservation would not have waited' '
    mkdir course && cp state/knowledge.db course &&
    sqlite3 course/knowledge.db "UPDATE job SET reservation = '\''course'\''" &&
    iogate --state course replay --jobs --json | jq -e "length > 0" &&
    echo "policy: {exempt: {reservations: [course]}}" >course.yaml &&
    iogate --config course.yaml --state course replay --jobs --json 2>err | jq -e "length == 0" &&
    grep "no job would have waited" err
'

test_expect_success 'a capacity that is given counts as that same one configured' '
    site replay --policy none --capacity 64GB/s --csv | cmp - given.csv
'

test_expect_success 'it says how much traffic is unexplained, and does not agree when that fills the OSTs' '
    holds ".[0].unexplained_share | . >= 0 and . < 0.1" replay --policy none 2>err && grep "is unexplained" err &&
    awk -F, -v OFS=, "NR > 1 { from = 1767571200 + 86400; t = \$1 < from ? 0 : \$1 - from
        \$4 = sprintf(\"%.0f\", \$4 + 4e8 * (t < 7200 ? t : 7200)) } 1" mild/traffic.csv >flood.csv &&
    iogate --state flooded import mild/jobs.txt flood.csv && iogate --state flooded mine &&
    iogate --state flooded replay --policy none 2>err &&
    grep "for 2h unexplained traffic kept the OSTs busy.*distrust" err && ! grep "as a check" err
'

test_expect_success 'a job of a year is replayed, one that ends in 2106 is named, and the report stays' '
    cp -r mild future &&
    cat >future.txt <<END &&
JobID|User|JobName|NNodes|Start|End|State
77776|ann|long|1|1767571300|1799971300|COMPLETED
77777|ann|endless|1|1767571300|4294967000|COMPLETED
END
    iogate --state future import future.txt &&
    jobs=$(iogate --state mild replay --policy default --json | jq ".[1].jobs") &&
    iogate --state future replay --policy default --json 2>err | jq -e ".[1].jobs == $jobs + 1" &&
    grep "left out 1 job.*77777" err &&
    iogate --state future report --output - | grep "to 2026-01-0[67]"
'

# Jobs with serial names that write 1 GB/s each for an hour: one alone, then eight at a time.
write_sacct() {
    echo "JobID|User|JobName|NNodes|Start|End|State|TRESUsageOutTot"
    for job in $(seq 80); do
        wave=$(((job + 6) / 8)) && start=$((1767571200 + wave * 20000))
        echo "$job|ann|run_$job|4|$start|$((start + 3600))|COMPLETED|"
        echo "$job.batch||batch|1|$start|$((start + 3600))|COMPLETED|fs/disk=3600000000000"
    done
}

test_expect_success 'a site with only the bytes of sacct is replayed, by the forecast' '
    write_sacct >steps.txt && iogate --state bare import steps.txt &&
    echo "policy: {slow_start: 0}" >forecast.yaml &&
    iogate --config forecast.yaml --state bare replay --policy default --capacity 8GB/s --json 2>err |
        jq -e ".[0].heavy_jobs == 80 and .[0].mean_io_slowdown > 2 and .[1].delayed_jobs > 0 and
            .[1].saved_node_hours > 0 and .[0].unexplained_share == null" &&
    grep "of 80 of them only the bytes are known" err && ! grep "only assumed" err &&
    iogate --state bare replay --policy none 2>&1 | grep "only assumed to deliver 16.0 GB/s"
'

test_expect_success 'bytes that the servers never saw slow nobody' '
    { echo time,target,read_bytes,write_bytes &&
        seq -f "%.0f,scratch-OST0000,0,0" 1767571200 300 1767780000; } >idle.csv &&
    iogate --state bare import idle.csv &&
    iogate --state bare replay --policy none --json | jq -e ".[0] | (.stalled_node_hours | floor) == 0 and .unexplained_share == 0"
'

test_expect_success 'a cluster smaller than a job is warned of' '
    site replay --policy none --nodes 200 2>&1 | grep "nodes 200 is too few"
'

test_expect_success 'a smaller cluster lengthens turnaround' '
    roomy=$(site replay --policy none --requeue --json | jq ".[0].mean_turnaround_s") &&
    holds ".[0].mean_turnaround_s > 2 * $roomy" replay --policy none --requeue --nodes 512
'

test_expect_success 'good advice is borne out' '
    mark wise "slowdown > 2" &&
    iogate --state wise replay --decisions --json 2>err |
        jq -e ".[1].decision == \"delay\" and .[1].mean_io_slowdown > .[0].mean_io_slowdown + 1" &&
    grep "really ran slower" err &&
    iogate --state wise replay --decisions --jobs --csv >judged.csv &&
    test "$(wc -l <judged.csv)" = "$(wc -l <runs.csv)"
'

test_expect_success 'bad advice is not, and too little of it proves nothing' '
    mark foolish "slowdown < 2" &&
    iogate --state foolish replay --decisions 2>&1 | grep "did not run clearly slower" &&
    mark silent 0 &&
    iogate --state silent replay --decisions 2>&1 | grep "too early to tell"
'

test_expect_success 'a decision about an earlier job with the same id is not paired' '
    mkdir reused && cp state/knowledge.db reused &&
    awk -F, "NR == 2 { print \$1, \$5 - 86400, \"delay\" }" runs.csv |
        "$BUILD/tests/helpers/journal-starts" reused &&
    iogate --state reused replay --decisions --json 2>err | jq -e "map(.runs) | unique == [0]" &&
    grep "1 of the 1 recorded starts match no finished run" err
'

test_expect_success 'trends reads the runs, and status knows a calibration of an earlier regime' '
    holds "length > 40 and all(.fraction_of_peak | . > 0 and . <= 1)" trends --show averages &&
    holds "any(.attribute == \"cf_bw\" and .r > 0 and .p < 0.01)" trends --show correlations &&
    site calibrate && holds "any(.item == \"calibration\" and .state == \"ok\")" status &&
    sqlite3 state/knowledge.db "REPLACE INTO property VALUES (\"regime_s\", $(date +%s))" &&
    site status | grep "out of date" &&
    test_expect_code 1 site calibrate 2>err && grep "current regime" err
'

test_done
