# A private MariaDB and slurmdbd for the cluster. Without them a job has no QOS, and Slurm 22.05
# never recalculates priorities. Source it after gate-lib.sh.
# shellcheck shell=bash

accounting_database() {
    local dir=$CLUSTER_DIR/database
    local options=(--no-defaults "--datadir=$dir" "--user=$(id -un)" --innodb-log-file-size=8M
        --innodb-buffer-pool-size=32M --innodb-flush-log-at-trx-commit=0 "--tmpdir=$CLUSTER_DIR")
    (umask 077 && echo "CREATE USER slurm@'127.0.0.1' IDENTIFIED BY '$2';
        GRANT ALL ON accounts.* TO slurm@'127.0.0.1';" >"$CLUSTER_DIR/database.sql") &&
        mariadb-install-db "${options[@]}" --skip-test-db >/dev/null || return
    cluster_daemon mariadbd mariadbd "${options[@]}" "--socket=$dir/socket" "--port=$1" \
        --bind-address=127.0.0.1 --skip-name-resolve "--init-file=$CLUSTER_DIR/database.sql" </dev/null
    cluster_await mariadbd grep -q 'ready for connections' "$CLUSTER_DIR/log/mariadbd.out"
}

accounting_configure() {
    umask 077
    cat >"$CLUSTER_DIR/slurmdbd.conf" <<END
AuthType=auth/munge
AuthInfo=socket=$CLUSTER_DIR/munge.socket
DbdHost=${HOSTNAME%%.*}
DbdPort=$1
SlurmUser=$(id -un)
PidFile=$CLUSTER_DIR/slurmdbd.pid
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
StoragePort=$2
StorageLoc=accounts
StorageUser=slurm
StoragePass=$3
END
}

# After cluster_create. Sets ACCOUNTING to the lines for slurm.conf. The user has the accounts
# physics (the default) and biology, and the QOS normal and urgent.
accounting_start() {
    local port=$((CLUSTER_PORT + CLUSTER_PORT_BLOCK - 1)) password=p$SRANDOM$SRANDOM$SRANDOM
    ACCOUNTING=(AccountingStorageType=accounting_storage/slurmdbd "AccountingStoragePort=$port"
        "AccountingStorageHost=$(cluster_address)" "AccountingStoragePass=$CLUSTER_DIR/munge.socket")
    cluster_configure "${ACCOUNTING[@]}" && cluster_munged_start &&
        accounting_database $((port - 1)) "$password" &&
        (accounting_configure "$port" $((port - 1)) "$password") || return
    cluster_daemon slurmdbd slurmdbd -D </dev/null
    cluster_await slurmdbd cluster_listens "$port" &&
        sacctmgr -i add cluster "${CLUSTER_DIR##*/}" &&
        sacctmgr -i add qos urgent &&
        sacctmgr -i add account physics,biology &&
        sacctmgr -i add user "$(id -un)" Accounts=physics,biology QOS=normal,urgent &&
        { sacctmgr -i modify user "$(id -un)" set DefaultAccount=physics || true; }
}
