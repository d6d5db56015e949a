/* One record of Slurm's accounting, as text, into a run. */
#include "readers/slurm/sacct_job.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/array.h"
#include "common/hostlist.h"
#include "common/text.h"
#include "common/units.h"
#include "readers/io/number.h"
#include "readers/slurm/tres.h"

#define DIGITS "0123456789"

/* An unknown time has a count of 0. */
struct job_times {
    struct timestamp submit;
    struct timestamp eligible;
    struct timestamp start;
    struct timestamp end;
    int64_t elapsed_s; /* from start to end; 0 if unknown */
};

static int parse_time(struct reading *reading, const char *column, const char *text,
                      struct timestamp *time, struct error *err)
{
    uint64_t number = 0;
    enum number_status status = number_parse(text, &number);

    *time = (struct timestamp){0};
    if (status == NUMBER_MISSING || (status == NUMBER_OK && number == 0) ||
        strcasecmp(text, "Unknown") == 0)
        return 0;
    if (timestamp_parse(&reading->times, text, time, err) < 0)
        return error_prefix(err, "%s", column);
    return 0;
}

int64_t sacct_duration_s(const char *text, int64_t unit_s)
{
    int64_t days = 0;
    int64_t seconds = 0;
    uint64_t number;

    if (number_parse(text, &number) == NUMBER_OK)
        return number <= INT32_MAX ? (int64_t)number * unit_s : 0;
    for (int part = 0; part < 4; part++) {
        size_t width = strspn(text, DIGITS);

        if (width == 0 || width > 9)
            return 0;
        if (part == 0 && text[width] == '-')
            days = strtol(text, NULL, 10);
        else
            seconds = seconds * 60 + strtol(text, NULL, 10);
        if (!text[width])
            return days * 86400 + seconds;
        text += width + 1;
    }
    return 0;
}

static int parse_times(struct reading *reading, const struct sacct_job *job,
                       struct job_times *times, struct error *err)
{
    const char *const *fields = job->fields;

    times->elapsed_s = sacct_duration_s(fields[SACCT_ELAPSED], 1);
    if (*fields[SACCT_ELAPSED] && *fields[SACCT_SUSPENDED]) /* which Elapsed leaves out */
        times->elapsed_s += sacct_duration_s(fields[SACCT_SUSPENDED], 1);
    if (parse_time(reading, "Submit", fields[SACCT_SUBMIT], &times->submit, err) < 0 ||
        parse_time(reading, "Eligible", fields[SACCT_ELIGIBLE], &times->eligible, err) < 0 ||
        parse_time(reading, "Start", fields[SACCT_START], &times->start, err) < 0)
        return -1;
    return parse_time(reading, "End", fields[SACCT_END], &times->end, err);
}

/* Without --noconvert, multiples of 512 from 1024 up are written as 1K, 1.50K and so on. */
static int parse_node_count(const char *text, uint32_t *nodes, struct error *err)
{
    uint64_t count = 0;
    enum number_status status = number_parse(text, &count);
    size_t length = strlen(text);
    char digits[16];
    double kilo;

    if (length > 1 && length <= sizeof digits && toupper((unsigned char)text[length - 1]) == 'K') {
        text_copy(digits, length, text);
        if (units_parse_real(digits, &kilo) && kilo > 0 && kilo < 1e6) {
            count = llround(kilo * 1024);
            status = NUMBER_OK;
        }
    }
    if (status != NUMBER_OK)
        return error_set(err, "NNodes '%.60s' %s", text, number_problem(status));
    if (count > INT32_MAX)
        return error_set(err, "NNodes '%.60s' is too large", text);
    *nodes = count;
    return 0;
}

static int parse_nodes(const struct sacct_job *job, uint32_t *nodes, struct error *err)
{
    const char *text = job->fields[SACCT_NODES];

    if (!job->nodes_listed)
        return parse_node_count(text, nodes, err);
    *nodes = 0;
    if (*text && strcasecmp(text, "None assigned") != 0 && !hostlist_count(text, nodes))
        return error_set(err, "NodeList '%.60s' is not a list of hosts", text);
    return 0;
}

/* "CANCELLED by 2001" is CANCELLED. */
static void copy_state(char *state, size_t size, const char *text)
{
    size_t length = 0;

    for (; (isalpha((unsigned char)text[length]) || text[length] == '_') && length < size - 1;
         length++)
        state[length] = (char)toupper((unsigned char)text[length]);
    state[length] = '\0';
    if (length >= 6 && text[length] == '+' && strncmp(state, "OUT_OF_MEMORY", length) == 0)
        text_copy(state, size, "OUT_OF_MEMORY"); /* too long for sacct's default width */
}

static bool is_running(const char *state)
{
    static const char *const states[] = {"RUNNING", "SUSPENDED", "R", "S"};

    for (size_t i = 0; i < ARRAY_LENGTH(states); i++)
        if (strcmp(state, states[i]) == 0)
            return true;
    return false;
}

/* Sets start and end to a reading of the local times that fits all that the record says, and
 * returns how many do. */
static int fit_times(const struct job_times *times, struct job_record *run)
{
    bool repeats = times->start.count == 2 || times->end.count == 2;
    int fits = 0;

    for (int s = 0; s < times->start.count; s++) {
        for (int e = 0; e == 0 || e < times->end.count; e++) {
            int64_t start_s = times->start.ms[s] / 1000;
            int64_t end_s = times->end.ms[e] / 1000;

            if (end_s && end_s <= start_s)
                continue;
            if (repeats && end_s && times->elapsed_s && end_s - start_s != times->elapsed_s)
                continue;
            run->start_s = start_s;
            run->end_s = end_s;
            fits++;
        }
    }
    return fits;
}

/* The last reading that is not after the start. */
static int64_t before_start_s(const struct timestamp *time, int64_t start_s)
{
    return time->ms[time->ms[1] / 1000 <= start_s] / 1000;
}

/* Returns why the record is no run, or NULL after setting the run's times. */
static const char *set_run_times(const struct sacct_job *job, struct job_times *times,
                                 struct job_record *run)
{
    bool running = is_running(run->state);

    if (times->start.count == 0 || strcmp(run->state, "PENDING") == 0)
        return "job that never started|jobs that never started";
    if (running) /* sacct -T gives such a job the window's end */
        times->end = (struct timestamp){0};
    else if (job->has_end ? times->end.count && times->end.ms[0] == times->start.ms[0]
                          : times->elapsed_s == 0)
        return "job of no length|jobs of no length";
    else if (job->has_end && times->end.count == 0 && *run->state)
        return "ended job without an end time|ended jobs without an end time";
    if (times->end.count && times->end.ms[1] < times->start.ms[0])
        return "job that ends before its start|jobs that end before their start";
    if (fit_times(times, run) != 1)
        return "job at an ambiguous local time|jobs at ambiguous local times";
    if (!running && !job->has_end)
        run->end_s = run->start_s + times->elapsed_s;
    run->submit_s = before_start_s(&times->submit, run->start_s);
    run->eligible_s = before_start_s(&times->eligible, run->start_s);
    return NULL;
}

/* Returns 1 for a step, 0 for a job, or -1. */
static int check_id(const char *id, struct error *err)
{
    size_t length = strspn(id, DIGITS "_+");
    uint64_t number;

    if (number_parse(id, &number) == NUMBER_ROUNDED)
        return error_set(err, "JobID '%.60s' %s", id, number_problem(NUMBER_ROUNDED));
    if (!isdigit((unsigned char)*id) || (id[length] && !strchr(".[", id[length])))
        return error_set(err, "JobID '%.60s' is not a job's id", id);
    return id[length] == '.';
}

/* By the TRES totals, else by the tasks' means. False if the record has neither. */
static bool parse_usage(struct reading *reading, const char *const *fields,
                        struct step_record *step)
{
    struct tres_io in, out;
    double tasks = NAN;
    bool valid = tres_parse(fields[SACCT_USAGE_IN], &in);

    valid = tres_parse(fields[SACCT_USAGE_OUT], &out) && valid;
    if (valid && tres_bytes(in, out, &step->read_bytes, &step->write_bytes))
        return true;
    if (valid && !*fields[SACCT_MEAN_READ] && !*fields[SACCT_MEAN_WRITE])
        return false;
    if (!valid || !tres_parse_size(fields[SACCT_MEAN_READ], &in.disk) ||
        !tres_parse_size(fields[SACCT_MEAN_WRITE], &out.disk) ||
        !tres_parse_size(fields[SACCT_TASKS], &tasks)) {
        reading_warn(reading,
                     "the I/O on line %zu is not a size such as 4096 or 200.02M, and was left out",
                     reading->error_line);
        return false;
    }
    if (isnan(tasks))
        reading_warn(reading, "AveDiskRead and AveDiskWrite were left out: they need NTasks");
    in.disk = round(in.disk * tasks);
    out.disk = round(out.disk * tasks);
    return tres_bytes(in, out, &step->read_bytes, &step->write_bytes);
}

/* Returns 1 if the record had I/O, which has been delivered, 0 if not, or -1. */
static int add_usage(struct reading *reading, const struct sacct_job *job, const char *id,
                     const struct timestamp *start, struct error *err)
{
    size_t length = strcspn(id, ".");
    char job_id[64];
    struct step_record step = {
        .cluster = job->fields[SACCT_CLUSTER],
        .id = job_id,
        .step = id + length + (id[length] == '.'),
        .start_s = start->count == 1 ? start->ms[0] / 1000 : 0,
    };

    if (length >= sizeof job_id || !parse_usage(reading, job->fields, &step))
        return 0;
    text_copy(job_id, length + 1, id);
    return reading_step(reading, &step, err) < 0 ? -1 : 1;
}

int sacct_job_add(struct reading *reading, const struct sacct_job *job, struct error *err)
{
    const char *const *fields = job->fields;
    char state[32];
    struct job_record run = {
        .cluster = fields[SACCT_CLUSTER],
        .id = fields[*fields[SACCT_ID_RAW] ? SACCT_ID_RAW : SACCT_ID],
        .label = fields[*fields[SACCT_ID] ? SACCT_ID : SACCT_ID_RAW],
        .user = fields[SACCT_USER],
        .name = fields[SACCT_NAME],
        .account = fields[SACCT_ACCOUNT],
        .partition = fields[SACCT_PARTITION],
        .qos = fields[SACCT_QOS],
        .reservation = fields[SACCT_RESERVATION],
        .state = state,
        .limit_s = sacct_duration_s(fields[SACCT_LIMIT], 60),
    };
    struct job_times times;
    int is_step = check_id(run.id, err);
    const char *no_run;
    int has_usage;

    if (is_step < 0 || parse_times(reading, job, &times, err) < 0 ||
        (has_usage = add_usage(reading, job, run.id, &times.start, err)) < 0)
        return -1;
    if (is_step && has_usage)
        return 0;
    copy_state(state, sizeof state, fields[SACCT_STATE]);
    no_run = is_step ? "job step|job steps" : set_run_times(job, &times, &run);
    if (!no_run && parse_nodes(job, &run.nodes, err) < 0)
        return -1;
    if (!no_run && ((!*run.user && !job->lacks_users) || run.nodes == 0))
        no_run = "job without a user or nodes|jobs without a user or nodes";
    if (no_run) {
        reading_skip(reading, no_run);
        return 0;
    }
    if (!*state)
        TEXT_COPY(state, run.end_s ? "UNKNOWN" : "RUNNING");
    return reading_job(reading, &run, err);
}

bool sacct_job_is_plausible(struct reading *reading, const struct sacct_job *job)
{
    struct job_times times;
    uint32_t nodes;

    return parse_times(reading, job, &times, NULL) == 0 && parse_nodes(job, &nodes, NULL) == 0;
}
