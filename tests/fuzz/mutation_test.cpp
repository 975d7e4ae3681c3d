// Spoils every fixture in seeded ways. The result must be an Error or values: never a crash, a hang or
// a huge allocation. TENSORGLASS_MUTATIONS sets how many times each is spoilt. After a crash, the file
// that caused it is still in the temporary folder.
#include "core/engine/tiles.h"
#include "core/formats/open_source.h"
#include "tests/support/files.h"
#include "tests/support/reading.h"

#include <QCoreApplication>
#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>

namespace {
std::atomic<size_t> refusedAllocation{0};
}

// Not inlined, or the compiler would take free() for the wrong partner of new.
[[gnu::noinline]] void* operator new(size_t size) {
    if (size > 256 * tg::MiB)
        refusedAllocation = size;
    else if (void* memory = std::malloc(size))
        return memory;
    throw std::bad_alloc();
}
void* operator new[](size_t size) {
    return operator new(size);
}
[[gnu::noinline]] void operator delete(void* memory) noexcept {
    std::free(memory);
}
void operator delete(void* memory, size_t) noexcept {
    operator delete(memory);
}
void operator delete[](void* memory) noexcept {
    operator delete(memory);
}
void operator delete[](void* memory, size_t) noexcept {
    operator delete(memory);
}

/// What the forms of new that are not replaced allocate is freed by the delete above.
extern "C" const char* __asan_default_options() {
    return "alloc_dealloc_mismatch=0";
}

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

template <typename Work> auto tolerating(Work&& work) {
    auto outcome = attempt(work);
    EXPECT_TRUE(outcome || outcome.error().kind() != ErrorKind::Internal) << outcome.error().message();
    return outcome;
}

/// A valid header may describe far more values than anyone would wait for, as a sparse array's does.
Box corner(const Shape& shape) {
    Box box = wholeBox(shape);
    for (size_t axis = 0; axis < box.size() && elementCount(shapeOf(box)) > 1'000'000; ++axis)
        box[axis].count = std::min<int64_t>(box[axis].count, 1);
    return box;
}

/// Each array that can still be read and claims to be whole, by name.
std::map<std::string, Block> survivors(const std::string& path, Runtime& runtime) {
    std::map<std::string, Block> found;
    Job job(runtime);
    tolerating([&] {
        const SourcePtr source = openSource(path, job);
        source->problems(job);
        source->children("", 0, 100, job);
        for (const ArrayPtr& array : source->allArrays(job)) {
            tolerating([&] {
                const Box box = corner(array->shape);
                Block block = readBox(*array, box, job);
                forEachTile(*array, box, TileOrder::Unplaced, job, [](const Tile&) {});
                // A cut file of records gives a shorter array, which says that it lacks some.
                if (array->omission.empty())
                    found[array->name] = std::move(block);
            });
        }
    });
    return found;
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

    const int asked = qEnvironmentVariableIntValue("TENSORGLASS_MUTATIONS");
    Random random(std::hash<std::string>()(GetParam()));
    for (int round = 0; round < (asked > 0 ? asked : 60) && !files.empty(); ++round) {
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
        ASSERT_EQ(refusedAllocation.exchange(0), 0U);
        fs::remove(file);
        writeFile(file, intact);
    }
}

INSTANTIATE_TEST_SUITE_P(Fixtures, Mutation, testing::ValuesIn(describedFixtures()));

} // namespace
} // namespace tg::test

int main(int argc, char** argv) {
    testing::InitGoogleTest(&argc, argv);
    const QCoreApplication application(argc, argv);
    return RUN_ALL_TESTS();
}
