/* The fixed members, a bit for each count of operations that is not 0, and those counts. */
#include "common/job_sample.h"

#include <string.h>

#define FIXED_START offsetof(struct job_sample, time_ms)
#define FIXED_BYTES (offsetof(struct job_sample, operations) - FIXED_START)
#define OF_MDT (UINT32_C(1) << OPERATION_COUNT)

size_t job_sample_pack(const struct job_sample *sample, char packed[JOB_SAMPLE_PACKED_MAX])
{
    uint32_t present = sample->of_mdt ? OF_MDT : 0;
    char *at = packed + sizeof present;

    at = mempcpy(at, (const char *)sample + FIXED_START, FIXED_BYTES);
    for (int i = 0; i < OPERATION_COUNT; i++)
        if (sample->operations[i]) {
            present |= UINT32_C(1) << i;
            at = mempcpy(at, &sample->operations[i], sizeof(uint64_t));
        }
    memcpy(packed, &present, sizeof present);
    return (size_t)(at - packed);
}

size_t job_sample_unpack(struct job_sample *sample, const char *packed)
{
    uint32_t present;
    const char *at = packed + sizeof present + FIXED_BYTES;

    memcpy(&present, packed, sizeof present);
    *sample = (struct job_sample){.of_mdt = present & OF_MDT};
    memcpy((char *)sample + FIXED_START, packed + sizeof present, FIXED_BYTES);
    for (present &= ~OF_MDT; present; present &= present - 1, at += sizeof(uint64_t))
        memcpy(&sample->operations[__builtin_ctz(present)], at, sizeof(uint64_t));
    return (size_t)(at - packed);
}
