#include "src/base/tuning.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "src/base/arithmetic.h"

static const struct value {
    const char *name;
    size_t offset;
    int64_t least, most;
} values[] = {
#define VALUE(name, least, most) {#name, offsetof(struct rsd_tuning, name), least, most},
    RSD_TUNING_VALUES(VALUE)};

enum { VALUE_COUNT = sizeof values / sizeof *values };

/* What `restride-bench --tune` found on a family, as it prints it. */
static const struct {
    const char *vendor;
    unsigned family, first_model, last_model;
    const char *values;
} measured[] = {
    /* Zen 3 servers */
    {"AuthenticAMD", 25, 0x00, 0x0f,
     "memcpy_from=1024G,scatter_from=12M,read_streams=4,most_read_streams=16,read_ahead=4K,"
     "read_run=1K"},
    /* Zen 4 servers */
    {"AuthenticAMD", 25, 0x10, 0x1f, "scatter_from=12M,read_run=64"},
    /* Skylake-SP, whose model is also Cascade Lake's */
    {"GenuineIntel", 6, 0x55, 0x55, "scatter_from=5M,far_panel=8K,read_streams=4,head_start=512"},
    /* Emerald Rapids */
    {"GenuineIntel", 6, 0xcf, 0xcf,
     "scatter_from=3M,far_panel=2K,conflict_reads=1M,read_streams=2,read_run=1K"},
};

static int64_t *field_of(struct rsd_tuning *tuning, const struct value *value)
{
    return (int64_t *)((char *)tuning + value->offset);
}

static void set_value(struct rsd_tuning *tuning, const struct value *value, int64_t number)
{
    *field_of(tuning, value) = rsd_min(rsd_max(number, value->least), value->most);
}

/* `item` is "name=number", where K, M or G may follow the number. */
static bool apply_item(struct rsd_tuning *tuning, const char *item, size_t length)
{
    static const char units[] = "KMG";
    const size_t name_length = strcspn(item, "=");

    if (name_length + 1 >= length)
        return false;
    char *end;
    int64_t number = strtoll(item + name_length + 1, &end, 10);
    const char *const unit = *end ? strchr(units, *end) : NULL;
    if (end == item + name_length + 1 || end + (unit != NULL) != item + length || number < 0)
        return false;
    if (unit && !rsd_multiply(&number, number, INT64_C(1024) << 10 * (unit - units)))
        number = INT64_MAX;

    for (const struct value *value = values; value < values + VALUE_COUNT; value++) {
        if (strlen(value->name) == name_length && memcmp(value->name, item, name_length) == 0) {
            set_value(tuning, value, number);
            return true;
        }
    }
    return false;
}

const char *rsd_override_tuning(struct rsd_tuning *tuning, const char *text)
{
    const char *first_skipped = NULL;

    while (*(text += strspn(text, RSD_TUNING_SEPARATORS))) {
        const size_t length = strcspn(text, RSD_TUNING_SEPARATORS);
        if (!apply_item(tuning, text, length) && !first_skipped)
            first_skipped = text;
        text += length;
    }
    return first_skipped;
}

struct rsd_tuning rsd_tuning_for(const struct rsd_caches *caches, const struct rsd_cpu *cpu)
{
    /* A larger cache is a whole socket's. One core gets little of it, and gets that slowly. */
    const int64_t last_level = rsd_min(caches->last_level, 32 << 20);
    struct rsd_tuning tuning = {
        .thread_share = caches->l2 / 2,
        .near_panel = caches->l1 / 2,
        .near_run = 256,
        .memcpy_from = 4096,
        .stream_from = last_level * 7 / 8,
        .scatter_from = last_level < caches->last_level ? 4 << 20 : last_level * 3 / 8,
        .far_panel = 4096,
        .far_run = 256,
        .conflict_run = 512,
        .conflict_reads = INT64_MAX,
        .read_streams = 1,
        .most_read_streams = 256,
        .read_stream_gap = caches->l1 / 2,
        .read_ahead = 8192,
        .read_run = 2048,
        .head_start = 1536,
        .depot = caches->l2 / 2,
        .carries = 4096,
    };

    for (const struct value *value = values; value < values + VALUE_COUNT; value++)
        set_value(&tuning, value, *field_of(&tuning, value));
    for (size_t i = 0; cpu && i < sizeof measured / sizeof *measured; i++)
        if (strcmp(cpu->vendor, measured[i].vendor) == 0 && cpu->family == measured[i].family &&
            cpu->model >= measured[i].first_model && cpu->model <= measured[i].last_model)
            rsd_override_tuning(&tuning, measured[i].values);
    return tuning;
}
