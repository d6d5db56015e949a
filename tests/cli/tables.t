#!/usr/bin/env bash
test_description='tables for people'
# shellcheck source=tests/lib/setup.sh
. "$(dirname "$0")/../lib/setup.sh"

export TZ=UTC LC_ALL=C.UTF-8
ask() { iogate --state state query "$@"; }
words() { tr -s ' \n' ' ' | sed 's/^ //; s/ $//'; }
rows="WITH t(name, n) AS (VALUES ('b10', 2), ('b9', NULL), ('c', 30), ('a', 2)) SELECT * FROM t"
long=$(printf 'wörd%d ' {1..60})

test_expect_success 'headers match their values, which have units and no exponent' '
    ask "SELECT 356.0 AS period_s, 1500000000 AS read_bytes, 5e8 AS burst_bytes_per_s, 1.8e9 AS start,
        -1.1e-12 AS noise, 1.8e9 AS big, 2e-5 AS wait_s, 0.0 AS delay_s" | words >actual &&
    printf "%s" "PERIOD READ BURST_RATE START NOISE BIG WAIT DELAY" \
        " 5m56s 1.50 GB 500 MB/s 2027-01-15T08:00:00 0 1800000000 20us 0" >expect && test_cmp expect actual
'

test_expect_success 'long text is wrapped in the last column, and cut elsewhere' '
    ask "SELECT '\''$long'\'' AS name, 1 AS n, '\''$long'\'' AS detail" >out &&
    test "$(wc -L <out)" -le 100 && grep "+  1  wörd1 " out && test "$(grep -o "wörd60" out | wc -l)" = 1 &&
    ask --wide "SELECT '\''$long'\'' AS name, 1 AS n" | grep "wörd60 *1$"
'

test_expect_success 'columns that do not fit are left out, and it says so' '
    sql="SELECT $(printf "1 AS column_%d, " {10..30}) 2 AS final" &&
    ask "$sql" >out 2>err && test "$(wc -L <out)" -le 100 && grep -e --wide err &&
    ask --wide "$sql" 2>err | grep FINAL && test_must_be_empty err
'

test_expect_success 'rows are sorted by any column, in every format' '
    test "$(ask --sort n "$rows" | words)" = "NAME N c 30 b10 2 a 2 b9 -" &&
    test "$(ask --sort +N --csv "$rows" | words)" = "name,n b10,2 a,2 c,30 b9," &&
    test "$(ask --sort name --json "$rows" | jq -r ".[].name" | words)" = "a b9 b10 c" &&
    test "$(ask --sort -name --csv "$rows" | sed -n 2p)" = c,30 &&
    test_expect_code 2 ask --sort size --csv "$rows" >out 2>err && test_must_be_empty out &&
    grep "choose from: name, n$" err
'

test_expect_success 'a column that is empty for thousands of rows shows its later values, under a new header' '
    ask "WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t WHERE n < 5000)
        SELECT n, CASE n WHEN 5000 THEN 77777 END AS late, '\''$long'\'' AS name, 1 AS one FROM t" >out &&
    test "$(wc -L <out)" -le 100 && grep "^5000  77777  wörd1" out && grep "N   LATE  NAME" out
'

# job_log NAME...: a job of each name, with ids and a user as long as a real site's.
job_log() {
    local id=12345678 name
    echo "JobID|JobIDRaw|User|NNodes|Start|End|State|TRESUsageInTot|TRESUsageOutTot|JobName"
    for name; do
        echo "$id|$id|annabell|4|1767571200|1767574800|COMPLETED|||$name"
        echo "$id.0|$id.0||4|1767571200|1767574800|COMPLETED|fs/disk=123000000|fs/disk=456000000000|step"
        id=$((id + 1))
    done
}

test_expect_success 'jobs keeps the bytes that it is sorted by, and gives up the end' '
    job_log climate_run_0001 | iogate --state long import - && iogate --state long jobs >out &&
    test "$(wc -L <out)" -le 100 && grep "123 MB  456 GB$" out && ! grep END out &&
    iogate --state long jobs --wide | grep " END "
'

test_expect_success 'names with wide characters keep the columns in line' '
    job_log plain 模拟 "$(printf "模拟计算%.0s" {1..9})" "$(printf "e\314\201")" 🚀 | iogate --state wide import - &&
    iogate --state wide jobs >out && test "$(wc -l <out)" = 6 && test "$(wc -L <out)" -le 100 &&
    test "$(while read -r line; do wc -L <<<"$line"; done <out | sort -u | wc -l)" = 1
'

test_expect_success 'the help and the errors tell of relative times, and a length of time is no TIME' '
    for command in report waits replay traffic stragglers; do
        iogate help "$command" | grep "5m for five minutes ago" &&
            test_expect_code 2 iogate --state state "$command" --from yesterday 2>err && grep "give 5m" err || return 1
    done &&
    for command in generate classify probe; do
        iogate help "$command" >out && grep DURATION out && ! grep TIME out || return 1
    done
'

test_done
