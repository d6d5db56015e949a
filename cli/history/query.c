/* iogate query: read-only SQL over the documented views, or an analysis by its name. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/storage/named_queries.h"
#include "cli/commands.h"
#include "common/text.h"
#include "knowledgebase/query.h"

#define NAME_SIZE 64

struct output {
    enum listing_format format;
    struct listing *listing;
    char names[KB_QUERY_MAX_COLUMNS][NAME_SIZE];
    const char *columns[KB_QUERY_MAX_COLUMNS + 1];
};

static bool is_taken(const struct output *output, size_t column)
{
    for (size_t i = 0; i < column; i++)
        if (strcmp(output->names[i], output->names[column]) == 0)
            return true;
    return false;
}

/* A column without a name is called by its expression, which a header cannot carry as it is. */
static void start_listing(void *arg, const char *const *names, size_t count)
{
    struct output *output = arg;

    for (size_t i = 0; i < count; i++) {
        TEXT_COPY(output->names[i], names[i]);
        for (char *c = output->names[i]; *c; c++)
            if (!isalnum((unsigned char)*c) && !strchr("()*. ", *c))
                *c = '_';
        /* Of two equal keys, a reader of JSON keeps only one. */
        for (int copy = 2, length = (int)strnlen(output->names[i], NAME_SIZE - 4);
             is_taken(output, i); copy++)
            snprintf(output->names[i] + length, NAME_SIZE - length, "_%d", copy);
        output->columns[i] = output->names[i];
    }
    output->listing = listing_create(output->format, output->columns);
}

static void put_cell(void *arg, const struct kb_cell *cell)
{
    struct listing *listing = ((struct output *)arg)->listing;

    if (cell->type == KB_INTEGER)
        listing_integer(listing, cell->integer);
    else if (cell->type == KB_REAL)
        listing_real(listing, cell->real);
    else
        listing_text(listing, cell->text);
}

static int run_sql(const struct cli *cli, const char *sql, struct error *err)
{
    const struct config *config = &cli->config;
    struct output output = {.format = cli->format};
    struct kb *kb = kb_open(config->state_dir, KB_READ, &config->settings->history, err);
    struct kb *traffic =
        kb ? kb_open(config->state_dir, KB_READ, &config->settings->history, err) : NULL;
    int status = traffic ? kb_query(kb, traffic, sql,
                                    &(struct kb_query_sink){&output, start_listing, put_cell}, err)
                         : -1;

    kb_close(kb);
    kb_close(traffic);
    if (status == 0)
        return listing_finish(output.listing, err);
    listing_abandon(output.listing);
    return -1;
}

static int list_named(enum listing_format format, struct error *err)
{
    static const char *const columns[] = {"name", "question", "+sql", NULL};
    struct listing *listing = listing_create(format, columns);

    for (const struct named_query *query = named_queries; query->name; query++) {
        listing_text(listing, query->name);
        listing_text(listing, query->question);
        listing_text(listing, query->sql);
    }
    return listing_finish(listing, err);
}

static int run(struct cli *cli)
{
    bool list = false;
    const struct cli_option options[] = {
        {"list", NULL, "list the analyses that have a name", .flag = &list},
        {0},
    };
    int status = cli_parse(cli, options);
    struct error err;
    const char *sql;

    if (status != CLI_PROCEED)
        return status;
    if (list == (cli->operand_count > 0))
        return cli_usage(cli, "give a SELECT statement, an analysis's name, or --list");
    if (list)
        return list_named(cli->format, &err) < 0 ? cli_fail(&err) : EXIT_SUCCESS;
    sql = cli->operands[0];
    for (const struct named_query *query = named_queries; query->name; query++)
        if (strcmp(sql, query->name) == 0)
            sql = query->sql;
    if (!strpbrk(sql, " \t\n("))
        return cli_usage(cli, "no analysis is called '%s' (--list names them)", sql);
    return run_sql(cli, sql, &err) < 0 ? cli_fail(&err) : EXIT_SUCCESS;
}

const struct command command_query = {
    .name = "query",
    .operands = "SQL|NAME",
    .summary = "Ask the history in read-only SQL, or run an analysis by name",
    .max_operands = 1,
    .lists = true,
    .run = run,
};
