#!/usr/bin/env bash
test_description='iogate report, in headless Chromium'
# shellcheck source=tests/lib/setup.sh
. "$(dirname "$0")/../lib/setup.sh"

HOSTILE='<script>alert(1)</script><img src=x>'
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

section() { sed -n "/<h2 id=\"$1\"/,/<h2 id=\"$2\"/p" dom; }

test_expect_success 'where nothing is stored, each section says so' '
    iogate --state absent report --output - >empty.html && test ! -e absent &&
    grep "No traffic is stored" empty.html && grep "No application is validated" empty.html &&
    grep "delayed 0 jobs" empty.html && grep "neither timed runs nor probes" empty.html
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
    section load applications >part && grep -c "<image" part | grep -x 2 && grep ">OST<" part && grep ">50%<" part &&
    section applications delays >part && grep "<svg" part && grep "B/s" part &&
    section delays outcome | grep "advice only" &&
    section outcome trends | grep "started against the advice" &&
    section trends stragglers | grep "fraction of peak" &&
    section stragglers none | grep "scratch-OST0002"
'

test_expect_success 'the name stays text, and nothing is fetched' '
    ! grep -i -e "<script" -e "<img" dom &&
    section applications delays | grep -F "<td>&lt;script&gt;alert(1)&lt;/script&gt;" &&
    section trends stragglers | grep -F "&lt;script&gt;" &&
    ! grep -oE "(href|src)=\"[^\"]{0,5}" dom | grep -v -e "=\"#" -e "=\"data:"
'

test_expect_success 'the heat map is a sound picture, with a row for each OST' '
    sed -n "s/.*base64,\([^\"]*\).*/\1/p" dom | head -n 1 | base64 -d >map.png &&
    browse map.png --dump-dom | grep -E "<title>map.png \(8[56][0-9].{1,3}16\)"
'

test_expect_success 'a month of 1,000 OSTs stays under 5 MB' '
    iogate generate --days 30 --osts 1000 --step 14m --heavy 100 --light 20 --placement scattered big &&
    iogate --state b import big/traffic.csv && rm -r big && iogate --state b report --output big.html &&
    grep "1000 OSTs" big.html && test "$(wc -c <big.html)" -lt 1000000
'

test_done
