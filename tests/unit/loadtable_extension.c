/* The load table's extension: whole or left out, able to grow, and no harm to the table. */
#include "tests/lib/unit.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "loadtable/extension.h"
#include "loadtable/histogram.h"
#include "loadtable/reader.h"
#include "loadtable/writer.h"

#define NOW_S 1000.0

static char dir[64];
static struct loadtable_name name;
static struct loadtable_writer *writer;

static struct load_ost ost = {.name = "fs-OST0000",
                              .filesystem = "fs",
                              .known = true,
                              .capacity_bytes_per_s = 100,
                              .sustained_bytes_per_s = 90};
static struct load_filesystem filesystems[] = {
    {.name = "fs", .ost_job_stats_s = 900, .mdt_job_stats_s = 900, .job_stats_age_s = 10},
    {.name = "old", .metadata_known = true, .metadata_capacity_ops_per_s = 5000},
};
static struct load_job jobs[] = {
    {0, "fs", LOAD_SOURCE_JOB_STATS, .bytes_per_s = 5, .other_id = "cp.0"},
    {7, "", LOAD_SOURCE_SSTAT, 100, .mean_bytes_per_s = 70},
    {7, "fs", LOAD_SOURCE_JOB_STATS, 20, 600, 60, .operation = "open"},
};
static const struct load_view whole = {.bands = 4,
                                       .stale_after_s = 60,
                                       .osts = &ost,
                                       .count = 1,
                                       .filesystems = filesystems,
                                       .filesystem_count = ARRAY_LENGTH(filesystems),
                                       .jobs = jobs,
                                       .job_count = ARRAY_LENGTH(jobs)};

static int set_up(void **state)
{
    (void)state;
    snprintf(dir, sizeof dir, "/tmp/iogate-extension-XXXXXX");
    if (!mkdtemp(dir) || loadtable_name(&name, dir, NULL) < 0 ||
        !(writer = loadtable_writer_create(dir, NULL)))
        return -1;
    name = loadtable_extension_name(&name);
    return loadtable_publish(writer, &whole, NOW_S, NULL);
}

static int tear_down(void **state)
{
    (void)state;
    loadtable_writer_destroy(writer);
    return access(name.path, F_OK) == 0 ? -1 : rmdir(dir);
}

/* With an empty `cause`, that it is left out in silence. */
static void assert_table_alone(const char *cause)
{
    struct load_view *view = loadtable_read(dir, NOW_S, NULL);

    assert_non_null(view);
    assert_true(view->osts[0].known && view->osts[0].sustained_bytes_per_s == 0);
    assert_int_equal(view->job_count + view->filesystem_count, 0);
    assert_contains(view->extension_error, cause);
    assert_int_equal(!*view->extension_error, !*cause);
    load_view_destroy(view);
}

static void write_slot(struct extension_header header, const void *body, size_t size)
{
    int fd = shm_open(name.text, O_RDWR, 0);

    header.magic = EXTENSION_MAGIC;
    header.version = EXTENSION_VERSION;
    header.checksum = extension_checksum(&header, body, size);
    assert_int_equal(write(fd, &header, sizeof header), sizeof header);
    assert_int_equal(write(fd, body, size), size);
    close(fd);
}

static void is_read_with_the_table_until_that_is_stale(void **state)
{
    struct load_view *view = loadtable_read(dir, NOW_S + 5, NULL);

    (void)state;
    assert_near(view->osts[0].sustained_bytes_per_s, 90, 0);
    assert_near(load_view_filesystem(view, "old")->metadata_capacity_ops_per_s, 5000, 0);
    assert_near(load_view_filesystem(view, "fs")->job_stats_age_s, 15, 0);
    assert_int_equal(view->job_count, 3);
    assert_string_equal(view->jobs[0].other_id, "cp.0");
    assert_string_equal(view->jobs[2].operation, "open");
    load_view_age(view, 60);
    assert_int_equal(load_view_measure(view, 7, "fs", 30).source, LOAD_SOURCE_NONE);
    load_view_destroy(view);
}

static void a_job_is_measured_over_the_time_that_it_was_observed(void **state)
{
    (void)state;
    assert_near(load_view_measure(&whole, 7, "fs", 30).mean_bytes_per_s, 600, 1e-6);
    assert_near(load_view_measure(&whole, 7, "fs", 70).mean_metadata_ops_per_s, 20, 1);
    assert_near(load_view_measure(&whole, 7, "fs", 25).mean_bytes_per_s, 800, 5);
    assert_near(load_view_measure(&whole, 8, "fs", 70).mean_bytes_per_s, 0, 0);
    assert_near(load_view_measure(&whole, 8, "fs", 70).measured_s, 60, 0);
    assert_near(load_view_measure(&whole, 8, "fs", 5).measured_s, 0, 0);
    assert_near(load_view_measure(&whole, 7, "old", 110).mean_bytes_per_s, 70, 0);
    assert_true(isnan(load_view_measure(&whole, 7, "old", 110).mean_metadata_ops_per_s));
    assert_int_equal(load_view_measure(&whole, 8, "old", 110).source, LOAD_SOURCE_NONE);
}

static void is_left_out_when_damaged_untrusted_old_or_absent(void **state)
{
    int fd = shm_open(name.text, O_RDWR, 0);
    unsigned char bytes[2048];
    ssize_t size = read(fd, bytes, sizeof bytes);

    (void)state;
    for (ssize_t i = 0; i < size; i++) {
        assert_int_equal(pwrite(fd, &(unsigned char){bytes[i] ^ 0x81}, 1, i), 1);
        assert_table_alone(i / 8 == 1 ? "of version" : "damaged");
        assert_int_equal(pwrite(fd, &bytes[i], 1, i), 1);
    }
    while (--size > 0) {
        assert_int_equal(ftruncate(fd, size), 0);
        assert_table_alone("cut short");
    }
    close(fd);
    write_slot((struct extension_header){.published_s = NOW_S - 30, .sections = {{}, {0, 1}}}, "",
               0);
    assert_table_alone("");
    chmod(name.path, 0666);
    assert_table_alone("writable by others");
    shm_unlink(name.text);
    assert_table_alone("");
}

static void refuses_nonsense_under_a_good_checksum(void **state)
{
    struct extension_job rows[][2] = {
        {{.job_id = 1}, {.job_id = 2, .mean_bytes_per_s = NAN}},
        {{.job_id = 1}, {.job_id = 2, .measured_s = -1}},
        {{.job_id = 2}, {.job_id = 1}},
        {{.job_id = 1}, {.job_id = 2, .operation = "sixteen letters!"}},
    };
    struct extension_header header = {.published_s = NOW_S};

    (void)state;
    header.sections[EXTENSION_JOBS].row_size = sizeof **rows;
    header.sections[EXTENSION_JOBS].count = 2;
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
        write_slot(header, rows[i], sizeof *rows);
        assert_table_alone("job row 1");
    }
    header.sections[9].row_size = header.sections[9].count = UINT32_MAX;
    write_slot(header, "", 0);
    assert_table_alone("header is out of range");
}

static void takes_shorter_and_longer_rows_and_skips_unknown_ones(void **state)
{
    struct {
        char filesystem[FILESYSTEM_NAME_SIZE];
        struct {
            struct extension_job row;
            double more;
        } jobs[2];
        double unknown_section;
    } body = {
        "fs", {{{1, .source = LOAD_SOURCES}, 1}, {{2, LOAD_SOURCE_SSTAT, .measured_s = 9}, 1}}, 1};
    struct load_view *view;

    (void)state;
    write_slot((struct extension_header){.published_s = NOW_S,
                                         .sections = {{},
                                                      {sizeof body.filesystem, 1},
                                                      {sizeof *body.jobs, 2},
                                                      {sizeof body.unknown_section, 1}}},
               &body, sizeof body);
    view = loadtable_read(dir, NOW_S, NULL);
    assert_false(load_view_filesystem(view, "fs")->metadata_known);
    assert_int_equal(view->job_count, 1);
    assert_near(view->jobs[0].measured_s, 9, 0);
    load_view_destroy(view);
}

/* The first and last reading at which an OST that is full from 0 to `length_s` shows so. */
static void watch_saturation(double interval_s, double phase_s, double length_s, double shown_s[2])
{
    struct load_settings shape = {.window_s = 240, .windows = 5, .bands = 4, .stale_after_s = 180};
    struct histogram *histogram = histogram_create(&shape, 100);
    struct load_ost row;

    shown_s[0] = shown_s[1] = NAN;
    for (int i = -40; i * interval_s < length_s + 200; i++) {
        double to_s = phase_s + i * interval_s, from_s = to_s - interval_s;

        histogram_add(histogram, from_s, to_s, 0,
                      100 * fmax(0, fmin(to_s, length_s) - fmax(from_s, 0)));
        histogram_summarize(histogram, to_s, &row);
        assert_true(row.recent_bytes_per_s < 100.01 &&
                    (to_s < length_s + 65 || row.recent_bytes_per_s == 0));
        if (row.sustained_bytes_per_s > 90) {
            shown_s[0] = fmin(shown_s[0], to_s);
            shown_s[1] = to_s;
        }
    }
    free(histogram);
}

static void saturation_shows_and_clears_within_a_minute_and_a_burst_never(void **state)
{
    static const double intervals_s[] = {1, 5, 10, 15};
    double shown_s[2];

    (void)state;
    for (size_t i = 0; i < ARRAY_LENGTH(intervals_s); i++)
        for (int phase = 0; phase < 20; phase++) {
            watch_saturation(intervals_s[i], phase * 0.77, 480, shown_s);
            assert_true(shown_s[0] <= 60 && shown_s[1] >= 480 - intervals_s[i]);
            assert_true(shown_s[1] + intervals_s[i] <= 480 + 30);
            watch_saturation(intervals_s[i], phase * 0.77, 30, shown_s);
            assert_true(isnan(shown_s[0]));
        }
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(is_read_with_the_table_until_that_is_stale),
        TEST(a_job_is_measured_over_the_time_that_it_was_observed),
        TEST(is_left_out_when_damaged_untrusted_old_or_absent),
        TEST(refuses_nonsense_under_a_good_checksum),
        TEST(takes_shorter_and_longer_rows_and_skips_unknown_ones),
        TEST(saturation_shows_and_clears_within_a_minute_and_a_burst_never),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
