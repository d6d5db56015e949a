#!/usr/bin/env bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads the description
test_description='the Slurm tests on Slurm 24.11, and plugins of the wrong version'
. "$(dirname "$0")/../lib/setup.sh"
. "$SOURCE/tests/slurm/variant-lib.sh"
. "$SOURCE/tests/slurm/gate-lib.sh"

test_expect_success 'Slurm 24.11 and the plugins for it build' '
    slurm=$("$SOURCE/contrib/build-slurm" trixie) &&
    "$slurm/install/sbin/slurmctld" -V | grep " 24\.11\." &&
    variant_build 24.11 "$slurm/source" "" &&
    export CLUSTER_SLURM_PREFIX=$slurm/install
'

test_expect_success 'with the plugins of another version slurmctld stops; without them jobs run' '
    test_when_finished cluster_stop &&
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
'

for suite in "$SOURCE"/tests/slurm/{gate*,options,main-job,mine-slurm,advise,operations,probe}.t "$SOURCE"/tests/slow/slurm-*.t; do
    test_expect_success "${suite##*/}" 'variant_run "${suite#"$SOURCE"/tests/}"'
done

test_done
