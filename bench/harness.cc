#include "bench/harness.h"

#include <benchmark/benchmark.h>

struct harness_state {
    benchmark::State &state;
};

namespace
{
struct QuietReporter : benchmark::BenchmarkReporter {
    bool ReportContext(const Context &) override
    {
        return true;
    }
    void ReportRuns(const std::vector<Run> &) override
    {
    }
};
} // namespace

void harness_initialize(int *argc, char **argv, void (*print_help)(void))
{
    benchmark::Initialize(argc, argv, print_help);
}

void harness_add_context(const char *key, const char *value)
{
    benchmark::AddCustomContext(key, value);
}

void harness_register(const char *name, void (*run)(harness_state *, void *), void *context)
{
    auto body = [=](benchmark::State &state) {
        harness_state wrapped{state};
        run(&wrapped, context);
    };
    /* NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the registry owns it. */
    benchmark::RegisterBenchmark(name, body)->UseManualTime()->Unit(benchmark::kMicrosecond);
}

bool harness_run(bool quiet)
{
    QuietReporter reporter;
    size_t matched = benchmark::RunSpecifiedBenchmarks(quiet ? &reporter : nullptr);

    benchmark::Shutdown();
    return matched > 0;
}

bool harness_prints_text(void)
{
    return dynamic_cast<benchmark::ConsoleReporter *>(benchmark::CreateDefaultDisplayReporter());
}

int64_t harness_iterations(const harness_state *state)
{
    return static_cast<int64_t>(state->state.max_iterations);
}

bool harness_keep_running(harness_state *state, int64_t iterations)
{
    return state->state.KeepRunningBatch(iterations);
}

void harness_add_time(harness_state *state, double seconds)
{
    state->state.SetIterationTime(seconds);
}

void harness_set_counter(harness_state *state, const char *name, double value)
{
    state->state.counters[name] = value;
}

void harness_set_label(harness_state *state, const char *label)
{
    state->state.SetLabel(label);
}

void harness_fail(harness_state *state, const char *message)
{
    state->state.SkipWithError(message);
}
