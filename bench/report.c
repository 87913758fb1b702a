/* The figures of a contest, as Google Benchmark's counters and in the tables that end a run. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/harness.h"
#include "bench/suites/suite.h"

enum { MAX_COLUMNS = 32 };

/* The speed of the fastest of some contenders, over that of the fastest of others if there are any.
 */
struct column {
    char title[24];
    const char *above, *below;
};

struct table {
    FILE *out;
    const struct contest **rows;
    size_t row_count;
    struct column columns[MAX_COLUMNS];
    int column_count, name_width;
};

/* 0 if a side is missing. */
static double figure(const struct contest *row, const struct column *column)
{
    const double below = column->below ? contest_speed(row, column->below, NULL) : 1;

    return below > 0
               ? contest_speed(row, *column->above ? column->above : column->title, NULL) / below
               : 0;
}

/* The title ends at a comma. If `above` is empty, the title names the contender. A table leaves out
 * a column that none of its rows has. */
static void add_column(struct table *table, const char *title, const char *above, const char *below)
{
    struct column *const column = &table->columns[table->column_count];
    bool is_used = table->row_count == 0;

    *column = (struct column){"", above, below};
    sscanf(title, "%23[^,]", column->title);
    for (size_t i = 0; i < table->row_count; i++)
        is_used |= figure(table->rows[i], column) > 0;
    table->column_count += is_used;
}

static void add_each(struct table *table, const char *names, const char *below)
{
    for (; names && *names; names = list_rest(names))
        add_column(table, names, "", below);
}

static void add_speeds(struct table *table, const struct suite *suite)
{
    add_column(table, suite->ratio, "restride", suite->baselines);
    add_each(table, "restride", NULL);
    add_each(table, suite->baselines, NULL);
    add_each(table, suite->others, NULL);
    add_each(table, peer_names, NULL);
    if (list_has(peer_names, "mlir"))
        add_each(table, "restride_mlir", NULL);
}

void report_counters(const struct suite *suite, const struct contest *contest)
{
    const bool is_copy = contest && (suite == &copy_suite || suite == &layout_suite);
    struct table table = {0};

    add_speeds(&table, suite);
    if (suite->baseline)
        add_column(&table, suite->baseline, suite->baselines, NULL);
    if (*peer_names)
        add_column(&table, "best_peer", peer_names, NULL);
    /* 0 would make a NaN in the JSON of repetitions. */
    for (int i = 0; i < table.column_count; i++) {
        const double value = contest ? figure(contest, &table.columns[i]) : 0;

        harness_set_counter(table.columns[i].title, value > 0 ? value : -1);
    }
    harness_set_counter("bytes", is_copy ? (double)contest->entries->contender.bytes : -1);
    harness_set_counter("peak_bytes", contest ? contest->peak_bytes : -1);
    harness_set_label(contest ? contest->kernel : "");
}

static void print_titles(const struct table *table, const char *first, const char *end)
{
    fprintf(table->out, "%-*s", table->name_width, first);
    for (int i = 0; i < table->column_count; i++)
        fprintf(table->out, " %7s", table->columns[i].title);
    fprintf(table->out, "%s\n", end);
}

static void print_cell(const struct table *table, const char *title, double value)
{
    const int width = (int)LARGER(strlen(title), 7);

    if (value > 0)
        fprintf(table->out, " %*.*f", width, value < 0.1 ? 3 : 2, value);
    else
        fprintf(table->out, " %*s", width, "-");
}

static void print_rows(struct table table, const struct suite *suite)
{
    add_speeds(&table, suite);
    add_column(&table, "vs peer", "restride", peer_names);
    print_titles(&table, "row (speeds in GB/s)", "");
    for (size_t i = 0; i < table.row_count; i++) {
        const struct contest *const row = table.rows[i];

        fprintf(table.out, "%s/%-*s", row->row->group,
                table.name_width - (int)strlen(row->row->group) - 1, row->row->name);
        for (int k = 0; k < table.column_count; k++)
            print_cell(&table, table.columns[k].title, figure(row, &table.columns[k]));
        fprintf(table.out, "%s%s", *row->kernel ? "  " : "", row->kernel);
        if (row->peak_bytes >= 0)
            fprintf(table.out, "  peak extra memory %.0f KiB", row->peak_bytes / 1024);
        fputc('\n', table.out);
    }
    fputc('\n', table.out);
}

/* A geometric mean over the rows that have the figure, and its smallest term. */
struct tally {
    double mean, worst;
    const char *worst_row;
    int count;
};

/* A NULL group stands for all. */
static struct tally tally(const struct table *table, const struct column *column, const char *group)
{
    struct tally result = {.worst = INFINITY};
    double log_sum = 0;

    for (size_t i = 0; i < table->row_count; i++) {
        const struct workload *const row = table->rows[i]->row;
        const bool counts = group ? row->mean != MEAN_NONE && strcmp(row->group, group) == 0
                                  : row->mean == MEAN_ALL;
        const double value = counts ? figure(table->rows[i], column) : 0;

        if (value > 0) {
            log_sum += log(value);
            result.mean = exp(log_sum / ++result.count);
            result.worst_row = value < result.worst ? row->name : result.worst_row;
            result.worst = fmin(result.worst, value);
        }
    }
    return result;
}

static void print_mean(const struct table *table, const struct suite *suite, const char *group)
{
    const struct tally ratio = tally(table, table->columns, group);

    if (ratio.count == 0)
        return;
    fprintf(table->out, "%-*s", table->name_width, group ? group : "all");
    for (const struct column *c = table->columns; c < table->columns + table->column_count; c++) {
        const struct tally cell = tally(table, c, group);
        const bool is_partial = cell.count < ratio.count && list_has(suite->others, c->title);

        print_cell(table, c->title, is_partial ? 0 : cell.mean);
    }
    fprintf(table->out, " %7d", ratio.count);
    print_cell(table, "worst", ratio.worst);
    fprintf(table->out, "  %s\n", ratio.worst_row);
}

static void print_means(struct table table, const struct suite *suite)
{
    add_column(&table, suite->ratio, "restride", suite->baselines);
    add_column(&table, "GB/s", "restride", NULL);
    add_column(&table, "best peer", peer_names, suite->baselines);
    add_column(&table, "vs peer", "restride", peer_names);
    add_each(&table, suite->others, suite->baselines);
    add_column(&table, "memrefCopy vs mlir", "restride_mlir", "mlir");
    print_titles(&table, "geometric mean", "    rows   worst");
    for (size_t i = 0; i < table.row_count; i++) {
        size_t first = 0;

        while (strcmp(table.rows[first]->row->group, table.rows[i]->row->group) != 0)
            first++;
        if (first == i)
            print_mean(&table, suite, table.rows[i]->row->group);
    }
    print_mean(&table, suite, NULL);
}

static void print_peers_ahead(const struct table *table)
{
    const char *heading = "\nRows where a peer is ahead, with our share of its speed:\n", *name;

    for (size_t i = 0; i < table->row_count; i++) {
        const double ours = contest_speed(table->rows[i], "restride", NULL);
        const double peer = contest_speed(table->rows[i], peer_names, &name);

        if (peer > ours) {
            fprintf(table->out, "%s  %-*s %.2f of %s\n", heading, table->name_width,
                    table->rows[i]->row->name, ours / peer, name);
            heading = "";
        }
    }
}

static void print_verdict(FILE *out, const struct contest *row)
{
    const char *name = NULL;
    const double ours = contest_speed(row, "restride", NULL),
                 peer = contest_speed(row, peer_names, &name);

    fprintf(out, "A call takes %.3f us, with the kernel %s.\n",
            (double)row->entries->contender.bytes / ours * 1e-3, row->kernel);
    fprintf(out, "Its speed is %.2f times a plain copy's, and %.2f times nested loops'.\n",
            ours / contest_speed(row, LIMIT, NULL), ours / contest_speed(row, "loop", NULL));
    if (name)
        fprintf(out, "It is %.2f times that of the best peer, %s.\n", ours / peer, name);
}

void report_print(const struct suite *suite, int threads, const struct contest *contests,
                  size_t count)
{
    struct table table = {.out = settings.prints_text ? stdout : stderr, .name_width = 20};

    table.rows = resize(NULL, count, sizeof(const struct contest *));
    for (const struct contest *row = contests; row < contests + count; row++) {
        const int width = (int)(strlen(row->row->group) + 1 + strlen(row->row->name));

        if (row->suite == suite && row->threads == threads && row->entry_count > 0 &&
            !*row->error) {
            table.rows[table.row_count++] = row;
            table.name_width = LARGER(table.name_width, width);
        }
    }
    if (table.row_count > 0) {
        fprintf(table.out, "\n%s: %d thread%s\n\n", suite->title, threads, threads == 1 ? "" : "s");
        if (!settings.summary)
            print_rows(table, suite);
        if (suite == &layout_suite) {
            print_verdict(table.out, table.rows[0]);
        } else {
            print_means(table, suite);
            print_peers_ahead(&table);
        }
    }
    free(table.rows);
}
