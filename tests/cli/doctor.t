#!/usr/bin/env bash
test_description='iogate doctor finds what would stop slurmctld or the gate'
# shellcheck source=tests/lib/setup.sh
. "$(dirname "$0")/../lib/setup.sh"
# shellcheck source=contrib/lib/cluster.sh
. "$SOURCE/contrib/lib/cluster.sh"

if [[ -f $BUILD/plugins/burst_buffer_iogate.so ]]; then test_set_prereq PLUGINS; fi

# conf LINE...: a sound slurm.conf, in which later lines win.
conf() {
    printf '%s\n' "SlurmUser=$(id -un)" "PluginDir=plugins:$(cluster_slurm_plugin_dir)" \
        "BurstBufferType=burst_buffer/iogate # the gate" "JobSubmitPlugins=lua,iogate" \
        "NodeName=n[1-4] CPUs=2" "$@" >slurm.conf
}

# finds ITEM STATE TEXT [OPTION...]
finds() {
    iogate --state state doctor --json --slurm-conf slurm.conf "${@:4}" >rows
    jq -e --arg item "$1" --arg state "$2" --arg text "$3" \
        'any(.item == $item and .state == $state and (.detail | contains($text)))' rows || {
        cat rows && false
    }
}

test_expect_success PLUGINS 'a sound set-up has no problem but the missing data, which fails it' '
    cp -r "$BUILD/plugins" . && mkdir state && conf &&
    finds burst_buffer ok "built for Slurm" &&
    test "$(jq -r ".[] | select(.state == \"problem\").item" rows | xargs)" = "snapshot load_table" &&
    test_expect_code 1 iogate --state state doctor --slurm-conf slurm.conf
'

test_expect_success PLUGINS 'another version of Slurm, if only by its micro number, is named with ours' '
    ours=$(sed -n "s/^SLURM_VERSION = //p" "$BUILD/Makefile") && theirs=${ours%.*}.99 &&
    printf "#!/bin/sh\necho slurm %s\n" "$theirs" >upgraded && chmod +x upgraded &&
    finds burst_buffer problem "built for Slurm $ours, but slurmctld is $theirs" --slurmctld ./upgraded &&
    finds job_submit problem "$theirs" --slurmctld ./upgraded &&
    finds slurmctld problem "--slurmctld" --slurmctld ./absent
'

test_expect_success PLUGINS 'a taken burst-buffer slot' '
    conf BurstBufferType=burst_buffer/lua && finds burst_buffer problem site_factor/iogate &&
    conf BurstBufferType=burst_buffer/lua,burst_buffer/iogate && finds burst_buffer problem "keep one" &&
    conf BurstBufferType=burst_buffer/lua PrioritySiteFactorPlugin=site_factor/iogate \
        PriorityType=priority/basic &&
    finds burst_buffer warning "ranked lower" && finds site_factor problem multifactor
'

test_expect_success PLUGINS 'a priority that would never be lifted, and a limit for each user' '
    printf "#!/bin/sh\necho slurm 22.05.8\n" >old && chmod +x old &&
    conf BurstBufferType=burst_buffer/lua PrioritySiteFactorPlugin=site_factor/iogate \
        PriorityType=priority/multifactor SchedulerParameters=bf_max_job_user=20 &&
    finds site_factor problem slurmdbd --slurmctld ./old &&
    finds queue_limits warning bf_max_job_user=100 &&
    echo AccountingStorageType=accounting_storage/slurmdbd >>slurm.conf &&
    finds site_factor ok "" --slurmctld ./old
'

test_expect_success PLUGINS 'mistakes in PluginDir' '
    conf "PluginDir=plugins" && finds plugin_dir problem "own folder" &&
    conf "PluginDir=typo:plugins" && finds plugin_dir problem typo &&
    conf "PluginDir=$(cluster_slurm_plugin_dir)" && finds burst_buffer problem "not in PluginDir"
'

test_expect_success PLUGINS 'a plugin that is cut short, or bound at once' '
    conf && truncate -s 3000 plugins/burst_buffer_iogate.so && finds burst_buffer problem damaged &&
    IFS=. read -r major minor micro <<<"$ours" &&
    echo "const unsigned plugin_version = $((major << 16 | 10#$minor << 8 | micro));" |
        cc -x c -shared -fPIC -Wl,-z,now -o plugins/burst_buffer_iogate.so - &&
    finds burst_buffer problem "-z now"
'

test_expect_success PLUGINS 'a stale or required SPANK plugin' '
    mkdir stale &&
    echo "const unsigned plugin_version = 0x150808;" | cc -x c -shared -fPIC -o stale/spank_iogate.so - &&
    echo "optional stale/spank_iogate.so" >plugstack.conf && finds spank problem "Slurm 21.08.8" &&
    echo "required spank_iogate.so" >plugstack.conf && finds spank warning optional
'

test_expect_success PLUGINS 'queue limits that delayed jobs would use up' '
    conf && finds queue_limits ok "" &&
    echo "policy: {max_delayed_jobs: 200}" >many.yaml &&
    finds queue_limits warning "put default_queue_depth=400 in" --config many.yaml
'

test_expect_success PLUGINS 'queue limits that one submit loop would use up' '
    conf && finds campaign_limits warning "put bf_max_job_user=100,bf_max_job_test=500 in" &&
    conf SchedulerParameters=bf_max_job_user=100 && finds campaign_limits ok "" &&
    conf SchedulerParameters=bf_max_job_user=500 && finds campaign_limits warning backfill &&
    conf SchedulerParameters=bf_max_job_test=20000 && finds campaign_limits ok "" &&
    conf SchedulerParameters=bf_max_job_user=100,partition_job_depth=200 &&
    finds campaign_limits warning "take partition_job_depth out"
'

test_expect_success PLUGINS 'includes, continuations, quotes and letter case are followed' '
    printf "schedulerparameters = \"bf_continue,\\\\\r\nbf_max_job_test=60\"\r\n" >site-east.conf &&
    conf ClusterName=East "Include site-%c.conf" && finds queue_limits warning bf_max_job_test=110
'

test_expect_success PLUGINS 'a bad slurm.conf is named with its line' '
    conf oops && finds slurm_conf problem "slurm.conf:6: " &&
    conf "Include slurm.conf" && finds slurm_conf problem "slurm.conf:6: "
'

test_expect_success PLUGINS 'a state folder that others can write, or read despite PrivateData' '
    conf PrivateData=usage,jobs && chmod 755 state && finds other_users warning PrivateData &&
    chmod 750 state && finds other_users ok "" &&
    chmod 777 state && finds other_users problem "chmod o-w"
'

test_expect_success PLUGINS 'a SlurmUser who cannot use the folder' '
    chmod 700 state && conf SlurmUser=nobody &&
    if test "$(id -u)" = 0; then finds slurm_user problem "nobody cannot"; else finds slurm_user warning "as root"; fi
'

test_expect_success PLUGINS 'a bad configuration is a row, not the end' '
    echo "lod: {}" >bad.yaml && finds configuration problem "bad.yaml:1" --config bad.yaml
'

test_done
