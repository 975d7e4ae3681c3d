// What a program sets up when it starts, and what it leaves until it is needed.
#include "core/formats/open_source.h"
#include "core/os/shared_library.h"
#include "tests/core/cli/child.h"
#include "tests/core/matchers.h"
#include "tests/support/cli.h"
#include "tests/support/made.h"
#include "tests/support/reading.h"

#include <hwy/targets.h>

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

TEST(Start, LoadsNoneOfTheSlowLibraries) {
    const std::string loaded = runCli({"--version"}, {"LD_TRACE_LOADED_OBJECTS=1"}).out;
    EXPECT_THAT(loaded, testing::HasSubstr("libQt6Core"));
    for (const char* slow : {"libQt6Gui", "libQt6Network", "libarchive", "libblosc", "libcurl", "libhwy",
                             "libisal", "libpng", "libzip"})
        EXPECT_THAT(loaded, testing::Not(testing::HasSubstr(slow)));
}

TEST(Start, ALibraryThatCannotBeLoadedIsNamedAndSpoilsNothingElse) {
    const Scratch scratch;
    for (const char* name : {"libzip.so.4", "libzip.so.5"})
        scratch.write(name, "not a library");
    const Words environment{"LD_LIBRARY_PATH=" + scratch.path()};
    const CliResult zip = runCli({"ls", fixture("npz/stored.npz")}, environment);
    EXPECT_EQ(zip.status, 2);
    EXPECT_THAT(zip.err, testing::HasSubstr("reading a zip archive needs the library libzip.so."));
    EXPECT_EQ(runCli({"ls", fixture("hpt/multichunk.hpt")}, environment).status, 0);
}

TEST(Start, AFunctionThatALibraryLacksIsNamed) {
    os::SharedLibrary library("libm.so.6", "counting");
    EXPECT_EQ(os::LazyFunction<double(double)>(library, "floor")(2.5), 2);
    EXPECT_THAT(errorOf([&] { os::LazyFunction<void()>(library, "absent")(); }),
                isError(ErrorKind::Io, "counting needs a version of the library libm.so.6 that has absent"));
}

TEST(Start, FindsTheInstructionSetsThatHighwayWould) {
    os::SharedLibrary highway("libhwy.so.1", "this test");
    const os::LazyFunction<int64_t()> theirs(highway, "_ZN3hwy16SupportedTargetsEv");
    constexpr int64_t vectorTargets = HWY_SSSE3 | HWY_SSE4 | HWY_AVX2 | HWY_AVX3;
    EXPECT_EQ(hwy::SupportedTargets() & vectorTargets, theirs() & vectorTargets);
}

} // namespace
} // namespace tg::test
