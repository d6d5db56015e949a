#!/usr/bin/env bash
test_description='what contrib/setup asks of apt, on a machine made of stand-ins'
. "$(dirname "$0")/../lib/setup.sh"

# The script runs from a copy and as an ordinary user, whose sudo only takes notes.
machine=$(mktemp -d /tmp/iogate-setup.XXXXXX)
cleanup "rm -rf $machine"
mkdir "$machine"/{contrib,bin,bare,parts}
cp "$SOURCE/contrib/setup" "$machine/contrib"
ln -s "$(command -v dirname)" "$machine/bare"

stand_in() {
    printf '#!/bin/bash\n%s\n' "$2" >"$machine/bin/$1"
    chmod 755 "$machine/bin/$1"
}

stand_in sudo 'echo "$*" >>calls'
stand_in apt-config "echo list=$machine/sources.list parts=$machine/parts/"
stand_in apt-get 'echo "user: $*" >>calls; [[ $* == *update ]]'
stand_in dpkg-query '
    [[ " $MISSING " != *" ${!#} "* ]] || exit 1
    case $3 in
    *Status*) echo installed ;;
    *source*) echo slurm-wlm=1.2.3-4 ;;
    *) echo 1.2.3-4+b1 ;;
    esac'

# setup MISSING ARG...
setup() {
    local user=()
    if ((EUID == 0)); then user=(setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups); fi
    : >"$machine/calls" && chown -R "${user[2]:-$EUID}" "$machine" &&
        "${user[@]}" env -C "$machine" MISSING="$1" PATH="${path:-$machine/bin:$PATH}" \
            "$BASH" contrib/setup "${@:2}" >output 2>&1
}

test_expect_success 'a dry run names only what is missing, and runs nothing' '
    setup "libgsl-dev sharness" --dry-run &&
    grep -x "setup: will install with apt: libgsl-dev" output &&
    setup "libgsl-dev sharness" --dry-run --tests &&
    grep -x "setup: will install with apt: libgsl-dev sharness" output &&
    test ! -s "$machine/calls"
'

test_expect_success "a new daemon matches the installed Slurm, and only its service is disabled" '
    test_expect_code 1 setup slurmd &&
    grep "apt-get install .* slurmd=1.2.3-4+b1$" "$machine/calls" &&
    test "$(grep ^systemctl "$machine/calls")" = "systemctl disable slurmd"
'

test_expect_success 'the exact source is sought without root, in twins of both kinds of list' '
    printf "%s\n" "# deb file:/off old main" "deb [trusted=yes] file:/one stable main" \
        >"$machine/sources.list" &&
    printf "%s\n" "Types: deb" "URIs: file:/two" >"$machine/parts/a.sources" &&
    echo "deb file:/off stable main" >"$machine/parts/b.list.disabled" &&
    test_expect_code 1 setup "" &&
    grep "cannot fetch the source package slurm-wlm=1.2.3-4" output &&
    ! grep -v "^user: " "$machine/calls" &&
    printf "%s\n" "deb-src [trusted=yes] file:/one stable main" "Types: deb-src" "URIs: file:/two" |
        diff - <(cat "$machine"/build-deps/apt/sources/*)
'

test_expect_success "a site's own Slurm is not installed over" '
    stand_in slurmctld true &&
    test_expect_code 1 setup "slurmctld slurmd slurm-client slurm-wlm-basic-plugins" &&
    grep -e --slurm-source output && test ! -s "$machine/calls"
'

test_expect_success 'without apt it says how to build by hand' '
    path=$machine/bare test_expect_code 1 setup "" &&
    grep "needs Debian" output && grep "configure --with-slurm-source" output
'

test_done
