#include <benchmark/benchmark.h>

extern "C" {
#include "bench/harness.h"
}

static benchmark::BenchmarkReporter *display;
static benchmark::State *state;

struct QuietReporter : benchmark::BenchmarkReporter {
    bool ReportContext(const Context &) override
    {
        return true;
    }
    void ReportRuns(const std::vector<Run> &) override
    {
    }
};

bool harness_initialize(int *argc, char ***argv, void (*print_help)(void))
{
    static char default_min_time[] = "--benchmark_min_time=" BENCH_MIN_TIME;
    static std::vector<char *> arguments(*argv, *argv + *argc + 1);

    /* Our default goes first, so that the user's flag overrides it. */
    arguments.insert(arguments.begin() + 1, default_min_time);
    benchmark::Initialize(&++*argc, *argv = arguments.data(), print_help);
    display = benchmark::CreateDefaultDisplayReporter();
    return dynamic_cast<benchmark::ConsoleReporter *>(display);
}

void harness_add_context(const char *key, const char *value)
{
    benchmark::AddCustomContext(key, value);
}

void harness_register(const char *name, void (*run)(void *), void *context)
{
    auto body = [=](benchmark::State &running) {
        state = &running;
        run(context);
    };
    /* NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the registry owns it. */
    benchmark::RegisterBenchmark(name, body)->UseManualTime()->Unit(benchmark::kMicrosecond);
}

bool harness_run(bool quiet)
{
    QuietReporter silence;
    const size_t matched = benchmark::RunSpecifiedBenchmarks(quiet ? &silence : display);

    benchmark::Shutdown();
    return matched > 0;
}

int64_t harness_iterations(void)
{
    return static_cast<int64_t>(state->max_iterations);
}

bool harness_keep_running(int64_t iterations)
{
    return state->KeepRunningBatch(iterations);
}

void harness_add_time(double seconds)
{
    state->SetIterationTime(seconds);
}

void harness_set_counter(const char *name, double value)
{
    state->counters[name] = value;
}

void harness_set_label(const char *label)
{
    state->SetLabel(label);
}

void harness_fail(const char *message)
{
    state->SkipWithError(message);
}
