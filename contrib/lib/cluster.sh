# A private Slurm cluster with iogate, for the demo and the tests. Source it from bash.
# shellcheck shell=bash
#
# It needs no root, touches no system service, and several can run at once (one for each shell).
#
#   cluster_create               makes the folder; iogate's state can be filled from here on
#   cluster_start [LINE...]      starts munged, slurmctld and the nodes; LINEs go into slurm.conf
#   cluster_configure [LINE...]  rewrites slurm.conf with other LINEs, and today's CLUSTER_PLUGINS
#   cluster_controller_start, cluster_controller_stop [SIGNAL], cluster_controller_restart
#   cluster_iogate ARG...        runs iogate on the cluster's state and configuration
#   cluster_iogated_start ARG... starts iogated likewise, with the caller's standard input
#   cluster_iogated_stop [SIGNAL], cluster_table (prints the load table's path)
#   cluster_gate_is_ready MODE   the gate is in that mode, and has patterns and a fresh load
#   cluster_submit ARG...        sbatch; prints the job's id
#   cluster_job_is JOB STATE, cluster_job_field JOB FIELD, cluster_logged REGEX, cluster_clear
#   cluster_wait SECONDS COMMAND..., cluster_wait_job JOB STATE
#   cluster_pid NAME, cluster_alive NAME    NAME: munged, slurmctld, iogated, slurmd-n1...
#   cluster_stop                 ends every process, and removes the folder and the load table
#
# Call cluster_stop when done (in a test: `cleanup cluster_stop`). If the shell dies first, however
# it dies, a watchdog calls it.
#
# Read:
#   CLUSTER_NODES, CLUSTER_CPUS  nodes n1, n2... (4; at most 30) and the CPUs of each (1)
#   CLUSTER_PLUGINS              the iogate plugins to load ("job_submit burst_buffer"; also
#                                site_factor and spank); "" for none
#   CLUSTER_PLUGIN_DIR           where they are ($IOGATE_BUILD/plugins)
#   CLUSTER_SPANK_DIR            where the SPANK plugin is, if not with them
#   CLUSTER_SLURM_PREFIX         a Slurm other than the system's, built with --enable-multiple-slurmd
#   CLUSTER_SLURM_USER           SlurmUser, for a caller who is root (the caller)
#   CLUSTER_PRELOAD              libraries to preload into slurmctld alone
#   CLUSTER_KEEP_LOGS            a folder to which cluster_stop copies the logs
#   IOGATE_BUILD                 the build folder (build/)
# Set by cluster_create:
#   CLUSTER_DIR, CLUSTER_STATE, CLUSTER_CONFIG (iogate.yaml, empty at first),
#   CLUSTER_LOG (slurmctld's; the others are beside it), SLURM_CONF

# Every `return` here names its status: in a trap, a bare one returns that from before the trap.

CLUSTER_LIBRARY=$(realpath "${BASH_SOURCE[0]}")
CLUSTER_BUILD=${IOGATE_BUILD:-${CLUSTER_LIBRARY%/contrib/lib/*}/build}
CLUSTER_PORT_BLOCK=32
CLUSTER_TIMEOUT_S=90

# Once only, and as early as can be, so that a caller can put a program in front of Slurm's.
cluster_use_prefix() {
    [[ -z ${CLUSTER_SLURM_PREFIX:-} || :$PATH: == *":$CLUSTER_SLURM_PREFIX/bin:"* ]] ||
        PATH=$CLUSTER_SLURM_PREFIX/bin:$CLUSTER_SLURM_PREFIX/sbin:$PATH
}
cluster_use_prefix

cluster_fail() {
    echo "cluster: $*" >&2
    return 1
}

cluster_wait() {
    local deadline=$((SECONDS + $1)) polls=0
    shift
    until "$@"; do
        ((SECONDS < deadline)) || cluster_fail "timed out waiting for: $*" || return 1
        sleep "0.$((++polls < 20 ? 1 + polls / 5 : 5))" # a long wait must not load the host
    done
}

# ---- Processes

# cluster_spawn NAME COMMAND...: runs COMMAND in a session of its own, so that Ctrl-C reaches only
# the caller, and without the caller's descriptors, on which a test harness would wait.
cluster_spawn() {
    local name=$1
    shift
    (
        local path fd
        for path in "/proc/$BASHPID/fd/"*; do
            fd=${path##*/}
            if ((fd > 2 && fd < 255)); then exec {fd}>&-; fi
        done
        set +m
        setsid "$@" <&0 >>"$CLUSTER_DIR/log/$name.out" 2>&1 &
        echo "$! $(cluster_start_time $!)" >"$CLUSTER_DIR/pid/$name"
    )
}

# Prints when a live process started, which tells it from a later one with the same id.
cluster_start_time() {
    local stat fields
    { read -r stat <"/proc/$1/stat"; } 2>/dev/null || return 1
    read -ra fields <<<"${stat##*) }"
    [[ ${fields[0]} != Z || ${fields[17]} -gt 1 ]] && echo "${fields[19]}"
}

cluster_pid() {
    local pid started
    { read -r pid started <"$CLUSTER_DIR/pid/$1"; } 2>/dev/null &&
        [[ -n $started && $(cluster_start_time "$pid") == "$started" ]] && echo "$pid"
}

cluster_alive() { cluster_pid "$1" >/dev/null; }
cluster_dead() { ! cluster_alive "$1"; }

# cluster_end NAME [SIGNAL]: fails if the process had to be killed after all.
cluster_end() {
    local pid
    pid=$(cluster_pid "$1") || return 0
    kill -s "${2:-TERM}" "$pid" 2>/dev/null || true
    kill -s CONT "$pid" 2>/dev/null || true
    cluster_wait "$CLUSTER_TIMEOUT_S" cluster_dead "$1" && return 0
    kill -s KILL "$pid"
    return 1
}

# cluster_await NAME COMMAND...: waits for COMMAND, but no longer than the daemon NAME lives.
cluster_await() {
    cluster_wait "$CLUSTER_TIMEOUT_S" cluster_settled "$@" && cluster_alive "$1" && return 0
    tail -n 15 "$CLUSTER_DIR/log/$1".* >&2
    cluster_fail "$1 did not start"
}

cluster_settled() { cluster_dead "$1" || "${@:2}" >/dev/null 2>&1; }

# Prints the ids of the cluster's processes, but for the watchdog. Daemons carry a mark in their
# environment. slurmstepd leaves its parent and overwrites its environment, but holds a node's log
# open. A job has the cluster's name in its environment or descends from a slurmstepd.
cluster_processes() {
    local pids pid
    pids=$(
        grep -lsxzF -e "IOGATE_CLUSTER=$CLUSTER_DIR" -e "SLURM_CLUSTER_NAME=${CLUSTER_DIR##*/}" \
            /proc/[0-9]*/environ | cut -d/ -f3
        find /proc/[0-9]*/fd -lname "$CLUSTER_DIR/log/slurm*" 2>/dev/null | cut -d/ -f3 | uniq |
            while read -r pid; do
                if grep -qs '^slurm' "/proc/$pid/comm"; then echo "$pid"; fi
            done
    ) || true
    while [[ -n $pids ]]; do
        echo "$pids"
        pids=$(pgrep -P "${pids//$'\n'/,}") || true
    done | sort -un
}

# Succeeds once there was nothing left to kill.
cluster_kill_all() {
    local pids
    mapfile -t pids < <(cluster_processes)
    ((${#pids[@]} == 0)) && return 0
    kill -s KILL "${pids[@]}" 2>/dev/null || true
    return 1
}

cluster_watch() {
    while [[ $(cluster_start_time "$1") == "$2" ]]; do
        read -rt 0.5 <>"$CLUSTER_DIR/watchdog.fifo" || true
    done
    rm -f "$CLUSTER_DIR/pid/watchdog"
    cluster_stop
}

# ---- The folder and the configuration

cluster_ports_free() {
    local port pattern=
    for ((port = $1; port < $1 + CLUSTER_PORT_BLOCK; port++)); do
        printf -v pattern '%s|%04X' "$pattern" "$port"
    done
    ! grep -qsE "^ *[0-9]+: [0-9A-F]+:(${pattern#|}) " /proc/net/tcp /proc/net/tcp6
}

# The folder is named after a block of ports below the ephemeral range, so making it reserves them
# against other clusters. It is not under $TMPDIR, because a socket's path has only 108 bytes.
cluster_reserve() {
    CLUSTER_PORT=$((12000 + RANDOM % 600 * CLUSTER_PORT_BLOCK))
    cluster_ports_free "$CLUSTER_PORT" && mkdir -m 755 "/tmp/iogate$CLUSTER_PORT" 2>/dev/null
}

cluster_create() {
    [[ -z ${CLUSTER_PORT:-} ]] || return 0
    cluster_wait 10 cluster_reserve || return 1
    CLUSTER_DIR=/tmp/iogate$CLUSTER_PORT
    CLUSTER_STATE=$CLUSTER_DIR/state
    CLUSTER_CONFIG=$CLUSTER_DIR/iogate.yaml
    CLUSTER_LOG=$CLUSTER_DIR/log/slurmctld.log
    # Inside a job of a real cluster, its settings would steer our clients.
    unset "${!SLURM_@}" "${!SBATCH_@}" "${!SALLOC_@}" "${!SQUEUE_@}" "${!SINFO_@}" "${!SCANCEL_@}"
    export SLURM_CONF=$CLUSTER_DIR/slurm.conf
    cluster_use_prefix
    PATH=$PATH:/usr/sbin
    mkdir -m 755 "$CLUSTER_DIR"/{log,pid,spool,saved,jobs,state,state/controller} &&
        touch "$CLUSTER_CONFIG" && mkfifo "$CLUSTER_DIR/watchdog.fifo" || return 1
    # shellcheck disable=SC2016 # the watchdog's shell expands these
    cluster_spawn watchdog bash -c '. "$1" && CLUSTER_DIR=$2 && cluster_watch "$3" "$4"' watchdog \
        "$CLUSTER_LIBRARY" "$CLUSTER_DIR" $$ "$(cluster_start_time $$)" </dev/null
}

cluster_slurm_plugin_dir() {
    local prefix=${CLUSTER_SLURM_PREFIX:-/usr} dir
    for dir in "$prefix"/lib{,64}/slurm "$prefix"/lib/*/slurm-wlm; do
        [[ -f $dir/auth_munge.so ]] && echo "$dir" && return 0
    done
    cluster_fail "no Slurm with munge support under $prefix: run contrib/setup"
}

cluster_plugin_lines() {
    local plugin
    for plugin in ${CLUSTER_PLUGINS-job_submit burst_buffer}; do
        case $plugin in
        job_submit) echo JobSubmitPlugins=iogate ;;
        burst_buffer) echo BurstBufferType=burst_buffer/iogate ;;
        site_factor) printf '%s\n' PriorityType=priority/multifactor PrioritySiteFactorPlugin=site_factor/iogate ;;
        spank)
            echo "optional ${CLUSTER_SPANK_DIR:-$CLUSTER_DIR/plugins}/spank_iogate.so" >"$CLUSTER_DIR/spank.conf"
            echo "PlugStackConfig=$CLUSTER_DIR/spank.conf"
            ;;
        *) cluster_fail "CLUSTER_PLUGINS: no plugin is called $plugin" || return 1 ;;
        esac
    done
}

# Slurm binds either every address or the one that the host's name has; that is the narrower.
cluster_address() {
    local address
    read -r address _ < <(getent ahostsv4 "$HOSTNAME") ||
        cluster_fail "this host's name, $HOSTNAME, has no address: add it to /etc/hosts" || return 1
    echo "$address"
}

cluster_default_lines() {
    local address slurm_plugins node
    address=$(cluster_address) && slurm_plugins=$(cluster_slurm_plugin_dir) || return 1
    cat <<END
ClusterName=${CLUSTER_DIR##*/}
SlurmctldHost=${HOSTNAME%%.*}($address)
SlurmctldPort=$CLUSTER_PORT
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser=${CLUSTER_SLURM_USER:-$(id -un)}
SlurmdUser=$(id -un)
AuthType=auth/munge
AuthInfo=socket=$CLUSTER_DIR/munge.socket
PluginDir=$CLUSTER_DIR/plugins:$slurm_plugins
StateSaveLocation=$CLUSTER_DIR/saved
SlurmdSpoolDir=$CLUSTER_DIR/spool/%n
SlurmctldPidFile=$CLUSTER_DIR/slurmctld.pid
SlurmdPidFile=$CLUSTER_DIR/slurmd-%n.pid
SlurmctldLogFile=$CLUSTER_LOG
SlurmdLogFile=$CLUSTER_DIR/log/slurmd-%n.log
SlurmdParameters=config_overrides
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=bf_interval=2,sched_interval=2,batch_sched_delay=0
MessageTimeout=30
KillWait=2
ReturnToService=2
END
    for node in $(seq "${CLUSTER_NODES:-4}"); do
        echo "NodeName=n$node NodeHostname=n$node NodeAddr=$address Port=$((CLUSTER_PORT + node))" \
            "CPUs=${CLUSTER_CPUS:-1} RealMemory=1000"
    done
    echo "PartitionName=main Nodes=ALL Default=YES MaxTime=INFINITE State=UP"
    cluster_plugin_lines
}

# Gives SlurmUser what the manual says that it needs, and plugins that it can reach.
cluster_grant_slurm_user() {
    [[ -d $CLUSTER_DIR/copies ]] || cp -rL "$CLUSTER_DIR/plugins" "$CLUSTER_DIR/copies"
    ln -sfn copies "$CLUSTER_DIR/plugins" &&
        chown "$CLUSTER_SLURM_USER" "$CLUSTER_DIR"/{saved,log} "$CLUSTER_STATE/controller"
}

# cluster_slurm_from YY.MM: this Slurm is of that release or a later one.
cluster_slurm_from() {
    [[ $(PATH=$PATH:/usr/sbin slurmctld -V) =~ \ ([0-9]+)\.([0-9]+) ]] && ((BASH_REMATCH[1] * 100 + 10#${BASH_REMATCH[2]} >= ${1/./}))
}

# A LINE replaces the default with the same key. Nodes, partitions and controllers are added,
# unless they have the name of a default one.
cluster_configure() {
    local defaults cgroup=cgroup/v1
    ((${CLUSTER_NODES:-4} < CLUSTER_PORT_BLOCK - 1)) || cluster_fail "too many nodes" || return 1
    defaults=$(cluster_default_lines) || return 1
    # By a link, because PluginDir cannot hold a space or a colon.
    ln -sfn "${CLUSTER_PLUGIN_DIR:-$CLUSTER_BUILD/plugins}" "$CLUSTER_DIR/plugins"
    [[ -d $CLUSTER_DIR/plugins ]] || ln -sfn jobs "$CLUSTER_DIR/plugins"
    if [[ ${CLUSTER_SLURM_USER:-} ]]; then cluster_grant_slurm_user || return 1; fi
    printf '%s\n' "$defaults" "$@" | awk -F '[= ]' '
        { key = tolower($1 ($1 ~ /^((Node|Partition)Name|SlurmctldHost)$/ ? $2 : "")) }
        !(key in place) { place[key] = ++count }
        { line[place[key]] = $0 }
        END { for (i = 1; i <= count; i++) print line[i] }' >"$SLURM_CONF"
    # Left to itself on cgroup v2, slurmd asks systemd for a scope. Before 24.05 it needs some
    # plugin; that for v1 does nothing unless it is asked to, on any host.
    if cluster_slurm_from 24.05; then cgroup=disabled; fi
    echo "CgroupPlugin=$cgroup" >"$CLUSTER_DIR/cgroup.conf"
}

# ---- The daemons

cluster_daemon() {
    cluster_spawn "$1" env -C "$CLUSTER_DIR" IOGATE_CLUSTER="$CLUSTER_DIR" \
        IOGATE_STATE="$CLUSTER_STATE" "${@:2}"
}

cluster_munged_start() {
    cluster_dead munged || return 0
    (umask 077 && head -c 128 /dev/urandom >"$CLUSTER_DIR/munge.key") || return 1
    cluster_daemon munged munged --foreground --socket="$CLUSTER_DIR/munge.socket" \
        --key-file="$CLUSTER_DIR/munge.key" --pid-file="$CLUSTER_DIR/munged.pid" \
        --seed-file="$CLUSTER_DIR/munge.seed" </dev/null
    cluster_await munged munge --no-input --socket="$CLUSTER_DIR/munge.socket"
}

cluster_listens() { grep -qE "^ *[0-9]+: [0-9A-F]+:$(printf %04X "$1") [0-9A-F:]+ 0A " /proc/net/tcp; }

# Slurm's clients retry a closed port for a long time, so look at the port first.
cluster_controller_answers() { cluster_listens "$CLUSTER_PORT" && scontrol ping | grep -q ' UP$'; }

# cluster_controller_start [OPTION]: OPTION keeps it in the foreground in place of -D.
cluster_controller_start() {
    cluster_daemon slurmctld ${CLUSTER_PRELOAD:+"LD_PRELOAD=$CLUSTER_PRELOAD"} \
        slurmctld "${1:--D}" </dev/null
    cluster_await slurmctld cluster_controller_answers
}

cluster_controller_stop() { cluster_end slurmctld "$@"; }
cluster_controller_restart() { cluster_controller_stop && cluster_controller_start; }

cluster_node_ready() { [[ $(sinfo -h -N -n "$1" -o %t | sort -u) == idle ]]; }

cluster_start() {
    local node
    cluster_create && cluster_configure "$@" && cluster_munged_start && cluster_controller_start ||
        return 1
    for node in $(seq -f 'n%g' "${CLUSTER_NODES:-4}"); do
        mkdir -p "$CLUSTER_DIR/spool/$node"
        cluster_daemon "slurmd-$node" slurmd -D -N "$node" </dev/null
    done
    for node in $(seq -f 'n%g' "${CLUSTER_NODES:-4}"); do
        cluster_await "slurmd-$node" cluster_node_ready "$node" || return 1
    done
}

cluster_iogate() {
    "$CLUSTER_BUILD/iogate" --config "$CLUSTER_CONFIG" --state "$CLUSTER_STATE" "$@"
}

cluster_gate_is_ready() {
    cluster_iogate status --csv 2>/dev/null | grep -E "^gate,ok,.*$1" >/dev/null
}

# iogated runs in $CLUSTER_DIR, so give it absolute paths.
cluster_iogated_start() {
    cluster_daemon iogated "$CLUSTER_BUILD/iogated" --config "$CLUSTER_CONFIG" \
        --state "$CLUSTER_STATE" "$@"
}

cluster_iogated_stop() { cluster_end iogated "$@"; }

# Prints the load table's path, which a killed iogated leaves behind. As in loadtable/name.c, it
# holds the FNV-1a hash of the state folder's real path and its final NUL.
cluster_table() {
    local byte hash=0xcbf29ce484222325
    for byte in $(realpath -z "$CLUSTER_DIR/state" | od -An -v -tu1); do
        hash=$(((hash ^ byte) * 0x100000001b3))
    done
    printf '/dev/shm/iogate-%016x\n' "$hash"
}

cluster_stop() {
    local status=0
    [[ -d ${CLUSTER_DIR:-} ]] || return 0
    cluster_wait "$CLUSTER_TIMEOUT_S" cluster_kill_all || status=1
    rm -f "$(cluster_table)"{,-ext}
    if [[ -n ${CLUSTER_KEEP_LOGS:-} ]]; then
        mkdir -p "$CLUSTER_KEEP_LOGS" && cp "$CLUSTER_DIR"/log/* "$CLUSTER_KEEP_LOGS"
    fi
    cluster_end watchdog KILL || status=1
    rm -rf "$CLUSTER_DIR"
    # SLURM_CONF stays, so that a late client fails instead of finding the system's cluster.
    unset CLUSTER_DIR CLUSTER_PORT
    return "$status"
}

# ---- Jobs

cluster_submit() { sbatch --parsable --chdir="$CLUSTER_DIR/jobs" "$@"; }

# FIELD is one of squeue's --Format: State, Reason, system_comment...
cluster_job_field() { squeue -h --states=all -j "$1" -O "$2:4096" | sed 's/ *$//'; }

cluster_job_is() { [[ $(cluster_job_field "$1" State) == "$2" ]]; }
cluster_wait_job() { cluster_wait "$CLUSTER_TIMEOUT_S" cluster_job_is "$@"; }
cluster_logged() { grep -qE -- "$1" "$CLUSTER_LOG"; }
cluster_queue_empty() {
    local jobs
    jobs=$(squeue -h -o %i) && [[ -z $jobs ]]
}

# Cancels every job, and waits until they have left their nodes.
cluster_clear() {
    scancel --user="$(id -un)" && cluster_wait "$CLUSTER_TIMEOUT_S" cluster_queue_empty
}
