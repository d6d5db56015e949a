/* A Lustre server's own stats files, wherever its version keeps them. */
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/array.h"
#include "common/target.h"
#include "common/text.h"
#include "readers/reader.h"

/* Up to 2.16 in /proc, from 2.17 in debugfs. */
static const char *const folders[] = {
    "proc/fs/lustre/obdfilter",
    "sys/kernel/debug/lustre/obdfilter",
    "sys/fs/lustre/obdfilter",
};

struct scan {
    const struct reader_options *options;
    const struct record_sink *sink;
    size_t samples;
    size_t failures;
    struct error failure; /* the last */
};

/* One unreadable OST, as during its failover, must not hide the others. */
static void read_target(struct scan *scan, const char *folder, const char *name)
{
    struct reader_report report;
    struct target_name target;
    char path[PATH_MAX];

    if (!target_parse(&target, name) || target.index < 0)
        return;
    text_copy(path, sizeof path, folder);
    text_append(path, sizeof path, "/%s/stats", name);
    if (access(path, F_OK) < 0 && errno == ENOENT)
        return;
    if (reader_read_file(path, scan->options, scan->sink, &report, &scan->failure) < 0)
        scan->failures++;
    else
        scan->samples += report.samples;
}

/* Returns why the folder may have given nothing. */
static const char *read_folder(struct scan *scan, const char *folder)
{
    DIR *dir = opendir(folder);
    const struct dirent *entry;

    if (!dir)
        return errno == EACCES ? " (permission denied)" : "";
    while ((entry = readdir(dir)))
        read_target(scan, folder, entry->d_name);
    closedir(dir);
    return "";
}

int reader_read_lustre(const char *root, const struct reader_options *options,
                       const struct record_sink *sink, struct reader_report *report,
                       struct error *err)
{
    struct scan scan = {.options = options, .sink = sink};
    const char *slash = *root && root[strlen(root) - 1] == '/' ? "" : "/";
    char tried[sizeof err->text] = "";

    for (size_t i = 0; i < ARRAY_LENGTH(folders) && scan.samples == 0; i++) {
        char folder[PATH_MAX];

        snprintf(folder, sizeof folder, "%s%s%s", root, slash, folders[i]);
        text_append(tried, sizeof tried, "%s%s/*/stats%s", i ? ", " : "", folder,
                    read_folder(&scan, folder));
    }
    if (scan.samples == 0 && scan.failures > 0)
        return error_set(err, "%s", scan.failure.text);
    if (scan.samples == 0)
        return error_set(err,
                         "found no OST's counters in %s; from Lustre 2.17 they need debugfs "
                         "mounted, and root",
                         tried);
    if (!report)
        return 0;
    *report = (struct reader_report){.format = "Lustre files", .samples = scan.samples};
    if (scan.failures > 0)
        text_append(report->skipped, sizeof report->skipped, "%zu unreadable OST%s (%s)",
                    scan.failures, text_plural(scan.failures), scan.failure.text);
    return 0;
}
