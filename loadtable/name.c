/* The load table's name. */
#include "loadtable/name.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "common/hash.h"
#include "common/text.h"

int loadtable_name(struct loadtable_name *name, const char *state_dir, struct error *err)
{
    char real[PATH_MAX];
    struct stat folder;

    if (!realpath(state_dir, real) || stat(real, &folder) < 0)
        return error_errno(err, "no load table: cannot find the state folder %s", state_dir);
    snprintf(name->text, sizeof name->text, "/iogate-%016" PRIx64, hash_text(HASH_START, real));
    snprintf(name->path, sizeof name->path, "/dev/shm%s", name->text);
    name->folder_owner = folder.st_uid;
    return 0;
}

struct loadtable_name loadtable_extension_name(const struct loadtable_name *table)
{
    struct loadtable_name name = *table;

    text_append(name.text, sizeof name.text, "-ext");
    text_append(name.path, sizeof name.path, "-ext");
    return name;
}

bool loadtable_trusts(const struct loadtable_name *name, uid_t owner)
{
    return owner == 0 || owner == name->folder_owner;
}
