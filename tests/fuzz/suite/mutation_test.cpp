// Spoils every fixture, and the seeds of every target, in seeded ways. The result must be an Error or values:
// never a crash, a hang or a huge allocation. TENSORGLASS_MUTATIONS sets how many times each is spoilt. After
// a crash, the file that caused it is still in the temporary folder.
#include "core/formats/open_source.h"
#include "tests/fuzz/suite/allocations.h"
#include "tests/fuzz/targets/exploring.h"
#include "tests/fuzz/targets/targets.h"
#include "tests/support/files.h"
#include "tests/support/reading.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>

namespace tg::test {
namespace {

namespace fs = std::filesystem;

void mutate(std::string& bytes, Random& random) {
    if (bytes.empty())
        return;
    // Headers lie at one end or the other.
    const int64_t size = std::ssize(bytes);
    const int64_t distance =
        random.below(random.oneIn(3) ? size : std::min<int64_t>(size, 40 << random.below(6)));
    const size_t at = random.oneIn(2) ? distance : size - 1 - distance;
    const size_t run = std::min<size_t>(1 << random.below(4), bytes.size() - at);
    switch (random.below(8)) {
    case 0:
        bytes.resize(at);
        break;
    case 1:
        bytes.erase(at, run);
        break;
    case 2:
        bytes.replace(at, run, run, "\x00\x7f\x80\xff"[random.below(4)]);
        break;
    case 3:
        bytes.insert(std::min(bytes.find_first_of("0123456789", at), bytes.size()), random.between(1, 18),
                     '9');
        break;
    case 4:
        bytes.replace(at, run, bytes.substr(random.below(size), run));
        break;
    default:
        bytes[at] = static_cast<char>(bytes[at] ^ 1 << random.below(8));
    }
}

/// Each array that can still be read and claims to be whole, by name.
std::map<std::string, Block> survivors(const std::string& path, Runtime& runtime) {
    Job job(runtime);
    SourcePtr source;
    if (!fuzz::succeeds([&] { source = openSource(path, job); }))
        return {};
    return fuzz::explore(*source, {.arrays = 1000, .values = 1'000'000}, job);
}

/// The fixture itself, or the files in it if it is a folder.
std::vector<std::string> filesOf(const std::string& path) {
    if (!fs::is_directory(path))
        return {path};
    std::vector<std::string> files;
    for (const auto& entry : fs::recursive_directory_iterator(path)) {
        if (entry.is_regular_file())
            files.push_back(entry.path());
    }
    std::ranges::sort(files);
    return files;
}

int roundsOr(int usual) {
    const int asked = qEnvironmentVariableIntValue("TENSORGLASS_MUTATIONS");
    return asked > 0 ? asked : usual;
}

class Mutation : public testing::TestWithParam<std::string> {};

TEST_P(Mutation, GivesAnErrorOrValues) {
    const Scratch scratch;
    const std::string path = scratch.path(fs::path(GetParam()).filename());
    fs::copy(fixture(GetParam()), path, fs::copy_options::recursive);
    const std::vector<std::string> files = filesOf(path);
    Runtime runtime({.memory = 64 * MiB, .threads = 2});
    const std::map<std::string, Block> original = survivors(path, runtime);
    const bool hasChecksums =
        path.ends_with(".npz") || path.ends_with(".gz") || path.ends_with(".xz") || path.ends_with(".bz2");

    Random random(std::hash<std::string>()(GetParam()));
    for (int round = 0; round < roundsOr(60) && !files.empty(); ++round) {
        SCOPED_TRACE(fmt::format("{}, round {}", GetParam(), round));
        const std::string& file = files[random.below(std::ssize(files))];
        const std::string intact = readFile(file);
        std::string bytes = intact;
        for (int64_t times = random.oneIn(4) ? 3 : 1; times > 0; --times)
            mutate(bytes, random);
        fs::remove(file); // Some file systems flush a file that is truncated and rewritten.
        writeFile(file, bytes);

        alarm(120);
        for (const auto& [name, values] : survivors(path, runtime)) {
            if (hasChecksums && original.contains(name)) {
                ASSERT_EQ(differenceBetween(values, original.at(name)), "") << name;
            }
        }
        alarm(0);
        ASSERT_EQ(fuzz::takeRefusedAllocation(), 0U);
        fs::remove(file);
        writeFile(file, intact);
    }
}

INSTANTIATE_TEST_SUITE_P(Fixtures, Mutation, testing::ValuesIn(describedFixtures()));

class SeedMutation : public testing::TestWithParam<fuzz::Target> {};

TEST_P(SeedMutation, ShowsNoFault) {
    const Scratch scratch;
    const std::vector<std::string> seeds = GetParam().seeds();
    Random random(std::hash<std::string_view>()(GetParam().name));
    for (int round = 0; round < roundsOr(100); ++round) {
        std::string input = seeds[random.below(std::ssize(seeds))];
        for (int64_t times = random.between(1, 3); times > 0; --times)
            mutate(input, random);
        SCOPED_TRACE(testing::PrintToString(input.substr(0, 2000)));
        const std::string kept = scratch.write(std::string(GetParam().name), input);
        alarm(120);
        ASSERT_NO_THROW(GetParam().run(input));
        alarm(0);
        ASSERT_EQ(fuzz::takeRefusedAllocation(), 0U);
        fs::remove(kept);
    }
}

INSTANTIATE_TEST_SUITE_P(Targets, SeedMutation,
                         testing::ValuesIn(fuzz::targets().begin(), fuzz::targets().end()),
                         [](const testing::TestParamInfo<fuzz::Target>& each) {
                             std::string name(each.param.name);
                             std::ranges::replace(name, '-', '_');
                             return name;
                         });

} // namespace
} // namespace tg::test
