/* Submits batch jobs much faster than sbatch could: submit LIBSLURMFULL COUNT NAME [NODES]
 * Prints the seconds that it took. The library is loaded by path, since Slurm keeps it private. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/diag.h"
#include "slurm/slurm.h"

#define LOAD(library, name) ((__typeof__(name) *)dlsym(library, #name))

static int submit(void *slurm, char *name, uint32_t nodes)
{
    char *environment[] = {"PATH=/bin", NULL};
    submit_response_msg_t *response;
    job_desc_msg_t job;

    LOAD(slurm, slurm_init_job_desc_msg)(&job);
    job.name = name;
    job.script = "#!/bin/sh\nsleep 3600\n";
    job.environment = environment;
    job.env_size = 1;
    job.work_dir = "/";
    job.std_out = "/dev/null";
    job.user_id = getuid();
    job.group_id = getgid();
    job.min_nodes = nodes;
    job.time_limit = 60;
    if (LOAD(slurm, slurm_submit_batch_job)(&job, &response) != 0)
        return -1;
    LOAD(slurm, slurm_free_submit_response_response_msg)(response);
    return 0;
}

int main(int argc, char **argv)
{
    bool usable = argc == 4 || argc == 5;
    void *slurm = usable ? dlopen(argv[1], RTLD_LAZY | RTLD_GLOBAL) : NULL;
    double start_s = clock_steady_s();

    if (!slurm) {
        diag_error("%s", usable ? dlerror() : "usage: submit LIBSLURMFULL COUNT NAME [NODES]");
        return 2;
    }
    LOAD(slurm, slurm_init)(NULL);
    for (long left = strtol(argv[2], NULL, 10); left > 0; left--) {
        if (submit(slurm, argv[3], argc == 5 ? strtoul(argv[4], NULL, 10) : 1) < 0) {
            diag_error("the controller refused a job, with %ld to go", left);
            return 1;
        }
    }
    printf("%.4f\n", clock_steady_s() - start_s);
    return 0;
}
