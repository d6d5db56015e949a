/* Lookups in a simulated cluster's workload. */
#include "simulator/model/types.h"

#include <string.h>

int cluster_filesystem_index(const struct cluster_workload *workload, const char *name)
{
    for (size_t i = 0; name && i < workload->filesystem_count; i++) {
        if (strcmp(workload->filesystems[i].name, name) == 0)
            return (int)i;
    }
    return -1;
}

int cluster_job_filesystem(const struct cluster_workload *workload, const struct cluster_job *job)
{
    int index =
        cluster_filesystem_index(workload, job->truth ? job->truth->filesystem : job->filesystem);

    return index >= 0 || job->truth || workload->filesystem_count == 0
               ? index
               : (int)workload->main_filesystem;
}
