#!/usr/bin/env bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads the description
test_description='every Slurm test on other releases of Slurm, and plugins of the wrong version

IOGATE_SLURMS lists folders, with colons between them. Each has a configured tree in source/ and,
unless the plugins are only to be compiled for it, the programs in install/. Those must be built
with --enable-multiple-slurmd, munge, MariaDB, Lua and json-c, and be readable by every user. The
default is the Slurm of Debian trixie, from contrib/build-slurm.

CLUSTERS scripts run side by side (eight for each CPU), since they mostly wait. Their logs go to
tests/versions/ in the build folder.'
. "$(dirname "$0")/../lib/setup.sh"
. "$SOURCE/tests/slurm/variant-lib.sh"
. "$SOURCE/tests/slurm/gate-lib.sh"

LOGS=$BUILD/tests/versions
SCRIPTS=("$SOURCE"/tests/slow/slurm-*.t "$SOURCE"/tests/slurm/*.t) # the longest first
declare -A prefixes=() plugins=()
slurms=() versions=()

version_of() { sed -n 's/^#define SLURM_VERSION_STRING "\(.*\)"/\1/p' "$1/source/config.h" | grep .; }
log_of() { echo "$LOGS/$1/${2##*/}.log"; }

# run_script VERSION SCRIPT
run_script() {
    CLUSTER_SLURM_PREFIX=${prefixes[$1]} CLUSTER_PLUGIN_DIR=${plugins[$1]} \
        CLUSTER_KEEP_LOGS=$LOGS/$1/${2##*/}.cluster "$2" --verbose --root="$LOGS/$1" \
        >"$(log_of "$@")" 2>&1 </dev/null && touch "$(log_of "$@").passed"
}

run_side_by_side() {
    local script version running=0
    for script in "${SCRIPTS[@]}"; do
        for version in "${versions[@]}"; do
            if ((++running > ${CLUSTERS:-8 * $(nproc)})); then wait -n; fi
            run_script "$version" "$script" &
        done
    done
    wait
}

has_passed() { [[ -f $(log_of "$@").passed ]] || { cat "$(log_of "$@")" && false; }; }

test_expect_success 'there are Slurms to test' '
    IOGATE_SLURMS=${IOGATE_SLURMS:-$("$SOURCE/contrib/build-slurm" trixie)} &&
    IFS=: read -ra slurms <<<"$IOGATE_SLURMS" &&
    test ${#slurms[@]} -gt 0
'

for slurm in "${slurms[@]}"; do
    test_expect_success "the plugins build for $slurm" '
        version=$(version_of "$slurm") &&
        variant_build "$version" "$slurm/source" tests/slurm/plugin CFLAGS=-O1 &&
        "$SOURCE/build-$version/tests/slurm/plugin" &&
        if test -d "$slurm/install"; then
            "$slurm/install/sbin/slurmctld" -V | grep -F " $version" &&
            rm -rf "${LOGS:?}/$version" && mkdir -p "$LOGS/$version" &&
            versions+=("$version") &&
            prefixes[$version]=$slurm/install && plugins[$version]=$CLUSTER_PLUGIN_DIR
        fi
    '
done

run_side_by_side

for version in "${versions[@]}"; do
    for script in "${SCRIPTS[@]}"; do
        test_expect_success "$version: ${script##*/}" 'has_passed "$version" "$script"'
    done
    if grep -qx "SLURM_VERSION = $version" "$BUILD/Makefile"; then continue; fi
    test_expect_success "$version: with plugins of another version slurmctld stops; without them jobs run" '(
        CLUSTER_SLURM_PREFIX=${prefixes[$version]} && trap cluster_stop EXIT &&
        CLUSTER_PLUGINS="" cluster_start &&
        job=$(submit heavy --hold) &&
        cluster_controller_stop &&
        CLUSTER_PLUGIN_DIR=$BUILD/plugins cluster_configure &&
        ! cluster_controller_start &&
        grep "_iogate.so" "$CLUSTER_DIR"/log/slurmctld.* &&
        CLUSTER_PLUGINS="" cluster_configure &&
        cluster_controller_start &&
        scontrol release "$job" &&
        wait_running "$job"
    )'
done

test_done
