# Runs iogated on ./state with ./iogate.yaml, logging to ./log. Source it after setup.sh.
# shellcheck shell=bash

gate() { iogate --config iogate.yaml --state state "$@"; }
load_is() { gate load --json 2>/dev/null | jq -en "input | $1" >/dev/null 2>&1; }
logged() { wait_until 30 grep -qF -- "$1" log; }
recorded() { test "$(gate traffic --json | jq 'map(.write_bytes) | add')" = "$1"; }

start() {
    rm -f log # or the last run's would pass for this one's
    iogated --config iogate.yaml --state state "$@" <&0 2>log 5>&- 6>&- 7>&- 8>&- &
    daemon=$!
    logged 'keeping the load table'
}

stop() {
    local pid=$daemon
    daemon=
    test -z "$pid" || { kill "-${1:-TERM}" "$pid" && wait "$pid"; }
}

# shellcheck disable=SC2034 # the tests read $now
# fresh CONFIGURATION: starts a test with an empty state folder.
fresh() {
    test_when_finished stop
    rm -rf state spool && echo "$1" >iogate.yaml && now=$(date +%s)
}
