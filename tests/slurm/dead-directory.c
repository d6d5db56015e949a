/* For LD_PRELOAD: a directory service that never answers about the user "unanswered". */
#include <dlfcn.h>
#include <pwd.h>
#include <string.h>
#include <unistd.h>

__attribute__((visibility("default"))) int
getpwnam_r(const char *name, struct passwd *entry, char *buffer, size_t size, struct passwd **found)
{
    __typeof__(getpwnam_r) *real = dlsym(RTLD_NEXT, "getpwnam_r");

    if (strcmp(name, "unanswered") == 0) {
        for (;;)
            pause();
    }
    return real(name, entry, buffer, size, found);
}
