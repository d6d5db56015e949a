#!/usr/bin/env bash
test_description='iogate report, in headless Chromium'
# shellcheck source=tests/lib/setup.sh
. "$(dirname "$0")/../lib/setup.sh"

HOSTILE='<script>alert(1)</script><img src=x>'
LIVE=$SOURCE/tests/data/lustre-live
export TZ=UTC HOSTILE

# browse PAGE OPTION...: it can resolve no name, so the page has to work offline.
browse() {
    local profile status flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-sync
        --disable-background-networking --disable-component-update '--host-resolver-rules=MAP * ~NOTFOUND')
    if ((EUID == 0)); then flags+=(--no-sandbox); fi
    profile=$(mktemp -d) || return 1
    timeout 300 chromium "${flags[@]}" --user-data-dir="$profile" "${@:2}" "file://${PWD// /%20}/$1" 2>browser.log
    status=$?
    rm -rf "$profile"
    return "$status"
}

section() { sed -n "/<h2 id=\"$1\"/{p;:next;n;/<h2 /q;p;b next}" "${2:-dom}"; }

test_expect_success 'where nothing is stored, there is a verdict and no empty section' '
    iogate --state absent report --output - >empty.html && test ! -e absent &&
    grep "Cannot tell" empty.html && test "$(grep -c "<h2" empty.html)" = 1
'

test_expect_success SHARED 'where only Darshan logs are stored, it is about their time' '
    iogate --state logs import "$SHARED/data/darshan/sample-badost.parser.txt.gz" &&
    iogate --state logs report --output - | grep OST000e
'

test_expect_success 'a site with a hostile job name, advice, an event and a slow OST gets its report' '
    iogate generate --days 2 --osts 16 --heavy 2 --light 10 --benchmarks 0 --app "ana:$HOSTILE:4" site &&
    iogate --state s import site/jobs.txt site/traffic.csv && iogate --state s mine &&
    iogate --state s jobs --json | jq -r ".[] | select(.user == \"ana\") | \"\(.id) \(.start + 1) delay\"" |
        "$BUILD/tests/helpers/journal-starts" s &&
    iogate --state s trends --note "$HOSTILE" --at 2026-01-06 &&
    {
        echo time,task,target,operation,bytes,concurrency,layout,seconds
        for burst in 1 2 3; do
            printf "176760000$burst,0,scratch-OST000%s,write,1000000,1,separate,%s\n" 0 1 1 1 2 9
        done
    } | iogate --state s import - &&
    iogate --state s report && browse iogate-report.html --dump-dom >dom
'

test_expect_success 'the browser sees every section, with axes and units' '
    section load >part && grep -c "<image" part | grep -x 2 && grep ">OST<" part && grep ">50%<" part &&
    section applications >part && grep "<svg" part && grep "B/s" part &&
    section verdict | grep "<blockquote>" && section verdict | grep "node-hours to gain" &&
    section users | grep "<td>ana</td>" && ! grep -e id=.storms -e id=.gain dom &&
    section delays | grep "advice only" &&
    section outcome | grep "started against the advice" &&
    section trends | grep "fraction of peak" &&
    section stragglers | grep "scratch-OST0002"
'

test_expect_success 'the name stays text, and nothing is fetched' '
    ! grep -i -e "<script" -e "<img" dom &&
    section applications | grep -F "<td>&lt;script&gt;alert(1)&lt;/script&gt;" &&
    section trends | grep -F "&lt;script&gt;" &&
    ! grep -oE "(href|src)=\"[^\"]{0,5}" dom | grep -v -e "=\"#" -e "=\"data:"
'

test_expect_success 'the heat map is a sound picture, with a row for each OST' '
    sed -n "s/.*base64,\([^\"]*\).*/\1/p" dom | head -n 1 | base64 -d >map.png &&
    browse map.png --dump-dom | grep -E "<title>map.png \(8[56][0-9].{1,3}16\)"
'

test_expect_success 'an array is one row of the delays, and waits are summed by user and account' '
    printf "%s\n" "JobIDRaw|User|Account|NNodes|Start|End|State|JobName" "1|ann|physics|2|1767600600|1767601000|COMPLETED|run_1" \
        "2|ann|physics|2|1767600900|1767601300|COMPLETED|run_2" "3|bob|physics|2|1767601000|1767601400|COMPLETED|other" |
        iogate --state w import - &&
    printf "%s\n" "1 1767600600 waited 600 by ann run_1" "2 1767600900 waited 900 by ann run_2" \
        "3 1767601000 waited 300 by bob other" "4 1767601100 delay by eve =cmd" | "$BUILD/tests/helpers/journal-starts" w &&
    iogate --state w report --output w.html && section delays w.html >part &&
    test "$(grep -c "<td>ann" part)" = 1 && grep "2 jobs waited, up to 15m" part &&
    section waits w.html | grep "<td>physics" && section gain w.html | grep "There are 0 and 0" &&
    iogate --state w waits --csv | cut -d, -f 1-5,7 | xargs >actual &&
    echo user,jobs,total_wait_s,mean_wait_s,longest_wait_s,advised_jobs ann,2,1500,750,900,0 bob,1,300,300,300,0 eve,0,0,,0,1 >expect &&
    test_cmp expect actual &&
    iogate --state w waits --by account --json | jq -e "map([.account, .jobs, (.node_hours * 100 | round)]) == [[\"physics\", 3, 100], [null, 0, 0]]" &&
    iogate --state w waits --from 1767600950 --by campaign --csv | grep -F ",eve,'\''=cmd,"
'

test_expect_success 'a metadata storm of a live Lustre is shown with its cause' '
    echo "filesystems: [{name: $(zstdcat "$LIVE/run.lctl.zst" | sed -n "1,50s/^obdfilter.\(.*\)-OST.*/\1/p" | head -n 1), metadata_storm: 15}]" >live.yaml &&
    iogate --state live import "$LIVE/run.lctl.zst" "$LIVE/run.jobcomp" &&
    iogate --config live.yaml --state live report --output live.html &&
    section storms live.html | grep untar && section users live.html | sed -n "/By metadata/,\$p" | grep untar
'

test_expect_success 'where its verdict asks for --capacity, it names the setting that a report takes' '
    iogate generate --days 2 --osts 8 --heavy 3 --light 20 --one-offs 0 --too-few-runs 0 quiet &&
    iogate --state q import quiet/jobs.txt quiet/traffic.csv && iogate --state q mine &&
    iogate --state q report --output q.html && section verdict q.html | grep "For this report, set load.ost_capacity" &&
    echo "load: {ost_capacity: 500MB/s}" >q.yaml && iogate --config q.yaml --state q report --output q.html &&
    grep "would not help" q.html && ! grep -e --capacity q.html
'

test_expect_success 'a month of 1,000 OSTs stays under 5 MB' '
    iogate generate --days 30 --osts 1000 --step 14m --heavy 100 --light 20 --placement scattered big &&
    iogate --state b import big/traffic.csv && rm -r big && iogate --state b report --output big.html &&
    grep "1000 OSTs" big.html && test "$(wc -c <big.html)" -lt 1000000
'

test_done
