/* Where a probe goes. */
#include "analysis/probe/targets.h"

#include <ctype.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "common/array.h"
#include "common/subprocess.h"
#include "common/text.h"
#include "common/units.h"

#define LUSTRE_MAGIC 0x0bd00bd0
#define LFS_TIMEOUT_S 60
#define FREE_SPACE_SHARE 0.1

static int add(struct probe_targets *targets, const char *folder, const char *name, bool by_lfs,
               struct error *err)
{
    struct target_name target;

    if (!target_parse(&target, name) || (by_lfs && target.index < 0))
        return error_set(err, "'%s' is not a target's name", name);
    for (size_t i = 0; i < targets->count; i++)
        if (strcmp(targets->items[i].target, target.name) == 0)
            return error_set(err, "%s and %s are both the target %s: name them, as in NAME=FOLDER",
                             targets->items[i].folder, folder, target.name);
    if (ARRAY_RESERVE(targets->items, targets->capacity, targets->count + 1) < 0)
        return error_no_memory(err);
    targets->items[targets->count] =
        (struct probe_target){folder, .ost = by_lfs ? target.index : -1};
    TEXT_COPY(targets->items[targets->count].target, target.name);
    targets->count++;
    return 0;
}

/* `lfs osts` prints "0: scratch-OST0000_UUID ACTIVE" for each. */
static int add_osts(struct probe_targets *targets, const char *folder, struct error *err)
{
    char path[PATH_MAX];
    size_t before = targets->count;

    if (!realpath(folder, path)) /* lfs takes no "--" here, and the name may start with a dash */
        return error_errno(err, "cannot probe %s", folder);

    char *text = subprocess_output((const char *[]){"lfs", "osts", path, NULL}, LFS_TIMEOUT_S, err);
    int status = text ? 0 : -1;

    for (char *rest = text; status == 0 && rest;) {
        char name[TARGET_NAME_SIZE], state[16];

        if (sscanf(strsep(&rest, "\n"), "%*[0-9]: %63s %15s", name, state) == 2 &&
            strcmp(state, "ACTIVE") == 0)
            status = add(targets, folder, name, true, err);
    }
    free(text);
    return status == 0 && targets->count == before
               ? error_set(err, "lfs lists no active OST for %s", folder)
               : status;
}

static int add_by_own_name(struct probe_targets *targets, const char *folder, struct error *err)
{
    char path[PATH_MAX], name[TARGET_NAME_SIZE];

    if (!realpath(folder, path))
        return error_errno(err, "cannot probe %s", folder);
    TEXT_COPY(name, path[1] ? strrchr(path, '/') + 1 : "root");
    for (char *c = name; *c; c++)
        if (!isalnum((unsigned char)*c) && !strchr("_.-", *c))
            *c = '_';
    return add(targets, folder, name, false, err);
}

int probe_targets_add(struct probe_targets *targets, const char *operand, bool use_lfs,
                      struct error *err)
{
    size_t length = strcspn(operand, "=/");
    bool named = operand[length] == '=' && access(operand, F_OK) < 0;
    const char *folder = named ? operand + length + 1 : operand;
    char name[2 * TARGET_NAME_SIZE];
    struct statfs mounted;

    if (statfs(folder, &mounted) < 0)
        return error_errno(err, "cannot probe %s", folder);
    if (!named)
        return use_lfs || mounted.f_type == LUSTRE_MAGIC ? add_osts(targets, folder, err)
                                                         : add_by_own_name(targets, folder, err);
    snprintf(name, sizeof name, "%.*s", (int)length, operand);
    return add(targets, folder, name, false, err);
}

static int create_on_ost(const char *path, int ost, struct error *err)
{
    char index[16], *output;

    snprintf(index, sizeof index, "%d", ost);
    output =
        subprocess_output((const char *[]){"lfs", "setstripe", "-c", "1", "-i", index, path, NULL},
                          LFS_TIMEOUT_S, err);
    free(output);
    return output ? 0 : -1;
}

static int check_space(const struct probe_target *where, double bytes, struct error *err)
{
    struct statfs mounted;
    double free_bytes;

    if (statfs(where->folder, &mounted) < 0)
        return error_errno(err, "cannot probe %s", where->folder);
    free_bytes = (double)mounted.f_bavail * (double)mounted.f_bsize;
    if (bytes > FREE_SPACE_SHARE * free_bytes)
        return error_set(err, "a burst of %s would take over a tenth of the %s that is free in %s",
                         units_bytes(bytes).text, units_bytes(free_bytes).text, where->folder);
    return 0;
}

int probe_target_open_file(const struct probe_target *where, double bytes, struct error *err)
{
    char path[PATH_MAX];
    uint64_t unique;
    int fd = -1;

    if (check_space(where, bytes, err) < 0)
        return -1;
    if (getrandom(&unique, sizeof unique, 0) < 0)
        return error_errno(err, "cannot name a file");
    snprintf(path, sizeof path, "%s%s/.iogate-probe.%016" PRIx64, *where->folder == '/' ? "" : "./",
             where->folder, unique);
    if (where->ost < 0 || create_on_ost(path, where->ost, err) == 0) {
        fd = open(path, O_RDWR | O_NOFOLLOW | O_CLOEXEC | (where->ost < 0 ? O_CREAT | O_EXCL : 0),
                  0600);
        if (fd < 0)
            error_format_errno(err, "cannot create a file in %s", where->folder);
    }
    unlink(path);
    return fd;
}
