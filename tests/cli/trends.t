#!/usr/bin/env bash
# shellcheck disable=SC2016
test_description='iogate trends'
# shellcheck source=tests/lib/setup.sh
. "$(dirname "$0")/../lib/setup.sh"

export TZ=UTC
trends() { iogate --state st trends "$@"; }
steps() { trends --input steps.csv --time day --value speed "$@"; }
year() {
    trends --input "$SHARED/data/tokio-year/derived-11986.csv.gz" --time start_paper_clock \
        --value frac_peak --json "$@"
}
attributes=cf_bw,cf_opens,cf_stats,cf_ops,fs_ave_mds_cpu,fs_ave_oss_cpu,topology_job_max_radius
attributes+=,fshealth_ost_most_full_pct,fshealth_ost_overloaded_oss_count

# One file system halves its speed on 11 April; the other never changes.
awk 'BEGIN {
    print "day,fs,speed"
    for (d = 0; d < 200; d++) {
        print 1767225600 + 86400 * d ",a," (d < 100 ? 100 : 50) + d * d % 7
        print 1767225600 + 86400 * d ",b,0.1"
    }
}' >steps.csv

test_expect_success 'a step is a crossover, with its event beside it, and a new regime' '
    trends --note "Lustre 2.15" --at 2026-04-10 &&
    steps --group fs --show crossovers --json >out 2>err &&
    jq -e "all(.group == \"a\") and (map(select(.event)) | map(.direction)) == [\"down\"]" out &&
    grep "lasting change was at 2026-04-1[12]" err &&
    trends --forget --at 2026-04-10 && trends --show events --json | jq -e ". == []"
'

test_expect_success 'noise makes crossovers but no regime' '
    head -n 200 steps.csv | trends --input - --time day --value speed --group fs --json >out 2>err &&
    jq -e "length > 0" out && test_must_be_empty err
'

test_expect_success 'negative values have the same regions, but no fraction of peak' '
    steps --group fs --json | jq "map(.fraction_of_peak = null)" >expect &&
    awk -F, -v OFS=, "NR > 1 { \$3 = (\$3 - 80) \"e9\" } 1" steps.csv >negative.csv &&
    negative() { trends --input negative.csv --time day --value speed --json "$@"; } &&
    negative --group fs 2>err | jq . >actual && test_cmp expect actual && grep "leave 2 groups without" err &&
    negative --group fs --show averages | jq -e "last | .fraction_of_peak == null and .long == -79.9e9" &&
    test_expect_code 1 negative --peak-by fs 2>err && grep "negative.csv:3: .*negative" err
'

# A probe of two OSTs each night, in two sizes. The second OST halves its speed on 11 April.
awk 'BEGIN {
    print "time,task,target,operation,bytes,concurrency,layout,seconds"
    for (i = 0; i < 200 * 12; i++) {
        day = int(i / 12); ost = i % 2; large = i % 4 > 1
        printf "%d,0,fs-OST000%d,write,%d,1,separate,%g\n", 1767232800 + 86400 * day + i % 12, ost,
            large ? 1e8 : 1e6, (large ? 0.1 : 0.01) * (ost && day >= 100 ? 2 : 1) * (1 + i * i % 101 / 1000)
    }
}' >probes.csv

test_expect_success 'probes count once a day, each kind of burst against its own peak' '
    trends --probes 2>err && grep "iogate probe" err && iogate --state st import probes.csv &&
    trends --probes --json 2>err | jq -e "length > 0 and all(.end - .start >= 86400)" &&
    grep "lasting change was at 2026-04-1[012].*, in fs-OST0001" err &&
    trends --probes --show averages --json |
        jq -e "group_by(.group) | map([length, (last.short * 10 | round)]) == [[200, 10], [200, 5]]" &&
    trends --probes --short 1m --long 1h --show averages --json | jq -e "length > 400"
'

test_expect_success 'an empty listing says why' '
    head -n 9 steps.csv | trends --input - --time day --value speed --group fs 2>err && grep "two crossovers" err &&
    head -n 1 steps.csv >header.csv && trends --input header.csv --time day --value speed 2>err &&
    grep "header.csv: no row" err
'

test_expect_success 'a table saved from a spreadsheet gives the clean result' '
    steps --group fs --show averages --csv >expect &&
    {
        printf "\357\273\277Speeds, by day\r\n;;\r\nDay;FS;Speed;\r\n" &&
        tail -n +2 steps.csv | jq -Rr "split(\",\") |
            [(.[0] | tonumber | strftime(\"%d.%m.%Y\")), .[1], (.[2] | sub(\"[.]\"; \",\"))] | join(\";\")" |
            sed "100a Day;FS;Speed"
    } | trends --input - --time day --value speed --group fs --show averages --csv >actual &&
    test_cmp expect actual
'

test_expect_success 'times without a zone are in that of the configuration, as for import' '
    echo "history: {timezone: Asia/Tokyo}" >tokyo.yaml && printf "t,v\n2026-01-01 09:00,1\n" >local.csv &&
    trends --config tokyo.yaml --input local.csv --time t --value v --show averages --json |
        jq -e ".[0].time == 1767225600"
'

test_expect_success 'what could be read in two ways is refused' '
    printf "day;speed\n2026-01-01;1,234\n" >marks.csv &&
    test_expect_code 1 trends --input marks.csv --time day --value speed 2>err && grep "csv:2: .*ambiguous" err &&
    printf "Title\nday,speed,speed\n2026-01-01,1,2\n" >twice.csv &&
    test_expect_code 1 trends --input twice.csv --time day --value speed 2>err && grep "csv:2: columns 2 and 3" err
'

test_expect_success 'refusals name the file, line and cause' '
    test_expect_code 1 steps --group site 2>err && grep "steps.csv:1: .*\"site\"" err &&
    { cat steps.csv && echo Total,,1; } >total.csv &&
    test_expect_code 1 trends --input total.csv --time day --value speed 2>err && grep "csv:402: .Total. is not" err &&
    echo 1767225600,a,fast >>steps.csv &&
    test_expect_code 1 steps 2>err && grep "steps.csv:402: .*\"fast\"" err &&
    test_expect_code 1 trends --forget --at 2026-01-01 &&
    test_expect_code 2 steps --short 50d && test_expect_code 2 steps --show causes
'

test_expect_success SHARED 'TOKIO: the regions and correlations of Mira' '
    mira="map(select(.group | test(\"mira\")))" &&
    year --group platform | jq -e "$mira | map(select(.observations >= 3)) | length == 32" &&
    year --group platform --attributes cf_bw --show correlations | jq "$mira" >out &&
    jq -e "map(select(.start and .p < 1e-5).r * 1000 | round) | [length, min, max] == [9, 507, 884]" out &&
    jq -e "last | [(.r * 1e6 | round), (.p * 1e91 | round), .observations] == [483380, 2247, 1495]" out
'

test_expect_success SHARED 'TOKIO: the crossovers of HACC on Cori' '
    year --group platform,benchmark --long all --show crossovers | jq -e "
        map(select(.group | test(\"cori.*,hacc_io_write_fpp_write\")).time | todate[:10]) ==
        [\"2017-03-04\", \"2017-03-06\", \"2017-03-24\", \"2017-08-10\"]"
'

test_expect_success SHARED 'TOKIO: transients and their causes' '
    year --group platform,benchmark | jq -e "length == 1146 and (group_by(.group) | length) == 40" &&
    year --group platform,benchmark --attributes $attributes --show transients |
        jq -e "length == 490 and (map(select(.causes)) | length) == 274" &&
    year --group platform,benchmark --attributes $attributes --show causes |
        jq -e "INDEX(.attribute) | (.cf_bw.p | . >= 0 and . < 5e-5) and .topology_job_max_radius.p > 0.05"
'

test_done
