# Sourced first by every script test: finds the build and the data, then starts sharness.
# shellcheck shell=bash

SOURCE=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
BUILD=${IOGATE_BUILD:-$SOURCE/build}
SHARED=${IOGATE_SHARED:-$SOURCE/../shared}
PATH=$BUILD:$PATH
export SOURCE BUILD SHARED PATH
unset IOGATE_STATE
# Until a test starts its own cluster, Slurm's clients must fail rather than find the host's.
export SLURM_CONF=/dev/null

SHARNESS_TEST_SRCDIR=$(cd "$(dirname "$0")" && pwd)
export SHARNESS_TEST_SRCDIR

# Sharness works below the current folder, in one named after the script. Keep that out of the
# source tree, and apart from a namesake in another folder, which may be running too.
scratch=$BUILD/tests/scratch/${SHARNESS_TEST_SRCDIR##*/}
mkdir -p "$scratch" && cd "$scratch" || exit 1
unset scratch

# shellcheck source=/dev/null
. "${SHARNESS:-/usr/share/sharness/sharness.sh}"

# Under `make check`, send what the tests' commands print to the log, apart from the TAP.
if [ -n "${IOGATE_BUILD:-}" ]; then
    exec 3>&2 4>&2
fi

# Tests of data that is not part of the project need this prerequisite.
if [ -d "$SHARED/data" ]; then
    test_set_prereq SHARED
fi

# jq 1.6 lets -e succeed on empty input, which would pass a command that failed before a pipe.
jq() {
    local output status
    [[ " $* " =~ \ -[a-z]*e[a-z]*\  ]] || { command jq "$@"; return; }
    output=$(command jq "$@")
    status=$?
    [[ $output ]] && printf '%s\n' "$output" && return "$status"
}

# wait_until SECONDS COMMAND...: poll until COMMAND succeeds; fail after SECONDS.
wait_until() {
    local deadline=$((SECONDS + $1)) polls=0
    shift
    until "$@"; do
        if [ "$SECONDS" -ge "$deadline" ]; then
            echo "timed out waiting for: $*" >&2
            return 1
        fi
        sleep "0.$((++polls < 20 ? 1 + polls / 5 : 5))" # a long wait must not load the host
    done
}
