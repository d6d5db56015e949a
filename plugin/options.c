/* The user's options, and a job's names. */
#include "plugin/options.h"

#include <stdio.h>

#include "common/text.h"

#define PREFIX "SPANK_"
#define FORMER_NAME_VARIABLE "IOGATE_FORMER_NAME"

/* Slurm adds the prefix at some point of a submission. */
static const char *value_of(char *const *entries, uint32_t count, const char *variable)
{
    size_t length = strlen(variable);

    for (uint32_t i = 0; entries && i < count && entries[i]; i++) {
        const char *entry = entries[i];

        if (strncmp(entry, PREFIX, strlen(PREFIX)) == 0)
            entry += strlen(PREFIX);
        if (strncmp(entry, variable, length) == 0 && entry[length] == '=')
            return entry + length + 1;
    }
    return NULL;
}

static struct options read_options(const char *name, char *const *entries, uint32_t count)
{
    const char *app = value_of(entries, count, TAG_APP_VARIABLE);

    return (struct options){.name = name,
                            .former_name = value_of(entries, count, FORMER_NAME_VARIABLE),
                            .app = app && tag_check_app(app, NULL) == 0 ? app : NULL,
                            .pattern = value_of(entries, count, TAG_PATTERN_VARIABLE)};
}

struct options options_of_request(const job_desc_msg_t *request)
{
    return read_options(request->name, request->spank_job_env, request->spank_job_env_size);
}

struct options options_of_job(const job_record_t *job)
{
    return read_options(job->name, job->spank_job_env, job->spank_job_env_size);
}

struct match_job options_match_job(const struct options *options, struct node_range nodes)
{
    return (struct match_job){.name = options->name,
                              .nodes = nodes,
                              .app = options->app,
                              .former_name = options->former_name};
}

void options_keep_name(const struct uid_index *uid_index, job_record_t *job)
{
    uint32_t count = job->spank_job_env_size;

    if (value_of(job->spank_job_env, count, FORMER_NAME_VARIABLE) || !job->name ||
        !uid_index_find(uid_index, job->user_id, job->name, (struct node_range){1, UINT32_MAX}))
        return;
    xrecalloc(job->spank_job_env, count + 2, sizeof(char *)); /* Slurm expects a final NULL too */
    job->spank_job_env[count] = xstrdup_printf(PREFIX FORMER_NAME_VARIABLE "=%s", job->name);
    job->spank_job_env_size = count + 1;
}

bool options_tag(const job_record_t *job, double start_s, struct tag *tag)
{
    struct options options = options_of_job(job);
    struct declaration unused;
    bool declared = options.pattern && tag_parse_pattern(&unused, options.pattern, NULL) == 0;

    if (!options.app && !declared)
        return false;
    *tag = (struct tag){.time_s = start_s, .job_id = job->job_id};
    TEXT_COPY(tag->cluster, slurm_conf.cluster_name);
    TEXT_COPY(tag->app, options.app);
    TEXT_COPY(tag->pattern, declared ? options.pattern : NULL);
    if (job->het_job_id)
        snprintf(tag->label, sizeof tag->label, "%u+%u", job->het_job_id, job->het_job_offset);
    else if (job->array_job_id && job->array_task_id != NO_VAL)
        snprintf(tag->label, sizeof tag->label, "%u_%u", job->array_job_id, job->array_task_id);
    else
        snprintf(tag->label, sizeof tag->label, "%u", job->job_id);
    return true;
}
