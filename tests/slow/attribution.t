#!/usr/bin/env bash
# shellcheck disable=SC2016
test_description='the attribution method on many generated sites'
# shellcheck source=tests/lib/setup.sh
. "$(dirname "$0")/../lib/setup.sh"

test_expect_success 'every row of contrib/bench/accuracy keeps its floor' '
    IOGATE_BUILD=$BUILD "$SOURCE/contrib/bench/accuracy"
'

test_done
