#!/usr/bin/env bash
# shellcheck disable=SC2016
test_description='iogate signature'
# shellcheck source=tests/lib/setup.sh
. "$(dirname "$0")/../lib/setup.sh"

# Six runs each of four applications, and two of a fifth, in slots of 1000 s.
awk 'BEGIN {
    print "JobIDRaw|User|NNodes|Start|End|State|JobName"
    split("<b>&odd reader ragged idle rare", names)
    for (run = 0; run < 6; run++)
        for (app = 1; app <= (run < 2 ? 5 : 4); app++) {
            s = 1767571200 + 5000 * run + 1000 * (app - 1)
            printf "%d|ann|8|%d|%d|COMPLETED|%s\n", ++id, s, s + 600, names[app]
        }
}' >jobs.txt

# The first writes at 100-130 s and 450-460 s to two OSTs of eight, and a neighbour once in each run
# to all. The second reads. The third writes to one OST after another.
awk 'BEGIN {
    print "time,target,read_bytes,write_bytes"
    for (t = 0; t <= 30000; t += 5) {
        run = int(t / 5000); s = t % 5000
        for (o = 0; o < 8; o++) {
            printf "%d,scratch-OST000%d,%.0f,%.0f\n", 1767571200 + t, o, r[o], w[o]
            if (int(o / 2) == run % 4 && (s >= 100 && s < 130 || s >= 450 && s < 460)) w[o] += 5e8
            if (s >= 70 * run + 10 && s < 70 * run + 50) w[o] += 6e8
            if (s >= 1200 && s < 1240) r[o] += 5e8
            if (s >= 2200 && s < 2240 && (s / 5 * (2 * run + 1) + run) % 8 == o) w[o] += 2e9
        }
    }
}' >traffic.csv

signature() {
    iogate --state st signature --user ann --nodes 8 --name "$@"
}

# near FROM TO BYTES: the signature on standard input has about that much in those seconds.
near() {
    jq -e ".[$1:$2] | map(.bytes_per_s) | add | . >= 0.95 * $3 and . <= 1.05 * $3"
}

# score SITE...: each application's line ends with its correlation and its share of the true volume.
score() {
    "$SOURCE/contrib/bench/signatures" --iogate "$BUILD/iogate" --methods iosi "$@" | tee /dev/stderr
}

# at_least R COUNT: that many applications reach the correlation, with volumes within 5%.
at_least() {
    awk -v r="$1" -v n="$2" 'NR > 1 && $3 >= r && $4 > 0.95 && $4 < 1.05 { n-- } END { exit n > 0 }'
}

test_expect_success 'irregular bursts are found beside a neighbour, before any mining' '
    iogate --state st import jobs.txt traffic.csv &&
    signature "<b>&odd" --json >odd.json &&
    jq -e "map(.second) == [range(600)]" odd.json &&
    near 100 130 6e9 <odd.json && near 450 460 2e9 <odd.json && near 0 600 8e9 <odd.json
'

test_expect_success 'runs that fail at once do not cut it short' '
    awk -F"|" -v OFS="|" "NR == 1; /odd/ { \$1 += 100; \$4 += 700; \$5 = \$4 + 15; print }" jobs.txt >failed.txt &&
    iogate --state st import failed.txt &&
    signature "<b>&odd" --json | test_cmp odd.json -
'

test_expect_success 'every method lists the same two fields' '
    for method in iosi thesis dtw median; do
        signature reader --reads --method $method --csv >out.csv &&
        test "$(head -n 1 out.csv)" = second,bytes_per_s &&
        signature reader --reads --method $method --json | near 190 250 32e9 || return 1
    done
'

test_expect_success 'a burst that moves from OST to OST is found in the sum' '
    signature ragged --json | near 190 250 16e9
'

test_expect_success 'an application without I/O has a silent signature, and is told so' '
    signature idle --json 2>err | near 0 600 0 && grep "no burst of writes" err
'

test_expect_success 'the plot has units and fits 80 columns, in ASCII where need be' '
    LC_ALL=C signature "<b>&odd" >plot && grep "writes (MB/s)" plot && grep "###" plot &&
    grep "8.00 GB in 2 bursts over 10m on scratch" plot && test "$(wc -L <plot)" -le 80 &&
    LC_ALL=C.UTF-8 signature "<b>&odd" | grep "███"
'

test_expect_success 'the SVG is well-formed, and the name is text in it' '
    signature "<b>&odd" --svg odd.svg &&
    /usr/bin/python3 -c "
import xml.etree.ElementTree as tree
texts = tree.parse(\"odd.svg\").getroot().itertext()
assert any(text.startswith(\"<b>&odd of ann on 8 nodes\") for text in texts)"
'

test_expect_success 'refusals say what is wrong' '
    test_expect_code 1 signature rare 2>err && grep "needs 3 runs.* 2 of 2" err &&
    test_expect_code 1 signature absent 2>err && grep "no finished job" err &&
    test_expect_code 1 signature idle --filesystem home 2>err && grep "\"home\"" err &&
    test_expect_code 1 signature idle --svg no/such.svg 2>err && grep no/such.svg err &&
    test_expect_code 2 signature idle --method best &&
    test_expect_code 2 iogate --state st signature --user ann
'

test_expect_success 'IOR on a generated site with scattered bursts' '
    iogate generate --seed 5 --days 2 --heavy 6 --benchmarks 3 --osts 24 --placement scattered site &&
    score site | at_least 0.9 3
'

test_expect_success SHARED 'IOR on the calm site' '
    score "$SHARED/data/synthetic/calm" | at_least 0.9 3
'

test_expect_success SHARED 'IOR on the crowded site' '
    score "$SHARED/data/synthetic/crowded" | at_least 0.9 3
'

test_expect_success SHARED 'bursts that mostly collide are all drawn, or the signature says that it is wrong' '
    crowded=$SHARED/data/synthetic/crowded &&
    iogate --state crowded import "$crowded/jobs.txt" "$crowded/traffic.csv.zst" &&
    set -- --state crowded signature --user u40 --name plasmarb --nodes 64 &&
    iogate "$@" >out 2>err && cat out && grep -E "^5\.[5-9]. TB in 5[0-4] bursts" out &&
    grep "the mined ones" err &&
    iogate --state crowded mine && iogate "$@" | test_cmp out - &&
    iogate "$@" --method median --svg median.svg --csv 2>err >/dev/null &&
    grep "doubtful: .* but mining finds 5" err && grep doubtful median.svg
'

test_done
