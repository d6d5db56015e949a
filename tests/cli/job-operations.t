#!/usr/bin/env bash
test_description="each job's operations, from every source of job_stats"
# shellcheck disable=SC2016,SC2034 # sharness evaluates the quoted tests
. "$(dirname "$0")/../lib/setup.sh"
. "$SOURCE/tests/lib/daemon.sh"

CASES=$SOURCE/tests/data
T=1767571200

# totals_are FILTER: the jq FILTER holds for the jobs' totals, as an object by job.
totals_are() {
    iogate --state state traffic --jobs --total --json >totals.json &&
        jq -e "INDEX(.job // .lustre_id) | $1" totals.json || ! cat totals.json
}

# counters N: job 7's entry at reading N. Each reading adds 100 opens and 150 renames, and its entry
# is made anew before the last, with more opens than it had but no getattr.
counters() {
    local n=$(($1 < 4 ? $1 : 1))
    printf '%s %d\n' open $(($1 < 4 ? 100 * n : 1000)) close 0 rename $((150 * n)) getattr $(($1 < 4)) \
        samedir_rename $((100 * n)) parallel_rename_file $((100 * n)) crossdir_rename $((50 * n))
}

as_job_stats() {
    printf 'job_stats:\n- job_id: 7\n  snapshot_time: %d\n' $((T + 60 * $1))
    counters "$1" | awk '{ printf "  %s: { samples: %d, unit: reqs }\n", $1, $2 }'
}
as_lctl() { echo mdt.fs-MDT0000.job_stats= && as_job_stats "$1"; }
as_exporter() {
    counters "$1" | awk -v t=$((T + 60 * $1))000 '{ printf "lustre_job_stats_total{component=\"mdt\"," \
        "jobid=\"7\",operation=\"%s\",target=\"fs-MDT0000\"} %d %s\n", $1, $2, t }'
}
as_telegraf() {
    echo "lustre2,jobid=7,name=fs-MDT0000 $(counters "$1" | sed 's/\(.*\) \(.*\)/jobstats_\1=\2i/' |
        paste -sd,) $((T + 60 * $1))000000000"
}
as_influx_export() {
    counters "$1" | sed "s/\(.*\) \(.*\)/lustre2,jobid=7,name=fs-MDT0000 jobstats_\1=\2i $((T + 60 * $1))000000000/"
}

test_expect_success 'the jobs of a live Lustre have their known operations and requests' '
    iogate --state state import "$CASES/lustre-live/run.lctl.zst" &&
    totals_are ".[\"7\"] | .metadata_ops == 2420 and .operation == \"open\" and .write_bytes == 0" &&
    totals_are ".[\"1\"] | .write_bytes / .data_requests == 1048576 and .operation == \"write\"" &&
    totals_are ".[\"8\"].operation == \"read\" and (has(\"6\") | not)" &&
    iogate --state state import "$CASES/lustre-live/run.lctl.zst" | grep "job samples (0 new)"
'

for format in lctl exporter telegraf influx_export; do
    test_expect_success "$format: a rename counts once, and an entry that is made anew counts whole" '
        rm -rf state && for n in 1 2 3 4; do as_$format $n; done >input &&
        iogate --state state import input &&
        iogate --state state traffic --jobs --json >rows.json &&
        jq -e "map([.metadata_ops, .operation]) ==
            [[251, \"rename\"], [250, \"rename\"], [250, \"rename\"], [1150, \"open\"]]" rows.json
    '
done

for file in exporter.prom telegraf.lp same-by-lctl.txt; do
    test_expect_success "$file: a rename counts once among an MDT's operations" '
        rm -rf state && sed -E "s/ open=([0-9]+i)/ evictions=\1,open=\1/" \
            "$CASES/metadata-renames/$file" | iogate --state state import - &&
        iogate --state state traffic --metadata --json | jq -e "map(.operations) == [18000, 18000]"
    '
done

test_expect_success 'data on the MDT counts as bytes and requests, not as metadata' '
    rm -rf state && {
        as_lctl 1 &&
        echo "  write: { samples: 900, unit: usecs, min: 1, max: 9, sum: 999 }" &&
        echo "  write_bytes: { samples: 900, unit: bytes, min: 4096, max: 4096, sum: 3686400 }"
    } | iogate --state state import - &&
    totals_are ".[\"7\"] | [.write_bytes, .data_requests, .metadata_ops] == [3686400, 900, 251]"
'

test_expect_success 'an entry that is cut off is left out' '
    rm -rf state && { as_lctl 1 && as_lctl 2 | head -n 5; } | iogate --state state import - >out &&
    grep "cut short" out && totals_are ".[\"7\"].metadata_ops == 251"
'

test_expect_success 'a dump without its idle counters is read' '
    rm -rf state && { as_lctl 1 | grep -v "_rename\|samples: 0" && as_job_stats 1 | sed "1d; s/id: 7/id: 8/"; } |
        iogate --state state import - && totals_are "map(.metadata_ops) == [251, 251]"
'

test_expect_success 'iogated records the job_stats of a server that has only an MDT' '
    fresh "{sources: [{type: lustre, path: root, interval: 0.2s}], history: {flush_interval: 0.2s}}" &&
    mdt=root/proc/fs/lustre/mdt/fs-MDT0000 && mkdir -p $mdt && as_job_stats 1 >$mdt/job_stats &&
    printf "snapshot_time %d.0 secs.nsecs\nopen 1 samples [reqs]\n" "$now" >$mdt/md_stats &&
    start && wait_until 30 totals_are ".[\"7\"].metadata_ops == 251"
'

test_done
