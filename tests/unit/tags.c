/* Users' options: their grammar, and their way through the journal into the knowledge base. */
#include <unistd.h>

#include "common/state.h"
#include "knowledgebase/decisions.h"
#include "statefiles/journal.h"
#include "tests/lib/kb_fixture.h"

static struct error err;
static struct kb *kb;

static void both_forms_of_a_pattern_are_read(void **state)
{
    struct declaration got;

    (void)state;
    assert_ok(tag_parse_pattern(&got, "120GB/5m", &err));
    assert_true(got.volume_bytes == 120e9 && got.period_s == 300 && got.rate_bytes_per_s == 0);
    assert_ok(
        tag_parse_pattern(&got, "period=1h,rate=2GB/s,osts=8,filesystem=fs-2,volume=1KiB", &err));
    assert_true(got.volume_bytes == 1024 && got.period_s == 3600 && got.rate_bytes_per_s == 2e9);
    assert_int_equal(got.osts, 8);
    assert_string_equal(got.filesystem, "fs-2");
}

static void a_bad_pattern_is_refused_with_its_cause(void **state)
{
    static const char *const cases[][2] = {
        {"", "neither"},
        {"1GB/5m,", "neither"},
        {"volume=1GB", "both"},
        {"0/5m", "the volume '0'"},
        {"-1GB/5m", "the volume"},
        {"1e400/5m", "the volume"},
        {"1GB/0", "the period '0'"},
        {"1GB/5m,period=1m", "twice"},
        {"1GB/5m,size=1", "'size' is not one of"},
        {"1GB/5m,osts=0", "osts"},
        {"1GB/5m,rate=1MB/s", "longer than the period"},
        {"1GB/5m,filesystem=a b", "file system"},
    };
    struct declaration got;

    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_int_equal(tag_parse_pattern(&got, cases[i][0], &err), -1);
        assert_contains(err.text, cases[i][1]);
    }
}

static void a_name_is_one_plain_word(void **state)
{
    char longest[TAG_APP_SIZE + 1] = "";

    (void)state;
    assert_ok(tag_check_app("wrf-4.5/conus_12km", &err));
    assert_int_equal(tag_check_app("", NULL), -1);
    assert_int_equal(tag_check_app("a b", NULL), -1);
    assert_int_equal(tag_check_app("a\n", NULL), -1);
    memset(longest, 'x', TAG_APP_SIZE - 1);
    assert_ok(tag_check_app(longest, &err));
    longest[TAG_APP_SIZE - 1] = 'x';
    assert_int_equal(tag_check_app(longest, NULL), -1);
}

static const char *app_of(const char *cluster, const char *id, int64_t start_s)
{
    static char app[TAG_APP_SIZE];
    const struct job_record job = {.cluster = cluster, .id = id, .start_s = start_s};
    int found = kb_tagged_app(kb, &job, app, &err);

    assert_in_range(found, 0, 1);
    return found ? app : "-";
}

static void a_tag_finds_its_run_and_no_other(void **state)
{
    const struct tag tags[] = {{1e6, "east", 12, "7_3", "ocean", ""},
                               {9e6, "east", 12, "12", "ice", ""},
                               {1e6, "east", 13, "13", "", "1GB/5m"}};
    char dir[] = "/tmp/iogate-tags-XXXXXX";
    size_t decisions;

    (void)state;
    assert_non_null(mkdtemp(dir));
    kb = open_kb(NULL, KB_WRITE);
    assert_ok(journal_append_tags(dir, tags, 3, &err));
    assert_ok(journal_append(dir, &(struct decision){.job_id = 12}, 1, &err));
    assert_ok(kb_decisions_collect(kb, dir, &decisions, &err));
    assert_int_equal(decisions, 1);
    assert_string_equal(app_of("east", "12", 1000300), "ocean");
    assert_string_equal(app_of("", "7_3", 1000000), "ocean");
    assert_string_equal(app_of("", "12", 9000000), "ice");
    assert_string_equal(app_of("west", "12", 1000000), "-");
    assert_string_equal(app_of("east", "12", 5000000), "-");
    assert_string_equal(app_of("east", "13", 1000000), "-");
    kb_close(kb);
    unlink(state_path(dir, STATE_JOURNAL).text);
    rmdir(state_path(dir, STATE_CONTROLLER).text);
    assert_int_equal(rmdir(dir), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_forms_of_a_pattern_are_read),
        cmocka_unit_test(a_bad_pattern_is_refused_with_its_cause),
        cmocka_unit_test(a_name_is_one_plain_word),
        cmocka_unit_test(a_tag_finds_its_run_and_no_other),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
