#include "bench/tune/descent.h"

#include <inttypes.h>
#include <stddef.h>
#include <string.h>

#include "bench/common.h"

/* The best of several is partly luck, so it must gain this much in each of some rematches too. */
#define LEAST_GAIN 1.005
enum { REMATCHES = 2 };

/* A threshold that can be this large is off there. */
#define NEVER (INT64_C(1) << 40)

static const struct value {
    const char *name;
    size_t offset;
    int64_t least, most;
} values[] = {
#define VALUE(name, least, most) {#name, offsetof(struct rsd_tuning, name), least, most},
    RSD_TUNING_VALUES(VALUE)};

static int64_t get(const struct rsd_tuning *tuning, const struct value *value)
{
    return *(const int64_t *)((const char *)tuning + value->offset);
}

static void enter(struct trial *trial, const struct value *value, int64_t number)
{
    struct rsd_tuning *const entrant = &trial->entrants[trial->count];

    number = number < value->least ? value->least : number > value->most ? value->most : number;
    for (int i = 0; i < trial->count; i++)
        if (get(&trial->entrants[i], value) == number)
            return;
    *entrant = trial->entrants[0];
    *(int64_t *)((char *)entrant + value->offset) = number;
    trial->count++;
}

static struct trial neighbours(const struct descent *descent, const struct value *value)
{
    const int64_t number = get(&descent->best, value);
    struct trial trial = {.subject = value->name, .entrants = {descent->best}, .count = 1};

    if (number < NEVER) {
        enter(&trial, value, number / 2);
        enter(&trial, value, number * 2);
        enter(&trial, value, number / 4);
        enter(&trial, value, number * 4);
    }
    enter(&trial, value, get(&descent->fallback, value));
    if (value->least == 0 || value->most >= NEVER)
        enter(&trial, value, value->least == 0 ? 0 : NEVER);
    return trial;
}

enum outcome { KEPT, IMPROVED, OUT_OF_TIME };

static enum outcome improve(struct descent *descent, const struct value *value)
{
    struct trial trial = neighbours(descent, value);

    for (int match = 0; match <= REMATCHES; match++) {
        int winner = 0;

        if (!descent->judge(&trial, descent->context))
            return OUT_OF_TIME;
        for (int i = 1; i < trial.count; i++)
            if (trial.gains[i] > trial.gains[winner])
                winner = i;
        if (trial.gains[winner] < LEAST_GAIN)
            return KEPT;
        trial.entrants[1] = trial.entrants[winner];
        trial.count = 2;
    }
    descent->best = trial.entrants[1];
    return IMPROVED;
}

void descend(struct descent *descent)
{
    for (size_t i = 0, kept = 0; kept < COUNT_OF(values); i = (i + 1) % COUNT_OF(values)) {
        const bool is_fixed = descent->fixed && strcmp(values[i].name, descent->fixed) == 0;
        const enum outcome outcome = is_fixed ? KEPT : improve(descent, &values[i]);

        if (outcome == OUT_OF_TIME)
            return;
        kept = outcome == KEPT ? kept + 1 : 0;
    }
}

void print_changes(FILE *out, const struct rsd_tuning *tuning, const struct rsd_tuning *base)
{
    static const char *const units[] = {"", "K", "M", "G"};
    const char *separator = "";

    for (const struct value *value = values; value < values + COUNT_OF(values); value++) {
        int64_t number = get(tuning, value);
        size_t unit = 0;

        if (number == get(base, value))
            continue;
        for (; number > 0 && number % 1024 == 0 && unit + 1 < COUNT_OF(units); unit++)
            number /= 1024;
        fprintf(out, "%s%s=%" PRId64 "%s", separator, value->name, number, units[unit]);
        separator = ",";
    }
}
