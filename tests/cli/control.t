#!/usr/bin/env bash
test_description='usage, the configuration, and the commands that steer the gate'
# shellcheck source=tests/lib/setup.sh
. "$(dirname "$0")/../lib/setup.sh"

# refused YAML MESSAGE: the file is refused with MESSAGE, and nothing reaches the controller.
refused() {
    printf '%b' "$1" >bad.yaml &&
        cp state/control before &&
        test_expect_code 1 iogate --state state --config bad.yaml reload 2>err &&
        grep -F -- "$2" err &&
        cmp before state/control
}

settings_of() {
    rm -rf scratch &&
        iogate --state scratch "$@" reload >/dev/null &&
        grep ^setting scratch/control
}

test_expect_success 'wrong usage exits with 2' '
    test_expect_code 2 iogate &&
    test_expect_code 2 iogate frobnicate &&
    test_expect_code 2 iogate --state state held --bogus &&
    test_expect_code 2 iogate --state state held --csv --json &&
    test_expect_code 2 iogate --state state mode loud &&
    test_expect_code 2 iogate --state state release &&
    test_expect_code 2 iogate --state state release 12x &&
    test_expect_code 2 iogate --state state why &&
    test ! -e state
'

test_expect_success 'every command has help' '
    iogate --help | sed -n "s/^  \([a-z]*\) .*/\1/p" >commands &&
    grep -x why commands &&
    xargs -I{} iogate {} --help <commands >help &&
    test "$(grep -c "^Usage: iogate" help)" -ge "$(wc -l <commands)"
'

test_expect_success 'the mode is advise until it is set, and outlasts reload' '
    test "$(iogate --state state mode)" = advise &&
    iogate --state state mode enforce &&
    echo "policy: {max_delay: 1h30m}" >site.yaml &&
    iogate --state state --config site.yaml reload &&
    test "$(iogate --state state mode)" = enforce
'

test_expect_success 'mode and release keep the loaded settings' '
    iogate --state state mode off &&
    iogate --state state release 12 13_4 "14_[1-9%2]" 15+1 &&
    grep "key=policy.max_delay.value=5400$" state/control &&
    test "$(grep -c "^release.job_id=1[25]" state/control)" = 2 &&
    grep "^release-tasks.job_id=13.*first_task=4.last_task=4" state/control &&
    grep "^release-tasks.job_id=14.*first_task=1.last_task=9" state/control &&
    for bad in 13_ "13_[4" "13_[9-4]" 13_4x "13_[1-9:0]" 13+ 13_99999999999; do
        test_expect_code 2 iogate --state state release "$bad" || return 1
    done
'

test_expect_success 'changes made at the same time are all kept' '
    seq 100 119 | xargs -P 10 -n 1 iogate --state state release &&
    test "$(grep -c "^release.job_id=1[01][0-9]" state/control)" = 20
'

test_expect_success 'an unknown key is an error that names its line' '
    refused "load:\n  bands: 8\n\n  widow: 5m\n" "bad.yaml:4: unknown key" &&
    grep "window" err
'

test_expect_success 'so is every other mistake' '
    refused "policy:\n  max_delay: soon\n" "bad.yaml:2: policy.max_delay:" &&
    refused "load:\n  bands: 99\n" "outside the range 2 to 32" &&
    refused "load:\n  bands:\n" "load.bands has no value" &&
    refused "load:\n  bands: 8\n  bands: 9\n" "bad.yaml:3: load.bands is set on line 2" &&
    refused "load:\n\tbands: 8\n" "bad.yaml:2: not valid YAML" &&
    refused "\nload: \0377\n" "bad.yaml:2: not valid YAML" &&
    refused "load: 5\n" "bad.yaml:1: load takes" &&
    refused "load: &a {}\nminer: *a\n" "bad.yaml:2: aliases" &&
    refused "sources:\n- type: stdin\n- type: spool\n" "bad.yaml:3: sources.1: a source of type spool needs a path" &&
    refused "policy:\n  aid:\n    weights: [0, 1]\n" "2 weights for 16 bands"
'

test_expect_success 'nesting and size are bounded' '
    refused "sources: $(printf "[%.0s" $(seq 5000))" "bad.yaml:1:" &&
    yes "# padding" | head -c 1100000 >big.yaml &&
    test_expect_code 1 iogate --config big.yaml reload --check 2>err &&
    grep "1 MiB at most" err
'

test_expect_success 'a file saved on Windows reads the same' '
    printf "\357\273\277Policy:\r\n  Max_Delay: 90 min\r\n" >windows.yaml &&
    settings_of --config site.yaml >expect &&
    settings_of --config windows.yaml >actual &&
    test_cmp expect actual
'

test_expect_success 'the example shows every key, at its default' '
    settings_of >expect &&
    settings_of --config "$SOURCE/etc/iogate.yaml" >actual &&
    test_cmp expect actual &&
    sed "s/.*key=\([a-z_0-9]*\.\)*\([a-z_0-9]*\).value.*/\2:/" expect | sort -u >keys &&
    grep -o "[a-z_0-9]*:" "$SOURCE/etc/iogate.yaml" | sort -u >shown &&
    comm -23 keys shown >missing &&
    test_cmp /dev/null missing
'

test_expect_success 'a mistake in the configuration does not keep jobs waiting' '
    echo "policy: {max_delay: 1h}" >site.yaml &&
    iogate --state rescue --config site.yaml mode enforce &&
    echo "policy: {max_dlay: 2h}" >site.yaml &&
    iogate --state rescue --config site.yaml release 7 2>err &&
    grep "site.yaml:1: unknown key" err &&
    grep "^release.job_id=7" rescue/control &&
    test "$(iogate --state rescue --config site.yaml held --json)" = "[]" &&
    test_expect_code 1 iogate --state rescue --config site.yaml why 7 2>err &&
    grep "no decision about job 7" err &&
    iogate --state rescue --config site.yaml mode off &&
    test_expect_code 1 iogate --state rescue --config site.yaml mode enforce &&
    test "$(iogate --state rescue mode)" = off &&
    grep "policy.max_delay.value=3600$" rescue/control
'

test_expect_success 'a damaged control file can be replaced' '
    echo garbage >state/control &&
    test_expect_code 1 iogate --state state mode &&
    iogate --state state mode off 2>err &&
    grep damaged err &&
    test "$(iogate --state state mode)" = off
'

test_expect_success 'without a controller nothing is held and nothing is decided' '
    test "$(iogate --state state held --json)" = "[]" &&
    test_expect_code 1 iogate --state state why 12 2>err &&
    grep "no decision about job 12" err
'

test_expect_success 'output that cannot be written is a failure' '
    test_expect_code 1 iogate --state state mode >/dev/full
'

test_expect_success 'what could not work is refused, by reload --check too' '
    refused "history:\n  timezone: Europe/Berlim" "bad.yaml:2: history.timezone" &&
    refused "sources: [{command: x, interval: 1m}]\nhistory: {max_gap: 30s}" "history.max_gap" &&
    refused "sources: [{type: diskstats, filesystem: my disks}]" "is not a file system" &&
    refused "sources: [{type: spool, path: $PWD/none}]" "No such file" &&
    refused "sources: [{type: lustre, path: bad.yaml}]" "is not a folder" &&
    refused "sources: [{type: exporter, url: \"http://127.0.0.1:9O90\"}]" "url is malformed" &&
    refused "sources: [{type: exporter, url: \"http://127.0.0.1\", token_file: $PWD/none}]" "No such file" &&
    refused "sources:\n- {type: prometheus, url: \"http://127.0.0.1\", selector: a=b}" "bad.yaml:2: sources.0: the selector" &&
    test_expect_code 1 iogate --state state --config bad.yaml reload --check
'

test_expect_success 'a duration without a unit is seconds, with a warning where Slurm has minutes' '
    printf "sources: [{command: x, interval: 5}]\npolicy: {max_delay: 240}\n" >bare.yaml &&
    iogate --state bare --config bare.yaml reload 2>err &&
    grep "bare.yaml:2: policy.max_delay has no unit, so it is 240 seconds" err && ! grep interval err &&
    iogate --state bare metrics | grep -x "iogate_max_delay_seconds 240"
'

test_done
