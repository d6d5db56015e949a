#!/usr/bin/env bash
test_description='what each release stored still opens whole, and its fields are still printed'
# shellcheck source=tests/lib/setup.sh
. "$(dirname "$0")/../lib/setup.sh"

# Every field that the release printed has the same value; more may have come, or ceased to be null.
prints_as_before() {
    local command
    while read -r command; do
        eval "iogate --state state $command --json" || return 1
    done <"$1/commands" >actual.json
    jq -en --slurpfile old "$1/expected.json" --slurpfile new actual.json '
        ($old | map(length)) == ($new | map(length)) and
        ([$old | paths(scalars != null) as $path | ($old | getpath($path)) == ($new | getpath($path))] |
            length > 0 and all)'
}

for release in "$SOURCE"/tests/released/*/; do
    name=$(basename "$release")
    test_expect_success "the state of $name reads as it did" '
        rm -rf state && mkdir state && tar -C state --no-same-owner -xf "$release/state.tar.zst" &&
        prints_as_before "$release" &&
        test "$(iogate --state state mode)" = enforce &&
        iogate --state state metrics >metrics &&
        grep -x "iogate_applications 2" metrics && grep -x "iogate_max_delay_seconds 5400" metrics
    '

    test_expect_success "it is mined again, and keeps what was pinned" '
        iogate --state state mine &&
        test "$(iogate --state state apps --json | jq -r ".[] | select(.status == \"validated\").name" | xargs)" = "ocean flow"
    '
done

test_done
