#!/usr/bin/env bash
test_description='the text of the Lustre exporters, of Telegraf and of /proc/diskstats'
. "$(dirname "$0")/../lib/setup.sh"

T=1700000000000
OST='component="ost",target="a-OST0000"'
WRITES="lustre_write_bytes_total{$OST}"
READS="lustre_read_bytes_total{$OST}"

records() { "$BUILD/tests/helpers/monitored" "$@"; }
dated() { { echo 1700000000 && cat "$1"; } | records -; }
# are LINE...: standard input is just these.
are() { cat >actual && printf '%s\n' "$@" >expected && test_cmp expected actual; }
reads() { printf '%s\n' "$@" | records -; }
# refused MESSAGE LINE...
refused() { printf '%s\n' "${@:2}" >input && test_expect_code 1 records input 2>error && grep -F -- "$1" error; }

test_expect_success 'each dialect gives one OST, without the bytes of clients and jobs' '
    cd "$SOURCE/tests/data/prometheus-dialects" && cp gsi.prom whamcloud.prom telegraf.lp "$OLDPWD" && cd - &&
    bytes="bytes alpha-OST0000 $T 0 2097152000" && space="space alpha-OST0000 $T 256000000 1024000000" &&
    dated gsi.prom | are "$bytes" "$space" "job [a},b.2001] on alpha-OST0000 $T 0 4096" "census alpha-OST0000 $T 1 0" &&
    dated whamcloud.prom | are "$bytes" "$space" && records telegraf.lp | are "$bytes"
'

test_expect_success 'scrapes without a time take that of their file, with a warning' '
    sed s/2097152000/2097152500/ whamcloud.prom >later.prom &&
    touch -d @1700000000 whamcloud.prom && touch -d @1700000015 later.prom &&
    iogate --state state import whamcloud.prom later.prom 2>error && grep "last change" error &&
    iogate --state state traffic --json | jq -e "map([.start, .end, .write_bytes]) == [[1700000000, 1700000015, 500]]"
'

test_expect_success SHARED 'a real scrape has the write totals of the job_stats behind it' '
    dated "$SHARED/data/prometheus/with-jobstats.prom" | awk "/^job/ { print \$2, \$NF }" | sort >scraped &&
    tr -d "\"," <"$SHARED/data/lustre/whamcloud/job_stats-extracted.txt" |
        awk "/job_id:/ { id = \$3 } /write_bytes:/ { for (i = 1; i < NF; i++) if (\$i == \"sum:\") print \"[\" id \"]\", \$(i + 1) }" |
        sort >dumped &&
    test_cmp dumped scraped && awk "{ sum += \$2 } END { printf \"%d %.0f\n\", NR, sum }" scraped | are "16 89786580992"
'

test_expect_success SHARED 'a real scrape gives bytes, space, service times and metadata' '
    dated "$SHARED/data/prometheus/stats.prom" >all &&
    cut -d" " -f1 all | sort | uniq -c | xargs | are "2 bytes 1 metadata 2 service 2 space" &&
    grep -x "bytes ai400x2-OST0000 $T 10614117224448 4971114377425" all &&
    grep -x "space ai400x2-OST0000 $T $((34539581312 * 1024)) $((34750424936 * 1024))" all &&
    grep -x "metadata ai400x2-MDT0000 $T 113505 984784" all
'

test_expect_success 'times come from date lines or from the samples, in any order of series' '
    set -- "bytes a-OST0000 $T 1 2" "bytes a-OST0000 1700000005000 3 4" &&
    reads 1700000000 "$READS 1" "$WRITES 2" 1700000005 "$READS 3" "$WRITES 4" | are "$@" &&
    reads "$READS 1 $T" "$WRITES 2 $T" "$READS 3 1700000005000" "$WRITES 4 1700000005000" | are "$@" &&
    reads "$READS 1 1700000000" "$READS 3 1700000005.0" "$WRITES 2 1700000000" "$WRITES 4 1700000005" "# EOF" | are "$@" &&
    reads 1700000000 "oss1: $READS 1" "oss1: $WRITES 2" 1700000005 "oss2: $WRITES 4" "oss2: $READS 3" | are "$@"
'

test_expect_success 'two servers that report one OST are not mixed' '
    reads 1700000000 "lustre_read_bytes_total{$OST,instance=\"old\"} 9" "lustre_write_bytes_total{$OST,instance=\"new\"} 1" |
        sort | are "bytes a-OST0000 $T 0 1" "bytes a-OST0000 $T 9 0"
'

test_expect_success 'values are exact, labels may be escaped, and buckets add up' '
    reads 1700000000 "$WRITES 18446744073709551615" "lustre_read_bytes_total { $OST, } 1.5e3" \
        "lustre_job_write_bytes_total{jobid=\"a\\\"#\\\\\",$OST} 7" \
        "lustre_io_time_milliseconds_total{$OST,size=\"2\"} 10" "lustre_io_time_milliseconds_total{$OST,size=\"1K\"} 1" |
    are "bytes a-OST0000 $T 1500 18446744073709551615" "service a-OST0000 $T 11 1044000" \
        "job [a\"#\\] on a-OST0000 $T 0 7" "census a-OST0000 $T 1 0"
'

test_expect_success 'a lost or cut value is never taken for zero' '
    reads 1700000000 "$READS NaN" "$WRITES 2" >found && test_must_be_empty found &&
    printf "1700000000\n%s\n%s" "$READS 1" "$WRITES 20" | records - >found && test_must_be_empty found
'

test_expect_success 'bad exposition text is refused with its line' '
    refused "input:2: the value of lustre_write_bytes_total" "$READS 1" "$WRITES -1" &&
    refused "input:2: not a sample" "$READS 1" "lustre_write_bytes_total{target=\"a} 1" &&
    refused "input:3: a second scrape" "$READS 1" "$WRITES 1" "$READS 2" &&
    awk -v ost="$OST" "BEGIN { for (i = 0; i < 270000; i++) printf \"lustre_job_write_bytes_total{%s,jobid=\\\"%d\\\"} 1\n\", ost, i }" >many &&
    test_expect_code 1 records many 2>error && grep "more than 262144" error
'

test_expect_success 'line protocol: escapes, other measurements, MDTs and one field to a row' '
    reads "lustre2,host=a\ b\,c,name=a-OST0000 note=\"x y,z\",read_bytes=1u,write_bytes=2 1700000000" \
        "cpu,host=a usage=3 1700000000" "lustre2,brw_section=x,bucket=1,name=a-OST0000 read_bytes=9i,n=1i 1700000000" \
        "lustre2,name=a-MDT0000 open=5i,close=4i 1700000000" \
        "lustre2,name=a-OST0001 read_bytes=3i ${T}000000" "lustre2,name=a-OST0001 write_bytes=4i ${T}000000" |
    are "bytes a-OST0000 $T 1 2" "metadata a-MDT0000 $T 9 0" "bytes a-OST0001 $T 3 4" &&
    refused "input:1: the row has no time" "lustre2,name=a-OST0000 read_bytes=1i,write_bytes=1i" &&
    refused "input:1: write_bytes is not" "lustre2,name=a-OST0000 write_bytes=-1i 1700000000"
'

test_expect_success 'the microseconds that Telegraf stores as job bytes are left out' '
    row() { echo "lustre2,jobid=$1,name=a-OST0000 jobstats_read_bytes=0i,jobstats_write_bytes=$2i,jobstats_write_max_size=$3i $T"; } &&
    { row old 8388608 4194304 && row new 93412 20480; } >jobs.lp &&
    records jobs.lp | are "job [old] on a-OST0000 $T 0 8388608" &&
    iogate --state state import jobs.lp | grep "1 job row whose bytes may be microseconds"
'

test_expect_success 'diskstats gives whole disks, in sectors of 512 bytes, of any kernel' '
    reads 1700000000.5 "   8 0 sda 10 0 2 30 20 0 4 70 0 0 0" "   8 1 sda1 10 0 2 30 20 0 4 70 0 0 0" \
        " 253 0 dm-0 1 0 1 1 1 0 1 1 0 0 0" "nfs2:  259 0 nvme0n1 1 0 8 0 0 0 0 0 0 0 0 5 0 999 1 2 3" |
    are "bytes sda 1700000000500 1024 2048" "service sda 1700000000500 30 100000" \
        "bytes nfs2:nvme0n1 1700000000500 4096 0" "service nfs2:nvme0n1 1700000000500 1 0" &&
    refused "cat /proc/diskstats" "8 0 sda 10 0 2 30 20 0 4 70 0 0 0"
'

test_done
