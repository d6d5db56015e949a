#!/usr/bin/env bash
test_description='iogate query: views, functions and named analyses, and nothing but reading'
# shellcheck source=tests/lib/setup.sh
. "$(dirname "$0")/../lib/setup.sh"
# shellcheck source=tests/lib/darshan.sh
. "$SOURCE/tests/lib/darshan.sh"

# answers SQL ROW...
answers() {
    iogate --state s query --csv "$1" >rows && tail -n +2 rows >actual &&
        printf '%s\n' "${@:2}" >expect && test_cmp expect actual
}

test_expect_success 'every named analysis runs where nothing is stored, and creates nothing' '
    iogate query --list --json | jq -r ".[].name" >names && grep -x top-writers names &&
    xargs -n 1 iogate --state s query <names && test ! -e s
'

test_expect_success 'Darshan logs join Slurm jobs and the servers'"'"' traffic' '
    { darshan_header 1 2 100 && darshan_file 1 0 0,9 3000 0 50 && darshan_file 2 1 9,17 1000 0 100; } >a &&
    { darshan_header 2 4096 100 /bin/other && darshan_file 1 -1 9 50000000000 0 100; } >b &&
    printf "%s\n" "JobID|User|NNodes|Start|End|State|JobName" \
        "1|ana|2|$DARSHAN_START|$((DARSHAN_START + 100))|COMPLETED|=1+1" \
        "2|ana|2|$((DARSHAN_START - 900))|$((DARSHAN_START - 800))|COMPLETED|an earlier job 2" >jobs.txt &&
    server_traffic 0,1,9 100 10 | iogate --state s import a b jobs.txt - &&
    answers "SELECT name, program, write_bytes, traffic_written('"'scratch'"', start, end, osts),
        traffic_written('"'scratch'"', start + 1, start + 3), traffic_read('"'scratch'"', 5, 6)
        FROM darshan_runs" "'"'"'=1+1,model,4000,2000,60,"
'

test_expect_success 'columns of one name are numbered, so that JSON loses none' '
    iogate --state s query --json "SELECT 1 AS a, 2 AS a, 3 AS a" | jq -e ". == [{a: 1, a_2: 2, a_3: 3}]"
'

test_expect_success 'one log is looked up without reading the files of all' '
    iogate --state s query --json "EXPLAIN QUERY PLAN SELECT * FROM darshan_jobs WHERE log = 1" >plan &&
    jq -e "map(.detail) | any(test(\"SEARCH f \")) and all(test(\"SCAN [fl]( |$)\") | not)" plan
'

test_expect_success 'percentile and bin' '
    answers "SELECT percentile(column1, 50), percentile(column1, 90) FROM (VALUES (4), (1), (NULL), (3), (2))" 2.5,3.7 &&
    answers "SELECT bin(0.5, 1, 10), bin(1, 1, 10), bin(99, 1, 10), bin(NULL, 1)" 0,1,2, &&
    test_expect_code 1 iogate --state s query "SELECT percentile(1, 101)"
'

test_expect_success 'sets of OSTs' '
    answers "SELECT bitmap_union(osts), bitmap_count(bitmap_union(osts)), sum(bitmap_has(osts, 9)),
        sum(bitmap_has(osts, -1)) FROM darshan_files" "\"0,9,17\",3,3,0" &&
    answers "SELECT bitmap_list(bitmap_and(a.osts, b.osts)), bitmap_count(bitmap_or(a.osts, b.osts))
        FROM darshan_jobs a, darshan_jobs b WHERE a.job < b.job" 9,3
'

test_expect_success 'the named analyses give the right answers' '
    answers file-sharing N-1,1 N-N,1 &&
    answers middleware "2 to 1024,1,1,0,0" "1025 to 8192,1,1,0,0" &&
    answers slow-jobs 2,other,4096,500000000,0,0,0,1,4096 &&
    answers read-share 0,2 && answers coverage 2,1,0.5 &&
    iogate --state s query --json top-writers | jq -e ".[0].program == \"other\" and .[1].write_bytes == 4000"
'

test_expect_success 'nothing but one SELECT is run' '
    cp s/knowledge.db before &&
    for sql in "DELETE FROM job" "DROP VIEW jobs" "PRAGMA user_version = 9" "ATTACH '"'x.db'"' AS x" \
        "VACUUM INTO '"'x.db'"'" "SELECT 1; DELETE FROM job" "SELECT load_extension('"'x'"')" "SELECT nonsense"; do
        test_expect_code 1 iogate --state s query "$sql" || return 1
    done && test ! -e x.db && cmp before s/knowledge.db &&
    test_expect_code 2 iogate --state s query top-typo
'

test_expect_success 'any column name gives valid JSON' '
    iogate --state s query --json "SELECT 1 AS [+a\"b], 2 + 3" | jq -e ".[0] | length == 2"
'

test_done
