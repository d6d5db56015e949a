#!/usr/bin/env bash
test_description='inputs that have misled other tools, from tests/data'
# shellcheck disable=SC2016,SC2034 # sharness evaluates the quoted tests
. "$(dirname "$0")/../lib/setup.sh"

CASES=$SOURCE/tests/data
MiB=1048576

# fresh CASE ARG...: imports into an empty state, from the case's folder.
fresh() {
    rm -rf state && again "$@"
}

again() {
    (cd "$CASES/$1" && iogate --state "$OLDPWD/state" import "${@:2}") >out 2>err || {
        cat err
        return 1
    }
}

# lists 'COMMAND...' FILTER EXPECTED: the jq FILTER makes EXPECTED of the command's listing.
lists() {
    # shellcheck disable=SC2086 # the command has several words
    iogate --state state $1 --json 2>note | jq -c "$2" >actual &&
        jq -cn "$3" >expected && test_cmp expected actual
}

job_bytes() {
    lists 'traffic --jobs --total' 'map([.job // .lustre_id, .read_bytes, .write_bytes])' "$1"
}

rates() {
    lists traffic "map([.read_bytes, .write_bytes][] / (.end - .start) / $MiB)" "$1"
}

test_expect_success 'boot-relative-clock: the server spaces the dumps, and the file dates them' '
    cp "$CASES"/boot-relative-clock/*.txt . &&
    touch -d @1700000000 t0.txt t1.txt job_stats.txt &&
    rm -rf state && iogate --state state import t0.txt 2>err &&
    grep "counts from boot" err &&
    iogate --state state import t1.txt job_stats.txt &&
    rates "[0, 200]" &&
    lists traffic "map([.start, .end])" "[[1700000000, 1700000010]]" &&
    job_bytes "[[\"5005\", 0, 4194304]]"
'

test_expect_success 'boot-relative-clock: a later copy of the same dumps changes nothing' '
    touch -d @1700007200 t0.txt t1.txt &&
    iogate --state state import t1.txt t0.txt >out &&
    test "$(grep -c "1 sample (0 new)" out)" = 2
'

test_expect_success 'boot-relative-clock: a file ends at its own time; a new boot stands apart' '
    cat t0.txt t1.txt | sed s/864/1/ >rebooted && touch -d @1700090000 rebooted &&
    iogate --state state import rebooted &&
    lists traffic "map(.end)" "[1700000010, 1700090000]"
'

test_expect_success 'counter-reset' '
    fresh counter-reset --timezone UTC ost_data.csv &&
    rates "[0, 100, 0, 0, 0, 20, 0, 100]" &&
    fresh counter-reset hidden-t0.txt hidden-t1.txt &&
    rates "[]"
'

test_expect_success 'stats-missing-read' '
    fresh stats-missing-read t0.txt t1.txt t2-truncated.txt &&
    grep "1 sample that was cut short" out &&
    rates "[5, 0]"
'

test_expect_success 'usecs-not-bytes' '
    fresh usecs-not-bytes stats.txt job_stats.txt &&
    job_bytes "[[\"5006\", 104857600, 209715200]]" &&
    sed "s/1700000000/1699999900/; /samples/d" "$CASES/usecs-not-bytes/stats.txt" |
        iogate --state state import - &&
    lists traffic "map([.read_bytes, .write_bytes])" "[[104857600, 209715200]]"
'

test_expect_success 'jobstats-expiry: in any order, together or apart, once or twice' '
    for files in "t0.txt t0+900.txt t0+1800.txt" "t0+1800.txt t0+900.txt t0.txt t0+1800.txt"; do
        fresh jobstats-expiry $files &&
        job_bytes "[[\"5009\", 0, 2000 * $MiB]]" &&
        (cd "$CASES/jobstats-expiry" && cat $files) >joined &&
        iogate --state state import joined | grep -F "(0 new)" &&
        job_bytes "[[\"5009\", 0, 2000 * $MiB]]" || return 1
    done
'

test_expect_success 'jobstats-expiry: a larger second burst shows by the absence between them' '
    (cd "$CASES/jobstats-expiry" && cat t0.txt t0+900.txt &&
        sed "s/ 1000,/ 3000,/; s/1048576000/3145728000/" t0+1800.txt) >joined &&
    rm -rf state && iogate --state state import joined &&
    job_bytes "[[\"5009\", 0, 4000 * $MiB]]"
'

test_expect_success 'jobstats-many-and-empty' '
    fresh jobstats-many-and-empty job_stats.txt empty.txt &&
    grep "empty.txt: empty, no data" out &&
    lists "traffic --jobs" "map([.job, .target]) | sort" "[[\"5007\", \"alpha-OST0000\"],
        [\"5007\", \"alpha-OST000a\"], [\"5007\", \"beta-OST000a\"], [\"5008\", \"alpha-OST0000\"]]" &&
    lists "traffic --jobs --total --filesystem alpha" "map([.job, .targets, .write_bytes / $MiB])" \
        "[[\"5007\", 2, 5], [\"5008\", 1, 2]]" &&
    lists "traffic --jobs --total --filesystem beta" "map(.write_bytes / $MiB)" "[8]" &&
    fresh jobstats-expiry t0+900.txt &&
    grep "jobid_var may be disabled" err
'

test_expect_success 'jobstats-new-lines' '
    for file in 2.15.txt 2.16.txt; do
        fresh jobstats-new-lines $file &&
        lists "traffic --jobs" "map([.job, .read_bytes, .write_bytes, .start, .end])" \
            "[[\"5004\", 0, 33554432, 1699999950.25, 1700000000.25]]" || return 1
    done
'

test_expect_success 'jobstats-no-space' '
    fresh jobstats-no-space job_stats.txt &&
    job_bytes "[[\"5001\", 33554432, 167772160]]"
'

test_expect_success 'jobstats-odd-ids' '
    fresh jobstats-odd-ids 2.12.txt &&
    lists "traffic --jobs --total" "reverse | map(.job, .lustre_id)" "[\"5002\", null,
        null, \"kworker/7:2.0\", null, \"my tool.2001\", null, \"a: b - c.2001\",
        null, \"7z.2001\", null, \"5002.2001\", null, \"5002_3\"]" &&
    grep "(96%) is unattributed" note &&
    fresh jobstats-odd-ids 2.16.txt &&
    lists "traffic --jobs --total" "reverse | map(.job // .lustre_id, .write_bytes / $MiB)" \
        "[\"5002\", 1, \"my tool.2001\", 2, \"5003:2001:cn017\", 3, \":2001:login2\", 4, \"@cn017\", 5]" &&
    echo "history: {jobid_pattern: \"%j:%u:%H\"}" >pattern.yaml &&
    lists "--config pattern.yaml traffic --jobs --total" "reverse | map(.job)" \
        "[\"5002\", null, \"5003\", null, null]" &&
    echo "history: {jobid_pattern: \"%e.%u\"}" >pattern.yaml &&
    test_expect_code 1 iogate --state state --config pattern.yaml traffic 2>err &&
    grep "pattern.yaml:1: .*must hold %j" err
'

test_expect_success 'prometheus-dialects' '
    for file in gsi.prom whamcloud.prom telegraf.lp; do
        cp "$CASES/prometheus-dialects/$file" . && touch -d @1700000000 $file &&
        rm -rf state && iogate --state state import $file | grep ", 1 sample " &&
        printf "time,target,read_bytes,write_bytes\n1699999990,alpha-OST0000,0,0\n" |
            iogate --state state import - &&
        lists traffic "map([.read_bytes, .write_bytes])" "[[0, 2097152000]]" || return 1
        test $file = telegraf.lp || lists "traffic --space" "map(.fullness)" "[0.75]" || return 1
    done
'

test_expect_success 'server-dump: mixed hosts give bytes, jobs and every other fact' '
    fresh server-dump pdsh.txt &&
    lists "traffic --service" "map([.target, .requests, .service_s])" "[[\"alpha-OST0000\", 40, 0.002]]" &&
    lists "traffic --metadata --filesystem alpha" "map([.target, .operations])" "[[\"alpha-MDT0000\", 35]]" &&
    lists "traffic --space" "map([.time, .total_bytes, .fullness])" "[[1700000000, 1024000000, 0.75]]" &&
    lists "traffic --pools" "map(.pool + .target[-2:])" "[\"flash00\", \"flash0a\", \"one00\"]" &&
    lists "traffic --jobs" "map([.start, .end, .write_bytes])" \
        "[[1700000000, 1700000050, 30 * $MiB], [null, 1700000040, 4096]]" &&
    lists "traffic --jobs --total" length 1 &&
    grep "(25%) is unattributed" note &&
    again server-dump pdsh.txt &&
    test "$(grep -oF "(0 new)" out | wc -l)" = 3
'

test_expect_success 'server-dump: a client gives space, and replaces pools' '
    again server-dump client.txt &&
    lists "traffic --space --from 1700000001" "map([.time, .target, .free_bytes])" \
        "[[1700000120, \"alpha-OST0000\", 1099511627776]]" &&
    lists "traffic --pools" "map(.pool + .target[-2:])" "[\"flash0b\"]" &&
    test_expect_code 2 iogate --state state traffic --pools --total
'

test_expect_success 'a bad line at the end stores none of the job_stats and facts before it' '
    { cat "$CASES/server-dump/pdsh.txt" && echo osd-zfs.alpha-OST0000.kbytesfree=x; } >bad &&
    rm -rf state && test_expect_code 1 iogate --state state import bad 2>err &&
    grep "bad:40: the space of alpha-OST0000" err &&
    for view in jobs service space pools; do lists "traffic --$view" length 0 || return 1; done
'

test_expect_success 'sacct-array-het' '
    fresh sacct-array-het sacct.txt &&
    lists jobs "map(.id, .label)" \
        "[\"6031\", \"6030_1\", \"6032\", \"6030_2\", \"6040\", \"6040+0\", \"6041\", \"6040+1\"]"
'

test_expect_success 'sacct-dst' '
    runs="[[\"6061\", 1698535800, 10800], [\"6060\", 1698540600, 1200]]" &&
    fresh sacct-dst --timezone Europe/Berlin local.txt &&
    grep "1 job at an ambiguous local time" out &&
    lists jobs "map([.id, .start, .end - .start])" "$runs" &&
    TZ=Asia/Tokyo fresh sacct-dst epoch.txt &&
    lists jobs "map([.id, .start, .end - .start])" "$runs"
'

test_expect_success 'sacct-newline' '
    fresh sacct-newline plain.txt &&
    lists jobs "map(.name)" "[\"first half\\nsecond half\", \"next\"]" &&
    test "$(iogate --state state jobs | wc -l)" = 3 &&
    fresh sacct-newline unit-separator.txt &&
    lists jobs "map(.id, .user)" "[\"6012\", \"ana\"]"
'

test_expect_success 'sacct-none-unknown' '
    fresh sacct-none-unknown sacct.txt &&
    grep "2 jobs that never started .*1 job of no length" out &&
    lists jobs "map(.id, .end - .start)" "[\"6024\", 900, \"6025\", 3600]" &&
    lists "jobs --all" "map(.id)" "[\"6022\", \"6024\", \"6025\"]"
'

test_expect_success 'sacct-pipe' '
    fresh sacct-pipe name-last.txt &&
    lists jobs "map(.name)" "[\"zcat a | sort\", \"ends|\", \"plain\"]" &&
    fresh sacct-pipe name-middle.txt &&
    lists jobs "map(.name, .user, .nodes)" "[\"zcat a | sort\", \"ana\", 64]"
'

test_expect_success 'job-logs: SWF' '
    fresh job-logs jobs.swf &&
    grep "1 job that never ran" out &&
    lists jobs "map([.id, .user, .name, .nodes, .start, .end, .state])" "[
        [\"1\", \"user3\", \"app5\", 3, 1700000010, 1700003610, \"COMPLETED\"],
        [\"3\", \"user4\", \"\", 1, 1700000060, 1700000090, \"FAILED\"]]"
'

test_expect_success 'job-logs: jobcomp/filetxt, whose names and folders hold keys and newlines' '
    fresh job-logs --timezone UTC jobcomp.txt &&
    lists jobs "map([.label, .user, .name, .account, .nodes, .end - .start])" "[
        [\"30_1\", \"ana\", \"two words Account=x\", \"climate\", 4, 3600],
        [\"32\", \"ben\", \"first\\nsecond\", null, 1, 60]]"
'

test_expect_success 'job-logs: a jobcomp record that Slurm cut off does not swallow the next' '
    first=$(head -n 1 "$CASES/job-logs/jobcomp.txt") &&
    { printf "%.1023s" "${first/\/home/$(printf "/%01000d" 0)}" &&
        tail -n +2 "$CASES/job-logs/jobcomp.txt"; } >cut &&
    rm -rf state && iogate --state state import cut &&
    lists jobs "map(.id, .nodes)" "[\"31\", 4, \"32\", 1]"
'

test_expect_success 'job-logs: sacct --json, also on one line or behind a byte-order mark' '
    json=$CASES/job-logs/sacct-24.11.json &&
    tr -d "\n" <"$json" >compact && { printf "\xef\xbb\xbf" && cat "$json"; } >marked &&
    for file in "$json" compact marked; do
        rm -rf state && iogate --state state import "$file" &&
        lists jobs "map([.id, .label, .name, .nodes, .end, .state])" \
            "[[\"41\", \"40_0\", \"a \\\"}] b\", 2, 1700003600, \"COMPLETED\"]]" || return 1
    done &&
    head -n 15 "$json" >cut &&
    test_expect_code 1 iogate --state state import cut 2>err &&
    grep "cut:15: the JSON is cut short" err
'

test_expect_success 'a configuration pasted from a web page is refused with the cause' '
    printf "history:\n  max_gap:\xc2\xa020m\n" >pasted.yaml &&
    test_expect_code 1 iogate --state state --config pasted.yaml jobs 2>err &&
    grep "pasted.yaml:2: .*no-break space" err &&
    echo "filesystems: [{name: my scratch}]" >pasted.yaml &&
    test_expect_code 1 iogate --state state --config pasted.yaml jobs 2>err &&
    grep "pasted.yaml:1: .*not a file system.s name" err
'

test_expect_success SHARED 'real sacct --json of 21.08 to 23.11' '
    rm -rf state && iogate --state state import "$SHARED"/data/sacct/json/*.json >out &&
    test "$(grep -c "sacct JSON, 1 job " out)" = 4 &&
    lists "jobs --all" "map([.label, .user, .nodes, .start, .end, .limit_s / 60, .state])" "[
        [\"4\", \"masterkohga\", 1, 1613725209, null, 7200, \"RUNNING\"],
        [\"55978384\", \"purah\", 1, 1673275023, 1673369386, 1440, \"REQUEUED\"],
        [\"20247445_100\", \"hudson\", 4, 1693740641, 1693865044, 2880, \"FAILED\"]]"
'

test_expect_success SHARED "real job_stats: Whamcloud's 16 ids, and HPE's 35 jobs in a bare file" '
    rm -rf state && iogate --state state import "$SHARED/data/lustre/whamcloud/job_stats-extracted.txt" &&
    lists "traffic --jobs --total" "[length, (map(.write_bytes) | add)]" "[16, 89786580992]" &&
    echo "history: {jobid_pattern: \"SLURM_JOB%j SLURM_JOB%j:%u:%H\"}" >pattern.yaml &&
    lists "--config pattern.yaml traffic --jobs --total" "map(.job | tonumber) | sort" \
        "[10, 20, 29, 35, 51, 59, 79, 97]" &&
    rm -rf state &&
    iogate --state state import "$SHARED"/data/lustre/hpe/proc/fs/lustre/obdfilter/*/job_stats |
        grep "35 job samples" &&
    lists "traffic --jobs" "map(.write_bytes) | add" 3050062635008
'

test_expect_success SHARED 'real lfs df: 332 OSTs of 4 file systems, and a log of them' '
    rm -rf state && iogate --state state import "$SHARED/data/lustre/pytokio/lfs-df.txt.gz" &&
    lists "traffic --space" "[length, (map(.target[:-8]) | unique | length)]" "[332, 4]" &&
    rm -rf state && iogate --state state import "$SHARED/data/lustre/pytokio/sample_ost-fullness.txt.gz" &&
    lists "traffic --space --target snx11035-OST0000" ".[0] | [.time, .free_bytes / 1024]" \
        "[1489998203, 90767651352 - 65371112780]"
'

test_expect_success SHARED 'real dumps of whole servers give their space' '
    for file in valid valid_no_newline valid_mds 2.14.0_ddn145_stats; do
        rm -rf state && iogate --state state import "$SHARED/data/lustre/whamcloud/$file.txt" &&
        lists "traffic --space" "map(.total_bytes / 1024)" \
            "[$(sed -n "s/.*-OST.*kbytestotal=//p" "$SHARED/data/lustre/whamcloud/$file.txt" | paste -sd,)]" ||
            return 1
    done
'

test_done
