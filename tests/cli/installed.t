#!/usr/bin/env bash
test_description='what make install puts beside the programs'
# shellcheck source=tests/lib/setup.sh
. "$(dirname "$0")/../lib/setup.sh"

# offers WORD...: prints the completions of the last word.
offers() {
    (
        # shellcheck source=etc/iogate.bash
        . "$BUILD/etc/completion/iogate"
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        _iogate "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        echo "${COMPREPLY[*]}"
    )
}

test_expect_success 'the man page has every command, and troff has no complaint' '
    iogate --help | sed -n "s/^  \([a-z]\+\) .*/\1/p" >expect &&
    sed -n "s/^.SS \"iogate \([a-z]*\).*/\1/p" "$BUILD/man/iogate.1" >actual &&
    test_cmp expect actual &&
    cat "$BUILD"/man/* | groff -man -Tutf8 -ww -P -cbou >pages 2>complaints &&
    test_cmp /dev/null complaints &&
    grep -e "--slurm-conf FILE" pages && grep -e "--spool DIR" pages && grep max_delay: pages
'

test_expect_success 'the help groups the commands, and has a page for each' '
    iogate --help | grep -A 1 -x "Operate the gate:" | grep "^  status " &&
    iogate help why >actual && iogate why --help >expect && test_cmp expect actual &&
    iogate help held | grep "^Usage: iogate delayed" &&
    test_expect_code 2 iogate help nothing
'

test_expect_success 'bash completes commands, options and modes' '
    test "$(offers iogate doc)" = doctor &&
    test "$(offers iogate --state here doctor --slurm-)" = --slurm-conf &&
    test "$(offers iogate mode e)" = enforce &&
    test "$(offers iogate --state "")" = "" &&
    test "$(offers iogated --spo)" = --spool
'

test_expect_success 'the services run commands that exist, with options that they have' '
    sed -n "s|^Exec[A-Za-z]*=-\?/[^ ]*/||p" "$BUILD"/etc/systemd/*.service >commands &&
    test "$(wc -l <commands)" -ge 4 &&
    sed "s/$/ --help/" commands | sh -e >/dev/null
'

test_expect_success 'metrics pass promtool even where nothing has run' '
    iogate --state nowhere metrics --output out.prom &&
    promtool check metrics <out.prom &&
    grep -x "iogate_gate_up 0" out.prom && grep -x "iogate_mode{mode=\"advise\"} 1" out.prom &&
    promtool check rules "$SOURCE/etc/alerts.yaml"
'

test_expect_success 'the RPM spec has this version' '
    grep -x "Version: *$(iogate --version | cut -d " " -f 2)" "$SOURCE/contrib/packaging/iogate.spec"
'

test_done
