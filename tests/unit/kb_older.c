/* A later iogate must read what an earlier one stored. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "knowledgebase/db/frozen.h"
#include "knowledgebase/db/schema.h"
#include "miner/shards.h"
#include "tests/lib/unit.h"

#define NOBODY 65534

static const struct history_settings history = {.max_gap_s = 60};
static const char *later[64];
static bool root; /* who may write anything, and so takes another id for a while */
static char dir[64];
static struct error err;

static int set_up(void **state)
{
    int latest = schema_latest(schema_migrations);
    struct kb *kb;

    (void)state;
    root = geteuid() == 0;
    memcpy(later, schema_migrations, (size_t)latest * sizeof *later);
    later[latest] = "CREATE TABLE added AS SELECT value + 1 AS x FROM property";
    snprintf(dir, sizeof dir, "/tmp/iogate-older-XXXXXX");
    assert_non_null(mkdtemp(dir));
    assert_non_null(kb = kb_open(dir, KB_WRITE, &history, &err));
    assert_int_equal(db_script(kb, "INSERT INTO property VALUES ('x', 41)", &err), 0);
    assert_int_equal(kb_freeze(kb, dir, &err), 0);
    kb_close(kb);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    return root && setresuid(0, 0, 0) < 0 ? -1 : shards_remove(dir, &err);
}

/* Returns whether today's schema can still open the file afterwards. */
static bool read_as_a_later_release(void)
{
    struct kb *kb = kb_open_schema(later, dir, KB_READ, &history, &err);
    int64_t value = 0;

    assert_non_null(kb);
    assert_int_equal(db_integer(kb, db_query(kb, &err, "SELECT x FROM added", ""), &value, &err),
                     1);
    assert_int_equal(value, 42);
    assert_int_equal(db_script(kb, "DELETE FROM added", &err), -1);
    kb_close(kb);
    kb = kb_open(dir, KB_READ, &history, &err);

    bool opened = kb != NULL;
    kb_close(kb);
    return opened;
}

static void a_reader_who_may_write_migrates_the_file(void **state)
{
    (void)state;
    assert_false(read_as_a_later_release());
    assert_contains(err.text, "upgrade");
}

static void one_who_may_not_migrates_a_copy(void **state)
{
    const char *const files[] = {STATE_KNOWLEDGE, STATE_KNOWLEDGE "-wal", STATE_KNOWLEDGE "-shm"};

    (void)state;
    assert_int_equal(chmod(dir, 0755), 0);
    for (size_t i = 0; i < ARRAY_LENGTH(files); i++)
        assert_int_equal(chmod(state_path(dir, files[i]).text, 0444), 0);
    if (root)
        assert_int_equal(setresuid(NOBODY, NOBODY, 0), 0);
    assert_true(read_as_a_later_release());
}

static void a_frozen_copy_is_never_changed(void **state)
{
    (void)state;
    assert_int_equal(unlink(state_path(dir, STATE_KNOWLEDGE).text), 0);
    assert_true(read_as_a_later_release());
    assert_int_equal(access(state_path(dir, KB_FROZEN_FILE "-wal").text, F_OK), -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_reader_who_may_write_migrates_the_file, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(one_who_may_not_migrates_a_copy, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_frozen_copy_is_never_changed, set_up, tear_down),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
