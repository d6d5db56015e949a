#!/usr/bin/env bash
test_description='iogate top on a real Slurm: names, PrivateData, and sstat without job_stats'
# shellcheck source=tests/lib/setup.sh
. "$(dirname "$0")/../lib/setup.sh"
# shellcheck source=tests/slurm/gate-lib.sh
. "$SOURCE/tests/slurm/gate-lib.sh"

if ((EUID == 0)); then test_set_prereq ROOT; fi

top_is() { cluster_iogate top --json "${@:2}" 2>notes | jq -e "$1" >/dev/null; }
nobodys_top() {
    setpriv --reuid=nobody --regid=nogroup --clear-groups "$CLUSTER_DIR/iogate" --state "$CLUSTER_STATE" top --json "$@"
}
asked() { awk '{ jobs += gsub(",", ",", $NF) + 1 } END { print jobs + 0 }' "$CLUSTER_DIR/sstat.log"; }

# Ten times a second at most, 1 MB.
WRITER='exec python3 -c "
import time
with open(\"/dev/null\", \"wb\", 0) as out:
    while out.write(bytes(1000000)): time.sleep(0.1)"'

test_expect_success 'start a writing array and an idle job' '
    cluster_create && publish_snapshot && configure 3s 1h && osts_idle &&
    CLUSTER_NODES=3 cluster_start PrivateData=jobs JobAcctGatherType=jobacct_gather/linux &&
    idle=$(submit idle) && array=$(cluster_submit -J writer -a 1-2 --wrap "$WRITER") &&
    wait_running "$idle" && wait_running "${array}_1" && wait_running "${array}_2"
'

test_expect_success 'without iogated it asks sstat, and says what that cannot see' '
    wait_until 60 top_is "map(select(.write_bytes_per_s > 1e6 and .write_bytes_per_s < 11e6) | [.label, .name, .source, .metadata_ops_per_s]) | sort ==
        [[\"${array}_1\", \"writer\", \"sstat\", null], [\"${array}_2\", \"writer\", \"sstat\", null]]" &&
    grep "cannot see metadata" notes
'

test_expect_success 'iogated asks sstat for the gate, no more than it may' '
    mkdir "$CLUSTER_DIR/spy" && : >"$CLUSTER_DIR/sstat.log" &&
    printf "#!/bin/sh\necho \"\$*\" >>%s/sstat.log\nexec %s \"\$@\"\n" "$CLUSTER_DIR" "$(command -v sstat)" >"$CLUSTER_DIR/spy/sstat" &&
    chmod +x "$CLUSTER_DIR/spy/sstat" && sed -i "s/^load: {/&sstat_per_minute: 60, /" "$CLUSTER_CONFIG" &&
    began=$SECONDS && PATH=$CLUSTER_DIR/spy:$PATH start_iogated &&
    echo "load: {sstat_per_minute: 0}" >no-sstat.yaml &&
    from_table() { iogate --config no-sstat.yaml --state "$CLUSTER_STATE" top --json | jq -e "map(select(.write_bytes_per_s > 1e6)) | length == 2"; } &&
    wait_until 60 from_table && cluster_iogated_stop && test "$(asked)" -ge 2 && test "$(asked)" -le $((SECONDS - began + 1))
'

test_expect_success 'job_stats get their names from the queue' '
    printf "%s\n" "$(date +%s)" "$idle 0 5000" "$array 3000000 0" "cp.0 1000000 0" "tar.65534 2000 0" >"$CLUSTER_DIR/rates" &&
    cluster_iogated_start --interval 0.3s --command "bash $SOURCE/tests/lib/job-stats.sh $CLUSTER_DIR/rates" </dev/null &&
    wait_until 60 top_is ".[0] | [.job, .user, .name, .source] == [\"$idle\", \"$(id -un)\", \"idle\", \"job_stats\"]" --sort metadata &&
    wait_until 60 top_is ".[0].name == \"writer\"" --at now
'

test_expect_success ROOT 'PrivateData leaves another user their own rows and one for the rest' '
    cp "$BUILD/iogate" "$CLUSTER_DIR/" &&
    nobodys_top | jq -e "map([.job, .user, .name]) == [[null, null, \"(other users)\"], [null, \"nobody\", \"tar.65534\"]]" &&
    test_expect_code 1 nobodys_top --at now && chmod o+r "$CLUSTER_STATE"/knowledge.db* &&
    nobodys_top --at now --by user >out && grep "other users" out && ! grep -e root -e writer out
'

test_done
