#!/usr/bin/env bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads the description
test_description='the private cluster needs no root, no system bus and no cgroup of its own'
. "$(dirname "$0")/../lib/setup.sh"

# A copy that any user can read.
copy=$(mktemp -d /tmp/iogate-host.XXXXXX)
cleanup "rm -rf $copy"
cp "$SOURCE/contrib/lib/cluster.sh" "$copy"
cat >"$copy/run-job" <<'END_OF_SCRIPT'
. "$(dirname "$0")/cluster.sh"
trap cluster_stop EXIT
CLUSTER_NODES=1 CLUSTER_PLUGINS='' cluster_start >&2 && timeout 60 srun cat /proc/self/cgroup
END_OF_SCRIPT
chmod -R a+rX "$copy"

# as_in_a_container COMMAND...: with cgroup v2 alone, read-only, and an empty /run.
as_in_a_container() {
    unshare --mount sh -c 'mount -t cgroup2 -o ro cgroup2 /sys/fs/cgroup &&
        mount -t tmpfs tmpfs /run && exec "$@"' sh "$@"
}

# Without the right to mount, this host is the ordinary one.
if as_in_a_container true 2>/dev/null; then
    test_expect_success 'on cgroup v2 a job of an ordinary user runs, in the cgroup of the caller' '
        as_in_a_container setpriv --reuid daemon --regid "$(id -g daemon)" --clear-groups \
            env -C / -u CLUSTER_KEEP_LOGS bash "$copy/run-job" >actual &&
        cat /proc/self/cgroup >expected && test_cmp expected actual
    '
else
    test_expect_success 'on this host a job runs, in the cgroup of the caller' '
        bash "$copy/run-job" >actual && cat /proc/self/cgroup >expected && test_cmp expected actual
    '
fi

test_done
