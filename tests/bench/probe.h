#pragma once

#include "core/array/array.h"

#include <chrono>
#include <ctime>

// bench-probe times work that the command line cannot show alone: bench-probe NAME ARGUMENT...
namespace tg::bench {

class Stopwatch {
public:
    /// Runs `work`, and adds what it took to the totals.
    template <typename Work> auto time(Work&& work) {
        const auto began = std::chrono::steady_clock::now();
        const std::clock_t cpuBegan = std::clock();
        auto result = work();
        seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
        cpuSeconds += static_cast<double>(std::clock() - cpuBegan) / CLOCKS_PER_SEC;
        return result;
    }

    double seconds = 0;
    double cpuSeconds = 0;
};

/// Gives its answer as JSON, for the benchmark to compare with the peer's.
using Probe = std::string (*)(const std::vector<std::string>& arguments, Stopwatch& stopwatch, Job& job);

/// One at namespace scope adds a subcommand.
struct RegisteredProbe {
    RegisteredProbe(const std::string& name, Probe probe);
};

} // namespace tg::bench
