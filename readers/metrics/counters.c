/* Rows of counters into samples. */
#include "readers/metrics/counters.h"

#include <stdlib.h>
#include <string.h>

#include "common/target.h"
#include "common/text.h"
#include "readers/io/number.h"

struct counters_target {
    char name[TARGET_NAME_SIZE];
    bool is_metadata;
    struct counter_sample last; /* time_ms is 0 while there is none to go by */
    size_t time_length;         /* of its text, if that ends the row */
};

static bool is_metadata_target(const char *name)
{
    const char *dash = strrchr(name, '-');

    return strcasecmp(name, "MGS") == 0 || (dash && strncasecmp(dash, "-MDT", 4) == 0);
}

static struct counters_target *find_target(struct counters *counters, const char *spelling,
                                           struct error *err)
{
    struct counters_target *target = names_peek(&counters->targets, spelling);
    struct target_name name;

    if (target)
        return target;
    if (!target_parse(&name, spelling)) {
        error_format(err, "'%.80s' is not a target's name, such as scratch-OST001f", spelling);
        return NULL;
    }
    target = names_find(&counters->targets, spelling, err);
    if (target) {
        TEXT_COPY(target->name, name.name);
        target->is_metadata = is_metadata_target(spelling);
    }
    return target;
}

struct counters counters_start(struct reading *reading)
{
    return (struct counters){
        .reading = reading,
        .targets = {"targets", NAMES_TARGETS_MAX, .item_size = sizeof(struct counters_target)},
    };
}

/* Of a repeated local time's two readings, takes the one next to the target's last sample. */
static bool resolve_repeat(const struct reader_options *options, const struct counter_sample *last,
                           const struct timestamp *time, struct counter_sample *sample)
{
    int64_t near_ms = last->time_ms;

    if (!near_ms && options->collector_ms)
        near_ms = options->collector_ms(options->collector_arg);
    for (int i = 0; i < 2; i++) {
        if (llabs(time->ms[i] - near_ms) >= (time->ms[1] - time->ms[0]) / 2)
            continue;
        sample->time_ms = time->ms[i];
        /* Two readings at one time: the rows were sorted by local time, and their order is lost. */
        return sample->time_ms != last->time_ms ||
               (sample->read_bytes == last->read_bytes && sample->write_bytes == last->write_bytes);
    }
    return false;
}

/* Returns 1, 0 for no value, or -1. */
static inline int parse_counter(struct counters *counters, const char *column, const char *text,
                                uint64_t *value, struct error *err)
{
    enum number_status status = number_parse(text, value);
    double real;

    if (status != NUMBER_OK && counters->reading->options->bytes != READER_BYTES_CUMULATIVE &&
        number_parse_real(text, &counters->decimal_comma, &real) == NUMBER_OK && real >= 0 &&
        real < 0x1p63) { /* which need not be exact */
        *value = (uint64_t)(real + 0.5);
        return 1;
    }
    if (status == NUMBER_OK || status == NUMBER_MISSING)
        return status == NUMBER_OK;
    return error_set(err, "%s '%.60s' %s", column, text, number_problem(status));
}

/* A file that is still being written ends within a row, and one that was typed may just lack its
 * last newline. Only the target's row before can tell which. */
static bool may_be_cut(const struct counters_target *target, const struct counter_row *row,
                       const struct counter_sample *sample)
{
    const struct counter_sample *last = &target->last;
    int which = row->last == row->write_bytes;

    if (!last->time_ms || row->last == row->target)
        return !last->time_ms;
    if (row->last == row->time)
        return strlen(row->time) < target->time_length;
    /* The newest row may come first. */
    return sample->values[which] < last->values[which] / (sample->time_ms < last->time_ms ? 10 : 1);
}

int counters_add(struct counters *counters, const struct counter_row *row, struct error *err)
{
    struct reading *reading = counters->reading;
    struct counter_sample sample = {0};
    struct counters_target *target;
    struct timestamp time;
    int has_read;
    int has_write;

    if (timestamp_parse(&reading->times, row->time, &time, err) < 0 ||
        !(target = find_target(counters, row->target, err)))
        return -1;
    if (target->is_metadata) {
        reading_skip(reading, "row of an MDT|rows of MDTs");
        return 0;
    }
    has_read = parse_counter(counters, "read_bytes", row->read_bytes, &sample.read_bytes, err);
    if (has_read < 0)
        return -1;
    has_write = parse_counter(counters, "write_bytes", row->write_bytes, &sample.write_bytes, err);
    if (has_write < 0)
        return -1;
    if (!has_read || !has_write) {
        reading_skip(reading, "row without a value|rows without a value");
        return 0;
    }
    sample.target = target->name;
    sample.time_ms = time.ms[0];
    if (time.count == 2 && !resolve_repeat(reading->options, &target->last, &time, &sample)) {
        target->last.time_ms = 0;
        reading_skip(reading, "row at an ambiguous local time|rows at ambiguous local times");
        return 0;
    }
    if (row->last && !reading->lines.terminated && may_be_cut(target, row, &sample)) {
        reading_skip(reading, READING_CUT_LINE);
        return 0;
    }
    if (row->last && row->last == row->time)
        target->time_length = strlen(row->time);
    target->last = sample;
    return reading_sample(reading, &sample, err);
}

void counters_release(struct counters *counters)
{
    names_release(&counters->targets);
}
