// Every fixture is changed on disk while it is open. Each array then gives its old values whole, or says so.
#include "core/analysis/scan/check.h"
#include "core/engine/slicer.h"
#include "core/formats/open_source.h"
#include "tests/core/matchers.h"
#include "tests/support/files.h"

#include <filesystem>
#include <set>
#include <thread>

namespace tg::test {
namespace {

namespace fs = std::filesystem;

enum class Change { Cut, Rewritten, Replaced, FolderSwapped, Deleted, AllDeleted };

const auto longAgo = fs::file_time_type::clock::now() - std::chrono::hours(24);

std::vector<fs::path> filesIn(const fs::path& folder) {
    std::vector<fs::path> files;
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
        if (entry.is_regular_file())
            files.push_back(entry.path());
    }
    return files;
}

/// A file system's clock moves in ticks, within which it cannot tell before from after.
void awaitTick(const Scratch& scratch) {
    const auto now = fs::file_time_type::clock::now();
    while (fs::last_write_time(scratch.write("clock", "tick")) <= now)
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

/// What replaces a file is older than it, as after `mv`.
void apply(Change change, const fs::path& folder) {
    if (change == Change::AllDeleted)
        return static_cast<void>(fs::remove_all(folder));
    if (change == Change::FolderSwapped) {
        fs::rename(folder, folder.string() + "-old");
        return fs::rename(folder.string() + "-other", folder);
    }
    for (const fs::path& file : filesIn(folder)) {
        const fs::path other = fs::path(folder.string() + "-other") / file.lexically_relative(folder);
        const bool describesOthers = file.extension() == ".json" || file.filename().string().starts_with('.');
        if (change == Change::Cut)
            fs::resize_file(file, fs::file_size(file) / 2);
        else if (change == Change::Rewritten)
            writeFile(file, readFile(other));
        else if (change == Change::Replaced)
            fs::rename(other, file);
        else if (!describesOthers)
            fs::remove(file);
    }
}

using Values = std::map<std::string, Block>;

Block allOf(const Array& array, Job& job) {
    return readBox(array, wholeBox(array.shape), job);
}

/// Of the arrays that can be read whole. None if the fixture is one that does not open.
Values valuesOf(const std::string& location) {
    Values values;
    TestJob job;
    capture([&] {
        for (const ArrayPtr& array : openSource(location, job)->allArrays(job)) {
            if (!array->problem() && elementCount(array->shape) < 1'000'000)
                capture([&] { values.emplace(array->name, allOf(*array, job)); });
        }
    });
    return values;
}

class ChangedWhileOpen : public testing::TestWithParam<std::string> {
protected:
    ChangedWhileOpen() {
        for (const std::string& name : describedFixtures()) {
            if (Values values = name.starts_with(GetParam() + "/") ? valuesOf(fixture(name)) : Values();
                !values.empty())
                m_expected[name] = std::move(values);
        }
    }

    /// Beside the copy lies another, whose files have the same sizes and other bytes.
    fs::path copyFixtures(const Scratch& scratch) const {
        for (const fs::path& file : filesIn(fixture(GetParam()))) {
            const std::string name = file.lexically_relative(fixture(GetParam()));
            std::string bytes = readFile(file);
            if (name.ends_with(".expected.json"))
                continue;
            fs::last_write_time(scratch.write(GetParam() + "/" + name, bytes), longAgo);
            if (!bytes.empty())
                bytes.back() ^= 1;
            fs::last_write_time(scratch.write(GetParam() + "-other/" + name, bytes),
                                longAgo - std::chrono::hours(1));
        }
        return scratch.path(GetParam());
    }

    void check(Change change, bool isPartlyRead) {
        SCOPED_TRACE(fmt::format("change {}, partly read: {}", static_cast<int>(change), isPartlyRead));
        const Scratch scratch;
        const fs::path folder = copyFixtures(scratch);
        TestJob job({.threads = 2}, Priority::OnScreen);
        std::map<std::string, SourcePtr> sources;
        for (const auto& [name, values] : m_expected) {
            sources[name] = openSource(scratch.path(name), job);
            for (const auto& [arrayName, block] : isPartlyRead ? values : Values()) {
                if (block.count() > 0)
                    readBox(*sources[name]->require(arrayName, job), Box(block.shape.size(), Range::all(1)),
                            job);
            }
        }
        awaitTick(scratch);
        apply(change, folder);
        for (const auto& [name, source] : sources)
            expectOldOrChanged(name, *source, job);
    }

    void expectOldOrChanged(const std::string& name, const Source& source, Job& job) {
        for (const auto& array : m_expected[name]) {
            SCOPED_TRACE(name + ": " + array.first);
            const auto values = capture([&] { return allOf(*source.require(array.first, job), job); });
            m_errors += values ? 0 : 1;
            if (values)
                EXPECT_EQ(differenceBetween(*values, array.second), "");
            else
                EXPECT_THAT(values.error(), testing::AnyOf(isError(ErrorKind::Changed, "was open"),
                                                           isError(ErrorKind::Damaged, "which is missing")));
        }
    }

    std::map<std::string, Values> m_expected;
    int m_errors = 0;
};

TEST_P(ChangedWhileOpen, GivesTheOldValuesOrSaysWhatHappened) {
    using enum Change;
    for (const Change change : {Cut, AllDeleted})
        check(change, false);
    for (const Change change : {Rewritten, Replaced, FolderSwapped})
        check(change, true);
    check(Deleted, false);
    // Small object arrays are read whole when they are opened.
    EXPECT_EQ(m_errors > 0, GetParam() != "objects");
}

std::set<std::string> fixtureFolders() {
    std::set<std::string> folders;
    for (const std::string& name : describedFixtures())
        folders.insert(name.substr(0, name.find('/')));
    return folders;
}

INSTANTIATE_TEST_SUITE_P(Fixtures, ChangedWhileOpen, testing::ValuesIn(fixtureFolders()),
                         [](const auto& folder) { return folder.param; });

TEST(Checking, DoesNotTakeAChangeForDamage) {
    const Scratch scratch;
    const std::string path = scratch.write("cut.npy", readFile(fixture("npy/uint16.npy")));
    TestJob job;
    const SourcePtr source = openSource(path, job);
    fs::resize_file(path, 130);
    const CheckReport report = checkSource(*source, job);
    EXPECT_TRUE(report.damaged.empty());
    ASSERT_EQ(report.unchecked.size(), 1);
    EXPECT_THAT(report.unchecked[0].error, isError(ErrorKind::Changed, "to 130 bytes while it was open"));
}

} // namespace
} // namespace tg::test
