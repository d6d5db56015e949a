/* Notices when a file has been replaced. */
#include "statefiles/file_changed.h"

#include <errno.h>
#include <sys/stat.h>

#include "common/hash.h"
#include "common/state.h"

bool file_changed(struct file_version *seen, const char *state_dir, const char *name)
{
    struct stat status = {0};
    int cause = stat(state_path(state_dir, name).text, &status) < 0 ? errno : 0;
    /* ctime also moves with chmod and chown, which may have cured an unreadable file. */
    int64_t identity[] = {cause,          status.st_dev,         status.st_ino,
                          status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
    uint64_t before = seen->hash;

    seen->hash = hash_bytes(HASH_START, identity, sizeof identity) | 1;
    return seen->hash != before;
}
