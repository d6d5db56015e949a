#!/usr/bin/env bash
test_description='endless input meets a limit, with a message that names it, within 100 MB'
# shellcheck disable=SC2016 # sharness evaluates the quoted tests
. "$(dirname "$0")/../lib/setup.sh"

# A sanitizer's own memory would be counted too.
ldd "$BUILD/iogate" | grep -q 'san\.so' || test_set_prereq PLAIN_BUILD

# refused MESSAGE HEAD FORMAT: imports HEAD, then FORMAT with ever new numbers.
refused() {
    rm -rf state
    awk -v head="$2" -v format="$3" 'BEGIN { printf "%s", head; for (;;) { n++; printf format, n, n } }' |
        test_expect_code 1 env time -o peak -f %M timeout 120 iogate --state state import - 2>err &&
        cat err peak && grep -F "$1" err &&
        { ! test_have_prereq PLAIN_BUILD || test "$(tail -n 1 peak)" -lt $((100 * 1000 * 1000 / 1024)); }
}

test_expect_success 'a line, and a record of lines' '
    refused "limit of 1048576 bytes" "" "%0999d" &&
    refused "limit of 1048576 bytes" "JobId=1 UserId=a(1) Name=" "%0999d\n" &&
    refused "limit of 1048576 bytes" "JobID|User|NNodes|Start|End|JobName\n1|a|1|0|0|" "%01999d\n"
'

test_expect_success 'targets and hosts' '
    refused "limit of 65536 targets" "time,target,read_bytes,write_bytes\n" "1700000000,t%d,0,0\n" &&
    refused "limit of 65536 targets" "1700000000\n" "obdfilter.t%d.job_stats=\n" &&
    refused "limit of 65536 targets" "Pool: a.b\n" "f%d-OST0000\n" &&
    refused "limit of 4096 hosts" "" "h%d: obdfilter.a-OST0000.stats=\n"
'

test_expect_success 'records that wait for their time' '
    refused "limit of 400000 entries" "obdfilter.a-OST0000.job_stats=\n" \
        "- job_id: %031d\n  write_bytes: { sum: %d }\n" &&
    refused "limit of 400000 records count from boot" "" \
        "obdfilter.a-OST0000.stats=\nsnapshot_time %d.0 secs.nsecs\n"
'

test_expect_success 'JSON' '
    refused "limit of 64" "{\"jobs\":" "[" &&
    refused "limit of 1048576 bytes" "{\"jobs\":[{\"name\":\"" "%0999d"
'

test_done
