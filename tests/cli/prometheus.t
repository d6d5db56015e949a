#!/usr/bin/env bash
test_description='iogated and iogate import against a mock exporter and a real Prometheus'
. "$(dirname "$0")/../lib/setup.sh"
. "$SOURCE/tests/lib/daemon.sh"

if command -v prometheus promtool >/dev/null; then test_set_prereq PROMETHEUS; fi

# Sharness skips its clean-up after a failure; a server still ends with the script.
TIED=(setpriv --pdeathsig TERM)

# serve PORT_FILE [CERTIFICATE KEY]
serve() {
    "${TIED[@]}" python3 "$SOURCE/tests/helpers/exporter.py" "$@" 2>>exporter.log 5>&- 6>&- 7>&- &
    cleanup "kill $! || true"
    wait_until 30 test -s "$1"
}

# Thirty hours at 1 kB/s up to an hour ago. The exporter is dead for four minutes, and later the OST
# fails over to a server whose counters start at zero.
history() {
    awk -v end=$(($(date +%s) - 3600)) 'BEGIN {
        for (kind = 0; kind < 2; kind++) for (s = 0; s <= 108000; s += 30) {
            if (s > 3000 && s < 3240) continue
            printf "lustre_%s_bytes_total{component=\"ost\",instance=\"oss%d\",target=\"old-OST0000\"} %d %d\n",
                kind ? "write" : "read", (s >= 60000), kind ? s % 60000 * 1000 : 5, end - 108000 + s
        }
        split("write_bytes rename samedir_rename", names)
        for (kind = 1; kind <= 3; kind++) for (s = 0; s <= 60; s += 30)
            printf "lustre2_%s{instance=\"oss0\",name=\"tg-%s0000\"} %d %d\n", names[kind],
                (kind == 1 ? "OST" : "MDT"), s * 100, end - 60 + s
        split("rename samedir_rename", names)
        for (kind = 1; kind <= 2; kind++) for (s = 0; s <= 60; s += 30)
            printf "lustre_job_stats_total{component=\"mdt\",instance=\"mds\",jobid=\"9\"," \
                "operation=\"%s\",target=\"md-MDT0000\"} %d %d\n", names[kind], s * 10, end - 60 + s
        print "# EOF" }'
}

start_prometheus() {
    local port
    port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
    SERVER=http://127.0.0.1:$port
    echo "scrape_configs: [{job_name: lustre, scrape_interval: 500ms, static_configs: [{targets: ['127.0.0.1:$(<port)']}]}]" >prometheus.yml
    "${TIED[@]}" prometheus --config.file prometheus.yml --storage.tsdb.path tsdb --query.max-samples 1000 \
        --web.listen-address "127.0.0.1:$port" 2>prometheus.log 5>&- 6>&- 7>&- &
    cleanup "kill $! && wait $! || true"
    wait_until 120 grep -q 'ready to receive' prometheus.log
}

flows() { load_is '.[0] | .target == "fs-OST0000" and (.mean_bytes_per_s | . > 5e5 and . < 2e6)'; }

test_expect_success 'set up a plain and a TLS exporter' '
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out ca.pem \
        -subj /CN=mock -addext subjectAltName=IP:127.0.0.1 &&
    serve port && serve tls-port ca.pem key.pem &&
    PLAIN=http://127.0.0.1:$(cat port) && TLS=https://127.0.0.1:$(cat tls-port)
'

test_expect_success 'a URL with a password, or of another kind, is refused' '
    test_expect_code 1 iogated --state state --exporter "http://me:hunter2@127.0.0.1:$(cat port)/" 2>error &&
    grep "token file" error && ! grep hunter2 error &&
    test_expect_code 1 iogated --state state --prometheus "file://$PWD/port" 2>error && grep "http://" error
'

test_expect_success 'an exporter is scraped over TLS with a token, which is stored nowhere' '
    echo wrong-secret >token &&
    fresh "sources: [{type: exporter, url: \"$TLS/private\", ca_file: ca.pem, token_file: token, interval: 0.2}]" &&
    gate reload && start && logged "the token was refused" &&
    echo open-sesame >token && logged "works again" && wait_until 30 flows &&
    load_is ".[0] | .fullness == 0.95 and .troubles == \"nearly_full\" and .metadata_ops_per_s > 0" &&
    stop && ! grep -r -e wrong-secret -e open-sesame log state
'

test_expect_success 'each fault of a server is named, and stalls no other source' '
    fresh "sources:
  - {type: exporter, url: \"$TLS/metrics\", interval: 1m}
  - {type: exporter, url: \"$PLAIN/redirect\", token_file: token, interval: 1m}
  - {type: exporter, url: \"$PLAIN/hang\", timeout: 0.3, interval: 1m}
  - {type: exporter, url: \"$PLAIN/hang/on\", timeout: 10m}
  - {type: exporter, url: \"$PLAIN/endless\", interval: 1m}
  - {type: exporter, url: \"$PLAIN/cut\", interval: 1m}
  - {type: prometheus, url: \"$PLAIN/metrics\", interval: 1m}
  - {type: prometheus, url: \"$PLAIN/private\", token_file: wrong, interval: 1m}
  - {type: exporter, url: \"$PLAIN/metrics\", interval: 0.2}" &&
    echo wrong-secret >wrong && start && wait_until 30 flows &&
    logged "check the CA file" && logged "redirect is never followed" && logged "time-out of 0.3s" &&
    logged "larger than" && logged "/cut" && logged "not the JSON" && logged "token was refused" &&
    stop && ! grep -e stuck -e wrong-secret log && ! grep elsewhere requests
'

test_expect_success PROMETHEUS 'start a Prometheus with a history' '
    history >history.txt &&
    promtool tsdb create-blocks-from openmetrics --max-block-duration=60h -q history.txt tsdb &&
    start_prometheus
'

test_expect_success PROMETHEUS 'import pages through it, byte-exact, and leaves the outage unknown' '
    fresh "" && gate import --prometheus "$SERVER/" --since 3d --selector "instance=~\"oss.*\"" &&
    recorded $(((108000 - 240 - 30) * 1000 + 6000)) && gate traffic --csv >paged &&
    iogate --state direct import history.txt && iogate --state direct traffic --csv >whole &&
    test_cmp whole paged &&
    test_expect_code 1 gate import --prometheus "$SERVER" --selector "oops(" 2>error && grep "parse error" error
'

test_expect_success PROMETHEUS "Telegraf's series are asked for too" '
    gate traffic --filesystem tg --total --json | jq -e "map(.write_bytes) == [6000]" &&
    gate traffic --filesystem tg --metadata --json | jq -e "map(.operations / (.end - .start)) | unique == [100]"
'

test_expect_success PROMETHEUS "each job's operations are asked for with --job-stats" '
    iogate --state md import --prometheus "$SERVER" --since 2h --job-stats --selector "instance=\"mds\"" &&
    iogate --state md traffic --jobs --total --json | jq -e "map([.job, .metadata_ops]) == [[\"9\", 600]]"
'

test_expect_success PROMETHEUS 'the OST of a dead exporter becomes unknown, not idle' '
    fresh "{load: {stale_after: 5s}, sources: [{type: prometheus, url: \"$SERVER\", interval: 0.3, job_stats: true}]}" &&
    start && wait_until 60 flows && touch dead && wait_until 60 load_is ".[0].known == false" &&
    promtool query instant "$SERVER" "last_over_time(lustre_write_bytes_total[5m])" | grep fs-OST0000 &&
    rm dead && wait_until 60 flows && stop &&
    gate traffic --json | jq -e "length > 1 and all(.write_bytes > 0)"
'

test_done
