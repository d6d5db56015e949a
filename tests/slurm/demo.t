#!/usr/bin/env bash
test_description='contrib/demo shows the main job, needs no root, and leaves nothing behind'
. "$(dirname "$0")/../lib/setup.sh"
. "$SOURCE/contrib/lib/cluster.sh"

# A copy that any user can read, with no data beside it.
copy=$(mktemp -d /tmp/iogate-demo.XXXXXX)
cleanup "rm -rf $copy"
mkdir -p "$copy/build/plugins"
cp -r "$SOURCE/contrib" "$copy"
cp "$BUILD"/iogate{,d} "$copy/build"
cp "${CLUSTER_PLUGIN_DIR:-$BUILD/plugins}"/*.so "$copy/build/plugins"
unset CLUSTER_PLUGIN_DIR
chmod -R a+rX "$copy"

ordinary_user=()
if ((EUID == 0)); then ordinary_user=(setpriv --reuid daemon --regid "$(id -g daemon)" --clear-groups); fi

note_what_runs() {
    dir=$(grep -m 1 -o '/tmp/iogate[0-9]*' output) &&
        table=$(CLUSTER_DIR=$dir cluster_table) && test -f "$table" &&
        { CLUSTER_DIR=$dir cluster_processes && cut -d ' ' -f 1 "$dir"/pid/*; } | sort -u >pids &&
        ps -o comm= -p "$(paste -sd, pids)" >programs &&
        for program in munged slurmctld slurmd slurmstepd iogated; do
            grep -qx $program programs || return
        done
}

# run_demo SIGNAL [WRAPPER...]: pauses the demo once it has a queue, notes what it has
# started, and sends it SIGNAL. Job control gives it a process group, as a terminal would.
run_demo() {
    local status
    : >output
    set -m
    "${@:2}" env -C / --default-signal=INT IOGATE_BUILD="$copy/build" "$copy/contrib/demo" \
        >output 2>&1 </dev/null &
    demo=$!
    set +m
    wait_until 300 grep -qE '^Slurm alone would|^demo: failed' output &&
        kill -s STOP $demo && wait_until 30 note_what_runs
    status=$?
    kill -s "$1" -- -$demo
    kill -s CONT $demo 2>/dev/null
    return $status
}

nothing_is_left() {
    test ! -e "$dir" && test ! -e "$table" && ! ps -o stat= -p "$(paste -sd, pids)" | grep -qv '^Z'
}

test_expect_success 'an ordinary user runs the demo to its end' '
    test_when_finished "cat output" &&
    run_demo CONT "${ordinary_user[@]}" &&
    wait $demo
'

test_expect_success 'the array is held to what the storage can take, and why says so' '
    sed -n "/^== 2/,/^== 3/p" output >waiting &&
    grep "^[3-8] tasks run" waiting && grep "flood .* PENDING *IOGate" waiting &&
    grep "running jobs of its campaign" waiting
'

test_expect_success 'top names the array, and the light job passes it' '
    sed -n "/^== 3/,/^== 4/p" output | grep "flood .* MB/s" &&
    sed -n "/^== 4/,\$p" output | grep "analysis .* RUNNING"
'

test_expect_success 'the report that it ends with has the array, in one row' '
    page=$(sed -n "s/^wrote \(.*html\)$/\1/p" output) && test_when_finished "rm -f $page" &&
    test "$(sed -n "/id=\"delays\"/,/<.table>/p" "$page" | grep -c "<td>flood</td>")" = 1
'

test_expect_success 'no process, folder or load table is left' 'nothing_is_left'

test_expect_success 'nor after Ctrl-C' '
    test_when_finished "cat output" &&
    run_demo INT &&
    test_expect_code 130 wait $demo &&
    nothing_is_left
'

test_expect_success 'nor, soon, after the demo is killed' '
    test_when_finished "cat output" &&
    run_demo KILL &&
    wait_until 60 nothing_is_left
'

test_done
