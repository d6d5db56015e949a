#!/usr/bin/env bash
test_description='the tarball, the packages and a clone, each installed outside the checkout'
# shellcheck source=tests/lib/setup.sh
. "$(dirname "$0")/../lib/setup.sh"

# Build tools cannot work below a folder whose name has a blank, as sharness's has.
WORK=$(mktemp -d) && chmod 755 "$WORK"
cleanup "rm -rf $WORK"
SLURM_SOURCE=$(sed -n 's/^SLURM_SOURCE = //p' "$BUILD/Makefile")
SLURM_VERSION=$(sed -n 's/^SLURM_VERSION = //p' "$BUILD/Makefile")
if ((EUID == 0)); then test_set_prereq ROOT; fi

# main_job PREFIX: the demo, with only the programs and plugins that are installed there.
main_job() {
    local view
    view=$(mktemp -d "$WORK/view.XXXXXX") &&
        ln -s "$1/bin/iogate" "$1/sbin/iogated" "$view/" && ln -s "$1/lib/iogate/slurm" "$view/plugins" &&
        TMPDIR=$view IOGATE_BUILD=$view "$SOURCE/contrib/demo" >"$view/out" &&
        grep 'PENDING *IOGate' "$view/out" && grep 'analysis .* RUNNING' "$view/out"
}

as_service() { setpriv --reuid=iogate --regid=iogate --init-groups "$@"; }
table_is_written() { as_service iogate metrics | grep -qx 'iogate_load_table_up 1'; }

# What an administrator does after installing, on the default paths.
use_packages() {
    local pid log=$SHARED/data/planted
    [[ $(stat -c '%U:%G %a' /var/lib/iogate) == 'iogate:slurm 2750' ]] &&
        systemd-analyze verify /lib/systemd/system/iogate*.{service,timer} &&
        logrotate --debug /etc/logrotate.d/iogate && man -w iogate iogated iogate.yaml &&
        iogate reload && iogate generate --days 1 --osts 8 --heavy 1 --light 5 "$WORK/site" &&
        { [[ -d $log ]] || log=$WORK/site; } && (cd / && iogate assess "$log") | grep ^Verdict &&
        iogate import "$WORK"/site/{jobs.txt,traffic.csv} && as_service iogate mine || return 1
    setpriv --reuid=iogate --regid=iogate --init-groups iogated --stdin </dev/null &
    pid=$!
    wait_until 60 table_is_written
    echo SlurmUser=slurm >"$WORK/slurm.conf"
    iogate doctor --csv --slurm-conf "$WORK/slurm.conf" >"$WORK/doctor.csv"
    kill "$pid" && wait "$pid" && grep '^slurm_user,ok' "$WORK/doctor.csv" &&
        grep '^load_table,problem,.*no counters yet' "$WORK/doctor.csv"
}

# Runs in a mount namespace, where overlays keep the installation from the machine. With a /run of
# its own, the packages' scripts find no systemd to talk to.
install_packages() {
    local top
    PATH=/usr/sbin:/usr/bin:/sbin:/bin
    mount -t tmpfs tmpfs /run || return 1
    for top in etc usr var; do
        mkdir -p "$WORK/overlay/$top"/{upper,work} &&
            mount -t overlay overlay "/$top" \
                -o "lowerdir=/$top,upperdir=$WORK/overlay/$top/upper,workdir=$WORK/overlay/$top/work" || return 1
    done
    dpkg -i "$WORK"/deb/iogate{,-slurmctld,-spank}_*.deb && use_packages && main_job /usr &&
        dpkg -r iogate iogate-slurmctld iogate-spank && [[ ! -e /usr/bin/iogate && -f /var/lib/iogate/knowledge.db ]]
}

# contrib/check has run the whole suite already, so this runs a sample of it.
test_expect_success 'make distcheck' '
    mkdir "$WORK/dist" && (cd "$WORK/dist" && "$SOURCE/configure" -q --with-slurm-source="$SLURM_SOURCE" &&
        make -s -j2 distcheck TESTS="tests/unit/statefiles tests/cli/control.t tests/cli/installed.t")
'

test_expect_success 'the Debian packages hold Slurm at the version of the plugins' '
    IOGATE_BUILD=$BUILD "$SOURCE/contrib/packaging/build-deb" "$WORK/deb" &&
    dpkg-deb -f "$WORK"/deb/iogate-slurmctld_*.deb Depends >depends &&
    below=$(sed -n "s/.*slurmctld (<< \([^)]*\)).*/\1/p" depends) &&
    grep -F "slurmctld (>= $SLURM_VERSION)" depends &&
    dpkg --compare-versions "$SLURM_VERSION-99+deb12u9" lt "$below" &&
    dpkg --compare-versions "${SLURM_VERSION%.*}.$((${SLURM_VERSION##*.} + 1))-1" ge "$below" &&
    dpkg-deb -f "$WORK"/deb/iogate_*.deb Depends >depends && ! grep slurm depends
'

test_expect_success ROOT 'installed from them, it runs unprivileged and does the main job' '
    export WORK && export -f install_packages use_packages main_job as_service table_is_written wait_until &&
    unshare --mount bash -c install_packages
'

test_expect_success 'the RPM spec builds, and pins Slurm too' '
    rpmbuild -tb --nodeps --define "_topdir $WORK/rpm" --define "slurm_source $SLURM_SOURCE" \
        "$WORK"/dist/iogate-*.tar.gz &&
    rpm -qp --requires "$WORK"/rpm/RPMS/*/iogate-slurmctld-[0-9]*.rpm >requires &&
    grep -x "slurm-slurmctld = $SLURM_VERSION" requires
'

test_expect_success 'installed from a clone that is then removed, it does the main job' '
    git clone -q "file://$SOURCE" "$WORK/clone" &&
    (cd "$WORK/clone" && autoreconf -i &&
        ./configure -q --prefix="$WORK/prefix" --with-slurm-source="$SLURM_SOURCE" && make -s -j2 install) &&
    rm -rf "$WORK/clone" && main_job "$WORK/prefix"
'

test_done
