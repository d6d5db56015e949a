/* Delimited text. */
#include "readers/io/table.h"

#include <ctype.h>
#include <string.h>

#include "common/array.h"
#include "common/text.h"
#include "readers/io/number.h"

#define HEADER_MAX_BYTES 8192
#define RANK_NONE 1000

static const char *const usual_delimiters[] = {TABLE_SEPARATOR, "|", "\t", ",", ";"};

static void set_delimiter(struct input_table *table, const char *delimiter)
{
    TEXT_COPY(table->delimiter, delimiter);
    table->delimiter_length = strlen(table->delimiter);
    table->quoted = table->delimiter_length == 1 && strchr(",;\t", *delimiter);
}

/* The next delimiter, or the end of the text. */
static char *find_delimiter(const struct input_table *table, const char *text)
{
    char *found;

    if (table->delimiter_length == 1)
        return strchrnul(text, table->delimiter[0]);
    found = strstr(text, table->delimiter);
    return found ? found : strchr(text, '\0');
}

/* The quote that closes a well-formed quoted field; NULL if the field is to be taken as it is. */
static const char *find_closing_quote(const struct input_table *table, const char *field)
{
    const char *after;

    if (!table->quoted)
        return NULL;
    while (*field == ' ')
        field++;
    if (*field != '"')
        return NULL;
    while ((field = strchr(field + 1, '"')) && field[1] == '"')
        field++;
    if (!field)
        return NULL;
    after = field + 1 + strspn(field + 1, " ");
    return find_delimiter(table, after) == after ? field : NULL;
}

static void unquote(char *field, const char *closing)
{
    for (const char *from = strchr(field, '"') + 1; from < closing; from += *from == '"' ? 2 : 1)
        *field++ = *from;
    *field = '\0';
}

int table_count(const struct input_table *table, const char *line)
{
    for (int count = 1;; count++) {
        const char *closing = find_closing_quote(table, line);

        line = find_delimiter(table, closing ? closing : line);
        if (!*line)
            return count;
        line += table->delimiter_length;
    }
}

static int pad_fields(const struct input_table *table, char **fields, int count, char *empty)
{
    for (int i = count; i < table->column_count; i++)
        fields[i] = empty;
    return count;
}

int table_split(const struct input_table *table, char *line, int wide, int surplus, char **fields)
{
    int count = 0;
    char *end;

    for (bool more = true; more; count++) {
        const char *closing = find_closing_quote(table, line);

        end = find_delimiter(table, closing ? closing : line);
        for (; count == wide && surplus > 0 && *end; surplus--) {
            end = find_delimiter(table, end + table->delimiter_length);
            closing = NULL;
        }
        more = *end;
        *end = '\0';
        if (closing)
            unquote(line, closing);
        if (count < table->column_count)
            fields[count] = line;
        else if (!*table_trim(line) && count == table->column_count)
            count--; /* empty cells to the right of the table */
        if (more)
            line = end + table->delimiter_length;
    }
    return pad_fields(table, fields, count, end);
}

static bool is_plain_edge(char byte)
{
    return byte > ' ' && byte < 0x7f && byte != '"';
}

/* Nearly every row of a large file has each column, and nothing to unquote or trim. Any other row
 * is left as it is. */
static bool split_plain(const struct input_table *table, char *line, char **fields)
{
    for (int i = 0; i < table->column_count; i++) {
        char *end = strchrnul(line, table->delimiter[0]);

        if ((end > line && (!is_plain_edge(*line) || !is_plain_edge(end[-1]))) ||
            (*end == '\0') != (i == table->column_count - 1))
            return false;
        fields[i] = line;
        line = end + 1;
    }
    for (int i = 1; i < table->column_count; i++)
        fields[i][-1] = '\0';
    return true;
}

int table_split_trimmed(const struct input_table *table, char *line, char **fields)
{
    int count;

    if (table->delimiter_length == 1 && split_plain(table, line, fields))
        return table->column_count;
    count = table_split(table, line, -1, 0, fields);
    for (int i = 0; i < table->column_count; i++)
        fields[i] = table_trim(fields[i]);
    return count;
}

char *table_trim(char *field)
{
    char *end;

    while (number_space_length(field))
        field += number_space_length(field);
    end = field + strlen(field);
    while (end > field && (end[-1] == ' ' || end[-1] == '\t' || end[-1] == '\xa0')) {
        if (end[-1] == '\xa0' && (end - field < 2 || end[-2] != '\xc2'))
            break;
        end -= end[-1] == '\xa0' ? 2 : 1;
        *end = '\0';
    }
    return field;
}

void table_part_words(char *line)
{
    char *to = line;

    for (const char *at = line; *(at += strspn(at, " \t"));) {
        size_t length = strcspn(at, " \t");

        if (to > line)
            *to++ = *TABLE_SEPARATOR;
        memmove(to, at, length);
        to += length;
        at += length;
    }
    *to = '\0';
}

bool table_is_blank(const struct input_table *table, const char *line)
{
    if (strcmp(line, "```") == 0)
        return true;
    for (; *line; line++)
        if (!strchr(" \t\"", *line) && !strchr(table->delimiter, *line))
            return false;
    return true;
}

/* The place of `header` in `names`. Case, punctuation and sacct's %WIDTH do not matter. */
static int rank_of(const struct table_name *names, const char *header)
{
    char plain[32];
    size_t length = 0;

    for (; *header && *header != '%' && length < sizeof plain - 1; header++)
        if (isalnum((unsigned char)*header))
            plain[length++] = (char)tolower((unsigned char)*header);
    plain[length] = '\0';
    for (int i = 0; names[i].name; i++)
        if (strcmp(names[i].name, plain) == 0)
            return i;
    return RANK_NONE;
}

static void assign_roles(struct input_table *table, const struct table_name *names, char **headers)
{
    int ranks[TABLE_ROLES_MAX];

    for (int role = 0; role < TABLE_ROLES_MAX; role++) {
        ranks[role] = RANK_NONE;
        table->column_of[role] = -1;
    }
    for (int i = 0; i < table->column_count; i++) {
        int rank = rank_of(names, headers[i]);
        int role = rank == RANK_NONE ? TABLE_NO_ROLE : names[rank].role;

        table->role_of[i] = role;
        if (*table_trim(headers[i]))
            table->named_count = i + 1;
        if (role == TABLE_NO_ROLE || rank > ranks[role])
            continue;
        if (rank == ranks[role]) {
            table->repeated_role = role;
            continue;
        }
        table->known_count += table->column_of[role] < 0;
        table->column_of[role] = i;
        ranks[role] = rank;
    }
}

static void match_with(struct input_table *table, const struct table_name *names, const char *line,
                       const char *delimiter)
{
    char copy[HEADER_MAX_BYTES];
    char *headers[TABLE_COLUMNS_MAX];

    *table = (struct input_table){.repeated_role = TABLE_NO_ROLE};
    set_delimiter(table, delimiter);
    table->quoted |= strchr(line, '"') != NULL;
    table->column_count = table_count(table, line);
    if (!TEXT_COPY(copy, line) || table->column_count > TABLE_COLUMNS_MAX)
        table->column_count = 0;
    table_split(table, copy, -1, 0, headers);
    for (int i = 0; i < table->column_count; i++)
        table->padded |=
            number_space_length(headers[i]) || (*headers[i] && strchr(headers[i], '\0')[-1] == ' ');
    assign_roles(table, names, headers);
}

/* sacct takes any string as its delimiter: the first run of punctuation in the header. */
static void guess_delimiter(const char *line, char *delimiter, size_t size)
{
    size_t length = 0;

    while (isalnum((unsigned char)*line) || *line == '_')
        line++;
    while (line[length] && !isalnum((unsigned char)line[length]) && length < size - 1)
        length++;
    text_copy(delimiter, length + 1, line);
}

static void keep_better(struct input_table *best, const struct table_name *names, const char *line,
                        const char *delimiter)
{
    struct input_table table;

    match_with(&table, names, line, delimiter);
    if (table.known_count > best->known_count)
        *best = table;
}

static void match_words(struct input_table *table, const struct table_name *names, const char *line)
{
    char words[HEADER_MAX_BYTES];

    if (strpbrk(line, "|,;" TABLE_SEPARATOR) || !TEXT_COPY(words, line))
        return;
    table_part_words(words);
    keep_better(table, names, words, TABLE_SEPARATOR);
    table->aligned = strcmp(table->delimiter, TABLE_SEPARATOR) == 0;
}

/* The command that made the table lists its columns too: sacct -a -o JobID,User. */
static bool has_option(const char *line)
{
    for (const char *at = line; (at = strchr(at, '-')); at++)
        if ((at == line || at[-1] == ' ') && isalpha((unsigned char)at[1 + (at[1] == '-')]))
            return true;
    return false;
}

int table_match(struct input_table *table, const struct reading *reading,
                const struct table_name *names, const char *line)
{
    const char *given = line == reading->options->columns ? "," : reading->options->delimiter;
    char guess[TABLE_DELIMITER_MAX + 1];

    if (has_option(line))
        line = "";
    match_with(table, names, line, given && *given ? given : ",");
    if (given && *given && table->known_count > 1)
        return table->known_count;
    /* The guess goes first where it is longer, so that "||" is not taken for two "|". */
    guess_delimiter(line, guess, sizeof guess);
    if (*guess && !strpbrk(guess, " \""))
        keep_better(table, names, line, guess);
    for (size_t i = 0; i < ARRAY_LENGTH(usual_delimiters); i++)
        keep_better(table, names, line, usual_delimiters[i]);
    if (table->known_count < 2)
        match_words(table, names, line);
    return table->known_count;
}

/* Without a header, the first usual delimiter that gives the row enough fields. */
static int fit_first_row(struct input_table *table, const char *given, const char *row,
                         struct error *err)
{
    for (size_t i = 0; i < ARRAY_LENGTH(usual_delimiters); i++) {
        int count;

        set_delimiter(table, given && *given ? given : usual_delimiters[i]);
        count = table_count(table, row);
        if (count < table->column_count)
            continue;
        /* sacct -p ends each row with a delimiter. */
        if (count > table->column_count && table->column_count < TABLE_COLUMNS_MAX &&
            strcmp(strchr(row, '\0') - table->delimiter_length, table->delimiter) == 0)
            table->role_of[table->column_count++] = TABLE_NO_ROLE;
        return 1;
    }
    return error_set(err,
                     "the row has fewer fields than the %d of --columns; is --delimiter right?",
                     table->column_count);
}

int table_open(struct input_table *table, struct reading *reading, const struct table_name *names,
               struct error *err)
{
    struct lines *lines = &reading->lines;
    int more = lines_next(lines, err);

    if (more <= 0)
        return more;
    table_match(table, reading, names,
                reading->headerless ? reading->options->columns : lines->text);
    if (!reading->headerless)
        return 1;
    lines_unread(lines);
    table->padded = table->aligned = false;
    return fit_first_row(table, reading->options->delimiter, lines->text, err);
}
