/* A Lustre server's own files, wherever its version keeps them. */
#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/array.h"
#include "common/target.h"
#include "common/text.h"
#include "readers/format.h"
#include "readers/lustre/lfs_df.h"
#include "readers/reader.h"

/* Releases have moved files from the first to the others. */
static const char *const trees[] = {"proc/fs/lustre", "sys/kernel/debug/lustre", "sys/fs/lustre"};

struct scan {
    char root[PATH_MAX]; /* ends with a slash */
    const struct reader_options *options;
    const struct record_sink *sink;
    struct reader_report report;
    size_t failures;
    struct error failure; /* the last */
};

typedef int read_fn(struct scan *scan, const char *path);

static int read_dump(struct scan *scan, const char *path)
{
    struct reader_report report;

    if (reader_read_file(path, scan->options, scan->sink, &report, &scan->failure) < 0)
        return -1;
    scan->report.samples += report.samples;
    scan->report.job_samples += report.job_samples;
    scan->report.censuses += report.censuses;
    scan->report.stats += report.stats;
    return 0;
}

/* Reads the first line of `folder`/`name`. */
static bool read_size(const char *folder, const char *name, uint64_t *bytes)
{
    char path[PATH_MAX] = "";
    char text[32] = "";
    FILE *file;

    text_append(path, sizeof path, "%s/%s", folder, name);
    file = fopen(path, "re");
    if (!file)
        return false;
    if (fgets(text, sizeof text, file))
        text[strcspn(text, "\n")] = '\0';
    fclose(file);
    return lfs_df_kibibytes(text, bytes);
}

static int read_space(struct scan *scan, const char *path)
{
    const struct reader_options *options = scan->options;
    struct counter_sample space = {.kind = COUNTER_SPACE};
    struct target_name target;
    char folder[PATH_MAX];

    text_copy(folder, (size_t)(strrchr(path, '/') - path) + 1, path);
    if (!target_parse(&target, strrchr(folder, '/') + 1) ||
        !read_size(folder, "kbytesfree", &space.free_bytes) ||
        !read_size(folder, "kbytestotal", &space.total_bytes) ||
        space.free_bytes > space.total_bytes)
        return error_set(&scan->failure, "%s: cannot read kbytesfree and kbytestotal", folder);
    space.target = target.name;
    if (options && options->collector_ms)
        space.time_ms = options->collector_ms(options->collector_arg);
    scan->report.stats++;
    return scan->sink->counters(scan->sink->arg, &space, &scan->failure);
}

/* A pool's file holds only its members. This prints it as lctl would, behind its name. */
static int print_pool(FILE *dump, const char *path, struct error *err)
{
    const char *pool = strrchr(path, '/');
    const char *pools = pool - strlen("/pools");
    const char *device = (const char *)memrchr(path, '/', (size_t)(pools - path)) + 1;
    FILE *file = fopen(path, "re");
    int status;

    if (!file)
        return error_errno(err, "%s: cannot open", path);
    fprintf(dump, "lod.%.*s.pools.%s=\n", (int)(pools - device), device, pool + 1);
    for (int c; (c = getc(file)) != EOF;)
        putc(c, dump);
    status = ferror(file) ? error_errno(err, "%s: cannot read", path) : 0;
    fclose(file);
    return status;
}

static int read_pool(struct scan *scan, const char *path)
{
    char *text = NULL;
    size_t size = 0;
    FILE *dump = open_memstream(&text, &size);
    int status;

    if (!dump)
        return error_no_memory(&scan->failure);
    status = print_pool(dump, path, &scan->failure);
    if (fclose(dump) != 0)
        status = error_no_memory(&scan->failure);
    if (status == 0)
        status =
            reader_read_memory(text, size, path, scan->options, scan->sink, NULL, &scan->failure);
    scan->report.stats += status == 0;
    free(text);
    return status;
}

/* Reads the files that match `pattern` in the first tree that has any, and returns their number.
 * One that is unreadable, as during its target's failover, must not hide the others. */
static size_t read_all(struct scan *scan, const char *pattern, read_fn *read_one)
{
    size_t count = 0;

    for (size_t i = 0; i < ARRAY_LENGTH(trees) && count == 0; i++) {
        char wanted[2 * PATH_MAX] = "";
        glob_t found = {0};

        for (const char *c = scan->root; *c; c++)
            text_append(wanted, sizeof wanted, "%s%c", strchr("*?[\\", *c) ? "\\" : "", *c);
        text_append(wanted, sizeof wanted, "%s/%s", trees[i], pattern);
        if (glob(wanted, 0, NULL, &found) == 0)
            count = found.gl_pathc;
        for (size_t f = 0; f < count; f++)
            scan->failures += read_one(scan, found.gl_pathv[f]) < 0;
        globfree(&found);
    }
    return count;
}

static int none_found(const struct scan *scan, struct error *err)
{
    char tried[sizeof err->text] = "";

    for (size_t i = 0; i < ARRAY_LENGTH(trees); i++) {
        char folder[PATH_MAX] = "";

        text_append(folder, sizeof folder, "%s%s/obdfilter", scan->root, trees[i]);
        text_append(tried, sizeof tried, "%s%s/*/stats%s", i ? ", " : "", folder,
                    access(folder, R_OK) < 0 && errno == EACCES ? " (permission denied)" : "");
    }
    return error_set(err,
                     "found no OST's counters in %s; from Lustre 2.17 they need debugfs "
                     "mounted, and root",
                     tried);
}

static int ignore_file(struct scan *scan, const char *path)
{
    (void)scan;
    (void)path;
    return 0;
}

int reader_read_lustre(const char *root, const struct reader_options *options,
                       const struct record_sink *sink, struct reader_report *report,
                       struct error *err)
{
    struct scan scan = {.options = options, .sink = sink, .report.format = "Lustre files"};
    struct error unreadable;
    size_t osts;
    size_t mdts;
    size_t spaces;

    text_append(scan.root, sizeof scan.root, "%s%s", root,
                *root && root[strlen(root) - 1] == '/' ? "" : "/");
    osts = read_all(&scan, "obdfilter/*-OST*/stats", read_dump);
    unreadable = scan.failure;
    mdts = read_all(&scan, "mdt/*-MDT*/md_stats", read_dump);
    spaces =
        read_all(&scan, "obdfilter/*-OST*/kbytesfree", sink->counters ? read_space : ignore_file);
    if (sink->pool)
        read_all(&scan, "lod/*-MDT0000-mdtlov/pools/*", read_pool);
    if (sink->job_counters) {
        read_all(&scan, "obdfilter/*-OST*/job_stats", read_dump);
        read_all(&scan, "mdt/*-MDT*/job_stats", read_dump);
    }
    if (osts == 0 && (mdts == 0 || spaces > 0))
        return none_found(&scan, err);
    if (osts > 0 && scan.report.samples == 0)
        return *unreadable.text ? error_set(err, "%s", unreadable.text) : none_found(&scan, err);
    if (scan.failures > 0)
        text_append(scan.report.skipped, sizeof scan.report.skipped, "%zu unreadable file%s (%s)",
                    scan.failures, text_plural(scan.failures), scan.failure.text);
    if (report)
        *report = scan.report;
    return 0;
}
