# Writes small logs as darshan-parser prints them.
# shellcheck shell=bash

DARSHAN_START=1700000000

# darshan_header JOB PROCESSES SECONDS [COMMAND]
darshan_header() {
    printf '# %s\n' "darshan log version: 3.41" "exe: ${4:-/opt/bin/model -v}" "uid: 2001" "jobid: $1" \
        "start_time: $DARSHAN_START" "end_time: $((DARSHAN_START + $3))" "nprocs: $2"
}

# darshan_file ID RANK OSTS BYTES FROM_S TO_S [COUNTER=VALUE...]: /scratch/fileID, written all that
# time in 1,000 consecutive requests unless the counters say otherwise.
darshan_file() {
    local -A counters=([WRITES]=1000 [CONSEC_WRITES]=999 [BYTES_WRITTEN]=$4 [F_WRITE_START_TIMESTAMP]=$5
        [F_WRITE_END_TIMESTAMP]=$6 [F_WRITE_TIME]=$(($6 - $5)) [F_SLOWEST_RANK_TIME]=$(($6 - $5)))
    local pair name ost stripe=0 row="%s\t$2\t$1\t%s\t%s\t/scratch/file$1\t/scratch\tlustre\n"
    for pair in "${@:7}"; do counters[${pair%=*}]=${pair#*=}; done
    # shellcheck disable=SC2059 # the row is ours
    {
        for name in "${!counters[@]}"; do printf "$row" POSIX "POSIX_$name" "${counters[$name]}"; done
        for ost in ${3//,/ }; do printf "$row" LUSTRE "LUSTRE_OST_ID_$((stripe++))" "$ost"; done
    }
}

# server_traffic OSTS SECONDS BYTES_PER_S: each of those OSTs writes at that rate.
server_traffic() {
    local second ost
    echo time,target,read_bytes,write_bytes
    for ((second = 0; second <= $2; second += 5)); do
        for ost in ${1//,/ }; do
            printf '%d,scratch-OST%04x,0,%d\n' $((DARSHAN_START + second)) "$ost" $((second * $3))
        done
    done
}
