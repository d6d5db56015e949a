/* The snapshot, control file, delayed list and journal. */
#include "tests/lib/unit.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/state.h"
#include "common/text.h"
#include "statefiles/checked_file.h"
#include "statefiles/control.h"
#include "statefiles/delayed.h"
#include "statefiles/explain.h"
#include "statefiles/file_changed.h"
#include "statefiles/journal.h"
#include "statefiles/snapshot.h"

static const struct pattern ocean = {
    .key = {"ana", "a\tb\n%41=\xff; waiting since @5", 64},
    .filesystem = "scratch",
    .runs = 7,
    .period_s = 300.1,
    .burst_bytes = 64e9,
    .burst_bytes_per_s = 2.5e9,
    .footprint = 16,
};

static char dir[64];
static struct error err;

static int make_dir(void **state)
{
    (void)state;
    TEXT_COPY(dir, "statefiles-XXXXXX");
    return mkdtemp(dir) ? 0 : -1;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static int remove_dir(void **state)
{
    (void)state;
    return nftw(dir, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

static void put(const char *name, const char *mode, const char *bytes, size_t length)
{
    FILE *file = fopen(state_path(dir, name).text, mode);

    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, length, file), length);
    assert_int_equal(fclose(file), 0);
}

static void write_ocean(void)
{
    struct snapshot *snapshot = snapshot_create(&ocean, 1, 1700000000.5);

    assert_int_equal(snapshot_write(dir, snapshot, &err), 0);
    snapshot_destroy(snapshot);
}

static void a_snapshot_keeps_any_name(void **state)
{
    struct appkey other = ocean.key;
    const struct pattern *found;
    struct snapshot *snapshot;

    (void)state;
    assert_null(snapshot_read(dir, &err));
    assert_int_equal(errno, ENOENT);
    write_ocean();
    assert_non_null(snapshot = snapshot_read(dir, &err));
    assert_non_null(found = snapshot_find(snapshot, &ocean.key));
    assert_true(found->period_s == 300.1 && found->footprint == 16);
    assert_true(snapshot_mined_s(snapshot) == 1700000000.5);
    other.nodes++;
    assert_null(snapshot_find(snapshot, &other));
    snapshot_destroy(snapshot);
}

static void every_cut_and_every_changed_byte_is_noticed(void **state)
{
    char bytes[1024];
    size_t length;
    FILE *file;

    (void)state;
    write_ocean();
    assert_non_null(file = fopen(state_path(dir, STATE_SNAPSHOT).text, "r"));
    length = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    assert_true(length > 100);
    for (size_t i = 0; i < length; i++) {
        put(STATE_SNAPSHOT, "w", bytes, i);
        assert_null(snapshot_read(dir, &err));
        bytes[i] ^= 0x04;
        put(STATE_SNAPSHOT, "w", bytes, length);
        assert_null(snapshot_read(dir, &err));
        assert_int_not_equal(errno, ENOENT);
        bytes[i] ^= 0x04;
    }
}

static void untrustworthy_files_are_refused(void **state)
{
    static const char newer[] = "iogate snapshot 9\nend 0000000000000000\n";

    (void)state;
    write_ocean();
    assert_int_equal(chmod(state_path(dir, STATE_SNAPSHOT).text, 0666), 0);
    assert_null(snapshot_read(dir, &err));
    assert_contains(err.text, "can be written by anyone");
    write_ocean();
    put(STATE_SNAPSHOT, "w", newer, strlen(newer));
    assert_null(snapshot_read(dir, &err));
    assert_contains(err.text, "has format 9");
    assert_int_equal(mkfifo(state_path(dir, STATE_CONTROL).text, 0600), 0);
    assert_null(control_read(dir, &err));
    assert_contains(err.text, "not a regular file");
}

static void control_carries_settings_but_no_source(void **state)
{
    struct control *control = control_create();
    struct file_version seen = {0};

    (void)state;
    assert_non_null(control);
    assert_true(file_changed(&seen, dir, STATE_CONTROL));
    assert_false(file_changed(&seen, dir, STATE_CONTROL));
    control->mode = MODE_ENFORCE;
    assert_int_equal(settings_set(&control->settings, "policy.max_delay", "90m", &err), 0);
    assert_int_equal(settings_set(&control->settings, "filesystems.0.name", "flash", &err), 0);
    assert_int_equal(settings_set(&control->settings, "sources.0.command", "secret", &err), 0);
    for (uint32_t id = 1; id <= CONTROL_MAX_RELEASES + 2; id++)
        control_release(control, id, 100);
    assert_int_equal(control_write(dir, control, &err), 0);
    assert_true(file_changed(&seen, dir, STATE_CONTROL));
    free(control);
    assert_non_null(control = control_read(dir, &err));
    assert_int_equal(control->mode, MODE_ENFORCE);
    assert_true(control->settings.policy.max_delay_s == 5400);
    assert_string_equal(control->settings.filesystems[0].name, "flash");
    assert_int_equal(control->settings.source_count, 0);
    assert_int_equal(control->releases[0].job_id, 3);
    free(control);
}

static void the_delayed_list_is_read_back(void **state)
{
    struct decision job = {
        .job_id = 9, .group_id = 7, .delay = true, .load = NAN, .pattern = ocean};
    struct delayed_list list = {.written_s = 1000, .mode = MODE_ENFORCE, .jobs = &job, .count = 1};

    (void)state;
    assert_int_equal(delayed_write(dir, &list, &err), 0);
    assert_int_equal(delayed_read(dir, &list, &err), 0);
    assert_non_null(delayed_find(&list, 7));
    assert_null(delayed_find(&list, 8));
    assert_true(isnan(list.jobs[0].load));
    assert_string_equal(list.jobs[0].pattern.key.name, ocean.key.name);
    assert_true(delayed_is_current(&list, 1020));
    assert_false(delayed_is_current(&list, 1040));
    delayed_release(&list);
}

static void a_decision_tolerates_fields_of_other_releases(void **state)
{
    struct decision decision;

    (void)state;
    assert_int_equal(decision_decode(&decision, "decision\tjob_id=5\tlater=1\tcause=busy", &err),
                     0);
    assert_true(decision.job_id == 5 && decision.cause == CAUSE_BUSY);
    assert_int_equal(decision_decode(&decision, "decision\tjob_id=5000000000", &err), -1);
}

static void print_verbatim(FILE *out, const void *lines)
{
    fputs(lines, out);
}

static void put_checked(const char *name, const char *kind, const char *lines)
{
    struct checked_file_format format = {name, kind, 1, false};

    assert_int_equal(checked_file_write(dir, &format, print_verbatim, lines, &err), 0);
}

static void words_of_a_later_release_are_kept(void **state)
{
    struct delayed_list list = {0};
    struct control *control;
    struct snapshot *snapshot;
    char text[EXPLAIN_SIZE], *line;
    size_t count;

    (void)state;
    assert_int_equal(delayed_write(dir, &list, &err), 0);
    put_checked(STATE_DELAYED, "delayed-list",
                "decision\tjob_id=5\tcause=quota\trule=fair\tbasis=oracle\truns=3\n"
                "decision\tjob_id=6\tcause=busy\tbasis=similar\n");
    assert_int_equal(delayed_read(dir, &list, &err), 0);
    assert_true(list.count == 2 && list.jobs[1].pattern.basis == BASIS_SIMILAR);
    assert_true(list.jobs[0].cause == CAUSE_UNKNOWN && list.jobs[0].pattern.basis == BASIS_UNKNOWN);
    explain_cause(&list.jobs[0], text);
    assert_contains(text, "'quota'");
    line = decision_encode(&list.jobs[0]); /* as the knowledge base stores the journal's */
    assert_contains(line, "\tcause=quota\trule=fair\t");
    assert_contains(line, "\tbasis=oracle");
    free(line);
    delayed_release(&list);

    put_checked(STATE_CONTROL, "control",
                "head\tmode=audit\trevision=9\nsetting\tkey=policy.rule\tvalue=fair\n");
    assert_non_null(control = control_read(dir, &err));
    assert_true(control->mode == MODE_ADVISE && control->revision == 9);
    assert_int_equal(control->settings.policy.rule, POLICY_DEFAULT);
    free(control);

    put_checked(STATE_SNAPSHOT, "snapshot", "pattern\tuser=ana\tbasis=oracle\n");
    assert_non_null(snapshot = snapshot_read(dir, &err));
    assert_string_equal(pattern_basis_name(snapshot_patterns(snapshot, &count)), "oracle");
    snapshot_destroy(snapshot);
}

static int basis_of_released(const char *line)
{
    struct decision decision;

    assert_int_equal(decision_decode(&decision, line, &err), 0);
    snapshot_recover_basis(dir, &decision.pattern);
    return decision.pattern.basis;
}

static void a_pin_of_the_first_release_is_no_declaration(void **state)
{
    (void)state;
    put_checked(STATE_SNAPSHOT, "snapshot", "pattern\tuser=ben\tname=flow\tnodes=2\truns=0\n");
    assert_int_equal(basis_of_released("decision\tuser=ben\tname=flow\tnodes=2"), BASIS_PINNED);
    assert_int_equal(basis_of_released("decision\tuser=ben\tname=own\tnodes=2"), BASIS_DECLARED);
    assert_int_equal(basis_of_released("decision\tuser=ana\truns=6"), BASIS_MINED);
}

static int expect_next(void *arg, const struct decision *decision, struct error *unused)
{
    (void)unused;
    assert_int_equal(decision->job_id, ++*(uint32_t *)arg);
    return 0;
}

static void append(uint32_t id)
{
    struct decision decision = {.job_id = id, .pattern = ocean};

    assert_int_equal(journal_append(dir, &decision, 1, &err), 0);
}

static void the_journal_gives_each_entry_once_through_damage_and_rotation(void **state)
{
    struct journal_cursor cursor = {0};
    uint32_t seen = 0;

    (void)state;
    assert_int_equal(journal_read(dir, &cursor, expect_next, &seen, &err), 0);
    append(1);
    put(STATE_JOURNAL, "a", "decision\tjob_id=77", 18); /* a full disk cut this one */
    assert_int_equal(journal_read(dir, &cursor, expect_next, &seen, &err), 0);
    assert_int_equal(seen, 1);
    append(2);
    assert_int_equal(truncate(state_path(dir, STATE_JOURNAL).text, JOURNAL_FILE_BYTES), 0);
    append(3);
    assert_int_equal(access(state_path(dir, STATE_JOURNAL ".old").text, F_OK), 0);
    for (int pass = 0; pass < 2; pass++) {
        assert_int_equal(journal_read(dir, &cursor, expect_next, &seen, &err), 0);
        assert_int_equal(seen, 3);
    }
}

static void explanations_are_one_line_and_keep_the_first_delay(void **state)
{
    struct decision decision = {.mode = MODE_ENFORCE,
                                .delay = true,
                                .cause = CAUSE_BUSY,
                                .pattern = ocean,
                                .first_delayed_s = 1700000000.7,
                                .latest_release_s = 1700014400};
    char text[EXPLAIN_SIZE];

    (void)state;
    explain_log(&decision, text);
    assert_null(strpbrk(text, "\n\t\xff"));
    explain_reason(&decision, text);
    assert_int_equal(strncmp(text, "IOGate", 6), 0);
    assert_null(strpbrk(text, " ,"));
    explain_comment(&decision, text);
    assert_true(explain_comment_first_delayed_s(text) == 1700000000);
    decision.event = EVENT_STARTED;
    explain_comment(&decision, text);
    assert_true(explain_comment_first_delayed_s(text) == 0);
    assert_true(explain_comment_first_delayed_s("other; waiting since @5") == 0);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, make_dir, remove_dir)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_snapshot_keeps_any_name),
        TEST(every_cut_and_every_changed_byte_is_noticed),
        TEST(untrustworthy_files_are_refused),
        TEST(control_carries_settings_but_no_source),
        TEST(the_delayed_list_is_read_back),
        TEST(a_decision_tolerates_fields_of_other_releases),
        TEST(words_of_a_later_release_are_kept),
        TEST(a_pin_of_the_first_release_is_no_declaration),
        TEST(the_journal_gives_each_entry_once_through_damage_and_rotation),
        TEST(explanations_are_one_line_and_keep_the_first_delay),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
