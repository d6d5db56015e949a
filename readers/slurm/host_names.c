/* Has Slurm spell a list of hosts out. */
#include "readers/slurm/host_names.h"

#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/hostlist.h"
#include "common/subprocess.h"

#define SCONTROL_TIMEOUT_S 20

int host_names_read(const char *text, struct host_names *hosts, struct error *err)
{
    const char *const argv[] = {"scontrol", "show", "hostnames", text, NULL};
    size_t capacity = 0;

    *hosts = (struct host_names){0};
    if (*text && !(hosts->text = subprocess_output(argv, SCONTROL_TIMEOUT_S, err)))
        return -1;
    for (char *rest = hosts->text; rest && *rest;) {
        char *name = strsep(&rest, "\n");

        if (*name == '-' || !hostlist_count(name, &(uint32_t){0}))
            return error_set(err, "'%.60s' is not a host's name", name);
        if (ARRAY_RESERVE(hosts->names, capacity, hosts->count + 1) < 0)
            return error_no_memory(err);
        hosts->names[hosts->count++] = name;
    }
    return 0;
}

void host_names_release(struct host_names *hosts)
{
    free(hosts->names);
    free(hosts->text);
    *hosts = (struct host_names){0};
}
