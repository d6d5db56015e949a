#!/usr/bin/env bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads the description
test_description='the gate in a real slurmctld: delay, release, modes and bounds'
. "$(dirname "$0")/../lib/setup.sh"
. "$SOURCE/tests/slurm/gate-lib.sh"

PLUGINS=${CLUSTER_PLUGIN_DIR:-$BUILD/plugins}

test_expect_success 'the plugins export only what Slurm asks for, and need only libc and libm' '
    nm -D --defined-only "$PLUGINS"/*_iogate.so >symbols &&
    grep -q bb_p_job_test_stage_in symbols &&
    ! grep " [A-Z] " symbols |
        grep -vE " ((spank_)?plugin_(name|type|version)|init|fini|job_submit|job_modify)$" |
        grep -vE " (bb_p|site_factor_p|slurm_spank|_)_\w+" &&
    readelf -d "$PLUGINS"/*_iogate.so >dynamic &&
    ! grep NEEDED dynamic | grep -vE "\[(lib(c|m|rt|pthread|[a-z]+san)\.so|ld-)" &&
    ! grep -w "NOW\|BIND_NOW" dynamic
'

# The linker would bind such a call to ours, whatever its parameters.
test_expect_success "no function of Slurm's that the plugins call has the name of one of ours" '
    names() { nm --format=just-symbols "$@" | sed "s/@.*//" | sort -u; } &&
    names --undefined-only "$BUILD/libplugin.a" >called &&
    names --defined-only -g "$BUILD"/lib{plugin,policy,loadtable,statefiles,common}.a >ours &&
    names --defined-only -D "$(cluster_slurm_plugin_dir)/libslurmfull.so" "$(PATH=$PATH:/usr/sbin command -v slurmctld)" >slurms &&
    grep -x find_job_record slurms && grep -x find_job_record called && test -s ours &&
    comm -12 called ours | comm -12 - slurms >both &&
    test_must_be_empty both
'

test_expect_success 'the build notices a missing entry point, and a source that lists none' '
    check() { test_expect_code 1 "$SOURCE/plugin/check-entry-points" "$1" "$PLUGINS/job_submit_iogate.so" 2>err; } &&
    check "$(sed -n "s/^SLURM_SOURCE = //p" "$BUILD/Makefile")" && grep bb_p_job_test_stage_in err &&
    check . && grep "no list of entry points" err
'

test_expect_success 'a cluster starts, with the gate enforcing on busy OSTs' 'start_enforcing'

test_expect_success 'a heavy job is delayed, and its owner is told nothing at submission' '
    heavy=$(submit heavy --comment=mine 2>stderr) &&
    test_must_be_empty stderr &&
    wait_delayed "$heavy" &&
    wait_held "$heavy" &&
    wait_logged "recognised a submission as heavy of $(id -un) on 1 node: " &&
    wait_logged "JobId=$heavy delayed: scratch is busy"
'

test_expect_success 'it has the cause in SystemComment, its own comment and no hold' '
    comment "$heavy" | grep "^IOGate: delayed: scratch is busy: .*latest release" &&
    test "$(cluster_job_field "$heavy" Comment)" = mine &&
    test "$(cluster_job_field "$heavy" PriorityLong)" -gt 0
'

test_expect_success 'its reason is the same in every poll, through both schedulers' '
    cycles=$(($(backfill_cycles) + 1)) &&
    limit=$((SECONDS + PATIENCE_S)) &&
    polls=0 &&
    until { test "$polls" -gt 5 && backfill_ran_beyond "$cycles"; } || test "$SECONDS" -gt "$limit"; do
        reason "$heavy" && provoke_pass && polls=$((polls + 1)) || break
    done >reasons &&
    test "$(wc -l <reasons)" -gt 5 &&
    test "$(sort -u reasons | wc -l)" = 1 &&
    grep "^IOGate:scratch_busy:release_by_" reasons >/dev/null &&
    test "$(count_logged "JobId=$heavy ")" = 1
'

test_expect_success 'light jobs pass it' '
    light=$(submit light) &&
    wait_running "$light" &&
    timeout 60 srun -J light true &&
    { sinfo --version | grep " 22\." || timeout 60 srun --immediate -J light true; } &&
    is_delayed "$heavy" &&
    has_no_comment "$light"
'

test_expect_success 'it starts when the load falls, and its comment and the journal say so' '
    osts_idle &&
    wait_running "$heavy" &&
    comment "$heavy" | grep "^IOGate: started: scratch has room" &&
    reason_is "$heavy" None &&
    wait_held &&
    wait_until 30 grep -q "event=started.*job_id=$heavy\b" "$CLUSTER_STATE/controller/journal" &&
    ! cluster_logged "iogate: (losing|unable)" &&
    cluster_clear
'

test_expect_success 'iogate release lets one job go' '
    wait_for_busy &&
    first=$(submit heavy) && second=$(submit heavy) &&
    wait_held "$first" "$second" &&
    cluster_iogate release "$second" &&
    wait_running "$second" &&
    comment "$second" | grep "an administrator released it" &&
    is_delayed "$first"
'

test_expect_success 'a cancelled job leaves the delayed list' '
    third=$(submit heavy) &&
    wait_held "$first" "$third" &&
    scancel "$third" &&
    wait_held "$first"
'

test_expect_success 'a change to advise starts the delayed job and clears its comment' '
    set_mode advise &&
    wait_running "$first" &&
    has_no_comment "$first" &&
    cluster_clear
'

test_expect_success 'advise logs one recommendation and changes no job' '
    job=$(submit heavy) &&
    wait_running "$job" &&
    wait_logged "JobId=$job would delay: scratch is busy" &&
    has_no_comment "$job" &&
    wait_until 30 grep -q "event=started.*job_id=$job\b" "$CLUSTER_STATE/controller/journal" &&
    test "$(count_logged "JobId=$job ")" = 1
'

test_expect_success 'off neither delays nor logs' '
    set_mode off &&
    unseen=$(submit heavy) &&
    wait_running "$unseen" &&
    set_mode enforce &&
    test "$(count_logged "JobId=$unseen ")" = 0 &&
    cluster_clear
'

test_expect_success 'a restart keeps the wait and the holds; the maximum delay ends the wait' '
    job=$(submit heavy) && by_user=$(submit heavy) && by_admin=$(submit heavy) &&
    wait_held "$job" "$by_user" "$by_admin" &&
    since=$(waiting_since "$job") &&
    scontrol uhold "$by_user" && scontrol hold "$by_admin" &&
    wait_held "$job" &&
    has_no_comment "$by_user" &&
    wait_for_schedulers &&
    eligible=$(cluster_job_field "$job" AccrueTime) &&
    cluster_controller_restart &&
    wait_for_schedulers &&
    wait_delayed "$job" &&
    echo "$since $eligible" >expect &&
    echo "$(waiting_since "$job") $(cluster_job_field "$job" AccrueTime)" >actual &&
    test_cmp expect actual &&
    wait_held "$job" &&
    bound=$((EPOCHSECONDS - since + 4)) &&
    configure 1s "${bound}s" &&
    wait_running "$job" &&
    comment "$job" | grep "maximum delay is up" &&
    test "$(date -d "$(cluster_job_field "$job" StartTime)" +%s)" -ge $((since + bound - 1)) &&
    reason_is "$by_user" JobHeldUser &&
    reason_is "$by_admin" JobHeldAdmin
'

test_expect_success 'a requeued job waits afresh' '
    configure 1s 1h &&
    scontrol requeue "$job" &&
    cluster_wait_job "$job" PENDING &&
    scontrol update job "$job" StartTime=now &&
    wait_delayed "$job" &&
    test "$(waiting_since "$job")" -ge $((since + bound - 1))
'

test_done
