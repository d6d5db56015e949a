#!/usr/bin/env bash
test_description='the lint of includes'
# shellcheck source=tests/lib/setup.sh
. "$(dirname "$0")/../lib/setup.sh"

# tree FILE:HEADER...: a source tree in which each FILE includes that HEADER.
tree() {
    local pair
    rm -rf tree
    for pair; do
        mkdir -p "tree/$(dirname "${pair%:*}")" && echo "#include ${pair#*:}" >>"tree/${pair%:*}"
    done
}
includes() { python3 "$SOURCE/contrib/lib/includes.py" tree >out; }

test_expect_success 'includes that point down pass' '
    tree cli/a.c:\"miner/b.h\" miner/b.c:\"miner/b.h\" miner/b.h:\"common/c.h\" "miner/b.c:<gsl/gsl_fit.h>" &&
    includes
'

test_expect_success 'one that points up fails, as does a library in the controller' '
    tree readers/io/a.c:\"miner/b.h\" "policy/a.c:<sqlite3.h>" && test_expect_code 1 includes &&
    grep -x "readers/io/a.c:1: miner/b.h: readers/ may not include miner/" out &&
    grep "^policy/a.c:1: sqlite3.h" out
'

test_expect_success 'so does a cycle, also through source files' '
    tree miner/a.c:\"miner/b.h\" miner/b.h:\"miner/c.h\" miner/c.c:\"miner/a.h\" &&
    test_expect_code 1 includes && test "$(grep -c "^include cycle: .*miner/a -> miner/b" out)" = 1
'

test_done
