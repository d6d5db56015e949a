#!/usr/bin/env bash
test_description='every command, flag, output field, configuration key and metric of a release is still there'
# shellcheck source=tests/lib/setup.sh
. "$(dirname "$0")/../lib/setup.sh"
# shellcheck source=tests/lib/daemon.sh
. "$SOURCE/tests/lib/daemon.sh"
# shellcheck source=tests/lib/small-site.sh
. "$SOURCE/tests/lib/small-site.sh"

export TZ=UTC

# lost_options FILE: prints the lines whose option the program no longer takes. One that ends in =
# takes a value.
lost_options() {
    local words
    while read -ra words; do
        "${words[@]/%=/=1}" --help 2>&1 </dev/null | grep -qE -- "^  ${words[-1]%=}( |,|$)" ||
            echo "${words[*]}"
    done <"$1"
}

# lost_fields FILE: prints the lines whose CSV header no longer begins with the released columns.
lost_fields() {
    local command released header
    while IFS=$'\t' read -r command released; do
        header=$(eval "iogate --state state $command --csv" </dev/null | sed -n 1p)
        [[ $released && $header, == "$released",* ]] || printf '%s\t%s\n' "$command" "$header"
    done <"$1"
}

# An empty queue, but for the job that `why` asks about.
mkdir bin && PATH=$PWD/bin:$PATH && cat >bin/squeue <<'END'
#!/bin/sh
case "$*" in *--jobs=7*) printf '7\037PENDING\037Priority\037(null)\n' ;; esac
END
chmod +x bin/squeue

test_expect_success 'a site with something in every listing' '
    mkdir state && tar -C state --no-same-owner -xf "$SOURCE/tests/released/0.2/state.tar.zst" &&
    "$BUILD/tests/helpers/contended-site" default 2 1 contended &&
    iogate --state contended import jobs.txt traffic.csv &&
    iogate --state contended jobs --csv | awk -F, "NR > 1 { print \$1, \$5 + 1, \"run\" }" |
        "$BUILD/tests/helpers/journal-starts" contended &&
    awk "BEGIN { print \"day,size,s\"
        for (i = 0; i < 400; i++) print $EPOCH + 43200 * i \",\" 1024 * (1 + i % 4) \",\" 1 + i % 7 }" >table.csv &&
    printf "%s\n" time,target,read_bytes,write_bytes \
        "$((EPOCHSECONDS - 5)),scratch-OST0000,0,0" "$EPOCHSECONDS,scratch-OST0000,0,5" >now.csv &&
    touch iogate.yaml token && openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -keyout key -out ca.pem
'

for release in "$SOURCE"/tests/released/*/; do
    name=$(basename "$release")

    test_expect_success "$name has flags, keys, fields and metrics to compare" '
        grep -q "^iogate .* --" "$release/options" && grep -q "^[a-z]*:" "$release/keys.yaml" &&
        grep -q , "$release/fields" && grep -q ^iogate_ "$release/metrics"
    '

    test_expect_success "the commands and flags of $name" '
        lost_options "$release/options" >lost && test_must_be_empty lost
    '

    test_expect_success "the configuration keys of $name" '
        iogate --config "$release/keys.yaml" --state state reload --check
    '

    test_expect_success "the output fields and metrics of $name" '
        test_when_finished stop && start --command "cat now.csv" && wait_until 30 load_is "length > 0" &&
        "$BUILD/tests/helpers/heartbeat" state 0 0 "" &&
        iogate --state state metrics | cut -d " " -f 1 >metrics &&
        { grep -vxFf metrics "$release/metrics"; lost_fields "$release/fields"; } >lost &&
        test_must_be_empty lost
    '
done

test_expect_success 'a lost command, flag or field is noticed' '
    printf "%s\n" "iogate gone --help" "iogate jobs --gone" "iogate jobs --user" "iogate jobs --all=" >options &&
    lost_options options >lost && test_cmp options lost &&
    printf "jobs\tid,gone\ngone\n" >fields && lost_fields fields | cut -f 1 | xargs | grep -x "jobs gone"
'

test_done
