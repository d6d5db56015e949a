#!/usr/bin/env bash
test_description='iogate import and iogate jobs'
# shellcheck disable=SC2016 # sharness evaluates the quoted tests
. "$(dirname "$0")/../lib/setup.sh"

# expect_total STATE READ WRITTEN
expect_total() {
    iogate --state "$1" traffic --total --json >total.json &&
        jq -e "[.[0].read_bytes, .[0].write_bytes] == [$2, $3]" total.json
}

# expect_jobs STATE COUNT
expect_jobs() {
    test "$(iogate --state "$1" jobs --json | jq length)" = "$2"
}

# stats TIME START WRITTEN: one OST's block, as lctl prints it.
stats() {
    echo "obdfilter.a-OST0000.stats="
    echo "snapshot_time             $1.000000000 secs.nsecs"
    echo "start_time                $2.000000000 secs.nsecs"
    echo "write_bytes               9 samples [bytes] 1 9 $3 81"
}

cat >jobs.txt <<'EOF'
JobID|JobIDRaw|User|NNodes|Start|End|TimelimitRaw|State|JobName
30_1|31|ana|64|1700000000|1700003600|90|CANCELLED by 7|a|b
30_1.batch|31.batch||1|1700000000|1700003600||COMPLETED|batch
32|32|ben|8|1700000100|Unknown|UNLIMITED|RUNNING|long
EOF

{
    echo time,target,read_bytes,write_bytes
    for ((i = 0; i <= 9000; i++)); do
        echo "$((1700000000 + 5 * i)),a-OST0000,$i,$((1000 * i))"
    done
} >traffic.csv

test_expect_success 'jobs lists the finished runs, with the id as text' '
    iogate --state jobs import jobs.txt >out &&
    echo "jobs.txt: sacct, 2 jobs (2 new); skipped 1 job step (line 3)" >expected &&
    test_cmp expected out &&
    iogate --state jobs jobs --json | jq -e "map([.id, .label, .name, .nodes, .end, .limit_s]) ==
        [[\"31\", \"30_1\", \"a|b\", 64, 1700003600, 5400]]" &&
    iogate --state jobs jobs --csv | grep "^id,user,name,nodes,start,end,state," &&
    iogate --state jobs jobs --all --user ben --json | jq -e "map([.id, .end]) == [[\"32\", null]]"
'

test_expect_success 'repeating an import changes nothing; a later one ends a running job' '
    iogate --state jobs import jobs.txt | grep -F "(0 new)" &&
    expect_jobs jobs 1 &&
    sed "s/Unknown/1700009000/; s/RUNNING/TIMEOUT/" jobs.txt | iogate --state jobs import - &&
    expect_jobs jobs 2
'

test_expect_success 'a bad file stores nothing, and the next file is still read' '
    { cat traffic.csv && echo 1700050000,a-OST0000,x,0; } >bad.csv &&
    test_expect_code 1 iogate --state bad import bad.csv absent.txt jobs.txt 2>err &&
    grep "bad.csv:9003: read_bytes" err &&
    grep "absent.txt: cannot open" err &&
    iogate --state bad traffic --json | jq -e "length == 0" &&
    expect_jobs bad 1
'

test_expect_success 'jobs without users are kept with a warning, and gain them from a later import' '
    printf "%s\n" "JobID|JobName|NNodes|Start|End" "7|sim|4|1700000000|1700003600" >nobody.txt &&
    sed "1s/$/|User/; 2s/$/|ana/" nobody.txt >somebody.txt &&
    iogate --state users import nobody.txt 2>err && grep "no User column" err &&
    iogate --state users jobs --csv | grep "^7,,sim,4," &&
    iogate --state users import somebody.txt nobody.txt &&
    iogate --state users jobs --json | jq -e "map(.user) == [\"ana\"]"
'

test_expect_success 'a folder is refused, with what to give instead' '
    mkdir folder && test_expect_code 1 iogate --state bad import folder 2>err &&
    grep "folder: is a folder; name the files in it" err
'

test_expect_success 'wrong options are wrong usage' '
    test_expect_code 2 iogate --state usage import --timezone Mars/Olympus jobs.txt 2>err &&
    grep "unknown time zone" err &&
    test_expect_code 2 iogate --state usage import --delimiter "" jobs.txt &&
    test_expect_code 2 iogate --state usage import
'

test_expect_success 'a log without a header takes --columns and --delimiter' '
    echo "ana::7::2::2024-01-01T00:00:00::2024-01-01T01:00:00::a" |
        TZ=Asia/Tokyo iogate --state columns import --delimiter :: \
            --columns User,JobID,NNodes,Start,End,JobName - &&
    iogate --state columns jobs --json | jq -e "map(.start) == [1704034800]"
'

for tool in gzip zstd xz bzip2; do
    command -v "$tool" >/dev/null && test_set_prereq "$tool"

    test_expect_success "$tool" "$tool is read in several members, and refused when cut short" '
        { head -c 70001 traffic.csv | $tool && tail -c +70002 traffic.csv | $tool; } >packed &&
        head -c -3 packed >cut &&
        test_expect_code 1 iogate --state $tool import cut 2>err &&
        grep "cut:.*$tool data is truncated" err &&
        iogate --state $tool import - <packed | grep -F "(9001 new)" &&
        expect_total $tool 9000 9000000
    '
done

test_expect_success 'gzip data that fails its checksum is refused' '
    gzip <traffic.csv >packed &&
    { head -c -8 packed && printf 1234 && tail -c 4 packed; } >damaged &&
    test_expect_code 1 iogate --state crc import damaged 2>err &&
    grep "damaged gzip data" err
'

test_expect_success 'a tar of logs is read file by file, and an error names the file' '
    mkdir -p logs/sub &&
    gzip <traffic.csv >logs/traffic.csv.gz &&
    printf "JobID|User|NNodes|Start|End|JobName\n1|a|1|1700000000|1700000100|x\n" >logs/sub/jobs &&
    echo "Our logs" >logs/README && printf "\0\5" >logs/._jobs &&
    tar czf logs.tgz logs &&
    iogate --state tar import - <logs.tgz >out &&
    grep -F "tar archive, 1 job (1 new), 9001 samples (9001 new); skipped 2 files of unknown" out &&
    echo "2|a|many|1700000000|1700000100|x" >>logs/sub/jobs &&
    tar cf logs.tar logs &&
    test_expect_code 1 iogate --state tar import logs.tar 2>err &&
    grep -F "logs.tar: logs/sub/jobs:3: NNodes" err
'

test_expect_success 'input that unpacks to over a thousand times its size is refused' '
    { head -n 1 traffic.csv && env yes "# $(seq -s " " 40)" | head -c 80M; } | zstd >huge &&
    test_expect_code 1 iogate --state ratio import huge 2>err &&
    grep "limit of 1000 times its size" err
'

test_expect_success 'lctl dumps in several files and any order give one history' '
    stats 1700000010 1699990000 300 >t1 &&
    { stats 1700000000 1699990000 100 && stats 1700000020 1699990000 700; } >t0 &&
    iogate --state lctl import t1 t0 &&
    expect_total lctl 0 600
'

test_expect_success 'a reset that the counter hides is not taken for traffic' '
    stats 1700000030 1700000025 900 | iogate --state lctl import - &&
    iogate --state lctl traffic --json | jq -e "map(.start) == [1700000000, 1700000010]"
'

test_expect_success 'a date line places counters that count from boot' '
    { stats 86400 0 100 && stats 86410 0 300; } >uptime &&
    { echo 1700000000 && cat uptime; } | iogate --state boot import - &&
    iogate --state boot traffic --json |
        jq -e "map([.start, .end, .write_bytes]) == [[1700000000, 1700000010, 200]]"
'

test_expect_success 'an undated block that ends after a dated one of its OST is still placed' '
    { stats 86400 0 100 && echo 1700000060 && stats 1700000060 0 300 | sed "s/^/oss1: /"; } >mixed &&
    iogate --state mixed.state import mixed >out && grep "2 samples" out
'

test_expect_success SHARED "NERSC's LMT database, its CSV and a piped copy give the known totals" '
    lmt=$SHARED/data/lmt/snx11025_2018-01-28 &&
    gzip <"$lmt.sqlite3" >lmt.gz &&
    for file in "$lmt.sqlite3" "$lmt.csv" -; do
        rm -rf lmt &&
        iogate --state lmt import --timezone America/Los_Angeles "$file" <lmt.gz &&
        expect_total lmt 6347173888 119037925429 &&
        iogate --state lmt traffic --json |
            jq -e ".[0].start == 1517126400 and (map(.target) | unique | length) == 24" || return 1
    done
'

test_expect_success SHARED 'a real reset gives no negative or huge interval' '
    iogate --state reset import --timezone America/Los_Angeles "$SHARED/data/lmt/lmtdb-reset.sqlite3" &&
    iogate --state reset traffic --json |
        jq -e "length > 20 and all(.[] | .read_bytes, .write_bytes; . >= 0 and . < 1e11)"
'

test_expect_success SHARED 'a truncated LMT database is refused' '
    head -c 100000 "$SHARED/data/lmt/snx11025_2018-01-28.sqlite3" >cut.sqlite3 &&
    test_expect_code 1 iogate --state cut-lmt import cut.sqlite3 2>err &&
    grep "cut.sqlite3: .*malformed" err
'

test_expect_success SHARED "all of XDMoD's 11,704 rows are stored or counted" '
    columns=jobid,jobidraw,cluster,partition,qos,account,group,gid,user,uid,submit,eligible,start &&
    columns=$columns,end,elapsed,exitcode,state,nnodes,ncpus,reqcpus,reqmem,reqtres,alloctres &&
    iogate --state xdmod import --timezone UTC --columns $columns,timelimit,nodelist,jobname \
        "$SHARED/data/sacct/xdmod/pozidriv.log.gz" | grep "1031 jobs of no length" &&
    expect_jobs xdmod 10673
'

test_expect_success SHARED 'real stats are found among other parameters, and in bare files' '
    iogate --state real import "$SHARED"/data/lustre/whamcloud/{valid,2.14.0_ddn145_stats}.txt >out &&
    test "$(grep -c "2 samples" out)" = 2 &&
    stats 1510782600 0 16552048697000 | sed s/a-OST/lustrefs-OST/ |
        iogate --state bare import - \
            "$SHARED/data/lustre/hpe/proc/fs/lustre/obdfilter/lustrefs-OST0000/stats" &&
    expect_total bare 0 344
'

test_expect_success 'counters that contradict stored ones are reported, and change nothing' '
    { stats 1700000000 0 100 && stats 1700000005 0 300; } | iogate --state clash import - &&
    stats 1700000005 0 900 | iogate --state clash import - 2>err &&
    grep "kept the stored counters at 1 instant " err &&
    expect_total clash 0 200
'

test_done
