/* Tells systemd how the service is doing, by the protocol of sd_notify(3). */
#pragma once

/* Sends `state`, such as "READY=1". Does nothing without $NOTIFY_SOCKET, and never waits. */
void notify_systemd(const char *state);
