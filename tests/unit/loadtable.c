/* The load table in shared memory: whole, fresh or refused, whatever happens to it. */
#include "tests/lib/unit.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/hash.h"
#include "loadtable/layout.h"
#include "loadtable/name.h"
#include "loadtable/reader.h"
#include "loadtable/writer.h"

#define NOW_S 1000.0
#define STALE_AFTER_S 60.0
#define SOMEONE_ELSE 12345

static char dir[64];
static struct loadtable_name name;
static struct loadtable_writer *writer;

static int set_up(void **state)
{
    (void)state;
    snprintf(dir, sizeof dir, "/tmp/iogate-loadtable-XXXXXX");
    if (!mkdtemp(dir) || loadtable_name(&name, dir, NULL) < 0)
        return -1;
    return (writer = loadtable_writer_create(dir, NULL)) ? 0 : -1;
}

static int tear_down(void **state)
{
    (void)state;
    loadtable_writer_destroy(writer);
    shm_unlink(name.text);
    shm_unlink(loadtable_extension_name(&name).text);
    return rmdir(dir);
}

/* Every row carries `mark`, so a mixture of two tables shows. */
static int publish(size_t count, double mark)
{
    struct load_view view = {.bands = 4,
                             .span_s = 1200,
                             .stale_after_s = STALE_AFTER_S,
                             .count = count,
                             .osts = calloc(count + 1, sizeof *view.osts)};
    int result;

    assert_non_null(view.osts);
    for (size_t i = 0; i < count; i++) {
        view.osts[i] = (struct load_ost){.filesystem = "fs",
                                         .known = true,
                                         .age_s = i % 2 ? 50 : 0,
                                         .capacity_bytes_per_s = 100,
                                         .mean_bytes_per_s = mark,
                                         .band_share = {0.25F, 0.75F}};
        snprintf(view.osts[i].name, sizeof view.osts[i].name, "fs-OST%04zx", i);
    }
    result = loadtable_publish(writer, &view, NOW_S, NULL);
    free(view.osts);
    return result;
}

/* The table's mark; -1 if it was refused, -2 if it was mixed. */
static double read_mark(void)
{
    struct load_view *view = loadtable_read(dir, NOW_S, NULL);
    double mark = view ? view->osts[0].mean_bytes_per_s : -1;

    for (size_t i = 0; view && i < view->count; i++)
        if (view->osts[i].mean_bytes_per_s != mark)
            mark = -2;
    load_view_destroy(view);
    return mark;
}

static void assert_refused(const char *cause)
{
    struct error err;

    assert_null(loadtable_read(dir, NOW_S, &err));
    assert_contains(err.text, cause);
}

static void overwrite(off_t offset, const void *bytes, size_t size)
{
    int fd = shm_open(name.text, O_RDWR, 0);

    assert_int_equal(pwrite(fd, bytes, size, offset), size);
    close(fd);
}

static void holds_its_limit_and_no_more(void **state)
{
    struct load_view *view;

    (void)state;
    assert_int_equal(publish(LOAD_MAX_OSTS, 1), 0);
    assert_int_equal(publish(LOAD_MAX_OSTS, 2), 0);
    assert_int_equal(publish(LOAD_MAX_OSTS + 1, 3), -1);
    assert_non_null(view = loadtable_read(dir, NOW_S, NULL));
    assert_int_equal(view->count, LOAD_MAX_OSTS);
    assert_int_equal(view->bands, 4);
    assert_string_equal(view->osts[0x3fff].name, "fs-OST3fff");
    assert_near(view->osts[0x3fff].mean_bytes_per_s, 2, 0);
    assert_near(view->osts[0x3fff].band_share[1], 0.75, 0);
    load_view_destroy(view);
}

static void ages_by_the_readers_clock(void **state)
{
    static const struct {
        double after_s;
        bool stale, first_known, second_known;
    } cases[] = {
        {0, false, true, true},   {-1, false, true, true},    {11, false, true, false},
        {61, true, false, false}, {3600, true, false, false}, {-3600, true, false, false},
    };

    (void)state;
    publish(2, 1);
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        struct load_view *view = loadtable_read(dir, NOW_S + cases[i].after_s, NULL);

        assert_non_null(view);
        assert_near(view->age_s, fmax(0, cases[i].after_s), 0);
        assert_int_equal(view->stale, cases[i].stale);
        assert_int_equal(view->osts[0].known, cases[i].first_known);
        assert_int_equal(view->osts[1].known, cases[i].second_known);
        load_view_destroy(view);
    }
}

static void is_named_by_the_real_path(void **state)
{
    struct loadtable_name other;
    char detour[80];

    (void)state;
    snprintf(detour, sizeof detour, "%s/.//", dir);
    assert_int_equal(loadtable_name(&other, detour, NULL), 0);
    assert_string_equal(other.text, name.text);
    assert_int_equal(loadtable_name(&other, "/", NULL), 0);
    assert_string_not_equal(other.text, name.text);
}

static void is_absent_before_and_after_its_writer(void **state)
{
    (void)state;
    assert_null(loadtable_read(dir, NOW_S, NULL));
    assert_int_equal(errno, ENOENT);
    publish(1, 1);
    loadtable_writer_destroy(writer);
    writer = NULL;
    assert_refused("iogated is not running");
}

static void refuses_every_truncation(void **state)
{
    (void)state;
    publish(2, 1);
    for (off_t size = sizeof(struct layout_header) + 2 * sizeof(struct layout_row); size-- > 0;) {
        assert_int_equal(truncate(name.path, size), 0);
        assert_refused(size ? "cut short" : "empty");
    }
    publish(2, 2);
    assert_near(read_mark(), 2, 0);
}

static void refuses_every_changed_byte(void **state)
{
    unsigned char table[sizeof(struct layout_header) + sizeof(struct layout_row)];
    int fd;

    (void)state;
    publish(1, 1);
    fd = shm_open(name.text, O_RDONLY, 0);
    assert_int_equal(read(fd, table, sizeof table), sizeof table);
    close(fd);
    for (size_t i = 0; i < sizeof table; i++) {
        overwrite(i, &(unsigned char){table[i] ^ 0x81}, 1);
        assert_refused(i / 4 == 2 ? "of version" : "damaged");
        overwrite(i, &table[i], 1);
    }
    assert_near(read_mark(), 1, 0);
}

static void refuses_nonsense_under_a_good_checksum(void **state)
{
    struct layout_header header = {LAYOUT_MAGIC, LAYOUT_VERSION, .bands = 4, .count = 1};
    struct layout_row rows[] = {
        {.capacity_bytes_per_s = 0},
        {.capacity_bytes_per_s = 1, .known = 1, .mean_bytes_per_s = NAN},
        {.capacity_bytes_per_s = 1, .known = 1, .band_share = {2}},
        {.capacity_bytes_per_s = 1},
    };

    (void)state;
    memset(rows[3].name, 'x', sizeof rows[3].name);
    publish(1, 1);
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
        header.checksum = layout_checksum(&header, &rows[i]);
        overwrite(0, &header, sizeof header);
        overwrite(sizeof header, &rows[i], sizeof *rows);
        assert_refused("row 0");
    }
}

static void refuses_a_table_that_others_could_write(void **state)
{
    static const mode_t modes[] = {0664, 0646};

    (void)state;
    for (size_t i = 0; i < ARRAY_LENGTH(modes); i++) {
        publish(1, 1);
        assert_near(read_mark(), 1, 0);
        chmod(name.path, modes[i]);
        assert_refused("writable by others");
    }
}

static void trusts_only_root_and_the_folders_owner(void **state)
{
    (void)state;
    publish(1, 1);
    if (chown(name.path, SOMEONE_ELSE, -1) < 0)
        skip();
    assert_refused("owned by uid 12345");
    assert_int_equal(chown(dir, SOMEONE_ELSE, -1), 0);
    assert_near(read_mark(), 1, 0);
}

static void does_not_hang_on_a_fifo_and_replaces_it(void **state)
{
    (void)state;
    publish(1, 1);
    shm_unlink(name.text);
    assert_int_equal(mkfifo(name.path, 0644), 0);
    assert_refused("not shared memory");
    publish(1, 2);
    assert_near(read_mark(), 2, 0);
}

static void falls_back_on_the_last_whole_table(void **state)
{
    (void)state;
    publish(3, 1);
    publish(3, 2);
    overwrite(layout_slot_offset(1) + sizeof(struct layout_header), "half", 4);
    assert_near(read_mark(), 1, 0);
}

static void outlives_a_killed_writer(void **state)
{
    (void)state;
    for (int round = 0; round < 20; round++) {
        pid_t pid;

        publish(2000, 1);
        if ((pid = fork()) == 0)
            for (int mark = 2;; mark++)
                publish(2000, mark);
        usleep(hash_bytes(HASH_START, &round, sizeof round) % 10000);
        kill(pid, SIGKILL);
        waitpid(pid, NULL, 0);
        assert_true(read_mark() >= 1);
        shm_unlink(name.text);
    }
}

struct tally {
    atomic_int whole, mixed;
    atomic_bool done;
};

static void *keep_reading(void *arg)
{
    struct tally *tally = arg;

    while (!tally->done) {
        double mark = read_mark();

        tally->whole += mark > 0;
        tally->mixed += mark == -2;
    }
    return NULL;
}

static void is_never_seen_half_written(void **state)
{
    struct tally tally = {0};
    pthread_t readers[2];

    (void)state;
    publish(100, 1);
    for (size_t i = 0; i < ARRAY_LENGTH(readers); i++)
        assert_int_equal(pthread_create(&readers[i], NULL, keep_reading, &tally), 0);
    for (int mark = 2; mark < 2000 || (tally.whole < 2000 && mark < 200000); mark++)
        publish(100 + mark % 7, mark);
    tally.done = true;
    for (size_t i = 0; i < ARRAY_LENGTH(readers); i++)
        pthread_join(readers[i], NULL);
    assert_int_equal(tally.mixed, 0);
    assert_true(tally.whole >= 2000);
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(holds_its_limit_and_no_more),
        TEST(ages_by_the_readers_clock),
        TEST(is_named_by_the_real_path),
        TEST(is_absent_before_and_after_its_writer),
        TEST(refuses_every_truncation),
        TEST(refuses_every_changed_byte),
        TEST(refuses_nonsense_under_a_good_checksum),
        TEST(refuses_a_table_that_others_could_write),
        TEST(trusts_only_root_and_the_folders_owner),
        TEST(does_not_hang_on_a_fifo_and_replaces_it),
        TEST(falls_back_on_the_last_whole_table),
        TEST(outlives_a_killed_writer),
        TEST(is_never_seen_half_written),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
