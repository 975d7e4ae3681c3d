// What a program sets up when it starts, and what it leaves until it is needed.
#include "core/formats/open_source.h"
#include "tests/core/cli/child.h"
#include "tests/core/matchers.h"
#include "tests/support/made.h"
#include "tests/support/reading.h"

namespace tg::test {
namespace {

void lowerSoftLimitOnOpenFiles(rlim_t most) {
    rlimit bounds{};
    getrlimit(RLIMIT_NOFILE, &bounds);
    bounds.rlim_cur = most;
    setrlimit(RLIMIT_NOFILE, &bounds);
}

TEST(Start, TheProgramRaisesTheLimitOnOpenFilesAndTheCoreDoesNot) {
    const Scratch scratch;
    const std::string file = npyFile(blockOf<int8_t>(DType::Int8, {1}, {7}));
    for (int number = 0; number < 200; ++number)
        scratch.write(fmt::format("{}.npy", number), file);
    const Outcome checked =
        Child({"check", scratch.path()}, [] { lowerSoftLimitOnOpenFiles(100); }).outcome();
    EXPECT_EQ(checked.status, 0) << checked.out << checked.err;

    const auto openInProcess = [&] {
        lowerSoftLimitOnOpenFiles(100);
        TestJob job;
        openSource(scratch.path("0.npy"), job);
        rlimit bounds{};
        getrlimit(RLIMIT_NOFILE, &bounds);
        if (bounds.rlim_cur != 100)
            fail(ErrorKind::Internal, "the limit became {}", bounds.rlim_cur);
    };
    const Outcome opened = Child(openInProcess).outcome();
    EXPECT_EQ(opened.status, 0) << opened.err;
}

} // namespace
} // namespace tg::test
