#!/usr/bin/env bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests
test_description='iogate mine finds the mean demand, whatever the shape of the I/O'
# shellcheck source=tests/lib/setup.sh
. "$(dirname "$0")/../lib/setup.sh"

# mine STATE FILE...: imports and mines them, and leaves all applications in STATE.json.
mine() {
    iogate --state "$1" import "${@:2}" && iogate --state "$1" mine &&
        iogate --state "$1" apps --all --json >"$1.json"
}

# scores STATE TRUTH CONDITION
scores() {
    "$SOURCE/contrib/bench/score.py" "$2" <"$1.json" | tee score && jq -e "$3" score
}

# each STATE SELECTION CONDITION: holds for each such application of truth.json, which is $true.
each() {
    jq -e --slurpfile mined "$1.json" "def near(\$n): . / \$n - 1 | fabs < 0.25;
        map(select($2)) | length > 0 and
        all(. as \$true | \$mined[0] | map(select(.name == \$true.name)) |
            length > 0 and all($3) or (debug | false))" truth.json
}

test_expect_success 'every shape of I/O is found, and no light job beside or inside one' '
    /usr/bin/python3 "$SOURCE/tests/helpers/shapes_site.py" 7 60 8 16 8 60 &&
    mine site jobs.txt traffic.csv md_stats.txt &&
    scores site truth.json ".found >= 7 and .innocent == 0 and .mean_bytes_per_s < 0.15"
'

test_expect_success 'one burst at the start or the end has a mean and a footprint, but no period' '
    each site ".kind == \"heavy\" and (.habit == \"initial\" or .habit == \"final\")" \
        "(.steady and .peak_is_lower_bound and .period_s == null and .footprint >= 4 and
        (.mean_bytes_per_s | near(\$true.mean_bytes_per_s)) and
        (.read_share > 0.5) == (\$true.habit == \"initial\"))"
'

test_expect_success 'jobs that always overlap are one run, and validated all the same' '
    each site ".kind == \"heavy\" and .habit == \"endless\"" \
        "(.runs == 1 and .status == \"validated\" and (.mean_bytes_per_s | near(\$true.mean_bytes_per_s)))"
'

test_expect_success 'md_stats show who is heavy in metadata alone, with or without traffic' '
    mine alone jobs.txt md_stats.txt &&
    for state in site alone; do
        each $state ".kind == \"metadata\"" "(.status == \"validated\" and .mean_bytes_per_s == 0 and
            .filesystem == \"scratch\" and (.metadata_ops_per_s | near(\$true.metadata_ops_per_s)))" &&
        each $state ".kind != \"metadata\"" "(.metadata_ops_per_s == null)" || return 1
    done
'

test_expect_success 'such an application can be explained and pinned' '
    set -- $(jq -r "first(.[] | select(.kind == \"metadata\")) | \"--user \(.user) --name \(.name)\"" truth.json) &&
    iogate --state site apps --explain "$@" >out && grep "metadata operations a second" out &&
    iogate --state site apps pin "$@"
'

test_expect_success 'of two that always run together, neither is blamed' '
    name=$(jq -r "first(.[] | select(.habit == \"final\")) | .name" truth.json) &&
    awk -F"|" -v OFS="|" -v name="$name" "NR == 1; \$7 == name { \$1 += 1e6; \$7 = \"twin\"; print }" \
        jobs.txt >twin.txt &&
    mine site twin.txt &&
    jq -e --arg name "$name" "map(select(.name == \$name or .name == \"twin\")) |
        length == 2 and all(.status == \"light\") and any(.details // \"\" | test(\"could as well\"))" site.json
'

test_expect_success SHARED 'rough: twenty of twenty-four' '
    rough=$SHARED/data/synthetic/rough &&
    mine rough "$rough/jobs.txt" "$rough/traffic.csv.zst" &&
    scores rough "$rough/truth.json" ".found >= 20 and .innocent <= 1 and .mean_bytes_per_s <= 0.25"
'

test_done
