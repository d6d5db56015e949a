#!/usr/bin/env bash
# Stands in for `lctl get_param` on one MDT and four OSTs of 500 MB/s: storage.sh DIR.
# A job makes traffic while DIR/io/JOB holds "PID MB/s OPERATIONS/s" and that process lives. The
# OSTs share out what they have. With a file DIR/job_stats, those are printed too.
set -eu
shopt -s nullglob

now_us=${EPOCHREALTIME/[.,]/}
declare -A bytes=([all]=4) operations=([all]=1) rates=()
before_us=$now_us wanted=0
# shellcheck source=/dev/null
[[ ! -f $1/storage ]] || . "$1/storage"
elapsed_us=$((now_us - before_us))
for file in "$1"/io/*; do
    read -r pid rate operation_rate <"$file" || continue
    kill -0 "$pid" 2>/dev/null || continue
    job=${file##*/}
    rates[$job]=$rate
    wanted=$((wanted + rate))
    made=$((operation_rate * elapsed_us / 1000000))
    operations[$job]=$((${operations[$job]:-0} + made))
    operations[all]=$((operations[all] + made))
done
for job in "${!rates[@]}"; do
    moved=$((rates[$job] * elapsed_us * 2000 / (wanted > 2000 ? wanted : 2000)))
    bytes[$job]=$((${bytes[$job]:-0} + moved))
    bytes[all]=$((bytes[all] + moved))
done
{ declare -p bytes operations && echo "before_us=$now_us"; } >"$1/storage"

time="${now_us:0:-6}.${now_us: -6}"
echo "$time"
for ost in 0 1 2 3; do
    printf 'obdfilter.scratch-OST000%s.stats=\nsnapshot_time %s secs.usecs\n' "$ost" "$time"
    echo "write_bytes 1 samples [bytes] 1 1 $((bytes[all] / 4))"
done
printf 'mdt.scratch-MDT0000.md_stats=\nsnapshot_time %s secs.usecs\n' "$time"
echo "open ${operations[all]} samples [reqs]"
[[ -f $1/job_stats ]] || exit 0
entry() { printf -- '- job_id: %s\n  snapshot_time: %s\n  %s\n' "$1" "$time" "$2"; }
for ost in 0 1 2 3; do
    printf 'obdfilter.scratch-OST000%s.job_stats=\njob_stats:\n' "$ost"
    for job in "${!bytes[@]}"; do
        [[ $job == all || ${bytes[$job]} == 0 ]] || entry "$job" \
            "write_bytes: { samples: 1, unit: bytes, min: 1, max: 1, sum: $((bytes[$job] / 4)) }"
    done
done
printf 'mdt.scratch-MDT0000.job_stats=\njob_stats:\n'
for job in "${!operations[@]}"; do
    [[ $job == all || ${operations[$job]} == 0 ]] ||
        entry "$job" "open: { samples: ${operations[$job]}, unit: reqs }"
done
