/* From a throttle to TBF rules. */
#include "policy/throttle.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/hash.h"
#include "common/jobid_pattern.h"
#include "common/text.h"

#define CLOCK_SLACK_S 5
/* Before 2.15 a server crashes if two programs write rules at once, and we are not the only one. */
#define OLDEST_SAFE_MINOR 15

static const char *const service_parameters[TBF_SERVICES] = {"ost.OSS.ost_io", "mds.MDS.mdt"};

bool throttle_is_due(const struct throttle_request *request, double now_s)
{
    return !*request->stopped_by && now_s >= request->start_s - CLOCK_SLACK_S &&
           now_s < fmin(request->end_s, request->start_s + THROTTLE_MAX_S);
}

/* A server keeps one bucket for each distinct id and CPU partition, and each gets the full rate. A
 * node's requests all go to one partition. */
static double count_buckets(const struct settings *settings, const struct throttled_jobs *jobs,
                            size_t servers)
{
    double nodes = fmax(jobs->nodes, (double)jobs->count);
    double each = jobid_pattern_names_host(settings->history.jobid_pattern)
                      ? nodes
                      : fmin(nodes, (double)jobs->count * settings->throttle.cpu_partitions);

    return each * fmax(1, (double)servers);
}

static int finish_rule(struct tbf_rule *rule, uint64_t serial, tbf_rule_fn *visit, void *arg,
                       struct error *err)
{
    uint64_t hash = hash_text(hash_bytes(HASH_START, &serial, sizeof serial), rule->ids);

    hash = hash_bytes(hash, &rule->rate, sizeof rule->rate);
    snprintf(rule->name, sizeof rule->name, "iogate_%08" PRIx32, (uint32_t)(hash ^ hash >> 32));
    return visit(arg, rule, err);
}

int throttle_each_rule(const struct settings *settings, const struct throttle_request *request,
                       const struct throttled_jobs *jobs, enum tbf_service service, size_t servers,
                       tbf_rule_fn *visit, void *arg, struct error *err)
{
    double unit = service == TBF_OST_IO ? request->request_bytes : 1;
    double limit = service == TBF_OST_IO ? request->bytes_per_s : request->ops_per_s;
    double buckets = count_buckets(settings, jobs, servers);
    struct tbf_rule rule = {.service = service};

    if (!(limit > 0 && unit > 0) || jobs->count == 0)
        return 0;

    double wanted = round(limit / unit / buckets);
    rule.floored = wanted < settings->throttle.min_requests;
    rule.rate = (int)fmin(fmax(wanted, settings->throttle.min_requests), TBF_MAX_RATE);
    rule.total = rule.rate * unit * buckets;
    for (size_t i = 0; i < jobs->count; i++) {
        char ids[4 * SETTINGS_JOBID_PATTERN_SIZE];

        if (jobid_pattern_wildcards(settings->history.jobid_pattern, jobs->ids[i], ids, sizeof ids,
                                    err) < 0)
            return error_prefix(err, "history.jobid_pattern");
        if (strlen(rule.ids) + 1 + strlen(ids) >= sizeof rule.ids) {
            if (finish_rule(&rule, request->serial, visit, arg, err) < 0)
                return -1;
            rule.ids[0] = '\0';
        }
        text_append(rule.ids, sizeof rule.ids, "%s%s", *rule.ids ? " " : "", ids);
    }
    return finish_rule(&rule, request->serial, visit, arg, err);
}

/* Always `reg`: writes that must be flushed for another client's lock use the other queue, and a
 * client that is late with them is evicted. */
struct tbf_command tbf_start_command(const struct tbf_rule *rule)
{
    struct tbf_command command = {""};

    text_append(command.text, sizeof command.text,
                "lctl set_param '%s.nrs_tbf_rule=reg start %s jobid={%s} rate=%d'",
                service_parameters[rule->service], rule->name, rule->ids, rule->rate);
    return command;
}

struct tbf_command tbf_stop_command(enum tbf_service service, const char *name)
{
    struct tbf_command command = {""};
    const char *digits = strchr(name, '_');

    /* The name comes from a file, so it is spelt anew from its number. */
    text_append(command.text, sizeof command.text,
                "lctl set_param '%s.nrs_tbf_rule=reg stop iogate_%08" PRIx32 "'",
                service_parameters[service], (uint32_t)strtoul(digits ? digits + 1 : "", NULL, 16));
    return command;
}

struct tbf_command tbf_read_command(enum tbf_service service)
{
    struct tbf_command command = {""};

    text_append(command.text, sizeof command.text, "lctl get_param version %s.nrs_policies",
                service_parameters[service]);
    return command;
}

/* TBF caps everyone at its default rule's rate, so that is raised at once. */
struct tbf_command tbf_enable_command(enum tbf_service service)
{
    struct tbf_command command = {""};

    text_append(
        command.text, sizeof command.text,
        "lctl set_param '%s.nrs_policies=tbf jobid' '%s.nrs_tbf_rule=change default rate=%d'",
        service_parameters[service], service_parameters[service], TBF_MAX_RATE);
    return command;
}

/* The last policy that is started in the regular queue. fifo comes first, and is always started. */
static void started_policy(const char *listing, char *policy, size_t size)
{
    const char *end = strstr(listing, "high_priority_requests:");
    char name[32], state[16];

    text_copy(policy, size, "");
    for (const char *at = listing; (at = strstr(at + 1, "- name:")) && (!end || at < end);)
        if (sscanf(at, "- name: %31[^\r\n] state: %15s", name, state) == 2 &&
            strcmp(state, "started") == 0)
            text_copy(policy, size, name);
}

int tbf_check_server(enum tbf_service service, const char *output, struct error *err)
{
    const char *version = strstr(output, "version=");
    const char *listing = strstr(output, "regular_requests:");
    char policy[32], *dot;

    if (!version)
        return error_set(err, "lctl printed no version: %.200s", output);
    if (!listing)
        return strstr(output, "No such file")
                   ? 0
                   : error_set(err, "lctl printed no policies: %.200s", output);
    version += strcspn(version, "0123456789");

    long major = strtol(version, &dot, 10);
    if (major < 2 || *dot != '.' || (major == 2 && strtol(dot + 1, NULL, 10) < OLDEST_SAFE_MINOR))
        return error_set(err,
                         "it runs Lustre %.*s, and before 2.%d a TBF command can crash the server",
                         (int)strcspn(version, " \r\n"), version, OLDEST_SAFE_MINOR);
    started_policy(listing, policy, sizeof policy);
    if (strcmp(policy, "tbf jobid") == 0)
        return 1;
    if (strcmp(policy, "fifo") == 0)
        return error_set(err, "TBF is off there; to turn it on, run: %s",
                         tbf_enable_command(service).text);
    return error_set(err,
                     "its policy is '%s', not 'tbf jobid', and iogate leaves a site's policy alone",
                     policy);
}
