#include "bench/settings.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef _OPENMP
#include <omp.h>
#endif

#include "bench/common.h"
#include "bench/harness.h"

struct settings settings = {.suites = "copy", .seed = 1, .count = 2000};

static void print_help(void)
{
    puts("Usage: restride-bench [OPTION]...\n"
         "Times strided copies beside a plain copy of as many bytes, and checks each result.\n"
         "\n"
         "  --shape SIZES         time one view of a dense array, such as 1080,1920,3, with:\n"
         "    --type TYPE           " TYPE_NAMES " (default: f32)\n"
         "    --slice RANGES        as NumPy's, such as 100:900,::2\n"
         "    --flip DIMS           reverse these dimensions, counted from 0\n"
         "    --permute ORDER       then put the dimensions in this order, such as 2,0,1\n"
         "    --to TYPE             convert to this type\n"
         "  --workloads NAME      workloads (the default), models, sizes, sweep, cliffs, slow,\n"
         "                        or a file\n"
         "  --suites LIST         copy (the default), fresh, read, scale, convert, quantise,\n"
         "                        packed, assemble, compose, in_place, busy, or all\n"
         "  --suites search       race a plain loop on random layouts, and print the worst\n"
         "  --count N, --seed N   how many layouts it draws (default: 2000), and which (1)\n"
         "  --tune[=SECONDS]      search for a faster RESTRIDE_TUNING (default: 240 s)\n"
         "  --peers[=LIST]        other libraries too: all that are installed, or of eigen, "
         "onednn,\n"
         "                        hptt, mlir, opencv, libyuv, libxsmm, numpy, torch and jax\n"
         "  --threads LIST        thread counts (default: 1 and all)\n"
         "  --isa NAME            cap restride at portable, avx2, avx512 or neon\n"
         "  --small-pages         ordinary pages, instead of huge ones\n"
         "  --misalign BYTES      start both buffers this far past a page boundary\n"
         "  --table               print only the final tables\n"
         "  --summary             print only their means and worst rows\n"
         "  --print-workloads     print the rows as they were read, and time nothing\n"
         "  --version\n"
         "\n"
         "Google Benchmark's flags work too, among them:\n"
         "  --benchmark_filter=REGEX       on names of the form GROUP/NAME/threads:N\n"
         "  --benchmark_list_tests\n"
         "  --benchmark_min_time=SECONDS   of restride's time in each row (default: " BENCH_MIN_TIME
         ")\n"
         "  --benchmark_repetitions=N\n"
         "  --benchmark_out=FILE.json\n"
         "  --benchmark_format=console|json|csv\n"
         "\n"
         "Examples: restride-bench --shape 1080,1920,3 --type u8 --permute 2,0,1\n"
         "          restride-bench --table --threads 1 --benchmark_filter=transpose");
}

static long parse_number(const char *option, const char *text, long least, long most)
{
    char *end;
    // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): getopt sets a required argument
    long value = strtol(text, &end, 10);

    if (end == text || *end || value < least || value > most)
        die("%s takes a number from %ld to %ld, not \"%s\"", option, least, most, text);
    return value;
}

static void add_thread_count(int threads)
{
#ifndef _OPENMP
    if (threads > 1)
        die("cannot run %d threads: this build has no OpenMP", threads);
#endif
    for (int i = 0; i < settings.thread_counts; i++)
        if (settings.threads[i] == threads)
            return;
    if (settings.thread_counts == MAX_THREAD_COUNTS)
        die("--threads takes at most %d counts", MAX_THREAD_COUNTS);
    settings.threads[settings.thread_counts++] = threads;
}

static int all_threads(void)
{
#ifdef _OPENMP
    return omp_get_max_threads() < MAX_THREADS ? omp_get_max_threads() : MAX_THREADS;
#else
    return 1;
#endif
}

static void parse_threads(char *list)
{
    for (const char *item; (item = strsep(&list, ","));) {
        add_thread_count(strcmp(item, "all") == 0
                             ? all_threads()
                             : (int)parse_number("--threads", item, 1, MAX_THREADS));
    }
}

static void parse_options(int argc, char **argv)
{
    static const struct option options[] = {
        {"workloads", required_argument, NULL, 'w'},
        {"suites", required_argument, NULL, 's'},
        {"peers", optional_argument, NULL, 'p'},
        {"threads", required_argument, NULL, 't'},
        {"isa", required_argument, NULL, 'i'},
        {"small-pages", no_argument, NULL, '4'},
        {"misalign", required_argument, NULL, 'm'},
        {"table", no_argument, NULL, 'T'},
        {"summary", no_argument, NULL, 'S'},
        {"print-workloads", no_argument, NULL, 'P'},
        {"version", no_argument, NULL, 'V'},
        {"count", required_argument, NULL, 'n'},
        {"seed", required_argument, NULL, 'r'},
        {"tune", optional_argument, NULL, 'u'},
        {"shape", required_argument, NULL, 'h'},
        {"type", required_argument, NULL, 'y'},
        {"slice", required_argument, NULL, 'l'},
        {"flip", required_argument, NULL, 'f'},
        {"permute", required_argument, NULL, 'e'},
        {"to", required_argument, NULL, 'o'},
        {NULL, 0, NULL, 0},
    };
    int option;

    while ((option = getopt_long(argc, argv, "", options, NULL)) != -1) {
        switch (option) {
        case 'h':
            settings.layout.shape = optarg;
            settings.tables_only = true;
            break;
        case 'y':
            settings.layout.type = optarg;
            break;
        case 'l':
            settings.layout.slice = optarg;
            break;
        case 'f':
            settings.layout.flip = optarg;
            break;
        case 'e':
            settings.layout.permute = optarg;
            break;
        case 'o':
            settings.layout.to = optarg;
            break;
        case 'w':
            settings.workloads = optarg;
            break;
        case 's':
            settings.suites = optarg;
            break;
        case 'p':
            settings.peers = optarg ? optarg : "all";
            break;
        case 't':
            parse_threads(optarg);
            break;
        case 'i':
            settings.isa = optarg;
            break;
        case '4':
            settings.small_pages = true;
            break;
        case 'm':
            settings.misalignment = (size_t)parse_number("--misalign", optarg, 0, 4095);
            break;
        case 'n':
            settings.count = (uint32_t)parse_number("--count", optarg, 1, 100000);
            break;
        case 'r':
            settings.seed = (uint32_t)parse_number("--seed", optarg, 0, INT32_MAX);
            break;
        case 'u':
            settings.tune_seconds = optarg ? (int)parse_number("--tune", optarg, 1, 86400) : 240;
            break;
        case 'T':
            settings.tables_only = true;
            break;
        case 'S':
            settings.tables_only = settings.means_only = true;
            break;
        case 'P':
            settings.print_workloads = true;
            break;
        case 'V':
            printf("restride-bench %s\n", restride_version());
            exit(EXIT_SUCCESS);
        default:
            die("see --help");
        }
    }
    if (optind < argc)
        die("unexpected argument \"%s\"; see --help", argv[optind]);
}

void settings_parse(int argc, char **argv)
{
    static char default_min_time[] = "--benchmark_min_time=" BENCH_MIN_TIME;
    static char **arguments; /* Google Benchmark keeps pointers into it */

    /* Our default goes first, so that the user's flag overrides it. */
    arguments = resize(NULL, (size_t)argc + 2, sizeof *arguments);
    arguments[0] = argv[0];
    arguments[1] = default_min_time;
    memcpy(arguments + 2, argv + 1, (size_t)argc * sizeof *argv);
    argc++;

    harness_initialize(&argc, arguments, print_help);
    parse_options(argc, arguments);
    if (settings.thread_counts == 0) {
        add_thread_count(1);
        add_thread_count(all_threads());
    }
}

static bool list_has(const char *list, const char *name, size_t length)
{
    for (;; list++) {
        size_t item = strcspn(list, ",");

        if (item == length && strncmp(list, name, length) == 0)
            return true;
        list += item;
        if (!*list)
            return false;
    }
}

bool list_selects(const char *list, const char *name)
{
    return list && (list_has(list, name, strlen(name)) || list_has(list, "all", 3));
}

void list_check(const char *list, const char *known, const char *what)
{
    for (;; list++) {
        size_t length = strcspn(list, ",");

        if (!list_has(known, list, length) && !list_has("all", list, length))
            die("no %s \"%.*s\": this build has %s", what, (int)length, list, known);
        list += length;
        if (!*list)
            return;
    }
}
