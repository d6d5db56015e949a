/* Job names to applications: patterns, rules, and their way through a snapshot. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/settings.h"
#include "common/state.h"
#include "common/wildcard.h"
#include "statefiles/snapshot.h"
#include "tests/lib/unit.h"

#define UUID "0a1b2c3d-1111-4222-8333-4444444444EF"

static const struct appkey_rules no_rules;
static const struct appkey_rules site_rules = {
    .folds = {{"run_#", "", ""}, {"*.try#", "*", "ana"}, {"flow_*", "flow", ""}, {"a\\*?", "", ""}},
    .fold_count = 4,
    .fold_numbers = true,
    .generic = {"test*"},
    .generic_count = 1,
    .band_edges = {32, 64, 128},
    .band_edge_count = 3,
};

/* `wanted` is NULL for a generic name. */
static void expect_name(const struct appkey_rules *rules, const char *user, const char *name,
                        const char *wanted)
{
    struct appkey key;

    assert_int_equal(appkey_of_job(&key, rules, user, name, 1), wanted != NULL);
    assert_string_equal(key.name, wanted ? wanted : name);
}

static void names_stay_exact_by_default(void **state)
{
    (void)state;
    expect_name(&no_rules, "ana", "run_0173", "run_0173");
    expect_name(&no_rules, "ana", "wrapper", "wrapper");
    expect_name(&no_rules, "", "run_0173", NULL);
    assert_int_equal(appkey_band(&no_rules, 48).least, 48);
}

static void the_first_matching_rule_folds(void **state)
{
    (void)state;
    expect_name(&site_rules, "ana", "run_0173", "run_#");
    expect_name(&site_rules, "ana", "cm1.try.try12", "cm1.try");
    expect_name(&site_rules, "bob", "cm1.try12", "cm#.try#");
    expect_name(&site_rules, "ana", "flow_" UUID, "flow");
    expect_name(&site_rules, "ana", "a*\xc3\xa9", "a*?");
    expect_name(&site_rules, "ana", "abc", "abc");
}

static void no_rule_makes_a_generic_name_usable(void **state)
{
    static const struct appkey_rules fold_all = {.folds = {{"*", "all", ""}}, .fold_count = 1};
    const char *const names[] = {"wrap", "sbatch", "interactive", "bash", "", UUID};

    (void)state;
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++) {
        expect_name(&no_rules, "ana", names[i], NULL);
        expect_name(&site_rules, "ana", names[i], NULL);
        expect_name(&fold_all, "ana", names[i], NULL);
    }
    expect_name(&site_rules, "ana", "smk_" UUID, NULL);
    expect_name(&site_rules, "ana", "test7", NULL);
    expect_name(&site_rules, "ana", "wrap.try2", NULL);
}

static void draw(char *text, const char *alphabet, size_t most, unsigned *seed)
{
    size_t length = (size_t)rand_r(seed) % (most + 1);

    for (size_t i = 0; i < length; i++)
        text[i] = alphabet[(size_t)rand_r(seed) % strlen(alphabet)];
    text[length] = '\0';
}

/* Tries every length for every star. */
static bool matches_by_search(const char *pattern, const char *text)
{
    size_t digits = strspn(text, "01");

    if (*pattern == '*')
        return matches_by_search(pattern + 1, text) ||
               (*text && matches_by_search(pattern, text + 1));
    if (!*pattern || !*text)
        return *pattern == *text;
    if (*pattern == '#')
        return digits > 0 && matches_by_search(pattern + 1, text + digits);
    return (*pattern == '?' || *pattern == *text) && matches_by_search(pattern + 1, text + 1);
}

static void matching_agrees_with_exhaustive_search(void **state)
{
    unsigned seed = 1;
    int matched = 0;

    (void)state;
    for (int i = 0; i < 200000; i++) {
        char pattern[8], text[12];

        draw(pattern, "**#?a1", 6, &seed);
        draw(text, "ab01", 9, &seed);
        assert_int_equal(wildcard_match(pattern, text, NULL), matches_by_search(pattern, text));
        matched += wildcard_match(pattern, text, NULL);
    }
    assert_in_range(matched, 10000, 190000);
}

/* A backtracking matcher would need about 10^19 steps. */
static void a_pathological_pattern_ends(void **state)
{
    char name[1025] = "";

    (void)state;
    memset(name, 'a', sizeof name - 1);
    assert_false(wildcard_match("*a*a*a*a*a*a*a*ab", name, NULL));
    assert_false(wildcard_match("*********", name, NULL));
}

static void expect_refusal(const char *key, const char *value, const char *message)
{
    struct settings *settings = settings_create();
    char blamed[SETTINGS_KEY_SIZE];
    struct error err;

    assert_non_null(settings);
    assert_int_equal(settings_set(settings, "names.fold.0.match", "run_#", &err), 0);
    assert_int_equal(settings_set(settings, key, value, &err), 0);
    assert_int_equal(settings_check(settings, blamed, &err), -1);
    assert_contains(err.text, message);
    free(settings);
}

static void mistaken_rules_are_refused(void **state)
{
    (void)state;
    expect_refusal("names.fold.0.match", "run_[0-9]+", "regular expression");
    expect_refusal("names.generic.0", "run_\\d+", "regular expression");
    expect_refusal("names.fold.1.as", "x", "match: the pattern is empty");
    expect_refusal("names.fold.0.as", "run*", "more stars");
    expect_refusal("names.fold.0.match", "a\\", "lone backslash");
    expect_refusal("names.node_bands.0", "8", "at least two");
}

static struct snapshot *stored_and_read(const struct pattern *patterns, size_t count)
{
    struct snapshot *snapshot = snapshot_create(patterns, count, 1);
    char dir[] = "/tmp/iogate-appkey-XXXXXX";
    struct error err;

    assert_non_null(snapshot);
    assert_non_null(mkdtemp(dir));
    snapshot_set_rules(snapshot, &site_rules);
    assert_int_equal(snapshot_write(dir, snapshot, &err), 0);
    snapshot_destroy(snapshot);
    snapshot = snapshot_read_file(state_path(dir, STATE_SNAPSHOT).text, &err);
    unlink(state_path(dir, STATE_SNAPSHOT).text);
    rmdir(dir);
    assert_non_null(snapshot);
    return snapshot;
}

static uint32_t matched_nodes(const struct snapshot *snapshot, uint32_t least, uint32_t most)
{
    const struct pattern *pattern =
        snapshot_match_range(snapshot, "ana", "run_9", (struct node_range){least, most});

    return pattern ? pattern->key.nodes : 0;
}

static void a_snapshot_matches_by_its_own_rules(void **state)
{
    const struct pattern patterns[] = {
        {.key = {"ana", "run_#", 8}},
        {.key = {"ana", "run_#", 32}},
        {.key = {"ana", "wrap", 8}},
    };
    struct snapshot *snapshot = stored_and_read(patterns, ARRAY_LENGTH(patterns));

    (void)state;
    assert_memory_equal(snapshot_rules(snapshot), &site_rules, sizeof site_rules);
    assert_int_equal(matched_nodes(snapshot, 8, 8), 8);
    assert_int_equal(matched_nodes(snapshot, 9, 31), 0);
    assert_int_equal(matched_nodes(snapshot, 63, 63), 32);
    assert_int_equal(matched_nodes(snapshot, 64, UINT32_MAX), 0);
    assert_int_equal(matched_nodes(snapshot, 1, 40), 32);
    assert_null(snapshot_match(snapshot, "bob", "run_9", 8));
    assert_null(snapshot_match(snapshot, "ana", "wrap", 8));
    assert_null(snapshot_match(snapshot, "ana", NULL, 8));
    snapshot_destroy(snapshot);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_stay_exact_by_default),
        cmocka_unit_test(the_first_matching_rule_folds),
        cmocka_unit_test(no_rule_makes_a_generic_name_usable),
        cmocka_unit_test(matching_agrees_with_exhaustive_search),
        cmocka_unit_test(a_pathological_pattern_ends),
        cmocka_unit_test(mistaken_rules_are_refused),
        cmocka_unit_test(a_snapshot_matches_by_its_own_rules),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
