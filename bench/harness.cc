#include "bench/harness.h"

#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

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

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
/* The stock reporter takes its columns from the first runs that it gets, and our rows differ in
 * their contenders. So it gets them all at the end. */
struct CsvReporter : benchmark::CSVReporter {
    std::vector<Run> all;

    void ReportRuns(const std::vector<Run> &runs) override
    {
        all.insert(all.end(), runs.begin(), runs.end());
    }
    void Finalize() override
    {
        /* A spreadsheet would take such a name for a formula, in quotes or not. */
        for (Run &run : all)
            if (std::strspn(run.run_name.function_name.c_str(), "=+-@") > 0)
                run.run_name.function_name.insert(0, 1, '\'');
        CSVReporter::ReportRuns(all);
    }
};
#pragma GCC diagnostic pop

/* Google Benchmark does not say what its flags were set to. */
std::string flag_value(char **argv, const std::string &prefix, const char *variable)
{
    const char *value = std::getenv(variable);

    for (; *argv; argv++)
        if (std::strncmp(*argv, prefix.c_str(), prefix.size()) == 0)
            value = *argv + prefix.size();
    return value ? value : "";
}

bool prints_text, prints_csv, writes_csv;
} // namespace

void harness_initialize(int *argc, char **argv, void (*print_help)(void))
{
    std::string format = flag_value(argv, "--benchmark_format=", "BENCHMARK_FORMAT");

    prints_csv = format == "csv";
    prints_text = !prints_csv && format != "json";
    writes_csv = flag_value(argv, "--benchmark_out_format=", "BENCHMARK_OUT_FORMAT") == "csv" &&
                 !flag_value(argv, "--benchmark_out=", "BENCHMARK_OUT").empty();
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
    QuietReporter silence;
    CsvReporter printed, written;
    benchmark::BenchmarkReporter *display = prints_csv ? &printed : nullptr;
    size_t matched = benchmark::RunSpecifiedBenchmarks(quiet ? &silence : display,
                                                       writes_csv ? &written : nullptr);

    benchmark::Shutdown();
    return matched > 0;
}

bool harness_prints_text(void)
{
    return prints_text;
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
