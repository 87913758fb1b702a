#include "bench/settings.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#ifdef _OPENMP
#include <omp.h>
#endif

#include "bench/harness.h"

struct settings settings = {.suites = "copy"};

static char default_threads[] = "1,all"; /* strsep() writes to it */
static const char *threads = default_threads, *count = "2000", *seed = "1", *misalign = "0", *tune,
                  *version;

static const struct {
    const char *name, *argument, **text, *help;
} options[] = {
    {"shape", " SIZES", &settings.layout.shape, "time one view of a dense array, with:"},
    {"type", " TYPE", &settings.layout.type, "  " TYPE_NAMES},
    {"slice", " RANGES", &settings.layout.slice, "  as NumPy's, such as 100:900,::2"},
    {"flip", " DIMS", &settings.layout.flip, "  reverse these dimensions, counted from 0"},
    {"permute", " ORDER", &settings.layout.permute, "  then put the dimensions in this order"},
    {"to", " TYPE", &settings.layout.to, "  convert to this type"},
    {"workloads", " NAME", &settings.workloads,
     "a file, or a built-in list: workloads (the default),\nmodels, sizes, sweep, cliffs or slow"},
    {"suites", " LIST", &settings.suites,
     "copy (the default), fresh, read, scale, convert,\nquantise, packed, assemble, compose, "
     "in_place, busy,\nor all; or search, which races a plain loop"},
    {"count", " N", &count, "how many layouts the search draws (default: 2000)"},
    {"seed", " N", &seed, "and which (default: 1)"},
    {"tune", "[=SECONDS]", &tune, "search for a faster RESTRIDE_TUNING (default: 240)"},
    {"peers", "[=LIST]", &settings.peers,
     "other libraries too: all that were built, or of eigen,\nonednn, hptt, mlir, opencv, libyuv, "
     "libxsmm, numpy,\ntorch and jax"},
    {"threads", " LIST", &threads, "thread counts (default: 1,all)"},
    {"isa", " NAME", &settings.isa, "cap restride at portable, avx2, avx512 or neon"},
    {"small-pages", "", &settings.small_pages, "ordinary pages, instead of huge ones"},
    {"misalign", " BYTES", &misalign, "start both buffers this far past a page boundary"},
    {"table", "", &settings.table, "print only the final tables"},
    {"summary", "", &settings.summary, "print only their means and worst rows"},
    {"print-workloads", "", &settings.print_workloads, "print the copies' rows, and time nothing"},
    {"version", "", &version, "print the version"},
};

static void print_help(void)
{
    puts("Usage: restride-bench [OPTION]...\n"
         "Times strided copies beside a plain copy of as many bytes, and checks each result.\n"
         "Example: restride-bench --shape 1080,1920,3 --type u8 --permute 2,0,1\n");
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        printf("  --%s%-*s", options[i].name, 19 - (int)strlen(options[i].name),
               options[i].argument);
        for (const char *c = options[i].help; *c; c++)
            printf("%c%*s", *c, *c == '\n' ? 23 : 0, "");
        putchar('\n');
    }
    puts("\nGoogle Benchmark's flags work too. A row's name is GROUP/NAME/threads:N.");
}

static int read_number(const char *option, const char *text, long least, long most)
{
    char *end;
    const long value = strtol(text, &end, 10);

    if (end == text || *end || value < least || value > most)
        die("%s takes a number from %ld to %ld, not \"%s\"", option, least, most, text);
    return (int)value;
}

static void add_thread_count(const char *text)
{
#ifdef _OPENMP
    const int all = (int)clamp(omp_get_max_threads(), 1, MAX_THREADS), most = MAX_THREADS;
#else
    const int all = 1, most = 1;
#endif
    const int number = strcmp(text, "all") == 0 ? all : read_number("--threads", text, 1, most);

    for (int i = 0; i < settings.thread_counts; i++)
        if (settings.threads[i] == number)
            return;
    if (settings.thread_counts == COUNT_OF(settings.threads))
        die("--threads takes at most %d counts", settings.thread_counts);
    settings.threads[settings.thread_counts++] = number;
}

void settings_parse(int argc, char **argv)
{
    struct option table[COUNT_OF(options) + 1] = {{0}};

    for (size_t i = 0; i < COUNT_OF(options); i++) {
        const char first = *options[i].argument;

        table[i] = (struct option){options[i].name,
                                   first == '[' ? optional_argument
                                   : first      ? required_argument
                                                : no_argument,
                                   NULL, (int)i};
    }
    settings.prints_text = harness_initialize(&argc, &argv, print_help);
    for (int i; (i = getopt_long(argc, argv, "", table, NULL)) != -1;) {
        if (i == '?')
            die("see --help");
        /* getopt_long() takes an optional argument only after a =. */
        if (!optarg && table[i].has_arg && optind < argc && *argv[optind] != '-')
            optarg = argv[optind++];
        *options[i].text = optarg ? optarg : "";
    }
    if (optind < argc)
        die("unexpected argument \"%s\"; see --help", argv[optind]);
    if (version) {
        printf("restride-bench %s\n", restride_version());
        exit(EXIT_SUCCESS);
    }
    for (char *list = (char *)threads; list;)
        add_thread_count(strsep(&list, ","));
    settings.count = (uint32_t)read_number("--count", count, 1, 100000);
    settings.seed = (uint32_t)read_number("--seed", seed, 0, INT32_MAX);
    settings.misalignment = (size_t)read_number("--misalign", misalign, 0, 4095);
    settings.tune_seconds = tune ? read_number("--tune", *tune ? tune : "240", 1, 86400) : 0;
}

void check_names(const char *list, const char *known, const char *what)
{
    for (; list; list = list_rest(list))
        if (!list_has(known, list) && !list_has("all", list))
            die("no %s \"%.*s\": there are %s", what, (int)strcspn(list, ","), list, known);
}
