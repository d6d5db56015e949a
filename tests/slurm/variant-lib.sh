# For suites that build iogate in another way, and run the Slurm tests with that build's plugins.
# shellcheck shell=bash

# variant_build NAME SLURM_SOURCE TARGET [CONFIGURE_OPTION...]: builds the plugins in build-NAME,
# and TARGET unless it is empty. That may use only the archives that the plugins do.
variant_build() {
    local folder=$SOURCE/build-$1
    mkdir -p "$folder" &&
        env -C "$folder" ../configure --quiet --enable-werror "--with-slurm-source=$2" "${@:4}" &&
        make -s -C "$folder" -j "${JOBS:-$(nproc)}" plugins/entry-points.checked ${3:+"$3"} \
            "ARCHIVES=\$(CONTROLLER_ARCHIVES)" &&
        export CLUSTER_PLUGIN_DIR=$folder/plugins
}

own_slurm_source() { sed -n 's/^SLURM_SOURCE = //p' "$BUILD/Makefile"; }

# variant_run SUITE: its output is shown only if it fails.
variant_run() {
    "$SOURCE/tests/$1" --verbose --root="$PWD" >suite.log 2>&1 </dev/null && return
    cat suite.log
    return 1
}
