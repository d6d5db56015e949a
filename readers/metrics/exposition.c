/* Prometheus's text exposition format and OpenMetrics, as the Lustre exporters print them. */
#include <ctype.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "common/clock.h"
#include "common/hash.h"
#include "common/text.h"
#include "readers/metrics/scrape.h"

#define BLANKS " \t"

struct exposition {
    struct scrape scrape;
    int64_t date_ms; /* of the scrape that is being read; 0 until it is given or needed */
    bool dated;      /* by a line of the input */
    uint64_t first;  /* hashes of the scrape's first series, and of the latest */
    uint64_t latest;
    size_t counters, counters_before; /* the targets' own series, in this scrape and the last */
};

struct sample_line {
    struct metric_series series;
    uint64_t identity;
    const char *value;
    const char *time; /* or NULL */
};

/* The length of a leading name, which may also have the marks `a` and `b`. */
static size_t name_length(const char *text, char a, char b)
{
    const char *end = text;

    while (isalnum((unsigned char)*end) || *end == '_' || (*end && (*end == a || *end == b)))
        end++;
    return (size_t)(end - text);
}

/* The length of the "oss1: " that pdsh and clush put in front, or 0. */
static size_t host_length(const char *line)
{
    size_t length = name_length(line, '.', '-');

    return length > 0 && line[length] == ':' && line[length + 1] == ' ' ? length + 2 : 0;
}

/* Decodes in place the value whose opening quote is at `at`. Returns what follows it, or NULL. */
static char *unquote(char *at)
{
    char *to = at;

    for (at++; *at != '"'; at++) {
        bool escaped = *at == '\\' && at[1] && strchr("\\\"n", at[1]);

        if (!*at)
            return NULL;
        at += escaped;
        *to++ = (char)(escaped && *at == 'n' ? '\n' : *at);
    }
    *to = '\0';
    return at + 1;
}

/* `at` follows the opening brace. Returns what follows the closing one, or NULL. */
static char *parse_labels(char *at, struct sample_line *line)
{
    while (*(at += strspn(at, BLANKS ",")) != '}') {
        char *label = at, *end = at + name_length(at, 0, 0), *value = end + strspn(end, BLANKS);

        if (end == label || *value != '=')
            return NULL;
        value += 1 + strspn(value + 1, BLANKS);
        if (*value != '"' || !(at = unquote(value)))
            return NULL;
        *end = '\0';
        series_label(&line->series, label, value);
        line->identity = hash_text(hash_text(line->identity, label), value);
    }
    return at + 1;
}

static bool parse_line(char *text, struct sample_line *line)
{
    char *end = text + name_length(text, ':', 0), *at = end + strspn(end, BLANKS), *rest;

    line->series.name = text;
    line->identity = hash_bytes(line->identity, text, end - text);
    if (*at == '{' ? !(at = parse_labels(at + 1, line)) : at == end)
        return false;
    *end = '\0';
    at[strcspn(at, "#")] = '\0'; /* an exemplar */
    line->value = strtok_r(at, BLANKS, &rest);
    line->time = line->value ? strtok_r(NULL, BLANKS, &rest) : NULL;
    return line->value && (!line->time || !strtok_r(NULL, BLANKS, &rest));
}

static int end_scrape(struct exposition *exposition, struct error *err)
{
    int status = scrape_deliver(&exposition->scrape, NULL, err);

    scrape_clear(&exposition->scrape);
    exposition->first = 0;
    if (exposition->counters > 0)
        exposition->counters_before = exposition->counters;
    exposition->counters = 0;
    if (!exposition->dated)
        exposition->date_ms = 0;
    return status;
}

/* A saved scrape seldom says when it was taken. Its file does, unless it has been copied. */
static int64_t guess_date_ms(struct reading *reading)
{
    const struct reader_options *options = reading->options;
    struct stat file;
    bool saved;

    if (options->collector_ms)
        return options->collector_ms(options->collector_arg);
    saved = fstat(reading->lines.stream->fd, &file) == 0 && S_ISREG(file.st_mode) &&
            file.st_mtime >= TIMESTAMP_MIN_MS / 1000;
    TEXT_COPY(reading->report->warning, "its counters carry no time, so they are dated ");
    text_append(reading->report->warning, sizeof reading->report->warning,
                "%s; to be exact, put a line from 'date +%%s' above each scrape",
                saved ? "by the file's last change" : "now");
    return saved ? file.st_mtim.tv_sec * 1000LL + file.st_mtim.tv_nsec / 1000000
                 : llround(clock_now_s() * 1000);
}

/* The next scrape begins where the first series comes back. A dump that lists all times of one
 * series together is a single scrape. */
static int notice_next_scrape(struct exposition *exposition, const struct sample_line *line,
                              struct error *err)
{
    if (line->identity == exposition->first &&
        (!line->time || line->identity != exposition->latest)) {
        if (!line->time &&
            (exposition->dated || !exposition->scrape.reading->options->collector_ms))
            return error_set(err, "a second scrape begins without a time of its own: put a line "
                                  "from 'date +%%s' above each");
        if (end_scrape(exposition, err) < 0)
            return -1;
    }
    exposition->latest = line->identity;
    if (!exposition->first)
        exposition->first = line->identity;
    return 0;
}

static int take_sample(struct exposition *exposition, const struct sample_line *line,
                       struct error *err)
{
    struct reading *reading = exposition->scrape.reading;
    struct timestamp time;

    if (notice_next_scrape(exposition, line, err) < 0 ||
        (line->time && timestamp_parse(&reading->times, line->time, &time, err) < 0))
        return -1;
    exposition->counters += !line->series.jobid && !line->time;
    if (!line->time && !exposition->date_ms)
        exposition->date_ms = guess_date_ms(reading);
    return scrape_add(&exposition->scrape, &line->series,
                      line->time ? time.ms[0] : exposition->date_ms, line->value, err);
}

static int take_date(struct exposition *exposition, const char *text, struct error *err)
{
    struct timestamp date;

    if (timestamp_parse(&exposition->scrape.reading->times, text, &date, err) < 0 ||
        end_scrape(exposition, err) < 0)
        return -1;
    exposition->date_ms = date.ms[date.ms[0] <= exposition->date_ms];
    exposition->dated = true;
    return 0;
}

static bool is_lustre(const char *text)
{
    return strncmp(text, "lustre_", 7) == 0 || strncmp(text, "lustre2_", 8) == 0;
}

static int take_line(struct exposition *exposition, char *text, struct error *err)
{
    struct reading *reading = exposition->scrape.reading;
    struct series_meaning meaning;
    size_t prefix = host_length(text);
    struct sample_line line = {.identity = hash_bytes(HASH_START, text, prefix)};

    if (prefix > 0) {
        text[prefix - 2] = '\0';
        line.series.instance = text;
    }
    text += prefix + strspn(text + prefix, BLANKS);
    if (strcmp(text, "# EOF") == 0 && prefix == 0)
        return end_scrape(exposition, err);
    if (*text >= '0' && *text <= '9')
        return take_date(exposition, text, err);
    if (!reading->lines.terminated &&
        ((*text == '#' && text[strspn(text, "# ")]) || is_lustre(text) ||
         strncmp(text, "lustre2", strlen(text)) == 0)) {
        reading_skip(reading, READING_CUT_LINE);
        exposition->scrape.cut = true;
        return 0;
    }
    if (!is_lustre(text)) {
        text[name_length(text, 0, 0)] = '\0';
        reading_found(reading, text);
        return 0;
    }
    if (!parse_line(text, &line))
        return error_set(err, "not a sample like name{label=\"text\"} value");
    if (series_interpret(&line.series, &meaning))
        return take_sample(exposition, &line, err);
    reading_found(reading, line.series.name);
    return 0;
}

static int read_exposition(struct reading *reading, struct error *err)
{
    struct exposition exposition = {
        .scrape.reading = reading,
        .date_ms = reading->date_ms,
        .dated = reading->date_ms != 0,
    };
    int more;

    reading->has_comments = true;
    while ((more = reading_next_line(reading, err)) > 0) {
        if (take_line(&exposition, reading->lines.text, err) == 0)
            continue;
        exposition.scrape.cut = true;
        if ((more = reading_bad_line(reading, err)) < 0 ||
            (exposition.scrape.full && (more = end_scrape(&exposition, err)) < 0))
            break;
    }
    /* A file may also stop at the end of a line. */
    if (exposition.counters > 0 && exposition.counters < exposition.counters_before) {
        exposition.scrape.cut = true;
        reading_skip(reading, "last scrape that may be cut short, but for its whole samples");
    }
    if (more == 0)
        more = end_scrape(&exposition, err);
    scrape_clear(&exposition.scrape);
    return more;
}

static bool detect_exposition(const struct reading *reading, const char *line)
{
    (void)reading;
    line += host_length(line);
    return strncmp(line, "# HELP ", 7) == 0 || strncmp(line, "# TYPE ", 7) == 0 ||
           (is_lustre(line) && line[name_length(line, 0, 0)] == '{');
}

const struct format format_exposition = {
    .name = "Prometheus text",
    .looks_for = SERIES_LOOKED_FOR,
    .detect = detect_exposition,
    .read = read_exposition,
};
