/* Notices when a file has been replaced. */
#include "statefiles/file_changed.h"

#include <errno.h>
#include <sys/stat.h>

#include "common/hash.h"
#include "common/state.h"

bool file_changed(struct stamp *stamp, const char *state_dir, const char *name)
{
    struct stat status = {0};
    int cause = stat(state_path(state_dir, name).text, &status) < 0 ? errno : 0;
    /* ctime also moves with chmod and chown, which may have cured an unreadable file. */
    int64_t facts[] = {cause,          status.st_dev,         status.st_ino,
                       status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
    uint64_t before = stamp->value;

    stamp->value = hash_bytes(HASH_START, facts, sizeof facts) | 1;
    return stamp->value != before;
}
