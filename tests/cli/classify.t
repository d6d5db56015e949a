#!/usr/bin/env bash
# shellcheck disable=SC2016
test_description='iogate classify'
# shellcheck source=tests/lib/setup.sh
. "$(dirname "$0")/../lib/setup.sh"

if command -v Rscript >/dev/null; then
    test_set_prereq R
fi

classify() { iogate --state st classify --input times.csv --value s "$@"; }

# From the cache, 1 us and 1 ns a byte; from disk, 100 times that. Each has one stall in 200.
awk 'BEGIN {
    print "from,size,s"
    for (size = 256; size <= 1048576; size *= 4)
        for (i = 0; i < 400; i++)
            print (i % 2 ? "disk," : "cache,") size "," (1e-6 + 1e-9 * size) * (i % 2 ? 100 : 1) * \
                (i < 2 ? 30 : 1) * (0.85 + (i % 7 + i % 11 + i % 13) / 100)
}' >times.csv

test_expect_success 'a mixture falls into two classes and its outliers' '
    classify --size size --json | jq -e "map(select(.bytes == 4096)) |
        map(.class) == [\"A\", \"B\", \"outliers\"] and last.observations == 1 and
        first.observations == 199"
'

test_expect_success 'each condition has two models, and they explain a new duration' '
    classify --size size --group from --show models --json |
        jq -e "length == 4 and (last.s_per_byte | . > 1e-7 and . < 1.3e-7)" &&
    cause() { classify --size size --group from --bytes 100kB --explain "$1" --json | jq -r first.cause; } &&
    test "$(cause 0.1ms) $(cause 5ms) $(cause 1s)" = "cache disk null"
'

test_expect_success 'a table without sizes explains any; sizes never observed are said to be so' '
    classify --group from --explain 100us --json | jq -e "first.cause == \"cache\"" &&
    classify --group from --explain 0.1ms --bytes 1MiB --json | jq -e "first.cause == \"cache\"" &&
    head -n 9 times.csv | iogate --state st classify --input - --value s --size size --explain 0.1ms --bytes 1MiB 2>err &&
    grep "nothing of more than 4096 bytes" err
'

test_expect_success 'probes are classed by target and way of access' '
    awk -F, "NR == 1 { print \"time,task,target,operation,bytes,concurrency,layout,seconds\" }
        NR > 1 { print 1700000000 + NR \",0,a,\" (\$1 == \"disk\" ? \"write,\" : \"read,\") \$2 \",1,separate,\" \$3 }" \
        times.csv | iogate --state probed import - &&
    classify --size size --group from --csv | sed "s/^cache/\"a,read,1,separate\"/; s/^disk/\"a,write,1,separate\"/" >expect &&
    iogate --state probed classify --csv >actual && test_cmp expect actual &&
    iogate --state probed classify --probes --bytes 100kB --explain 5ms --json | jq -e "first.cause == \"a,write,1,separate\""
'

test_expect_success R 'the density is that of R' '
    classify --show density --csv >density.csv &&
    Rscript -e "d <- density(log10(read.csv(\"times.csv\")[[3]])); o <- read.csv(\"density.csv\")" \
        -e "stopifnot(abs(d[[1]] - o[[3]]) < 1e-5, abs(d[[2]] - o[[4]]) < 0.003 * max(d[[2]]))"
'

test_expect_success 'refusals' '
    test_expect_code 1 iogate --state st classify 2>err && grep "iogate probe" err &&
    test_expect_code 2 classify --size size --explain 1s &&
    echo disk,1,0 >>times.csv && test_expect_code 1 classify 2>err && grep "times.csv:2802: .*of 0 s" err
'

test_done
