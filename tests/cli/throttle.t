#!/usr/bin/env bash
# shellcheck disable=SC2016
test_description='the commands that iogate throttle prints, and the stand-in for lctl'
# shellcheck source=tests/lib/setup.sh
. "$(dirname "$0")/../lib/setup.sh"
# shellcheck source=tests/lib/tbf.sh
. "$SOURCE/tests/lib/tbf.sh"

export LCTL_SERVER=$SERVERS/one
# As on a server, which has no Slurm.
throttle() { PATH=/nowhere "$BUILD/iogate" --config iogate.yaml --state state throttle "$@"; }

test_expect_success 'the stand-in answers as a live Lustre did' '
    server one 2.17.57 fifo ost.OSS.ost_io mds.MDS.mdt &&
    grep -v "^\$ job\| copied, " "$SOURCE/tests/data/tbf-transcript.txt" >expect &&
    grep "^\$ lctl" expect | while read -r _ _ verb word; do
        echo "$ lctl $verb $word"
        lctl "$verb" "$word" 2>&1
        echo "exit $?"
    done >actual && test_cmp expect actual
'

test_expect_success 'by default it prints commands, which turn TBF on, throttle and undo that' '
    : >iogate.yaml && server one 2.15.8 fifo ost.OSS.ost_io mds.MDS.mdt &&
    throttle 201 --bandwidth 40MiB/s --request-size 4MiB --operations 50 >printed && test ! -e state &&
    sed -n "s/^#   \(.*nrs_policies=.*\)/\1/p" printed | sh -e && sh -e printed &&
    rules_are one "jobid={201} 10;jobid={201} 50" &&
    sed -n "s/^#   \(.* stop .*\)/\1/p" printed | sh -e && rules_are one ""
'

test_expect_success 'the rate has a floor and a ceiling, and no limit is left out unasked' '
    throttle 201 --bandwidth 1kB/s >printed && grep "rate=2.$" printed && grep min_requests printed &&
    ! grep mds.MDS printed && throttle 201 --operations 1e9 | grep "rate=65534.$" &&
    test "$(throttle 201 | grep -c ^lctl)" = 2
'

test_expect_success 'a rule matches the site'\''s job ids, and no other job' '
    echo "history: {jobid_pattern: \"%j:%u:%H %e.%j\"}" >iogate.yaml &&
    throttle 201 | grep -F "jobid={201:*:* *.201}" &&
    for pattern in %j%H "%j;reboot" "%j'\''"; do
        echo "history: {jobid_pattern: \"$pattern\"}" >iogate.yaml &&
        test_expect_code 1 throttle 201 >printed 2>err && grep jobid_pattern err && ! grep ^lctl printed || return 1
    done
'

test_expect_success 'the size of requests is the one that job_stats show' '
    : >iogate.yaml && for requests in 10 20; do
        printf "%s\n" obdfilter.fs-OST0000.job_stats= job_stats: "- job_id: 201" \
            "  snapshot_time: $((EPOCHSECONDS - 100 + requests))" \
            "  write_bytes: { samples: $requests, unit: bytes, min: 65536, max: 65536, sum: $((requests * 65536)) }"
    done | iogate --state state import - &&
    throttle 201 --bandwidth 1MiB/s | grep "rate=16.$"
'

test_expect_success 'wrong usage' '
    : >iogate.yaml &&
    for words in "" "1;reboot" 0 1_ 99999999999 "1 --for 2d" "1 --for 0" "1 --bandwidth 0" "1 --bandwidth 200" "1 --operations x" "1 --list"; do
        read -ra arguments <<<"$words" && test_expect_code 2 throttle "${arguments[@]}" || return 1
    done &&
    test_expect_code 1 throttle --stop 5 && test "$(throttle --list --json)" = "[]" &&
    echo "throttle: {command: ssh, oss: \"a;b\"}" >iogate.yaml && test_expect_code 1 throttle 1 2>err && grep throttle.oss err
'

test_done
