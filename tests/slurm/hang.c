/* For LD_PRELOAD into slurmctld: services that stop answering, by a file in $CLUSTER_DIR.
 * With `directory-hangs` no lookup of a user by name returns, and with `folder-hangs` no look at
 * iogate's control file does. */
#include <dlfcn.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))

static void hang_while(const char *marker)
{
    const char *folder = getenv("IOGATE_CLUSTER");
    char path[4096];

    snprintf(path, sizeof path, "%s/%s", folder ? folder : ".", marker);
    while (access(path, F_OK) == 0)
        sleep(1);
}

EXPORT int getpwnam_r(const char *name, struct passwd *entry, char *buffer, size_t size,
                      struct passwd **found)
{
    __typeof__(getpwnam_r) *real = dlsym(RTLD_NEXT, "getpwnam_r");

    hang_while("directory-hangs");
    return real(name, entry, buffer, size, found);
}

EXPORT int stat(const char *path, struct stat *status)
{
    __typeof__(stat) *real = dlsym(RTLD_NEXT, "stat");

    if (strstr(path, "/state/control"))
        hang_while("folder-hangs");
    return real(path, status);
}
