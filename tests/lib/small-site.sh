# A site of four OSTs whose truth is known exactly, for the tests of mining.
# shellcheck shell=bash

EPOCH=1767571200
SLOT_S=2000 # run I starts at EPOCH + I * SLOT_S and lasts 1000 s

# site_jobs FIRST LAST NAME [NODES]: runs FIRST to LAST of ann's application, each followed by a
# light job. In NAME, %d is the number of the run; NODES is an awk expression of that number, i.
site_jobs() {
    awk -v t="$EPOCH" -v slot="$SLOT_S" -v first="$1" -v last="$2" -v name="$3" 'BEGIN {
        print "JobIDRaw|User|NNodes|Start|End|State|JobName"
        for (i = first; i <= last; i++) {
            s = t + i * slot
            printf "%d|ann|%d|%d|%d|COMPLETED|%s\n", i, '"${4:-8}"', s, s + 1000, sprintf(name, i)
            printf "%d|bob|1|%d|%d|COMPLETED|light\n", i + 1000, s + 1100, s + 1900
        }
    }'
}

# site_traffic LAST_HEAVY [LAST]: runs 1 to LAST_HEAVY write 4 GB in 20 s to two OSTs, every 100 s.
# The counters go on until after run LAST.
site_traffic() {
    awk -v t="$EPOCH" -v slot="$SLOT_S" -v heavy="$1" -v last="${2:-$1}" 'BEGIN {
        print "time,target,read_bytes,write_bytes"
        for (s = 0; s <= (last + 1) * slot; s += 5) {
            for (o = 0; o < 4; o++)
                printf "%d,scratch-OST000%d,0,%.0f\n", t + s, o, o % 2 * bytes
            if (s >= slot && s < (heavy + 1) * slot && s % slot < 1000 && s % 100 >= 80)
                bytes += 5e8
        }
    }'
}

# apps_are STATE FILTER: the jq FILTER holds for the list of all applications of ann.
apps_are() {
    iogate --state "$1" apps --all --user ann --json >listed.json
    jq -e "$2" listed.json || ! cat listed.json
}

# published STATE: the names and node counts in the snapshot.
published() {
    sed -n 's/^pattern.*\tname=\([^\t]*\)\tnodes=\([0-9]*\)\t.*/\1:\2/p' "$1/snapshot" | paste -sd ' '
}
