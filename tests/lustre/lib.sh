# What the tests on a live Lustre share. Source it after setup.sh. It reads:
#
#   IOGATE_LUSTRE_DIR         a folder on a test file system, in which it may write some hundred MB
#   IOGATE_LUSTRE_OSS, _MDS   its servers, as Slurm's host lists (localhost)
#   IOGATE_LUSTRE_COMMAND     runs $2 as root on the server $1, as throttle.command (sh -c "$2")
#   IOGATE_LUSTRE_MAY_CHANGE  yes: it may set this client's jobid_var, and turn TBF on where the
#                             policy is fifo. It puts both back
#   IOGATE_LUSTRE_EXPORTER, IOGATE_LUSTRE_PROMETHEUS  URLs of those sources, if the site has them
#
# Nothing else may use the file system meanwhile, since bytes are compared exactly.
# shellcheck shell=bash disable=SC2016,SC2034

# shellcheck source=contrib/lib/cluster.sh
. "$SOURCE/contrib/lib/cluster.sh"

if [[ -z ${IOGATE_LUSTRE_DIR:-} ]]; then
    skip_all='set IOGATE_LUSTRE_DIR: see tests/lustre/lib.sh'
    test_done
fi

export ON_SERVER=${IOGATE_LUSTRE_COMMAND:-'sh -c "$2"'}
OSS=${IOGATE_LUSTRE_OSS:-localhost}
MDS=${IOGATE_LUSTRE_MDS:-localhost}
FS=$(lfs getname -n "$IOGATE_LUSTRE_DIR")
OST_COUNT=$(lfs osts "$IOGATE_LUSTRE_DIR" | grep -c ' ACTIVE')
WORK=$(mktemp -d "$IOGATE_LUSTRE_DIR/iogate-test.XXXXXX") || exit 1
HERE=$PWD
MIB=1048576
PATIENCE_S=300
leave() { cluster_stop; bash "$HERE/restore"; rm -rf "$WORK"; }
cleanup leave
trap 'leave; exit 1' HUP INT TERM
: >restore

if [[ ${IOGATE_LUSTRE_MAY_CHANGE:-} == yes ]]; then test_set_prereq MAY_CHANGE; fi
if [[ $OSS == localhost && $MDS == localhost ]]; then test_set_prereq ON_SERVER; fi

on_server() { sh -c "$ON_SERVER" sh "$@"; }
hosts() { SLURM_CONF=$CLUSTER_DIR/slurm.conf scontrol show hostnames "$1"; }

# undo COMMAND...: has the end of the script run it, before those that were added earlier.
undo() { { printf '%s\n' "${*@Q}" && cat "$HERE/restore"; } >"$HERE/undo" && mv "$HERE/undo" "$HERE/restore"; }

# Writes $CLUSTER_DIR/collect, which prints every server's counters.
write_collector() {
    local host
    for host in $(hosts "$OSS"); do
        echo "sh -c \"\$ON_SERVER\" sh $host 'lctl get_param obdfilter.$FS-*.stats obdfilter.$FS-*.job_stats'"
    done >"$CLUSTER_DIR/collect" &&
        for host in $(hosts "$MDS"); do
            echo "sh -c \"\$ON_SERVER\" sh $host 'lctl get_param mdt.$FS-*.md_stats mdt.$FS-*.job_stats'"
        done >>"$CLUSTER_DIR/collect"
}

# Has this client name its requests after Slurm's jobs, if it may.
name_jobs() {
    local before
    before=$(lctl get_param -n jobid_var) || return
    if [[ $before != SLURM_JOB_ID ]] && test_have_prereq MAY_CHANGE; then
        undo lctl set_param "jobid_var=$before" && lctl set_param jobid_var=SLURM_JOB_ID || return
    fi
    if [[ $(lctl get_param -n jobid_var) == SLURM_JOB_ID ]]; then test_set_prereq JOB_IDS; fi
}

# turn_tbf_on HOSTS SERVICE: leaves a server alone unless its policy is fifo.
turn_tbf_on() {
    local host started
    for host in $(hosts "$1"); do
        started=$(on_server "$host" "lctl get_param -n $2.nrs_policies" | grep -B 1 'state: started') || return
        if grep name: <<<"$started" | grep -qv fifo; then continue; fi
        undo sh -c "$ON_SERVER" sh "$host" "lctl set_param $2.nrs_policies=fifo" &&
            on_server "$host" "lctl set_param '$2.nrs_policies=tbf jobid' '$2.nrs_tbf_rule=change default rate=65534'" ||
            return
    done
}

# rule_count HOSTS SERVICE: how many of iogate's rules the servers list.
rule_count() {
    local host
    for host in $(hosts "$1"); do on_server "$host" "lctl get_param -n $2.nrs_tbf_rule"; done | grep -c '^iogate_'
}

# write_mib FILE COUNT: without the client's cache, so every byte is one that the OSTs count.
# It is a program, so that jobs can run it too.
mkdir bin && PATH=$HERE/bin:$PATH && install /dev/stdin bin/write_mib <<'END'
#!/bin/sh
exec dd if=/dev/zero of="$1" bs=1M count="$2" oflag=direct conv=notrunc status=none
END
