#!/usr/bin/env bash
test_description='what sites really export, from tests/data'
# shellcheck disable=SC2016,SC2034 # sharness evaluates the quoted tests
. "$(dirname "$0")/../lib/setup.sh"

CASES=$SOURCE/tests/data
export TZ=UTC

# fresh ARG...: imports into an empty state. Relative names are below tests/data.
fresh() {
    rm -rf state && again "$@"
}

again() {
    (cd "$CASES" && iogate --state "$OLDPWD/state" import "$@") >out 2>err || {
        cat err
        return 1
    }
}

# lists 'COMMAND...' FILTER EXPECTED: the jq FILTER makes EXPECTED of the command's listing.
lists() {
    # shellcheck disable=SC2086 # the command has several words
    iogate --state state $1 --json | jq -c "$2" >actual &&
        jq -cn "$3" >expected && test_cmp expected actual
}

test_expect_success 'of two histograms one is used, in its own unit' '
    service() { lists "traffic --service" "map([.requests, .service_s])" "[[1000, $1], [1000, $1]]"; } &&
    fresh exporter-opsize/scrapes.prom && service 0.002 &&
    grep -v "write\",size=" "$CASES/exporter-opsize/scrapes.prom" >opsize &&
    fresh "$PWD/opsize" && service 0.002048
'

test_expect_success 'series that differ only in an unknown label are not summed' '
    sed "s/opsize=\"1024K\"/disk=\"a\"/; s/write\",size=\"2\"/write\",disk=\"b\",size=\"2\"/" \
        "$CASES/exporter-opsize/scrapes.prom" >disks &&
    fresh "$PWD/disks" && grep "such as disk" err && lists "traffic --service" length 0
'

test_expect_success 'cleared counters of an MDT are not differenced' '
    for file in scrapes.prom same-by-lctl.txt; do
        fresh exporter-md-cleared/$file && lists "traffic --metadata" length 0 || return 1
    done
'

test_expect_success 'each rename counts once' '
    for file in exporter.prom telegraf.lp same-by-lctl.txt; do
        fresh metadata-renames/$file &&
        lists "traffic --metadata" "map(.operations)" "[18000, 18000]" || return 1
    done
'

test_expect_success 'Telegraf: its health row, and its series in Prometheus' '
    for file in telegraf-health/oss.lp telegraf-prometheus/scrapes.prom; do
        fresh $file && lists traffic "map(.write_bytes)" "[1048576000, 1048576000]" || return 1
    done &&
    sed "s/,name=alpha-OST0000//" "$CASES/telegraf-health/oss.lp" >nameless &&
    ! fresh "$PWD/nameless" && grep "nameless:1: the tag .name. is missing" err
'

test_expect_success 'an import that stores nothing says what it found and looked for' '
    sed s/lustre2/ceph/ "$CASES/telegraf-prometheus/scrapes.prom" >ceph &&
    fresh "$PWD/ceph" &&
    grep "found ceph_write_bytes, ceph_read_bytes; looked for lustre_read_bytes_total" err &&
    fresh live-lustre/lfs-df-i.txt && grep "found lfs df -i; looked for" err
'

test_expect_success 'small components and stale mirrors share no load' '
    fresh darshan-layouts/{progressive,mirrored,plain}.txt &&
    for job in 5001:18 5002:32 5003:18; do
        lists "diagnose ${job%:*}" "[.. | .processes_per_ost? | numbers]" "[${job#*:}]" || return 1
    done
'

test_expect_success 'a Darshan counter that is not used cannot refuse a log' '
    with() { sed "s/POSIX_CONSEC_WRITES\t[0-9]*/$1\t18446744073709551615/" \
        "$CASES/darshan-layouts/plain.txt" >log; } &&
    with POSIX_RENAMED_FROM && fresh "$PWD/log" && grep "1 job" out &&
    with POSIX_READS && ! fresh "$PWD/log" && grep "log:.*18446744073709551615" err
'

test_expect_success 'suspended, requeued and resized runs' '
    fresh sacct-suspended/jobs.txt && lists jobs "map(.end - .start)" "[10800]" &&
    fresh upstream-formats/requeued.json && lists jobs "map(.state)" "[\"REQUEUED\"]" &&
    fresh upstream-formats/resized.json && lists jobs "map(.state)" "[\"RESIZING\"]"
'

test_expect_success 'names with carriage returns, and scripts with pipes' '
    fresh sacct-name-cr/jobs.txt && test ! -s err &&
    lists jobs "map(.name)" "[\"s01\\r_align\", \"fit\\r\", \"plain\"]" &&
    for file in last middle; do
        fresh sacct-script-pipe/$file-column.txt &&
        lists jobs "map(.name, .nodes)" "[\"train\", 4, \"post\", 1]" || return 1
    done
'

test_expect_success 'prompts, and aligned tables' '
    for file in prompt-line/{above,above-cluster,below}.txt fixed-width/sacct-wide.txt; do
        fresh $file && test ! -s err &&
        lists jobs "map(.name)" "[\"ocean model\", \"qcd\", \"align\", \"ocean model\"]" || return 1
    done &&
    for file in prompt-line/traffic-below.csv fixed-width/traffic-{mysql,space}.txt; do
        fresh $file && lists "traffic --total" "map(.write_bytes)" "[24780000000]" || return 1
    done &&
    tr T " " <"$CASES/fixed-width/traffic-space.txt" | sed "s/OS /OST/" >words &&
    fresh "$PWD/words" && grep "6 samples" out &&
    fresh fixed-width/lctl-indented.txt && grep "2 samples" out
'

test_expect_success 'a file that is still being written does no lasting damage' '
    fresh cut-last-line/cut.csv && grep "1 last line that may be cut short" out &&
    again cut-last-line/full.csv && lists "traffic --total" "map(.write_bytes)" "[4000000]" &&
    head -c -1 "$CASES/cut-last-line/full.csv" >typed && fresh "$PWD/typed" && grep "5 samples" out &&
    fresh cut-last-line/cut-sacct.txt && grep "may be cut short" err &&
    again cut-last-line/sacct.txt && lists jobs ".[-1].name" "\"ocean model\""
'

test_expect_success 'lctl get_param -H' '
    fresh upstream-formats/lctl-H.txt && lists traffic "map(.write_bytes)" "[500000000, 500000000]" &&
    fresh live-lustre/stats-H.txt && grep "4 samples" out && test ! -s err
'

test_expect_success 'lfs df is read by its header' '
    fresh upstream-formats/lfs-df-free.txt && lists "traffic --space" "map(.fullness * 10 | round)" "[1]" &&
    fresh live-lustre/lfs-df.txt && grep ": lfs df, 4 " out && test ! -s err &&
    fresh live-lustre/lfs-df-si.txt && grep -e "-h and -H look alike" err &&
    sed "s/   0  /1.0k  /" "$CASES/live-lustre/lfs-df-si.txt" >si && fresh "$PWD/si" &&
    lists "traffic --space" "map([.total_bytes, .free_bytes]) | unique" "[[2100000000, 2099999000]]"
'

test_expect_success "Lustre 2.17's job_stats have no first line, and may be empty" '
    mkdir a-OST0000 && file=$PWD/a-OST0000/job_stats &&
    entry() {
        printf "%s\n- job_id: 7\n  read_bytes: { sum: 0 }\n  write_bytes: { sum: %s }\n" "$@" >"$file"
    } &&
    entry 1700000000 100 && fresh "$file" &&
    : >"$file" && touch -d @1700000100 "$file" && again "$file" &&
    entry 1700000200 300 && again "$file" &&
    lists "traffic --jobs --total" "map(.write_bytes)" "[400]"
'

test_expect_success 'an empty %H still names the job' '
    echo "history: {jobid_pattern: \"%j:%u:%H\"}" >pattern.yaml &&
    fresh upstream-formats/job-ids.txt &&
    lists "--config pattern.yaml traffic --jobs --total" "map(.job) | index(\"1234\") != null" true
'

test_expect_success 'bytes for each interval are refused, and read with an option' '
    awk "BEGIN { print \"time,target,read_bytes,write_bytes\"
        for (i = 0; i < 60; i++) printf \"%d,a-OST0000,0,%d\\n\", 1700000000 + 10 * i, i % 2 * 500 }" >rates &&
    ! fresh "$PWD/rates" && grep -e "fall in 29 of their 59 changes.*--per-interval" err &&
    fresh --per-interval "$PWD/rates" && lists "traffic --total" "map(.write_bytes)" "[15000]" &&
    fresh --per-second "$PWD/rates" && lists "traffic --total" "map(.write_bytes)" "[150000]" &&
    head -n 31 rates >first && sed 2,31d rates >second &&
    fresh --per-interval "$PWD/second" "$PWD/first" "$PWD/second" && test ! -s err &&
    lists "traffic --total" "map(.write_bytes)" "[15000]"
'

test_expect_success 'a million lines without data are refused' '
    { echo time,target,read_bytes,write_bytes && head -c 2M /dev/zero | tr "\0" "\n"; } >blank &&
    ! fresh "$PWD/blank" && grep "limit of 1000000 lines in a row" err
'

test_done
