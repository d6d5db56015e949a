#!/usr/bin/env bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads the description
test_description='iogate mine --slurm, on a real cluster'
. "$(dirname "$0")/../lib/setup.sh"
# shellcheck source=contrib/lib/cluster.sh
. "$SOURCE/contrib/lib/cluster.sh"
cleanup cluster_stop

CLUSTER_PLUGINS=''
echo 'names: {fold_numbers: true}' >site.yaml

# mine STATE [OPTION...]: on a fresh copy of the imported site, unless STATE exists.
mine() {
    { test -d "$1" || cp -r imported "$1"; } && iogate --config site.yaml --state "$1" mine "${@:2}"
}

# The first line of a snapshot has the time of mining, and the last its checksum.
same_as_single() {
    iogate --state "$1" apps --all --json | cmp - single.json &&
        diff <(sed '2d;$d' "$1/snapshot") <(sed '2d;$d' single/snapshot)
}

# Stands in front of sbatch: while the file `sabotage` exists, shard 1 is cancelled before it runs.
mkdir bin && cat >bin/sbatch <<END && chmod +x bin/sbatch
#!/usr/bin/env bash
real=$(command -v sbatch)
[[ -e "$PWD/sabotage" && \$* == *--array* ]] || exec "\$real" "\$@"
id=\$("\$real" --hold "\$@") && scancel "\${id}_1" && { scontrol release "\$id" || true; } && echo "\$id"
END
PATH=$PWD/bin:$PATH

test_expect_success 'a site is mined in one process' '
    iogate generate --seed 5 --days 4 --osts 16 --step 15 made &&
    iogate --state imported import made/jobs.txt made/traffic.csv* &&
    mine single >single.out &&
    iogate --state single apps --all --json >single.json &&
    jq -e "any(.status == \"validated\")" single.json &&
    cluster_create && cluster_start
'

test_expect_success 'three shards and a merge give the same, and leave nothing behind' '
    mkdir "shared folder" &&
    mine sharded --slurm 3 --work-dir "shared folder" --sbatch "-t 10" >out &&
    grep "submitted shards 0-2" out &&
    grep -v ^submitted out | cmp - single.out &&
    same_as_single sharded &&
    rmdir "shared folder"
'

test_expect_success 'the next mining finds the work of the shards done' '
    script -qec "iogate --config site.yaml --state sharded mine" /dev/null >out </dev/null &&
    ! grep -a "days of traffic" out &&
    same_as_single sharded
'

test_expect_success 'a failed shard is rerun alone, and nothing partial is published' '
    touch sabotage &&
    test_expect_code 1 mine broken --slurm 3 >out 2>err &&
    test "$(sed -n "s/^submitted shards \([^ ]*\).*/\1/p" out | xargs)" = "0-2 1" &&
    grep "shards 1 failed" err &&
    test ! -e broken/snapshot &&
    test_expect_code 1 iogate --state broken/iogate-mine-* mine --step merge 2>err &&
    grep "shard 1 is not done" err
'

test_expect_success 'the same command resumes, and redoes a shard that is damaged' '
    rm sabotage &&
    truncate -s -100 broken/iogate-mine-*/shard-2 &&
    mine broken --slurm 3 >out 2>err &&
    grep resuming err &&
    test "$(sed -n "s/^submitted shards \([^ ]*\).*/\1/p" out | xargs)" = "1 2" &&
    same_as_single broken
'

test_expect_success 'the jobs outlive the command, which then only collects their result' '
    cp -r imported left && : >out &&
    { iogate --config site.yaml --state left mine --slurm 2 --sbatch --hold >out & } &&
    wait_until 60 grep -q "the merge" out &&
    { kill $! && wait $! || true; } &&
    test_expect_code 1 mine left --slurm 3 2>err &&
    grep "scancel --name" err &&
    scontrol release "$(sed "s/.* //" out | paste -sd,)" &&
    mine left --slurm 2 >out &&
    ! grep submitted out &&
    same_as_single left
'

test_expect_success 'a refused submission says why' '
    test_expect_code 1 mine refused --slurm 2 --sbatch "-p nowhere" 2>err &&
    grep -i "invalid partition" err &&
    test_expect_code 2 mine refused --slurm 2 --method aid
'

test_done
