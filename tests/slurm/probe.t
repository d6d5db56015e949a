#!/usr/bin/env bash
test_description='under srun the tasks of a probe burst together'
# shellcheck source=tests/lib/setup.sh
. "$(dirname "$0")/../lib/setup.sh"
# shellcheck source=contrib/lib/cluster.sh
. "$SOURCE/contrib/lib/cluster.sh"
cleanup cluster_stop

test_expect_success 'no task starts a burst before every task has ended the last, though one comes late' '
    CLUSTER_NODES=3 CLUSTER_PLUGINS="" cluster_start && mkdir a b &&
    srun -N 3 sh -c "sleep \$((SLURM_PROCID / 2)); iogate probe --raw --json --sizes 64KiB --concurrency 1 a b" >out &&
    jq -e "length == 18 and ([.[] | [.task, .target]] | unique) == [[0, \"a\"], [1, \"b\"], [2, \"a\"]]" out &&
    jq -e ". as \$all | [range(0; 15; 3) | (\$all[.:. + 3] | map(.time) | max) < (\$all[. + 3:. + 6] | map(.time) | min)] | all" out &&
    test -z "$(find a b -mindepth 1)"
'

test_expect_success 'when one task fails the others stop too' '
    touch file && test_must_fail srun -N 2 iogate probe --raw a file 2>err &&
    grep "task 1 has given up" err && test -z "$(find a -mindepth 1)"
'

test_done
