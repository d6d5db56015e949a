/* sd_notify without libsystemd: one datagram. */
#include "daemon/notify.h"

#include <errno.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "common/diag.h"
#include "common/text.h"

static int send_datagram(const char *path, const char *state)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    ssize_t sent;
    int fd;

    if (!TEXT_COPY(address.sun_path, path))
        return ENAMETOOLONG;
    if (path[0] == '@')
        address.sun_path[0] = '\0'; /* the abstract namespace */
    if ((fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0)) < 0)
        return errno;
    sent = sendto(fd, state, strlen(state), MSG_DONTWAIT, (struct sockaddr *)&address,
                  offsetof(struct sockaddr_un, sun_path) + strlen(path));
    sent = sent < 0 ? errno : 0;
    close(fd);
    return (int)sent;
}

void notify_systemd(const char *state)
{
    const char *path = getenv("NOTIFY_SOCKET");
    int cause = path && *path ? send_datagram(path, state) : 0;

    if (cause)
        diag_warning("cannot notify systemd at %s: %s", path, strerror(cause));
}
