#!/usr/bin/env bash
# Prints what lctl would for the file system "fs", on which each ID has kept its rates since START.
# usage: job-stats.sh FILE, whose first line is START and the others: ID BYTES_PER_S OPENS_PER_S
# An ID of - stands for requests that carry none.
exec awk -v ms="$(date +%s%3N)" '
    function count(rate) { return sprintf("%.0f", rate * (ms / 1000 - start)) }
    NR == 1 { start = $1; next }
    { id[NR] = $1; bytes[NR] = $2; opens[NR] = $3; all_bytes += $2; all_opens += $3 }
    END {
        time = sprintf("%.3f000000", ms / 1000)
        print time "\nobdfilter.fs-OST0000.stats=\nsnapshot_time " time " secs.nsecs"
        print "write_bytes 1 samples [bytes] 1 1 " count(all_bytes)
        print "mdt.fs-MDT0000.md_stats=\nsnapshot_time " time " secs.nsecs"
        print "open " count(all_opens) " samples [reqs]"
        print "obdfilter.fs-OST0000.job_stats=\njob_stats:"
        for (i in id) if (id[i] != "-" && bytes[i] > 0) {
            print "- job_id: " id[i] "\n  snapshot_time: " time
            print "  read_bytes: { samples: 0, unit: bytes, min: 0, max: 0, sum: 0 }"
            print "  write_bytes: { samples: " count(bytes[i] / 1000) ", unit: bytes, min: 1000, max: 1000, sum: " count(bytes[i]) " }"
        }
        print "mdt.fs-MDT0000.job_stats=\njob_stats:"
        for (i in id) if (id[i] != "-" && opens[i] > 0) {
            print "- job_id: " id[i] "\n  snapshot_time: " time
            print "  open: { samples: " count(opens[i]) ", unit: reqs }"
            print "  crossdir_rename: { samples: 0, unit: reqs }"
        }
    }' "$1"
