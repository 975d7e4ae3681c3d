#pragma once

#include "core/base/limits.h"

#include <gtest/gtest.h>
#include <sys/resource.h>

#include <ctime>
#include <fstream>

namespace tg::test {

/// While it lives, this process can take only `bytes` more memory, and fails the test if it works for long.
class Caps {
public:
    explicit Caps(int64_t bytes = 256 * MiB) {
        std::ifstream status("/proc/self/status");
        for (std::string word; status >> word && word != "VmData:";) {
        }
        int64_t taken = 0;
        status >> taken;
        getrlimit(RLIMIT_DATA, &m_before);
        // A sanitizer maps terabytes, and dies where an allocation fails.
        m_isSanitized = taken * KiB > 64 * GiB;
        const rlimit capped{std::min<rlim_t>(taken * KiB + bytes, m_before.rlim_cur), m_before.rlim_max};
        EXPECT_TRUE(m_isSanitized || setrlimit(RLIMIT_DATA, &capped) == 0);
    }
    ~Caps() {
        setrlimit(RLIMIT_DATA, &m_before);
        EXPECT_LT((std::clock() - m_began) / CLOCKS_PER_SEC, m_isSanitized ? 300 : 30) << "seconds of work";
    }
    Caps(const Caps&) = delete;
    Caps& operator=(const Caps&) = delete;

private:
    rlimit m_before{};
    bool m_isSanitized = false;
    std::clock_t m_began = std::clock();
};

} // namespace tg::test
