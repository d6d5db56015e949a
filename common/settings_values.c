/* Reads and writes struct settings by key, following the table in settings_keys.c. */
#include "common/settings.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/hash.h"
#include "common/settings_keys.h"
#include "common/text.h"
#include "common/units.h"

/* A key's description and where its value lives. */
struct place {
    const struct setting *setting;
    char *value;
};

static size_t *list_count(struct place list)
{
    return (size_t *)(list.value - list.setting->offset + list.setting->count_offset);
}

static struct place list_item(struct place list, size_t index)
{
    const struct setting *item = list.setting->below;

    return (struct place){item, list.value + index * item->size};
}

static struct place member(struct place section, const struct setting *setting)
{
    return (struct place){setting, section.value + setting->offset};
}

static int parse_choice(struct place place, const char *text, struct error *err)
{
    char known[256] = "";

    for (int i = 0; place.setting->choices[i]; i++) {
        if (strcasecmp(text, place.setting->choices[i]) == 0) {
            *(int *)place.value = i;
            return 0;
        }
        text_append(known, sizeof known, "%s%s", i ? ", " : "", place.setting->choices[i]);
    }
    return error_set(err, "'%s' is not one of: %s", text, known);
}

static int parse_flag(struct place place, const char *text, struct error *err)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", NULL};

    for (int i = 0; words[i]; i++) {
        if (strcasecmp(text, words[i]) == 0) {
            *(bool *)place.value = i % 2;
            return 0;
        }
    }
    return error_set(err, "'%s' is neither true nor false", text);
}

static struct units_text plain_number(double value)
{
    struct units_text out;

    snprintf(out.text, sizeof out.text, "%g", value);
    return out;
}

struct number_kind {
    bool (*parse)(const char *, double *);
    struct units_text (*show)(double);
    const char *wanted;
};

static struct number_kind number_kind(enum setting_type type)
{
    switch (type) {
    case SETTING_INTEGER:
        return (struct number_kind){units_parse_real, plain_number, "a whole number"};
    case SETTING_DURATION:
        return (struct number_kind){units_parse_duration, units_duration,
                                    "a duration like 90s or 4h"};
    case SETTING_BYTES:
        return (struct number_kind){units_parse_bytes, units_bytes, "a size like 64GB or 1GiB"};
    case SETTING_RATE:
        return (struct number_kind){units_parse_rate, units_rate, "a rate like 500MB/s"};
    default:
        return (struct number_kind){units_parse_real, plain_number, "a number"};
    }
}

static int parse_number(struct place place, const char *text, struct error *err)
{
    const struct setting *setting = place.setting;
    struct number_kind kind = number_kind(setting->type);
    bool whole = setting->type == SETTING_INTEGER;
    double value;

    if (setting->fallback && strcmp(setting->fallback, SETTING_AUTO) == 0 &&
        strcasecmp(text, SETTING_AUTO) == 0) {
        *(double *)place.value = NAN;
        return 0;
    }
    if (!kind.parse(text, &value) || (whole && value != floor(value)))
        return error_set(err, "'%s' is not %s", text, kind.wanted);
    if (value < setting->min || value > setting->max)
        return error_set(err, "%s is outside the range %s to %s", text,
                         kind.show(setting->min).text, kind.show(setting->max).text);
    if (whole)
        *(int *)place.value = (int)value;
    else
        *(double *)place.value = value;
    return 0;
}

static int parse_value(struct place place, const char *text, struct error *err)
{
    switch (place.setting->type) {
    case SETTING_SECTION:
        return error_set(err, "expected keys below it, not a value");
    case SETTING_LIST:
        return error_set(err, "expected a list");
    case SETTING_TEXT:
        if (!text_copy(place.value, place.setting->size, text))
            return error_set(err, "longer than %zu bytes", place.setting->size - 1);
        return 0;
    case SETTING_CHOICE:
        return parse_choice(place, text, err);
    case SETTING_FLAG:
        return parse_flag(place, text, err);
    default:
        return parse_number(place, text, err);
    }
}

static void apply_defaults(struct place place)
{
    if (place.setting->fallback)
        parse_value(place, place.setting->fallback, NULL);
    if (place.setting->type == SETTING_SECTION)
        for (const struct setting *below = place.setting->below; below->key; below++)
            apply_defaults(member(place, below));
}

struct settings *settings_create(void)
{
    struct settings *settings = calloc(1, sizeof *settings);

    if (settings)
        apply_defaults((struct place){&settings_root, (char *)settings});
    return settings;
}

static int enter_section(struct place *place, const char *word, struct error *err)
{
    char known[768] = "";

    for (const struct setting *below = place->setting->below; below->key; below++) {
        if (strcasecmp(below->key, word) == 0) {
            *place = member(*place, below);
            return 0;
        }
        text_append(known, sizeof known, "%s%s", *known ? ", " : "", below->key);
    }
    return error_set(err, "unknown key '%s'; the keys here are: %s", word, known);
}

static int enter_list(struct place *place, const char *word, bool grow, struct error *err)
{
    size_t capacity = place->setting->size / place->setting->below->size;
    struct place list = *place;
    uint64_t index;

    if (!units_parse_count(word, &index) || (grow && index > *list_count(list)))
        return error_set(err, "'%s' is not a position in the list %s", word, list.setting->key);
    if (index >= capacity)
        return error_set(err, "%s takes at most %zu items", list.setting->key, capacity);
    *place = list_item(list, index);
    if (grow && index == *list_count(list)) {
        apply_defaults(*place);
        ++*list_count(list);
    }
    return 0;
}

/* Only with `grow` is the struct touched: a list's next index then adds an item. */
static int find(struct place *place, const char *key, bool grow, struct error *err)
{
    char words[SETTINGS_KEY_SIZE];
    char *rest = *key ? words : NULL;

    if (!TEXT_COPY(words, key))
        return error_set(err, "unknown key '%.40s...'", key);
    while (rest) {
        const char *word = strsep(&rest, ".");
        enum setting_type type = place->setting->type;

        if (type != SETTING_SECTION && type != SETTING_LIST)
            return error_set(err, "unknown key '%s'", key);
        if ((type == SETTING_LIST ? enter_list(place, word, grow, err)
                                  : enter_section(place, word, err)) < 0)
            return -1;
    }
    return 0;
}

enum settings_shape settings_shape(const char *key, struct error *err)
{
    static struct settings untouched;
    struct place place = {&settings_root, (char *)&untouched};

    if (find(&place, key, false, err) < 0)
        return SETTINGS_UNKNOWN;
    if (place.setting->type == SETTING_SECTION)
        return SETTINGS_SECTION;
    return place.setting->type == SETTING_LIST ? SETTINGS_LIST : SETTINGS_VALUE;
}

int settings_set(struct settings *settings, const char *key, const char *value, struct error *err)
{
    struct place place = {&settings_root, (char *)settings};

    if (find(&place, key, true, err) < 0)
        return -1;
    return parse_value(place, value, err) < 0 ? error_prefix(err, "%s", key) : 0;
}

static const char *value_text(struct place place, struct units_text *buffer)
{
    switch (place.setting->type) {
    case SETTING_TEXT:
        return place.value;
    case SETTING_CHOICE:
        return place.setting->choices[*(int *)place.value];
    case SETTING_FLAG:
        return *(bool *)place.value ? "true" : "false";
    case SETTING_INTEGER:
        *buffer = units_exact(*(int *)place.value);
        return buffer->text;
    default:
        if (isnan(*(double *)place.value))
            return SETTING_AUTO;
        *buffer = units_exact(*(double *)place.value);
        return buffer->text;
    }
}

static void visit_place(struct place place, const char *key, settings_visit_fn *visit, void *arg)
{
    char below_key[SETTINGS_KEY_SIZE];
    struct units_text buffer;

    if (place.setting->type == SETTING_SECTION) {
        for (const struct setting *below = place.setting->below; below->key; below++) {
            snprintf(below_key, sizeof below_key, "%.200s%s%s", key, *key ? "." : "", below->key);
            visit_place(member(place, below), below_key, visit, arg);
        }
    } else if (place.setting->type == SETTING_LIST) {
        for (size_t i = 0; i < *list_count(place); i++) {
            snprintf(below_key, sizeof below_key, "%.200s.%zu", key, i);
            visit_place(list_item(place, i), below_key, visit, arg);
        }
    } else {
        visit(arg, key, value_text(place, &buffer));
    }
}

void settings_each(const struct settings *settings, const char *section, settings_visit_fn *visit,
                   void *arg)
{
    struct place place = {&settings_root, (char *)settings};

    if (find(&place, section, false, NULL) == 0)
        visit_place(place, section, visit, arg);
}

static void hash_setting(void *hash, const char *key, const char *value)
{
    *(uint64_t *)hash = hash_text(hash_text(*(uint64_t *)hash, key), value);
}

uint64_t settings_hash(uint64_t hash, const struct settings *settings, const char *section)
{
    settings_each(settings, section, hash_setting, &hash);
    return hash;
}
