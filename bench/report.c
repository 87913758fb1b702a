#include "bench/report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/common.h"
#include "bench/settings.h"
#include "bench/suites/suite.h"

enum { MAX_COLUMNS = 24 };

struct table {
    FILE *out;
    const struct suite *suite;
    const struct contest **rows;
    size_t row_count;
    const struct contender *columns[MAX_COLUMNS]; /* the first with each name */
    size_t column_count;
    int name_width;
    bool has_peers;
};

/* A geometric mean, and its smallest term. */
struct tally {
    double log_sum, worst;
    const char *worst_row;
    int count;
};

/* A ratio that lacks a side is left out. */
static void tally_add(struct tally *tally, const struct contest *row, double above, double below)
{
    if (above <= 0 || below <= 0)
        return;
    if (tally->count++ == 0 || above / below < tally->worst) {
        tally->worst = above / below;
        tally->worst_row = row->row->name;
    }
    tally->log_sum += log(above / below);
}

static double tally_mean(const struct tally *tally)
{
    return tally->count ? exp(tally->log_sum / tally->count) : 0;
}

static double best(const struct contest *row, enum role role)
{
    return contest_best(row, role, NULL);
}

static void add_column(struct table *table, const struct contender *contender)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (strcmp(table->columns[i]->name, contender->name) == 0)
            return;
    if (table->column_count < MAX_COLUMNS)
        table->columns[table->column_count++] = contender;
    table->has_peers |= contender->role == ROLE_PEER;
}

static void add_row(struct table *table, const struct contest *contest)
{
    int width = (int)(strlen(contest->row->group) + 1 + strlen(contest->row->name));

    table->rows[table->row_count++] = contest;
    if (width > table->name_width)
        table->name_width = width;
    for (size_t i = 0; i < contest->entry_count; i++)
        add_column(table, &contest->entries[i].contender);
}

static int width_of(const char *title)
{
    return strlen(title) > 7 ? (int)strlen(title) : 7;
}

static void print_title(const struct table *table, const char *title)
{
    fprintf(table->out, " %*s", width_of(title), title);
}

static void print_cell(const struct table *table, const char *title, double value)
{
    if (value > 0)
        fprintf(table->out, " %*.*f", width_of(title), value < 0.1 ? 3 : 2, value);
    else
        fprintf(table->out, " %*s", width_of(title), "-");
}

static void print_row(const struct table *table, const struct contest *row)
{
    double ours = best(row, ROLE_OURS), peer = best(row, ROLE_PEER);

    fprintf(table->out, "%s/%-*s", row->row->group,
            table->name_width - (int)strlen(row->row->group) - 1, row->row->name);
    print_cell(table, table->suite->ratio, ours / best(row, ROLE_BASELINE));
    for (size_t i = 0; i < table->column_count; i++)
        print_cell(table, table->columns[i]->name, contest_speed(row, table->columns[i]->name));
    if (table->has_peers)
        print_cell(table, "vs peer", peer > 0 ? ours / peer : 0);
    if (*row->kernel)
        fprintf(table->out, "  %s", row->kernel);
    if (row->peak_bytes >= 0)
        fprintf(table->out, "  peak extra memory %.0f KiB", row->peak_bytes / 1024);
    fputc('\n', table->out);
}

static void print_rows(const struct table *table)
{
    fprintf(table->out, "%-*s", table->name_width, "row (speeds in GB/s)");
    print_title(table, table->suite->ratio);
    for (size_t i = 0; i < table->column_count; i++)
        print_title(table, table->columns[i]->name);
    if (table->has_peers)
        print_title(table, "vs peer");
    fputc('\n', table->out);
    for (size_t i = 0; i < table->row_count; i++)
        print_row(table, table->rows[i]);
    fputc('\n', table->out);
}

/* A NULL group stands for all. */
static bool counts_in(const struct workload *row, const char *group)
{
    return group ? row->mean != MEAN_NONE && strcmp(row->group, group) == 0 : row->mean == MEAN_ALL;
}

/* The mean ratio of a contender that is only shown, or 0 unless each of the group's rows has it. */
static double shown_mean(const struct table *table, const char *group, const char *name)
{
    struct tally ratio = {0};

    for (size_t i = 0; i < table->row_count; i++) {
        const struct contest *row = table->rows[i];

        if (!counts_in(row->row, group))
            continue;
        if (contest_speed(row, name) <= 0)
            return 0;
        tally_add(&ratio, row, contest_speed(row, name), best(row, ROLE_BASELINE));
    }
    return tally_mean(&ratio);
}

static void print_mean(const struct table *table, const char *group)
{
    struct tally speed = {0}, ratio = {0}, peer_ratio = {0}, lead = {0};

    for (size_t i = 0; i < table->row_count; i++) {
        const struct contest *row = table->rows[i];

        if (counts_in(row->row, group)) {
            double ours = best(row, ROLE_OURS), baseline = best(row, ROLE_BASELINE);

            tally_add(&speed, row, ours, 1);
            tally_add(&ratio, row, ours, baseline);
            tally_add(&peer_ratio, row, best(row, ROLE_PEER), baseline);
            tally_add(&lead, row, ours, best(row, ROLE_PEER));
        }
    }
    if (ratio.count == 0)
        return;
    fprintf(table->out, "%-*s", table->name_width, group ? group : "all");
    print_cell(table, table->suite->ratio, tally_mean(&ratio));
    print_cell(table, "GB/s", tally_mean(&speed));
    if (table->has_peers) {
        print_cell(table, "best peer", tally_mean(&peer_ratio));
        print_cell(table, "vs peer", tally_mean(&lead));
    }
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i]->role == ROLE_SHOWN)
            print_cell(table, table->columns[i]->name,
                       shown_mean(table, group, table->columns[i]->name));
    fprintf(table->out, " %7d", ratio.count);
    print_cell(table, "worst", ratio.worst);
    fprintf(table->out, "  %s\n", ratio.worst_row);
}

static void print_means(const struct table *table)
{
    fprintf(table->out, "%-*s", table->name_width, "geometric mean");
    print_title(table, table->suite->ratio);
    print_title(table, "GB/s");
    if (table->has_peers) {
        print_title(table, "best peer");
        print_title(table, "vs peer");
    }
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i]->role == ROLE_SHOWN)
            print_title(table, table->columns[i]->name);
    print_title(table, "rows");
    print_title(table, "worst");
    fputc('\n', table->out);

    for (size_t i = 0; i < table->row_count; i++) {
        const char *group = table->rows[i]->row->group;
        size_t first = 0;

        while (strcmp(table->rows[first]->row->group, group) != 0)
            first++;
        if (first == i)
            print_mean(table, group);
    }
    print_mean(table, NULL);
}

static void print_peers_ahead(const struct table *table)
{
    int count = 0;

    fputs("\nRows where a peer is ahead, with our share of its speed:", table->out);
    for (size_t i = 0; i < table->row_count; i++) {
        const char *name = NULL;
        double peer = contest_best(table->rows[i], ROLE_PEER, &name);
        double ours = best(table->rows[i], ROLE_OURS);

        if (peer > ours) {
            fprintf(table->out, "\n  %-*s %.2f of %s", table->name_width, table->rows[i]->row->name,
                    ours / peer, name);
            count++;
        }
    }
    fputs(count ? "\n" : " none\n", table->out);
}

static void print_rivalry(const struct table *table, const struct contender *contender)
{
    struct tally lead = {0};

    for (size_t i = 0; i < table->row_count; i++)
        tally_add(&lead, table->rows[i], contest_speed(table->rows[i], contender->name),
                  contest_speed(table->rows[i], contender->rival));
    if (lead.count > 0)
        fprintf(table->out, "\n%s against %s: %.2f times over %d rows, worst %.2f (%s)\n",
                contender->name, contender->rival, tally_mean(&lead), lead.count, lead.worst,
                lead.worst_row);
}

static void print_summary(const struct table *table)
{
    print_means(table);
    if (table->has_peers)
        print_peers_ahead(table);
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i]->rival)
            print_rivalry(table, table->columns[i]);
}

/* For a table of one row. */
static void print_verdict(const struct table *table, const struct contest *row)
{
    const char *name = NULL;
    const double ours = best(row, ROLE_OURS), peer = contest_best(row, ROLE_PEER, &name);

    fprintf(table->out, "A call takes %.3f us, with the kernel %s.\n",
            (double)row->entries[0].contender.bytes / ours * 1e-3, row->kernel);
    fprintf(table->out, "Its speed is %.2f times a plain copy's, and %.2f times nested loops'.\n",
            ours / best(row, ROLE_BASELINE), ours / contest_speed(row, "loop"));
    if (name)
        fprintf(table->out, "It is %.2f times that of the best peer, %s.\n", ours / peer, name);
}

void report_print(FILE *out, const struct suite *suite, int threads, const struct contest *contests,
                  size_t count)
{
    struct table table = {.out = out, .suite = suite, .name_width = 20};

    table.rows = resize(NULL, count, sizeof(const struct contest *));
    for (const struct contest *contest = contests; contest < contests + count; contest++)
        if (contest->suite == suite && contest->threads == threads && contest->entry_count > 0 &&
            !*contest->error)
            add_row(&table, contest);

    if (table.row_count > 0) {
        fprintf(out, "\n%s: %d thread%s\n\n", suite->title, threads, threads == 1 ? "" : "s");
        if (!settings.means_only)
            print_rows(&table);
        if (settings.layout.shape)
            print_verdict(&table, table.rows[0]);
        else
            print_summary(&table);
    }
    free(table.rows);
}
