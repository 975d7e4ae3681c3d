#include "core/os/this_process.h"
#include "core/text/json_text.h"
#include "core/work/runtime.h"
#include "tests/bench/probe.h"

#include <QCoreApplication>

namespace tg::bench {
namespace {

std::map<std::string, Probe>& probes() {
    static std::map<std::string, Probe> all;
    return all;
}

void run(const std::vector<std::string>& words) {
    if (words.empty() || !probes().contains(words.front()))
        fail(ErrorKind::Usage, "the first argument must name a probe");
    Runtime runtime;
    Job job(runtime);
    Stopwatch stopwatch;
    const std::string answer = probes().at(words.front())({words.begin() + 1, words.end()}, stopwatch, job);
    fmt::print("{}\n", jsonObject({{"seconds", jsonNumber(stopwatch.seconds)},
                                   {"cpu_seconds", jsonNumber(stopwatch.cpuSeconds)},
                                   {"answer", answer}}));
}

} // namespace

RegisteredProbe::RegisteredProbe(const std::string& name, Probe probe) {
    probes().emplace(name, probe);
}

} // namespace tg::bench

int main(int argc, char** argv) {
    tg::os::configureProcess();
    const QCoreApplication application(argc, argv);
    const auto outcome = tg::capture([&] { tg::bench::run({argv + 1, argv + argc}); });
    if (!outcome)
        fmt::print(stderr, "bench-probe: {}\n", outcome.error().message());
    return outcome ? 0 : 2;
}
