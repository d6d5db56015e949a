/* Figures and names for sentences. */
#include "analysis/report/phrases.h"

#include <string.h>

#include "common/text.h"

#define NAME_BYTES 32

bool phrase_share_vanishes(double share)
{
    return strcmp(units_percent(share).text, "0%") == 0;
}

bool phrase_amount_vanishes(double amount)
{
    return strcmp(units_amount(amount).text, "0") == 0;
}

struct units_text phrase_share(double share)
{
    return share > 0 && phrase_share_vanishes(share) ? (struct units_text){"under 0.01%"}
                                                     : units_percent(share);
}

struct units_text phrase_amount(double amount)
{
    return amount > 0 && phrase_amount_vanishes(amount) ? (struct units_text){"under 0.1"}
                                                        : units_amount(amount);
}

struct units_text phrase_node_hours(double node_hours)
{
    struct units_text out = phrase_amount(node_hours);

    text_append(out.text, sizeof out.text, " node-hour%s", strcmp(out.text, "1") == 0 ? "" : "s");
    return out;
}

struct units_text phrase_name(const char *name)
{
    struct units_text out = {""};
    size_t length = 0;

    while (name[length] && length < NAME_BYTES) {
        size_t character = text_character_length(name + length);

        length += character ? character : 1;
    }
    text_append(out.text, sizeof out.text, "%.*s%s", (int)length, name, name[length] ? "+" : "");
    return out;
}
