#!/usr/bin/env bash
# shellcheck disable=SC2016
test_description='the manual: the quick start runs, and its links, commands and options exist'
# shellcheck source=tests/lib/setup.sh
. "$(dirname "$0")/../lib/setup.sh"

export TZ=UTC
PAGES=("$SOURCE/README.md" "$SOURCE"/docs/*.md)

check_manual() { python3 "$SOURCE/tests/lib/check_manual.py" "$@"; }

test_expect_success 'the sh blocks of the quick start run as they stand' '
    sed -n "/^\`\`\`sh$/,/^\`\`\`$/{/^\`/!p}" "$SOURCE/docs/quick-start.md" >commands &&
    sh -e commands >out
'

test_expect_success 'they give what the page says' '
    grep "^Verdict  *It would not help" out &&
    awk "/ validated / { print \$1, \$2, \$3 }" "$SOURCE/docs/quick-start.md" >shown &&
    test -s shown &&
    while read -r user name nodes; do
        grep "^$user  *$name  *$nodes  *validated" out &&
            grep "^$name of $user on $nodes nodes\?: validated" out &&
            grep -F "$name" report.html >/dev/null || return 1
    done <shown
'

test_expect_success 'every link, command and option in the manual exists' '
    check_manual "${PAGES[@]}" "$SOURCE/docs/man/iogate.1.in"
'

test_expect_success 'every example of a configuration is accepted' '
    awk "/^\`\`\`/ { file = /yaml/ ? \"example-\" NR \".yaml\" : \"\"; next } file { print >file }" "${PAGES[@]}" &&
    for example in example-*.yaml; do
        iogate --state st --config "$example" reload --check || return 1
    done
'

test_expect_success 'the README lists every page' '
    for page in "$SOURCE"/docs/*.md; do
        grep -F "(docs/${page##*/})" "$SOURCE/README.md" || return 1
    done
'

test_expect_success 'the check finds each kind of mistake' '
    cat >bad.md <<-\EOF &&
	# Here
	[a](#here) [b](#nowhere) [c](gone.md) `iogate frob` `iogate top --watch --fast`

	    iogate --state st mine --threads 2 \
	        --deep | sort --unique
	    iogated --loud
	EOF
    test_expect_code 1 check_manual bad.md >found &&
    printf "bad.md: %s\n" "no heading for #nowhere" "no file gone.md" "iogate has no command frob" \
        "iogate top has no --fast" "iogate mine has no --deep" "iogated has no --loud" | sort >expected &&
    sort found | test_cmp expected -
'

test_done
