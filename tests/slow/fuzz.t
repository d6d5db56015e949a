#!/usr/bin/env bash
# FUZZ_RUNS (10000) is the number of inputs for each parser, and FUZZ_ONLY a pattern of names. What
# fails stays in build/fuzz/failures, and the corpora grow in build/fuzz/corpus.
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads the description
test_description='libFuzzer finds no fault in any parser, under ASan and UBSan'
. "$(dirname "$0")/../lib/setup.sh"
. "$SOURCE/tests/lib/darshan.sh"

DATA=$SOURCE/tests/data
WORK=$BUILD/fuzz
export ASAN_OPTIONS=quarantine_size_mb=16
SANITIZERS=(-g -O1 '-fsanitize=address,undefined,float-cast-overflow' -fno-sanitize-recover=all)

# shellcheck disable=SC2046,SC2086 # flags are words
build_fuzzer() {
    local flags
    flags=$(make -s --no-print-directory -C "$BUILD" lint-flags | tail -n 1) &&
        mkdir -p "$WORK"/{objects,failures} &&
        (cd "$SOURCE" && find common statefiles knowledgebase readers analysis/storage/observations*.c \
            analysis/probe/levels.c tests/fuzz/fuzz.c -name "*.c") >sources &&
        make -s -j 2 -C "$WORK" -f - <<END
VPATH = $SOURCE
fuzz: $(sed 's|^|objects/|; s|c$|o|' sources | xargs)
	clang ${SANITIZERS[*]} -fsanitize=fuzzer -o \$@ \$^ $(sed -n 's/^DEPS_LIBS = //p' "$BUILD/Makefile")
objects/%.o: %.c
	mkdir -p \$(@D) && clang ${SANITIZERS[*]} -fsanitize=fuzzer-no-link -MMD -MP $flags -c -o \$@ \$<
-include \$(wildcard objects/*/*.d objects/*/*/*.d)
END
}

# run NAME TARGET SEED...: a seed is a file, by its full path or a plain name, or else text with
# printf's escapes.
run() {
    local corpus=$WORK/corpus/$1 seed count=0 runs=${FUZZ_RUNS:-10000}
    if [[ $2 == store ]]; then runs=$((runs / 10)); fi # each makes a database
    mkdir -p "$corpus" "seeds/$1" || return
    for seed in "${@:3}"; do
        count=$((count + 1))
        if [[ $seed =~ ^(/.*|[a-z0-9.]+)$ ]]; then cat "$seed"; else printf %b "$seed"; fi >"seeds/$1/$count"
        test -s "seeds/$1/$count" || return
    done
    IOGATE_FUZZ=$2 TMPDIR=$PWD "$WORK/fuzz" -runs="$runs" -timeout=30 \
        -malloc_limit_mb=256 -max_len=20000 -len_control=50 -artifact_prefix="$WORK/failures/$1-" \
        "$corpus" "seeds/$1" >"$1.log" 2>&1 || { tail -n 60 "$1.log" && return 1; }
    echo "# $1: $(grep DONE "$1.log")"
}

fuzz() {
    [[ $1 =~ ${FUZZ_ONLY:-.} ]] || return 0
    arguments=("$@")
    test_expect_success "$1" 'run "${arguments[@]}"'
}

test_expect_success 'the fuzzer builds' build_fuzzer

sqlite3 lmt.sqlite3 "PRAGMA page_size = 512;
    CREATE TABLE OST_INFO AS SELECT 7 OST_ID, 'a-OST001f' OST_NAME;
    CREATE TABLE TIMESTAMP_INFO AS SELECT 1 TS_ID, '2023-11-14 23:13:20' TIMESTAMP;
    CREATE TABLE OST_DATA AS SELECT 7 OST_ID, 1 TS_ID, 10 READ_BYTES, 20 WRITE_BYTES"
{ darshan_header 7 4 60 && darshan_file 1 0 0,1 4096 0 30 && darshan_file 2 -1 3 1 5 9; } >darshan.txt
gzip <"$DATA/counter-reset/ost_data.csv" >csv.gz
zstd <"$DATA/counter-reset/ost_data.csv" >csv.zst
xz -0 <"$DATA/counter-reset/ost_data.csv" >csv.xz
bzip2 -1 <"$DATA/counter-reset/ost_data.csv" >csv.bz2
tar cf logs.tar -b 1 csv.gz -C "$DATA" sacct-suspended
iconv -t UTF-16 <"$DATA/counter-reset/ost_data.csv" >csv.utf16
iogate --state state import "$DATA/counter-reset/ost_data.csv" "$DATA/server-dump/pdsh.txt" >/dev/null
sqlite3 state/knowledge.db "SELECT writefile('block', substr(data, 1, length(data) - 4)) FROM block;
    SELECT writefile('sheet.zst', data) FROM sheet WHERE kind = 0" >/dev/null
zstd -dq sheet.zst
iogate --state state --config "$SOURCE/etc/iogate.yaml" mode advise >/dev/null 2>&1
sed '1d; $d' state/control >control.lines
echo 'unsigned plugin_version = 0x160508;' | cc -shared -nostdlib -s -Wl,-z,noseparate-code -xc -o plugin.so -

fuzz traffic-csv input "$DATA/counter-reset/ost_data.csv" "$DATA"/{fixed-width,prompt-line}/traffic* \
    'Title\n"Time";"Target";"Read bytes";"Write bytes"\r\n14.11.2023 23:13;a;1.234.567;1,2E+03\r\n' \
    'time,ost,read_bytes,write_bytes\n14-Nov-2023 11:13:20 PM +01:00,a,1,2\n2023-10-29 02:30,a,1,2\n'
fuzz compression input csv.{gz,zst,xz,bz2,utf16} logs.tar
fuzz lmt input lmt.sqlite3
fuzz lctl input "$DATA"/{server-dump,stats-missing-read,boot-relative-clock}/*.txt
fuzz lctl-layouts input "$DATA"/{live-lustre,upstream-formats}/*.txt "$DATA"/fixed-width/lctl*
fuzz job_stats input "$DATA"/jobstats-{expiry,new-lines,no-space}/*.txt
fuzz sacct input "$DATA"/{sacct-*,prompt-line}/*.txt "$DATA"/fixed-width/sacct* \
    'JobID|JobName|Start|End|NodeList\n1|a|1700000000|1700000060|a,r[1-2]n[01-16,20]\n'
fuzz sacct-json input "$DATA"/{job-logs,upstream-formats}/*.json
fuzz jobcomp input "$DATA/job-logs/jobcomp.txt"
fuzz swf input "$DATA/job-logs/jobs.swf"
fuzz exposition input "$DATA"/*/*.prom
fuzz influx input "$DATA"/*/*.lp
fuzz diskstats input '1700000000\n   8       0 sda 1 2 3 4 5 6 7 8 9 10 11\n 8 1 sda1 1 2 3 4 5 6 7 8 9 10 11\n'
fuzz darshan input darshan.txt "$DATA"/darshan-layouts/*
fuzz darshan-store store darshan.txt
fuzz probe-csv input 'time,target,task,operation,bytes,concurrency,layout,seconds\n1700000000.5,a,0,read,9,2,shared,0.1\n' \
    'Time;Target;Task;Operation;Bytes;Concurrency;Layout;Seconds\n14.11.2023 23:13;a-OST0001;1;Write;1;1;separate;1,5\n'
fuzz table table 't,v,b,g,k,a\n1700000000,1.5,4096,x,y,NA\n2023-11-14,2e3,1,"x,z",y,3\n' \
    'Title\n\nT;V;B;G;K;A\r\n14.11.2023;1.234,5;1;x;y;0,5\r\n'
fuzz squeue squeue '7|7|1,4-20:2%5|N/A|PENDING|None|10|2|1|N/A|N/A|1-00:00:00|N/A|a|p,q|n|(null)|(null)|(null)|b|\n'
fuzz columns columns 'JobID,User,NNodes,Start,Elapsed,JobName\n1|a|1K|1700000000|1-00:00:01|b|\n' \
    'time,target,read_bytes,write_bytes\n1700000000;a;1;2\n'
fuzz store store "$DATA"/{server-dump,jobstats-expiry,boot-relative-clock}/*.txt
fuzz stored stored block sheet
fuzz matrix matrix '{"status":"success","data":{"resultType":"matrix","result":[{"metric":{"__name__":
"lustre_write_bytes_total","component":"ost","target":"a-OST0000"},"values":[[1700000000.5,"1e3"]]}]}}'
fuzz config config "$SOURCE/etc/iogate.yaml" 'filesystems: [{name: a, pools: [{name: b, osts: 0-7}]}]\n'
fuzz slurm.conf slurm_conf 'ClusterName=a # b\nInclude input\nPluginDir="a b" \\\n Key=%c\n'
fuzz plugin plugin plugin.so
fuzz snapshot snapshot 'head\tmined_s=1\npattern\tuser=a\tname=b%20c\tnodes=4\tperiod_s=60\n'
fuzz control control control.lines
fuzz journal journal 'decision\ttime_s=1\tevent=delayed\tjob_id=4\tpattern.user=a\tnote=b%20c' \
    'tag\ttime_s=1\tjob_id=4\tapp=a' 'head\twritten_s=1\ndecision\tjob_id=4'
fuzz values values 'volume=120GB,period=1h5m,osts=8' '1.5 GiB/s' '%j?%H:%.8e.%u\n12:a.b.3'

test_done
