#!/usr/bin/env bash
# shellcheck disable=SC2016,SC2034,SC2154 # sharness evaluates the quoted tests
test_description='no ordinary mistake damages the history for good'
. "$(dirname "$0")/../lib/setup.sh"
. "$SOURCE/tests/lib/small-site.sh"

CUT=$SOURCE/tests/data/cut-last-line
gate() { iogate --state state "$@"; }
fresh() { rm -rf state && gate import "$@"; }

listings() {
    local command
    for command in jobs traffic 'traffic --jobs' 'traffic --metadata'; do
        # shellcheck disable=SC2086 # the command has several words
        iogate --state "$1" $command --csv || return 1
    done
    iogate --state "$1" query 'SELECT * FROM targets ORDER BY 1' --csv
}

# is_as_from FILE...: the history is that of importing these alone.
is_as_from() {
    rm -rf clean && iogate --state clean import "$@" >/dev/null &&
        listings clean >expected && listings state >actual && test_cmp expected actual
}

# local_times SEPARATOR COLUMNS ZONE: writes those columns of epoch times in ZONE.
local_times() {
    TZ=$3 python3 -c 'import json, sys, time
print(input())
for line in sys.stdin:
    row = line.split(sys.argv[1])
    for i in json.loads(sys.argv[2]):
        row[i] = time.strftime("%FT%T", time.localtime(int(row[i])))
    print(*row, sep=sys.argv[1], end="")' "$1" "$2"
}

# counters FIRST LAST STEP: two OSTs that never rest.
counters() {
    echo time,target,read_bytes,write_bytes
    seq "$1" "$3" "$2" | awk -v t="$EPOCH" '{ for (o = 0; o < 2; o++)
        printf "%d,scratch-OST000%d,%d,%.0f\n", t + $1, o, 7 * $1, 1000003 * $1 + o }'
}

# dumps FIRST LAST [FACTOR]: an MDT each minute, with one job that works and one that rests.
dumps() {
    seq "$1" "$2" | awk -v t="$EPOCH" -v f="${3:-1}" '{ now = t + 60 * $1
        printf "%d\nmdt.scratch-MDT0000.md_stats=\nsnapshot_time %d.0 secs.nsecs\n", now, now
        printf "open %d samples [reqs]\nmdt.scratch-MDT0000.job_stats=\njob_stats:\n", f * $1
        for (job = 1; job <= 2; job++)
            printf "- job_id: %d\n  open: { samples: %d }\n  crossdir_rename: { samples: 0 }\n",
                job, job == 1 ? f * $1 : 5 }'
}

test_expect_success 'a job log in the right zone replaces its copy in the wrong one' '
    site_jobs 1 20 app | local_times "|" "[3, 4]" Europe/Berlin >jobs.txt &&
    fresh --timezone UTC jobs.txt && gate import --timezone Europe/Berlin jobs.txt 2>err &&
    grep "replaced 40 runs stored 1h later" err && is_as_from --timezone Europe/Berlin jobs.txt
'

test_expect_success 'also across the start of summer time, and where both copies are stored' '
    EPOCH=1774730000 site_jobs 1 20 app | local_times "|" "[3, 4]" Europe/Berlin >spring.txt &&
    fresh --timezone UTC spring.txt && iogate --state both import --timezone Europe/Berlin spring.txt &&
    sqlite3 state/knowledge.db "ATTACH \"both/knowledge.db\" AS b; INSERT INTO job SELECT * FROM b.job" &&
    gate import --timezone Europe/Berlin spring.txt && is_as_from --timezone Europe/Berlin spring.txt
'

test_expect_success 'a job that may have been requeued is kept, until --replace' '
    site_jobs 1 1 app | head -n 2 >first.txt && EPOCH=$((EPOCH + 3600)) site_jobs 1 1 app | head -n 2 >second.txt &&
    fresh first.txt second.txt 2>err && grep "requeue.*import --replace" err &&
    gate jobs --json | jq -e "length == 2" &&
    gate import --replace second.txt && is_as_from second.txt
'

for case in "60 America/Los_Angeles kept" "60 Asia/Kolkata kept" "70 Europe/Berlin contradict"; do
    read -r step zone warning <<<"$case"
    test_expect_success "traffic of $zone, every $step s, is corrected as the warning says" '
        counters 0 40000 $step | local_times , "[0]" $zone >local.csv &&
        fresh --timezone UTC local.csv && gate import --timezone $zone local.csv 2>err &&
        grep "$warning.*iogate import --replace" err &&
        gate import --replace --timezone $zone local.csv && is_as_from --timezone $zone local.csv
    '
done

test_expect_success '--replace keeps the times that its file does not cover, and all if it fails' '
    counters 0 40000 60 >all.csv && { counters 0 600 60 && counters 39000 39600 60 | tail -n +2; } >ends.csv &&
    fresh all.csv && gate import --replace ends.csv && is_as_from all.csv &&
    site_traffic 1 3 >idle.csv && awk -F, -v t=$EPOCH "NR == 1 || \$1 < t + 5000 && \$1 > t + 900" idle.csv >middle.csv &&
    fresh idle.csv && gate import --replace middle.csv && is_as_from idle.csv && fresh all.csv &&
    { counters 30 9000 60 && echo "$EPOCH,scratch-OST0000,0,oops"; } >bad.csv &&
    test_expect_code 1 gate import --replace bad.csv && is_as_from all.csv
'

test_expect_success '--replace corrects job_stats and metadata in the middle of a history' '
    dumps 1 6 >before && dumps 7 25 9 >wrong && dumps 7 25 >right && dumps 26 40 >after &&
    fresh before wrong after && gate import --replace right && is_as_from before right after
'

test_expect_success 'the finished file corrects a sample and a run that were stored cut short' '
    { cat "$CUT/cut.csv" && echo; } >cut.csv && fresh cut.csv "$CUT/cut-sacct.txt" &&
    gate import "$CUT/full.csv" "$CUT/sacct.txt" 2>err && grep "corrected 1 sample" err &&
    gate traffic --total --json | jq -e ".[0].write_bytes == 4000000" &&
    gate import cut.csv "$CUT/cut-sacct.txt" && is_as_from "$CUT/full.csv" "$CUT/sacct.txt"
'

test_expect_success 'and stats that lacked their last lines' '
    dumps 1 3 | sed "/^open /a close 9000 samples [reqs]" >whole && sed "/^open 2 /q" whole >part &&
    fresh part whole && is_as_from whole
'

test_expect_success 'records from the future are named, move no range, and can be removed' '
    future=$(((EPOCHSECONDS / 86400 + 365) * 86400)) && site_jobs 1 9 app >jobs.txt &&
    EPOCH=$future counters 0 5 5 >future.csv && EPOCH=$future dumps 1 2 >future.lctl &&
    printf "JobID|User|NNodes|Start|End|JobName\n77777|zz|4|$EPOCH|4294967294|other\n" >future.txt &&
    fresh jobs.txt all.csv && gate prune --older-than 2h --dry-run >pruned &&
    gate import future.csv future.lctl future.txt 2>err && test "$(grep -c "prune --from now" err)" = 3 &&
    gate status --json | grep "prune --from now" &&
    gate prune --older-than 2h --dry-run | test_cmp pruned - &&
    TZ=UTC gate report --output report.html && grep -q "to 2026-01-05" report.html &&
    gate prune --from now --dry-run | grep "would remove 1 job, 9 samples" &&
    gate prune --from now && is_as_from jobs.txt all.csv
'

test_expect_success 'prune takes out a range, a target or a job, and nothing else' '
    fresh jobs.txt all.csv before right &&
    gate prune --only traffic --from $((EPOCH + 420)) --to $((EPOCH + 9000)) &&
    awk -F, -v t=$EPOCH "NR == 1 || \$1 < t + 420 || \$1 >= t + 9000" all.csv >rest.csv &&
    is_as_from jobs.txt rest.csv before &&
    gate prune --target scratch-ost0001 && gate prune --job 1003 &&
    grep -v OST0001 rest.csv >one.csv && grep -v "^1003|" jobs.txt >fewer.txt &&
    is_as_from fewer.txt one.csv before &&
    test_expect_code 2 gate prune --only jobs && test_expect_code 2 gate prune --job 1 --target a-OST0000
'

if ((EUID == 0)) && command -v setpriv >/dev/null; then READER=(setpriv --reuid 65534 --regid 65534 --clear-groups); fi

# read_only_jobs: the number of jobs in $copy, as seen by one who cannot write there.
read_only_jobs() {
    chmod -R a+rX,a-w "$copy/state" &&
        "${READER[@]}" "$copy/iogate" --state "$copy/state" jobs --json | jq length &&
        chmod -R u+w "$copy/state"
}

test_expect_success 'a reader opens it after the documented backup, and opens read-only copies' '
    copy=$(mktemp -d -t "iogate?%.XXXXXX") && test_when_finished "chmod -R u+w \"$copy\"; rm -rf \"$copy\"" &&
    chmod 755 "$copy" && cp "$BUILD/iogate" "$copy" && iogate --state "$copy/state" import jobs.txt &&
    sqlite3 "$copy/state/knowledge.db" "VACUUM INTO \"backup.db\"" && ! test -e "$copy/state/knowledge.db-shm" &&
    test "$(read_only_jobs)" = 18 &&
    sqlite3 "$copy/state/knowledge.db" ".dbconfig no_ckpt_on_close on" "DELETE FROM job WHERE id = 1" &&
    rm "$copy/state/knowledge.db-shm" && test "$(read_only_jobs)" = 17 &&
    rm "$copy"/state/* && cp backup.db "$copy/state/knowledge.db" && test "$(read_only_jobs)" = 18 &&
    rm "$copy"/state/* && tar -C "$copy/state" -xf "$SOURCE/tests/released/0.1/state.tar.zst" &&
    rm -f "$copy"/state/knowledge.db-* && old=$(sqlite3 "$copy/state/knowledge.db" "SELECT count(*) FROM job WHERE end_s") &&
    test "$(read_only_jobs)" = "$old" && test "$(sqlite3 "$copy/state/knowledge.db" "PRAGMA user_version")" = 1
'

test_expect_success 'exports with and without the Cluster column give one run, which keeps its bytes' '
    printf "%s\n" "JobID|User|JobName|NNodes|Start|End|State|TRESUsageInTot|TRESUsageOutTot" \
        "1|ana|big|2|1700000000|1700000100|COMPLETED||" \
        "1.0||big|2|1700000000|1700000100|COMPLETED|fs/disk=0|fs/disk=5000" >unnamed.txt &&
    head -n 2 unnamed.txt | sed "1s/^/Cluster|/; 2s/^/a|/" >a.txt && sed "s/^a|/b|/" a.txt >b.txt &&
    for files in "unnamed.txt a.txt" "a.txt unnamed.txt" "unnamed.txt a.txt unnamed.txt"; do
        fresh $files && gate jobs --json | jq -e "map([.cluster, .write_bytes]) == [[\"a\", 5000]]" || return 1
    done &&
    gate import b.txt && gate jobs --json | jq -e "map(.cluster) == [\"a\", \"b\"]"
'

test_expect_success 'exports with and without JobIDRaw give one run of each task, with its bytes' '
    printf "%s\n" "JobIDRaw|JobID|User|JobName|NNodes|Start|End|State|TRESUsageInTot|TRESUsageOutTot" \
        "14|10_4|ana|big|2|1700000000|1700000100|COMPLETED||" \
        "21|20+1|ana|mix|2|1700000000|1700000100|COMPLETED||" \
        "14.0|10_4.0||big|2|1700000000|1700000100|COMPLETED|fs/disk=0|fs/disk=5000" >steps.txt &&
    cut -d "|" -f 2- steps.txt >labels.txt && head -n 3 steps.txt | cut -d "|" -f 1,3- >raw.txt &&
    head -n 3 steps.txt | sed "1s/^/Cluster|/; 2,3s/^/a|/" >both.txt &&
    for files in "labels.txt both.txt" "both.txt labels.txt" "raw.txt labels.txt both.txt"; do
        fresh $files && gate jobs --json |
            jq -e "map([.id, .label, .write_bytes]) == [[\"14\", \"10_4\", 5000], [\"21\", \"20+1\", null]]" ||
            return 1
    done
'

test_expect_success 'an export with other columns corrects the time zone too' '
    { echo "Cluster|JobIDRaw|JobID|User|JobName|NNodes|State|Start|End" &&
        for i in 1 2 3; do echo "a|1$i|10_$i|ana|big|2|FAILED|2026-01-05T10:0$i:00|2026-01-05T12:00:00"; done; } >right.txt &&
    for columns in 2- 1,3- 1-6,8- 3-6,8-; do
        cut -d "|" -f $columns right.txt >wrong.txt && fresh --timezone UTC wrong.txt &&
        gate import --timezone Europe/Berlin right.txt && is_as_from --timezone Europe/Berlin right.txt ||
        return 1
    done
'

test_expect_success 'a run that is stored otherwise is kept, and the warning names the remedy' '
    sed "2s/big/wrong/" right.txt >wrong.txt && fresh wrong.txt right.txt 2>err &&
    grep "kept 1 stored run .*import --replace" err && is_as_from wrong.txt &&
    gate import --replace right.txt 2>err && test ! -s err && is_as_from right.txt
'

test_expect_success 'the finished file corrects a fixed-width row, wherever that was cut' '
    printf "%5s %4s %7s %6s %19s %19s %9s \n" JobID User JobName NNodes Start End State \
        ----- ---- ------- ------ ------------------- ------------------- --------- \
        1 ana big 2 2026-01-05T10:00:30 2026-01-05T11:00:30 FAILED \
        2 ana big 2 2026-01-05T12:00:30 2026-01-05T13:00:30 FAILED >fixed.txt &&
    for bytes in 5 10 15 35; do
        head -c -$bytes fixed.txt >part && fresh part fixed.txt && is_as_from fixed.txt || return 1
    done
'

# Like slurmdbd, it lists only the steps in the window. Each job has one for each of its 50 hours.
windowed_sacct() {
    mkdir -p bin && cat >bin/sacct <<END && chmod +x bin/sacct
#!/usr/bin/env python3
import sys
options = dict(word[2:].split("=", 1) for word in sys.argv if "=" in word)
first, last = (int(options[key][3:]) for key in ("starttime", "endtime"))
start = $(date +%s) - 51 * 3600
def row(*fields):
    print(*fields, sep=options["delimiter"])
row("JobIDRaw", "User", "NNodes", "Start", "End", "TRESUsageOutTot", "JobName")
for job in options["jobs"].split(",") if "jobs" in options else range(10**7, 10**7 + $1):
    if start <= last and start + 50 * 3600 >= first:
        row(job, "ana", 1, start, start + 50 * 3600, "", "long")
    for step, time in enumerate(range(start, start + 50 * 3600, 3600)):
        if time <= last and time + 3600 >= first:
            row(f"{job}.{step}", "", 1, time, time + 3600, "fs/disk=1000", "part")
END
}

test_expect_success 'a job has the bytes of its steps from before the time that sacct is asked for' '
    windowed_sacct 1000 &&
    for since in 3d 2h; do
        (PATH=$PWD/bin:$PATH && fresh --sacct --since $since) >out &&
        tail -n 1 out | grep "sacct, 1000 jobs" &&
        gate jobs --json | jq -e "length == 1000 and all(.write_bytes == 50000)" || return 1
    done
'

# whole_runs: the state has all that all.txt alone gives.
whole_runs() {
    local runs='SELECT * FROM job LEFT JOIN job_usage USING (start_s, id, cluster)'
    rm -rf clean && iogate --state clean import all.txt >/dev/null &&
        sqlite3 clean/knowledge.db "$runs" >expected && test -s expected &&
        sqlite3 state/knowledge.db "$runs" >actual && test_cmp expected actual
}

without() { cut -d '|' --complement -f "$1" "${2:-all.txt}"; }

test_expect_success 'a run gains the columns of each export, and loses none when it ends' '
    printf "%s\n" "Cluster|JobIDRaw|JobID|Account|Partition|Submit|TimelimitRaw|State|User|JobName|NNodes|Start|End|TRESUsageOutTot" \
        "a|14|10_4|physics|batch|1699999000|60|FAILED|ana|big|2|1700000000|1700000100|" \
        "a|14.0|10_4.0|physics||1700000000||FAILED||big|2|1700000000|1700000100|fs/disk=5000" >all.txt &&
    head -n 2 all.txt | sed "s/FAILED/RUNNING/; s/1700000100/Unknown/" >running.txt &&
    for pair in "3 4" "4 5" "5 3" "6 7" "7 8" "8 9" "9 6"; do
        without ${pair% *} >one && without ${pair#* } >two && fresh one two && whole_runs || return 1
    done &&
    without 3-7,9 >ended && fresh running.txt ended && whole_runs &&
    gate import one two ended running.txt >out && test "$(grep -c "(0 new)" out)" = 4
'

test_expect_success 'exports with other columns give one run within one file or tar too' '
    for pair in "1 4" "4 1" "2 4" "4 2" "1 2" "1,2 4"; do
        without ${pair% *} >one && without ${pair#* } >two && cat one two >joined &&
        tar cf both.tar one two && fresh joined && whole_runs && fresh both.tar && whole_runs ||
        return 1
    done &&
    without 1,2 | cat running.txt - >joined && fresh joined && whole_runs
'

# cron_runs FIRST LAST PERIOD: three jobs of scrontab, each of which keeps its id.
cron_runs() {
    echo 'JobID|User|JobName|NNodes|Submit|Start|End|TRESUsageOutTot'
    seq "$1" "$2" | awk -v t="$EPOCH" -v p="$3" '{ s = t + p * $1; for (id = 1; id <= 3; id++)
        printf "%d|ana|sync|1|%d|%d|%d|\n%d.batch||batch|1|%d|%d|%d|fs/disk=1000\n",
            id, s - p + 21, s, s + 20, id, s, s, s + 20 }'
}

test_expect_success 'the runs of scrontab are not taken for copies from another time zone' '
    cron_runs 1 1 3600 >c1 && cron_runs 2 2 3600 >c2 && cron_runs 3 3 3600 >c3 &&
    cron_runs 4 24 3600 >c4 && cron_runs 25 48 3600 >c5 && cron_runs 1 48 3600 >cron.txt &&
    fresh c1 c2 c3 c4 c5 2>err && test ! -s err && is_as_from cron.txt &&
    gate import --replace c3 c5 && is_as_from cron.txt &&
    cron_runs 1 1 86400 | without 5 - >c1 && cron_runs 2 2 86400 | without 5 - >c2 &&
    fresh c1 c2 && gate jobs --json | jq -e "length == 6"
'

test_expect_success 'where the zone was wrong, only their shifted runs go' '
    { cron_runs 30 48 3600 && for id in 4 5 6; do
        echo "$id|ana|big|1|$((EPOCH + 120000))|$((EPOCH + 120001))|$((EPOCH + 120100))|"; done; } |
        local_times "|" "[4, 5, 6]" Europe/Berlin >day.txt && cron_runs 1 29 3600 >c1 &&
    fresh --timezone UTC c1 day.txt && gate import --timezone Europe/Berlin day.txt &&
    is_as_from --timezone Europe/Berlin c1 day.txt && gate jobs --json | jq -e "length == 147"
'

test_expect_success 'a replacing export without steps leaves the bytes, and one with steps lowers them' '
    head -n 2 all.txt >allocations && fresh all.txt && gate import --replace allocations && whole_runs &&
    sed "s/=5000/=7/" all.txt | gate import --replace - && gate jobs --json | jq -e "map(.write_bytes) == [7]"
'

test_done
