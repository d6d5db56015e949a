#!/usr/bin/env bash
test_description='iogate top, and a storm with its cause in status, the metrics, the alerts and the dashboard'
. "$(dirname "$0")/../lib/setup.sh"
. "$SOURCE/tests/lib/daemon.sh"

if command -v prometheus promtool >/dev/null; then test_set_prereq PROMETHEUS; fi
export TZ=UTC
LIVE=$SOURCE/tests/data/lustre-live
JOB_STATS=$SOURCE/tests/lib/job-stats.sh
NAME='a "b\c'

# top_is FILTER [OPTION...]
top_is() { gate top --json "${@:2}" 2>notes | jq -e "def near(\$x): . > 0.95 * \$x and . < 1.05 * \$x; $1" >/dev/null; }
at() { top_is "$2" --at "2026-12-29T$1" "${@:3}"; }
metadata_status() { gate status --json | jq -r '.[] | select(.item == "metadata") | "\(.state) \(.detail)"'; }
storm_shows() { metadata_status | grep -q "^warning storm"; }
storm_is_over() { metadata_status | grep -q "^ok fs: "; }

test_expect_success 'wrong usage is refused, and with no data it says what to do' '
    fresh "" && for options in "--by host" "--sort name" "--window 0" "--at noon" "--limit x" "--watch --json" "--watch --at 5m"; do
        test_expect_code 2 gate top $options || return 1
    done &&
    test_expect_code 1 gate top 2>error && grep "no load table.*squeue.*--at" error &&
    test_expect_code 1 gate top --at 5m 2>error && grep "no job_stats are stored" error
'

test_expect_success 'on a recorded Lustre it names untar and sweep while they ran, and only then' '
    fresh "" && gate import "$LIVE/run.lctl.zst" "$LIVE/run.jobcomp" &&
    at 01:21:50 ".[0] | [.job, .user, .name, .nodes] == [\"7\", \"ben\", \"untar\", 1] and .share > 0.95 and
        .write_bytes_per_s == 0 and .metadata_ops_per_s > 70 and .metadata_ops_per_s < 90" --sort metadata &&
    at 01:21:50 ".[0] | .name == \"ckpt\" and .operation == \"write\"" &&
    at 01:23:48 "(.[:3] | map(.label) | sort) == [\"8_1\", \"8_2\", \"8_3\"] and (.[:3] | all(.name == \"sweep\" and .operation == \"read\"))" &&
    at 01:21:15 "length > 0 and all(.name == \"ckpt\")" && at 01:23:00 "length > 0 and all(.name == \"ckpt\")" &&
    at 01:24:40 "map([.job, .name]) == [[\"5\", \"ckpt\"], [null, \"cp.1002\"]]"
'

test_expect_success 'a window holds the known totals, by job and by user' '
    at 01:24:00 "map(select(.name == \"sweep\").read_bytes_per_s) | sort == ([193986560, 198180864, 211812352] | map(. / 60 | round))" --window 1m &&
    at 01:22:00 ".[0].metadata_ops_per_s * 60 | near(2406)" --window 1m --sort metadata &&
    at 01:24:00 ".[0] | [.job, .user, .jobs, .nodes, .read_bytes_per_s] == [null, \"ben\", 3, 3, (603979776 / 60 | round)]" --window 1m --by user &&
    test_expect_code 1 gate top --at 2026-12-29T00:30:00 2>error && grep "lie between 2026-12-29T01:19" error &&
    test_expect_code 1 gate top --at 2026-12-29T01:22:00 --filesystem home
'

test_expect_success 'the tables of runs put the heaviest first, and CSV keeps the order of time' '
    ids() { gate "$@" | sed "1d; s/[ ,].*//" | xargs; } &&
    test "$(ids jobs)" = "8 1 2 3 4 5 10 9 6 7" && test "$(ids backtest --jobs)" = "8 10 9 3 1 4 5 2 6 7" &&
    for listing in "jobs --csv" "jobs --sort start" "backtest --jobs --csv"; do
        test "$(ids $listing)" = "1 6 2 7 3 4 8 9 10 5" || return 1
    done
'

# Ten minutes of an MDT. Job 1 opens 100 files a second; from the sixth minute, so many have no id.
unnamed_flood() {
    awk -v rate="$1" 'BEGIN {
        for (s = 0; s <= 600; s += 10) {
            time = 1700000040 + s
            print time "\nmdt.fs-MDT0000.md_stats=\nsnapshot_time " time ".000000000 secs.nsecs"
            print "open " 100 * s + (s > 300) * rate * (s - 300) " samples [reqs]"
            print "mdt.fs-MDT0000.job_stats=\njob_stats:\n- job_id: 1\n  snapshot_time: " time
            print "  open: { samples: " 100 * s ", unit: reqs }"
            print "  crossdir_rename: { samples: 0, unit: reqs }"
        }
    }'
}

test_expect_success 'stored operations without an id have a row, and no job is blamed for their storm' '
    fresh "filesystems: [{name: fs, metadata_storm: 5000}]" && unnamed_flood 9900 | gate import - &&
    top_is "map([.job, .name, (.metadata_ops_per_s, .share * 100 | round)]) ==
        [[null, \"(no job id)\", 9900, 99], [\"1\", null, 100, 1]]" --at 1700000540 --sort metadata &&
    top_is "map([.job, .share]) == [[\"1\", 1]]" --at 1700000240 --sort metadata &&
    gate report --from 1700000040 --to 1700000640 --output report.html &&
    grep "the clients sent no id" report.html && ! grep "job 1" report.html
'

test_expect_success 'without job_stats, a past time has the means of the runs that sacct measured' '
    fresh "" && printf "%s\n" "JobID|User|JobName|NNodes|Start|End|State|TRESUsageInTot|TRESUsageOutTot" \
        "1|ana|big|2|1700000000|1700000100|COMPLETED||" "1.0||big|2|1700000000|1700000100|COMPLETED|fs/disk=0|fs/disk=5000000000" \
        "2|ben|late|1|1700000500|1700000600|COMPLETED||" "2.0||late|1|1700000500|1700000600|COMPLETED|fs/disk=7|fs/disk=9" >jobs.txt &&
    gate import jobs.txt && top_is "map([.name, .write_bytes_per_s, .source]) == [[\"big\", 5e7, \"run_totals\"]]" --at 1700000050 &&
    grep "means of whole" notes
'

# Fifteen users with one job each, one of which floods; a login node; and requests without an id.
start_site() {
    fresh "{filesystems: [{name: fs, metadata_capacity: 20000}], load: {window: 2s}, history: {flush_interval: 0.5s}}" &&
        { echo "$now" && for job in {1..15}; do echo "$job $((job * 1000000)) $((job == 3 ? 90000 : 100))"; done &&
            echo "rsync.0 20000000 0" && echo "- 60000000 0"; } >rates &&
        { echo "JobID|User|Account|JobName|NNodes|Start|End|State" && for job in {1..15}; do
            echo "$job|user$job|lab$((job % 2))|$NAME|$job|$((now - 60))|Unknown|RUNNING"
        done; } >jobs.txt && gate import jobs.txt &&
        start --command "bash '$JOB_STATS' rates" --interval 0.5 && wait_until 30 storm_shows &&
        wait_until 30 top_is 'length == 17 and any(.metadata_ops_per_s > 50000)'
}

test_expect_success 'now, it lists jobs, what has no job and what has no id' '
    start_site &&
    wait_until 30 top_is "(.[:3] | map([.job, .user, .name])) == [[null, null, \"(no job id)\"], [null, \"root\", \"rsync.0\"], [\"15\", \"user15\", \"a \\\"b\\\\c\"]] and
        (.[2] | (.write_bytes_per_s | near(15e6)) and (.share | near(0.075)) and (.request_bytes | near(1000)) and .nodes == 15)" &&
    wait_until 30 top_is ".[0] | .job == \"3\" and .operation == \"open\" and (.metadata_ops_per_s | near(90000))" --sort metadata &&
    wait_until 30 top_is "map([.account, .jobs]) == [[null, 0], [\"lab1\", 8], [\"lab0\", 7]]" --by account &&
    gate top --by account >table && grep "^lab1 .* 64 .* 8 " table && grep "^(no job) .* 1.00 kB" table &&
    gate top --limit 3 >table 2>notes && test "$(wc -l <table)" = 4 && grep "1[34] lighter rows" notes &&
    wait_until 30 top_is ".[0] | .job == \"3\" and (.metadata_ops_per_s | near(90000))" --sort metadata --window 5s
'

test_expect_success '--watch redraws within a terminal' '
    start_site && TERM=xterm python3 -c "
import os, pty, subprocess, termios, fcntl, struct
ours, theirs = pty.openpty()
fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack(\"4H\", 12, 100, 0, 0))
top = subprocess.Popen(\"iogate --config iogate.yaml --state state top --watch\".split(), stdout=theirs, stderr=theirs)
os.close(theirs)
seen = b\"\"
while seen.count(b\"\\033[H\") < 2:
    seen += os.read(ours, 65536)
top.terminate()
frame = seen.split(b\"\\033[H\")[1]
assert b\"user15\" in frame and frame.count(b\"\\n\") < 12, frame"
'

test_expect_success 'status and the metrics show a storm with its cause, and its end' '
    start_site && metadata_status | grep -F "capacity of 20000 (configured), led by job 3 ($NAME) of user3, with " &&
    gate metrics >storm.prom && grep -x "iogate_metadata_storm{filesystem=\"fs\"} 1" storm.prom &&
    grep "^iogate_metadata_storm_cause_share{filesystem=\"fs\",user=\"user3\",.*job_id=\"3\"} 0" storm.prom &&
    test "$(grep -c "^iogate_top_user_bytes_per_second" storm.prom)" = 11 &&
    gate import "$LIVE"/run.{lctl.zst,jobcomp} && gate mine && gate mode advise &&
    "$BUILD/tests/helpers/heartbeat" state 0 1 "" && gate metrics >storm.prom &&
    sed -i "/^3 /d" rates && wait_until 30 storm_is_over && gate metrics >calm.prom && ! grep "^iogate_metadata_storm_cause" calm.prom
'

test_expect_success PROMETHEUS 'the alert names the cause' '
    promtool check metrics <storm.prom && cat >rules-test.yaml <<-END && promtool test rules rules-test.yaml
	rule_files: ["$SOURCE/etc/alerts.yaml"]
	tests:
	- interval: 1m
	  input_series:
	  - {series: "iogate_metadata_storm{filesystem=\"fs\"}", values: 0 1 1 1 1 1 1 0}
	  - {series: "iogate_metadata_storm_cause_share{filesystem=\"fs\",user=\"ben\",job_name=\"untar\",job_id=\"7\"}", values: _ _ _ _ _ 0.9}
	  alert_rule_test:
	  - {eval_time: 2m, alertname: IogateMetadataStorm}
	  - eval_time: 4m
	    alertname: IogateMetadataStorm
	    exp_alerts: [{exp_labels: {filesystem: fs}, exp_annotations: {summary: "Metadata storm on fs. See \`iogate top --sort metadata\`."}}]
	  - eval_time: 5m
	    alertname: IogateMetadataStorm
	    exp_alerts: [{exp_labels: {filesystem: fs}, exp_annotations: {summary: "Metadata storm on fs, led by untar of ben (job 7) with 90% of the operations. See \`iogate top --sort metadata\`."}}]
	  - {eval_time: 7m, alertname: IogateMetadataStorm}
	END
'

# serve_metrics FILE: a Prometheus that has them as one stored block.
serve_metrics() {
    local port
    port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
    SERVER=http://127.0.0.1:$port
    { grep -v '^#' "$1" | sed "s/\$/ $(date +%s)/" && echo '# EOF'; } >openmetrics && echo '{}' >prometheus.yml &&
        promtool tsdb create-blocks-from openmetrics openmetrics tsdb || return
    setpriv --pdeathsig TERM prometheus --config.file prometheus.yml --storage.tsdb.path tsdb \
        --web.listen-address "127.0.0.1:$port" 2>prometheus.log 5>&- 6>&- 7>&- &
    test_when_finished "kill $! && wait $! || true"
    wait_until 120 grep -q 'ready to receive' prometheus.log
}

test_expect_success PROMETHEUS 'every query of the dashboard has an answer, with the labels of its legend' '
    serve_metrics storm.prom && python3 -c "
import json, re, sys, urllib.parse, urllib.request
ask = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
dashboard = json.load(open(sys.argv[2]))
queries = [(target[\"expr\"], re.findall(\"{{(.*?)}}\", target[\"legendFormat\"]))
           for panel in dashboard[\"panels\"] for target in panel[\"targets\"]]
metric, label = re.findall(r\"\\w+\", dashboard[\"templating\"][\"list\"][1][\"query\"])[1:]
assert len(queries) > 10
for query, labels in queries + [(metric, [label])]:
    text = urllib.parse.quote(query.replace(\"\$filesystem\", \"fs\"))
    series = json.load(ask(sys.argv[1] + \"/api/v1/query?query=\" + text))[\"data\"][\"result\"]
    assert 0 < len(series) <= 11 and all(set(labels) <= set(one[\"metric\"]) for one in series), query
" "$SERVER" "$SOURCE/etc/grafana.json"
'

test_expect_success 'before the first flush the history is "not stored yet", and jobid_var is not blamed' '
    fresh "{load: {window: 2s}, history: {flush_interval: 1h}}" && printf "%s\n" "$now" "1 1000000 100" >rates &&
    start --command "test ! -e go || bash '\''$JOB_STATS'\'' rates" --interval 0.5 &&
    wait_until 30 gate jobs && touch go && wait_until 30 top_is "length == 1" &&
    for view in "" --total --metadata --jobs "--jobs --total"; do
        gate traffic $view 2>notes && grep "not stored yet" notes && ! grep jobid_var notes || return 1
    done &&
    test_expect_code 1 gate top --at 5s 2>error && grep "not stored yet" error &&
    gate traffic --to 2h 2>notes && test_must_be_empty notes &&
    stop && gate traffic --jobs --total >out 2>notes && ! grep "not stored yet" notes && grep "MB" out
'

test_done
