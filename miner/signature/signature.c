/* Chooses the file system and the steps that make a signature (Liu 2016, figure 4.4). */
#include "miner/signature/signature.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "miner/signature/sample.h"

/* Bursts that explain less than this of what the summed samples agree on have missed the bursts. */
#define MIN_EXPLAINED 0.5

const char *signature_method_name(enum signature_method method)
{
    static const char *const names[SIGNATURE_METHODS] = {"iosi", "thesis", "dtw", "median"};

    return names[method];
}

int signature_allocate(struct signature *signature, double seconds)
{
    signature->seconds = (size_t)fmax(1, round(seconds));
    signature->bytes_per_s = calloc(signature->seconds, sizeof(*signature->bytes_per_s));
    return signature->bytes_per_s ? 0 : -1;
}

void signature_release(struct signature *signature)
{
    free(signature->bytes_per_s);
    *signature = (struct signature){0};
}

double signature_volume(const struct signature *signature)
{
    double bytes = 0;

    for (size_t i = 0; i < signature->seconds; i++)
        bytes += signature->bytes_per_s[i];
    return bytes;
}

/* Moves `other` into `signature` if it is `better`, and releases the one left over. */
static void keep_better(struct signature *signature, struct signature *other, bool better)
{
    signature_release(better ? signature : other);
    if (better)
        *signature = *other;
}

static int by_iosi(struct signature *signature, struct sample_set *set,
                   const struct prepared *prepared, bool per_ost)
{
    struct signature per_ost_signature = {0};
    double agreed_bytes;
    int rc = signature_by_clique(signature, prepared, &agreed_bytes);

    if (rc < 0 || !per_ost)
        return rc;
    rc = signature_by_osts(&per_ost_signature, set);
    keep_better(signature, &per_ost_signature,
                rc == 0 && signature_volume(&per_ost_signature) >= MIN_EXPLAINED * agreed_bytes);
    return rc;
}

static int from_samples(struct signature *signature, struct sample_set *set,
                        enum signature_method method)
{
    struct prepared prepared;

    if (method == SIGNATURE_MEDIAN)
        return signature_by_median(signature, set);

    int rc = prepared_make(&prepared, set);
    if (rc == 0 && method == SIGNATURE_DTW)
        rc = signature_by_dtw(signature, &prepared);
    else if (rc == 0)
        rc = by_iosi(signature, set, &prepared, method == SIGNATURE_IOSI);
    prepared_release(&prepared);
    return rc;
}

/* Leaves the signature without seconds if too few runs are covered. */
static int extract_on(struct signature *signature, struct kb *kb,
                      const struct kb_filesystem *filesystem, const struct app_runs *app,
                      const struct signature_options *options, struct error *err)
{
    struct sample_set set;
    int rc = sample_set_read(&set, kb, filesystem, app, options, err);

    if (rc == 0 && set.count >= SIGNATURE_MIN_RUNS &&
        from_samples(signature, &set, options->method) < 0)
        rc = error_no_memory(err);
    signature->bytes = rc == 0 ? signature_volume(signature) : 0;
    signature->runs_covered = set.count;
    signature->step_s = set.step_s;
    TEXT_COPY(signature->filesystem, filesystem->name);
    sample_set_release(&set);
    return rc;
}

static bool outranks(const struct signature *a, const struct signature *b)
{
    return a->bytes != b->bytes ? a->bytes > b->bytes : a->runs_covered > b->runs_covered;
}

int signature_extract(struct signature *signature, struct kb *kb, const struct app_runs *app,
                      const struct signature_options *options, struct error *err)
{
    struct kb_filesystem *filesystems = NULL;
    size_t count = 0, tried = 0;
    int rc = kb_filesystems(kb, &filesystems, &count, err);

    *signature = (struct signature){0};
    for (size_t i = 0; rc == 0 && i < count; i++) {
        struct signature other = {0};

        if (options->filesystem && strcmp(options->filesystem, filesystems[i].name) != 0)
            continue;
        tried++;
        rc = extract_on(&other, kb, &filesystems[i], app, options, err);
        keep_better(signature, &other, outranks(&other, signature));
    }
    free(filesystems);
    if (rc < 0)
        return -1;
    if (options->filesystem && tried == 0)
        return error_set(err, "no traffic is stored for a file system \"%s\"", options->filesystem);
    if (signature->seconds > 0)
        return 1;
    error_format(err, "a signature needs %d runs, and the stored traffic covers %zu of %zu",
                 SIGNATURE_MIN_RUNS, signature->runs_covered, app->count);
    return 0;
}
