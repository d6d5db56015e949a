#!/usr/bin/env bash
# shellcheck disable=SC2016
test_description='collection, probe, top, throttle and the gate, on a live Lustre under a private Slurm'
# shellcheck source=tests/lib/setup.sh
. "$(dirname "$0")/../lib/setup.sh"
# shellcheck source=tests/lustre/lib.sh
. "$SOURCE/tests/lustre/lib.sh"

CLUSTER_NODES=1
CLUSTER_CPUS=4
# A site's own jobs may have entries in job_stats, so ours get ids that none of those is likely to have.
FIRST_JOB=$((60000000 + RANDOM * 100))

# Once a second, so that the polling leaves a small server time for its work.
poll() { "$@" || { sleep 1 && false; }; }
eventually() { wait_until "$PATIENCE_S" poll "$@"; }
# holds FILTER ARGUMENT...: of iogate's listing.
holds() { cluster_iogate "${@:2}" --json 2>/dev/null | tee listed | jq -e "$1" >/dev/null; }
# Niced, since on a small test system the tools share their processor with the jobs.
submit() { cluster_submit --job-name "$1" --time 30 --chdir "$WORK" --output /dev/null --wrap "exec nice -n 19 bash -c ${2@Q}"; }
has_ended() { [[ $(cluster_job_field "$1" State) =~ COMPLETED|FAILED ]]; }
completes() { eventually has_ended "$1" && cluster_job_is "$1" COMPLETED; }
# Deleting a file costs operations, so these write one file over and over.
FLOOD='while :; do write_mib flood.$SLURM_JOB_ID 16; done'
STORM='mkdir storm.$SLURM_JOB_ID && cd storm.$SLURM_JOB_ID && while :; do touch {1..50} && rm {1..50}; done'

# configure CAPACITY
configure() {
    cat >"$CLUSTER_CONFIG" <<END && cluster_iogate reload
history: {flush_interval: 2s}
forecast: {sacct_interval: 0}
load: {ost_capacity: $1, window: 15s, windows: 2}
sources: [{type: command, command: sh $CLUSTER_DIR/collect, interval: 2s, timeout: 1m}]
throttle: {oss: "$OSS", mds: "$MDS", interval: 5s, command: $(jq -Rn 'env.ON_SERVER')}
END
}

spool_forever() { while sh "$CLUSTER_DIR/collect" >next && mv next "spool/$EPOCHREALTIME"; do sleep 2; done; }
print_forever() { while sh "$CLUSTER_DIR/collect"; do sleep 2; done; }
source_has() { iogate --state "$1" "${@:3}" --json 2>/dev/null | jq -e "$2" >/dev/null; }

# counts_exactly NAME IOGATED_OPTION...: a fresh iogated with that source sees 24 MiB written.
counts_exactly() {
    local status=1 pid
    echo 'history: {flush_interval: 1s}' >source.yaml
    iogated --config source.yaml --state "$1" "${@:2}" <&0 >"$1.log" 2>&1 &
    pid=$!
    eventually source_has "$1" "map(select(.filesystem == \"$FS\" and .known)) | length == $OST_COUNT" load &&
        write_mib "$WORK/$1" 24 &&
        eventually source_has "$1" ".[0].write_bytes == 24 * $MIB" traffic --total --filesystem "$FS" && status=0
    kill "$pid" && wait "$pid"
    cat "$1.log"
    return "$status"
}

# rate_of JOB FIELD: by top, over the next 20 seconds.
rate_of() {
    local until=$((SECONDS + 24))
    eventually eval '((SECONDS > until))' &&
        cluster_iogate top --at now --window 20s --json | jq -e "map(select(.job | tostring == \"$1\")) | .[0].$2 | floor"
}

test_expect_success 'a private Slurm starts' '
    cluster_create && lfs setstripe -c -1 "$WORK" && name_jobs &&
    cluster_start "FirstJobId=$FIRST_JOB" JobCompType=jobcomp/filetxt "JobCompLoc=$CLUSTER_DIR/jobcomp" &&
    write_collector
'

test_expect_success 'a command source counts every byte' '
    counts_exactly command --command "sh $CLUSTER_DIR/collect" --interval 2s
'

test_expect_success 'so does standard input' '
    counts_exactly stdin --stdin < <(print_forever)
'

test_expect_success 'so does a spool folder' '
    mkdir spool && { spool_forever & } && test_when_finished "kill $!" && counts_exactly spooled --spool spool
'

test_expect_success ON_SERVER 'so do Lustre'\''s own files' '
    counts_exactly files --lustre / --interval 2s
'

for source in exporter prometheus; do
    url=IOGATE_LUSTRE_${source^^}
    if [[ ${!url:-} ]]; then test_set_prereq "$url"; fi
    test_expect_success "$url" "so does the site's $source" '
        counts_exactly "$source" "--$source" "${!url}" --interval 5s
    '
done

test_expect_success 'probe times every OST, and leaves nothing' '
    mkdir "$WORK/probe" &&
    iogate --state probed probe --json --sizes 4MiB --concurrency 1 --repeats 1 "$WORK/probe" >out &&
    jq -e "(map(.target) | unique | length) == $OST_COUNT and all(.median_bytes_per_s > 0)" out &&
    rmdir "$WORK/probe"
'

test_expect_success JOB_IDS 'each job has exactly its bytes and operations' '
    configure 1TB/s && cluster_iogated_start &&
    eventually holds "map(select(.known)) | length == $OST_COUNT" load && mkdir "$WORK/made" &&
    writer=$(submit writer "write_mib data 32 && dd if=data of=/dev/null bs=1M count=8 iflag=direct") &&
    maker=$(submit maker "mkdir made/{1..40} && mv made/1 made/first") && completes "$writer" && completes "$maker" &&
    cluster_iogate import "$CLUSTER_DIR/jobcomp" &&
    eventually holds ".[0] | .write_bytes == 32 * $MIB and .read_bytes == 8 * $MIB and .io_source == \"job_stats\"" jobs --id "$writer" &&
    for host in $(hosts "$MDS"); do on_server "$host" "lctl get_param -n mdt.$FS-*.job_stats"; done |
        awk -v job="$maker" "/job_id:/ { ours = \$3 == job } ours && /samples:/ &&
            \$1 !~ /_bytes|.rename|rename_|^read:|^write:/ { sum += \$4 } END { print sum }" >counted &&
    test "$(cat counted)" -ge 41 &&
    eventually holds ".[0] | .metadata_ops == $(cat counted) and .write_bytes == 0" jobs --id "$maker"
'

test_expect_success JOB_IDS 'top names the job that writes, and the one that floods the MDT' '
    flood=$(submit flood "$FLOOD") && storm=$(submit storm "$STORM") &&
    eventually holds ".[0] | .name == \"flood\" and .write_bytes_per_s > 0" top &&
    eventually holds ".[0] | .name == \"storm\" and .metadata_ops_per_s > 0" top --sort metadata &&
    cluster_iogate top
'

test_expect_success JOB_IDS,MAY_CHANGE 'throttle slows the metadata flood, for its time' '
    turn_tbf_on "$MDS" mds.MDS.mdt && free=$(rate_of "$storm" metadata_ops_per_s) &&
    cluster_iogate throttle "$storm" --operations 2 --for 45s && test "$(rule_count "$MDS" mds.MDS.mdt)" -gt 0 &&
    slowed=$(rate_of "$storm" metadata_ops_per_s) && echo "operations a second: $free, throttled $slowed" &&
    test $((2 * slowed)) -lt "$free" &&
    eventually holds ".[0].state == \"ended\"" throttle --list && test "$(rule_count "$MDS" mds.MDS.mdt)" = 0
'

test_expect_success JOB_IDS,MAY_CHANGE 'throttle holds the writer to its bandwidth, until the job ends' '
    scancel "$storm" && turn_tbf_on "$OSS" ost.OSS.ost_io && free=$(rate_of "$flood" write_bytes_per_s) &&
    limit=$((2 * MIB * $(hosts "$OSS" | wc -l))) && cluster_iogate throttle "$flood" --bandwidth "$limit" &&
    slowed=$(rate_of "$flood" write_bytes_per_s) && echo "bytes a second: $free, throttled $slowed" &&
    test "$slowed" -gt 0 && test "$slowed" -lt $((limit * 13 / 10)) && test "$free" -gt $((2 * slowed)) &&
    scancel "$flood" && eventually holds ".[0].state == \"ended\"" throttle --list &&
    test "$(rule_count "$OSS" ost.OSS.ost_io)" = 0
'

test_expect_success JOB_IDS 'a job like one that ended waits on busy OSTs, while a light one passes' '
    cluster_clear && first=$(submit ckpt_1 "while ((SECONDS < 40)); do write_mib ckpt 16; done") && completes "$first" &&
    cluster_iogate import "$CLUSTER_DIR/jobcomp" && eventually holds ".[0].write_bytes > 0" jobs --id "$first" &&
    configure "$(jq ".[0] | .write_bytes / (.end - .start) / $OST_COUNT * 0.7 | floor" listed)" &&
    light=$(submit think true) && completes "$light" && cluster_iogate import "$CLUSTER_DIR/jobcomp" &&
    eventually holds "all(.recent_bytes_per_s == 0)" load &&
    cluster_iogate mine && cluster_iogate mode enforce &&
    { nice -n 19 bash -c "cd ${WORK@Q} && $FLOOD" & } && outside=$! && test_when_finished "kill $outside 2>/dev/null || :" &&
    eventually holds "all(.write_bytes_per_s > 0 and .sustained_bytes_per_s > 0.7 * .capacity_bytes_per_s)" load &&
    eventually cluster_gate_is_ready enforce &&
    second=$(submit ckpt_2 "write_mib ckpt 16") && light=$(submit think true) && completes "$light" &&
    eventually holds "any(.id == \"$second\")" delayed && cluster_iogate why "$second" | tee why &&
    grep "is busy" why && kill "$outside" && completes "$second"
'

test_done
