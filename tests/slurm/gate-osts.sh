#!/usr/bin/env bash
# Stands in for `lctl get_param obdfilter.*.stats` on four OSTs: gate-osts.sh DIR.
# Each writes at the rate in DIR/rate, in bytes per microsecond, which is MB/s.
set -eu

now_us=${EPOCHREALTIME/[.,]/}
read -r rate <"$1/rate"
read -r before_us bytes 2>/dev/null <"$1/counter" || { before_us=$now_us bytes=1; }
bytes=$((bytes + rate * (now_us - before_us)))
echo "$now_us $bytes" >"$1/counter"
for ost in 0 1 2 3; do
    echo "obdfilter.scratch-OST000$ost.stats="
    echo "snapshot_time ${now_us:0:-6}.${now_us: -6} secs.usecs"
    echo "write_bytes 1 samples [bytes] 1 1 $bytes"
done
