#!/usr/bin/env bash
# shellcheck disable=SC2016
test_description='iogate throttle and iogated, with a real Slurm and stand-ins for the Lustre servers'
# shellcheck source=tests/lib/setup.sh
. "$(dirname "$0")/../lib/setup.sh"
# shellcheck source=contrib/lib/cluster.sh
. "$SOURCE/contrib/lib/cluster.sh"
# shellcheck source=tests/lib/tbf.sh
. "$SOURCE/tests/lib/tbf.sh"

CLUSTER_PLUGINS=
CLUSTER_NODES=1
CLUSTER_CPUS=3
OSS=ost.OSS.ost_io
cleanup cluster_stop

throttle() { cluster_iogate throttle "$@"; }
newest_is() { throttle --list --json 2>/dev/null | jq -e ".[0] | $1" >/dev/null; }
start_iogated() {
    cluster_iogated_start --command true &&
        cluster_wait 60 cluster_iogate load --json >/dev/null 2>&1
}
start_job() { job=$(cluster_submit "$@" --wrap 'sleep 600') && cluster_wait 60 running_are "${tasks:-1}"; }
running_are() { test "$(squeue -h -r -t RUNNING | wc -l)" = "$1"; }
id_of() { squeue -h -j "$1" -o %A; }

test_expect_success 'without iogated nothing is throttled' '
    cluster_create && cluster_start && start_job -J "x;\$(touch owned)" &&
    server oss1 2.15.8 "tbf jobid" $OSS && server oss2 2.17.0 "tbf jobid" $OSS && server mds1 2.16.1 "tbf jobid" mds.MDS.mdt &&
    cat >"$CLUSTER_CONFIG" <<-END &&
	throttle:
	  command: test -e "$SERVERS/\$1" && LCTL_SERVER="$SERVERS/\$1" sh -c "\$2"
	  oss: oss[1-2]
	  mds: mds1
	  interval: 0.5s
	END
    test_expect_code 1 throttle "$job" 2>err && grep "iogated is not running" err && rules_are oss1 "" &&
    start_iogated && test_expect_code 1 throttle 999 2>err && grep "no such job running" err
'

test_expect_success 'the limit is shared out among the servers, beside the site'\''s own rule' '
    LCTL_SERVER=$SERVERS/oss2 lctl set_param "$OSS.nrs_tbf_rule=reg start site jobid={backup*} rate=7" &&
    throttle "$job" --bandwidth 20MiB/s --operations 30 >out && grep "at most 21.0 MB/s" out &&
    rules_are oss1 "jobid={$job} 10" && rules_are oss2 "jobid={$job} 10;jobid={backup*} 7" &&
    rules_are mds1 "jobid={$job} 30" && test ! -e owned &&
    cluster_iogate reload && test_expect_code 1 grep LCTL "$CLUSTER_STATE/control" &&
    newest_is ".state == \"active\" and .by == \"${SUDO_USER:-$(id -un)}\" and (.end - .start | round) == 1800"
'

test_expect_success 'a second throttle takes the place of the first' '
    throttle "$job" --bandwidth 8MiB/s && rules_are oss1 "jobid={$job} 4" && rules_are mds1 ""
'

test_expect_success 'a rule is renewed after a failover' '
    server oss1 2.15.8 fifo && cluster_wait 60 newest_is ".problem == null" &&
    server oss1 2.15.8 "tbf jobid" $OSS && cluster_wait 60 rules_are oss1 "jobid={$job} 4"
'

test_expect_success 'iogated removes its rules as it stops, and puts them back as it starts' '
    cluster_iogated_stop && rules_are oss1 "" && rules_are oss2 "jobid={backup*} 7" &&
    start_iogated && cluster_wait 60 rules_are oss1 "jobid={$job} 4"
'

test_expect_success 'a stop outlasts a server that cannot be reached' '
    mv servers/oss1 away && test_expect_code 1 throttle --stop "$job" >out && grep "reg stop .* on oss1" out &&
    newest_is ".state == \"removing\" and .stopped_by != null" && rules_are oss2 "jobid={backup*} 7" &&
    mv away servers/oss1 && cluster_wait 60 newest_is ".state == \"ended\"" && rules_are oss1 ""
'

test_expect_success 'a throttle ends at its time, also if iogated was killed meanwhile' '
    throttle "$job" --operations 9 --for 8s && cluster_iogated_stop KILL && rules_are mds1 "jobid={$job} 9" &&
    start_iogated && cluster_wait 60 rules_are mds1 "" && cluster_job_is "$job" RUNNING
'

test_expect_success 'old versions and other policies are refused, and left as they are' '
    for case in "2.14.0_ddn9:tbf jobid:can crash" "2.15.8:fifo:TBF is off" "2.15.8:tbf uid:leaves a site" "2.15.8:crrn:leaves a site"; do
        IFS=: read -r version policy message <<<"$case" &&
        server mds1 "$version" "$policy" mds.MDS.mdt && cp servers/mds1 before &&
        test_expect_code 1 throttle "$job" --operations 9 2>err && grep "mds1: .*$message" err &&
        cluster_wait 60 newest_is ".state == \"ended\"" && test_cmp before servers/mds1 || return 1
    done
'

test_expect_success 'one task, or a whole array with the tasks that start later, until it ends' '
    scancel "$job" && cluster_wait 60 running_are 0 && server mds1 2.16.1 "tbf jobid" mds.MDS.mdt &&
    tasks=2 start_job --array 1-3%2 && first=$(id_of "${job}_1") && second=$(id_of "${job}_2") &&
    throttle "${job}_2" --operations 40 && rules_are mds1 "jobid={$second} 40" &&
    throttle "$job" --operations 40 && rules_are mds1 "jobid={$first $second} 20" &&
    scancel "${job}_1" && cluster_wait 60 rules_are mds1 "jobid={$job $second} 20" &&
    scancel "$job" && cluster_wait 60 rules_are mds1 "" && cluster_wait 60 newest_is ".state == \"ended\""
'

test_done
