#!/usr/bin/env bash
test_description='Darshan logs are imported, and iogate diagnose finds the cause'
# shellcheck source=tests/lib/setup.sh
. "$(dirname "$0")/../lib/setup.sh"
# shellcheck source=tests/lib/darshan.sh
. "$SOURCE/tests/lib/darshan.sh"

# holds STATE JOB JQ_TEST
holds() {
    iogate --state "$1" diagnose --json "$2" >answer || return 1
    jq -e ".[0] | $3" answer || { cat answer && false; }
}

# four_writers JOB [COUNTER=VALUE...]: 100 s at 50 MB/s each, on OSTs 0 to 3.
four_writers() {
    local rank
    darshan_header "$1" 4 100
    for rank in 0 1 2 3; do darshan_file $((rank + 1)) "$rank" "$rank" 5000000000 0 100 "${@:2}"; done
}

test_expect_success "the paper's figure 3 has exclusive times of 10, 2 and 2 s" '
    {
        darshan_header 3 4 18 && darshan_file 1 0 0 1000 0 10 && darshan_file 2 1 1 1000 6 12 &&
        darshan_file 3 2 2 1000 4 8 && darshan_file 4 3 3 1000 16 18
    } >figure3.txt && iogate --state s import figure3.txt | grep "1 job (1 new)" &&
    iogate --state s diagnose 3 --files --json | jq -r ".[] | .path[9:], .exclusive_s" | xargs >actual &&
    echo file1 10 file2 2 file4 2 >expect && test_cmp expect actual &&
    holds s 3 ".io_s == 14 and .critical_files == 3"
'

test_expect_success 'importing it again, also twice in one file, changes nothing' '
    cat figure3.txt figure3.txt | iogate --state s import - | grep "2 jobs (0 new)" &&
    holds s 3 ".write_bytes == 4000"
'

test_expect_success 'the fewest files cover the path, and weigh the factors by their time' '
    {
        darshan_header 4 4 20 && darshan_file 1 0 0 1000 0 15 SIZE_WRITE_0_100=1000 &&
        darshan_file 2 1 1 1000 5 16 && darshan_file 3 2 2 1000 6 20
    } | iogate --state s import - && holds s 4 ".critical_files == 2 and .small == 0.75"
'

test_expect_success 'small scattered requests on quiet OSTs are its own pattern' '
    four_writers 5 SIZE_WRITE_1K_10K=1000 CONSEC_WRITES=0 >scattered.txt &&
    server_traffic 0,1,2,3 100 50000000 | iogate --state quiet import - scattered.txt &&
    holds quiet 5 ".verdict == \"own-pattern\" and .own_share == 1 and (.changes | contains(\"1 MiB\"))"
'

test_expect_success 'small consecutive ones are not, and busy OSTs that it does not use do not count' '
    four_writers 6 SIZE_WRITE_1K_10K=1000 >tidy.txt &&
    server_traffic 4,5 100 500000000 | iogate --state quiet import - tidy.txt &&
    holds quiet 6 ".verdict == \"unexplained\" and .neighbour_load == 0"
'

test_expect_success 'on busy OSTs it is the neighbours, or both' '
    server_traffic 0,1,2,3 100 500000000 | iogate --state busy import - scattered.txt tidy.txt &&
    holds busy 6 ".verdict == \"neighbours\" and .own_share == 0.1 and .neighbour_load == 0.9" &&
    holds busy 5 ".verdict == \"both\""
'

test_expect_success 'its OSTs have the capacity of their pool, whether configured or reported' '
    holds busy 6 ".ost_capacity_bytes_per_s == 5e8 and (.findings | contains(\"assumed\"))" &&
    cp -r busy pooled && printf "Pool: scratch.new\nscratch-OST0002_UUID\nscratch-OST0003_UUID\n" |
        iogate --state pooled import - &&
    echo "filesystems: [{name: scratch, ost_capacity: 1GB/s, pools:
        [{name: flash, osts: 0-1, ost_capacity: 6GB/s}, {name: new, ost_capacity: 3GB/s}]}]" >pools.yaml &&
    iogate --config pools.yaml --state pooled diagnose --json 6 | jq -e ".[0] | .ost_capacity_bytes_per_s == 4.5e9 and
        .neighbour_load == 0.1 and .verdict == \"unexplained\" and (.findings | contains(\"assumed\") | not)"
'

test_expect_success 'or the one that was probed or learned, with no iogated running' '
    printf "%s\n" time,task,target,operation,bytes,concurrency,layout,seconds \
        "$EPOCHSECONDS,0,scratch-OST0000,write,900000000,1,separate,1" | iogate --state pooled import - &&
    iogate --state pooled stragglers --publish && holds pooled 6 ".ost_capacity_bytes_per_s == 7e8" &&
    sqlite3 pooled/knowledge.db "INSERT INTO finding VALUES (\"scratch-OST0002\", \"peak\", \"scratch\", 8.1e9, 0)" &&
    holds pooled 6 ".ost_capacity_bytes_per_s == 4.5e9"
'

test_expect_success 'the heavy jobs that ran beside it are named, as text' '
    printf "%s\n" "JobID|JobIDRaw|User|NNodes|Start|End|State|JobName" \
        "2_1|6|ana|1|$DARSHAN_START|$((DARSHAN_START + 100))|COMPLETED|$(printf "x\033[2J")" \
        "9|9|ben|8|$DARSHAN_START|$((DARSHAN_START + 900))|COMPLETED|ocean" | iogate --state busy import - &&
    iogate --state busy apps pin --user ben --name ocean --nodes 8 --filesystem scratch \
        --period 100s --burst 100GB --rate 2GB/s --footprint 4 &&
    iogate --state busy diagnose 2_1 >out && grep "job 9, ocean of ben, about 100 GB" out &&
    grep -F "x\\x1b[2J of ana" out
'

test_expect_success 'a log from outside the latest run is not passed off as its own' '
    printf "%s\n" "JobID|User|NNodes|Start|End|State|JobName" "5|ana|1|1710000000|1710000100|COMPLETED|later" |
        iogate --state busy import - && iogate --state busy diagnose 5 >out 2>err &&
    grep "earlier run or job" err && ! grep later out
'

test_expect_success 'without counters the neighbours are unknown, not idle' '
    iogate --state s import tidy.txt && holds s 6 ".neighbour_load == null and (.findings | contains(\"no counters\"))"
'

test_expect_success 'many processes that fill one OST are told to stripe' '
    { darshan_header 7 1024 100 && darshan_file 1 -1 0 50000000000 0 100; } | iogate --state s import - &&
    holds s 7 ".verdict == \"own-pattern\" and .processes_per_ost == 1024 and (.changes | contains(\"setstripe\"))"
'

test_expect_success 'a log without OSTs is not held against the capacity of one' '
    { darshan_header 11 1024 100 && darshan_file 1 -1 "" 40000000000 0 100; } | iogate --state s import - &&
    holds s 11 ".efficiency == null and .verdict != \"not-slow\" and (.findings | contains(\"names no OSTs\"))"
'

test_expect_success 'a bad log is refused whole, with its line' '
    { four_writers 8 && printf "POSIX\t0\t1\tPOSIX_READS\tmany\t/f\t/\tlustre\n"; } >bad.txt &&
    test_expect_code 1 iogate --state s import bad.txt 2>err && grep "bad.txt:$(wc -l <bad.txt): .many." err &&
    four_writers 8 | head -c -9 >cut.txt && test_expect_code 1 iogate --state s import cut.txt 2>err &&
    grep "middle of this line" err &&
    test_expect_code 1 iogate --state s diagnose 8 2>err && grep "no Darshan log of job 8" err
'

test_expect_success 'a binary log goes through darshan-parser, where there is one' '
    printf "3.41\0\0\0\00075d\0\0\0\0\0" >log.darshan && mkdir empty tools &&
    test_expect_code 1 env PATH="$PWD/empty" "$BUILD/iogate" --state s import log.darshan 2>err &&
    grep "needs darshan-parser" err &&
    four_writers 10 >parsed.txt && printf "#!/bin/sh\ntest -f \"\$1\" && cat parsed.txt\n" >tools/darshan-parser &&
    chmod +x tools/darshan-parser && PATH=$PWD/tools:$PATH iogate --state s import log.darshan &&
    holds s 10 ".processes == 4"
'

test_expect_success 'an incomplete one, which darshan-parser shows only when asked, comes with a warning' '
    { echo "# *WARNING*: The POSIX module contains incomplete data!" && four_writers 12 | tail -n +2; } >rest.txt &&
    cat >tools/darshan-parser <<-"END" &&
	#!/bin/sh
	echo "# darshan log version: 3.41"
	test "$1" = --show-incomplete && test -f "$2" && exec cat rest.txt
	echo "# *ERROR*: The POSIX module contains incomplete data!" >&2
	exit 255
	END
    PATH=$PWD/tools:$PATH iogate --state s import log.darshan 2>err && grep "some files are missing" err &&
    holds s 12 ".processes == 4"
'

test_expect_success 'text that lacks the counters of its header is no log without I/O' '
    { darshan_header 13 4 100 && printf "# %s module: 90 bytes (compressed), ver=4\n" POSIX LUSTRE; } >stopped.txt &&
    test_expect_code 1 iogate --state s import stopped.txt 2>err && grep "stopped.txt:9: .*--show-incomplete" err &&
    darshan_file 1 0 "" 1000 0 10 >>stopped.txt && iogate --state s import stopped.txt 2>err && grep "LUSTRE counters" err
'

test_expect_success 'one logged run gives the miner a pattern, and a light one does not' '
    {
        darshan_header 20 4 1000 && darshan_file 1 -1 0,1,2,3 40000000000 100 120 &&
        darshan_file 2 -1 4,5,6,7 40000000000 400 420 && darshan_file 3 -1 0,2,4,6 40000000000 700 720 &&
        darshan_header 21 4 1000 && darshan_file 1 -1 0 1000000 100 900
    } >logs.txt &&
    printf "%s\n" "JobID|User|NNodes|Start|End|State|JobName" \
        "20|ana|4|$DARSHAN_START|$((DARSHAN_START + 1000))|COMPLETED|ocean" \
        "21|ana|4|$DARSHAN_START|$((DARSHAN_START + 1000))|COMPLETED|plot" | iogate --state new import - logs.txt &&
    iogate --state new mine && iogate --state new apps --json >apps &&
    jq -e "length == 1 and (.[0] | .name == \"ocean\" and .status == \"validated\" and .source == \"darshan\" and
        .filesystem == \"scratch\" and .period_s == 300 and .footprint == 4 and (.burst_bytes / 4e8 | round) == 100)" apps
'

test_expect_success SHARED "NERSC's logs give their known answers" '
    iogate --state real import "$SHARED"/data/darshan/*.parser.txt.gz &&
    holds real 4478544 "(.slowest_bytes_per_s / 1048576 * 100 | round) == 2453528 and .collective and
        .ost_count == 24 and .verdict == \"not-slow\"" &&
    holds real 6265799 ".verdict == \"slow-ost\" and .slow_ost == 14 and (.findings | contains(\"546.43 s\"))" &&
    holds real 6909118 ".slow_ost == null" &&
    iogate --state real import --timezone America/Los_Angeles "$SHARED/data/darshan/sample.sacct.txt" &&
    iogate --state real diagnose 4478544 | grep "tokio-abc-edison-scratch2 on 128 nodes"
'

test_done
