#include "core/engine/pictures.h"
#include "core/formats/open_source.h"
#include "core/formats/support/table_listing.h"
#include "core/samples/curation/applying.h"
#include "core/samples/curation/edit_ledger.h"
#include "core/samples/samples.h"
#include "core/source/growing_source.h"
#include "tests/core/matchers.h"
#include "tests/support/columns.h"
#include "tests/support/files.h"
#include "tests/support/made.h"

#include <filesystem>
#include <thread>

namespace tg::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::Pair;
using enum ErrorKind;
namespace fs = std::filesystem;

/// Each sample has one value throughout.
Array flatImages(const std::vector<uint8_t>& shades) {
    std::vector<uint8_t> pixels;
    for (const uint8_t shade : shades)
        pixels.insert(pixels.end(), 4, shade);
    return numbersOf("images", DType::UInt8, pixels, {std::ssize(shades), 2, 2});
}

SourcePtr sourceOfShades(const std::vector<uint8_t>& shades) {
    return listedSource({.arrays = {flatImages(shades)}});
}

Array picturesAt(const std::vector<std::string_view>& paths, const std::vector<std::string_view>& files) {
    return picturesIn(std::make_shared<const Array>(stringsOf("pictures", files)),
                      std::make_shared<const Array>(stringsOf("paths", paths)));
}

Array labelsNamed(const std::vector<int64_t>& codes, Categories names) {
    Array labels = integersOf("labels", codes);
    labels.categories = std::make_shared<const Categories>(std::move(names));
    return labels;
}

void exclude(const SampleRef&, SampleEdit& edit) {
    edit.isExcluded = true;
}

class Ledgers : public testing::Test {
protected:
    Ledgers() { qputenv(editsFolderVariable, m_scratch.path("kept/edits").c_str()); }
    ~Ledgers() override { qunsetenv(editsFolderVariable); }

    EditLedger opened(const SourcePtr& source) {
        EditLedger ledger(m_location);
        ledger.attach(m_source = source, m_job);
        return ledger;
    }
    void change(EditLedger& ledger, const std::vector<int64_t>& indices,
                const EditLedger::Change& how = exclude, const std::string& array = "images") {
        std::vector<SampleRef> samples;
        for (const int64_t index : indices)
            samples.push_back({0, index});
        const SourcePtr source = ledger.state().source.lock();
        ledger.edit("A step", source, {source->require(array, m_job)}, samples, how, m_job);
    }
    void saveWithPrints(EditLedger& ledger) {
        EditLedger::PrintOrder order = ledger.lackingPrints();
        order.carryOut(m_job);
        ledger.takePrints(order);
        ledger.save(m_job);
    }
    /// Leaves a file in which these are excluded, and gives its path.
    std::string saveExcluded(const SourcePtr& source, const std::vector<int64_t>& indices,
                             const std::string& array = "images") {
        EditLedger ledger = opened(source);
        change(ledger, indices, exclude, array);
        saveWithPrints(ledger);
        return ledger.state().path;
    }
    static std::vector<int64_t> excluded(const EditLedger& ledger) {
        std::vector<int64_t> indices;
        for (const auto& [array, edits] : *ledger.state().edits) {
            for (const auto& [index, edit] : edits) {
                if (edit.isExcluded)
                    indices.push_back(index);
            }
        }
        return indices;
    }
    SourcePtr csv(const std::string& text) {
        m_location = m_scratch.write("rows.csv", text);
        return openSource(m_location, m_job);
    }

    Scratch m_scratch;
    TestJob m_job;
    Location m_location = "http://user:secret@127.0.0.1:1/data.npz?token=secret";
    SourcePtr m_source;
};

TEST_F(Ledgers, TheFileIsPrivateAndHasNoSecret) {
    EXPECT_FALSE(opened(sourceOfShades({1, 2})).state().hasFile);
    EXPECT_FALSE(fs::exists(m_scratch.path("kept")));
    const std::string path = saveExcluded(sourceOfShades({1, 2}), {1});
    EXPECT_THAT(path + readFile(path), Not(HasSubstr("secret")));
    EXPECT_EQ(fs::status(path).permissions(), fs::perms::owner_read | fs::perms::owner_write);
    EXPECT_EQ(fs::status(m_scratch.path("kept/edits")).permissions(), fs::perms::owner_all);
}

TEST_F(Ledgers, EditsFollowTheirSamples) {
    saveExcluded(sourceOfShades({1, 2, 3, 4}), {1, 3});
    EXPECT_THAT(excluded(opened(sourceOfShades({1, 2, 3, 4}))), ElementsAre(1, 3));
    EXPECT_THAT(excluded(opened(sourceOfShades({1, 2, 3, 4, 2, 5}))), ElementsAre(1, 3));
    EXPECT_THAT(excluded(opened(sourceOfShades({4, 3, 2, 1}))), ElementsAre(0, 2));
    // Which of two copies has it become?
    EXPECT_THAT(excluded(opened(sourceOfShades({2, 2, 3, 4}))), ElementsAre(3));
}

TEST_F(Ledgers, TheExclusionOfACopyNeverLandsOnTheOneThatWasKept) {
    saveExcluded(sourceOfShades({1, 7, 7, 4}), {1});
    EXPECT_THAT(excluded(opened(sourceOfShades({9, 7, 7, 4, 7}))), ElementsAre(1));
    for (const std::vector<uint8_t>& shades : {std::vector<uint8_t>{1, 7, 4}, {1, 7, 4, 5}, {7, 7, 4, 1}}) {
        const EditLedger ledger = opened(sourceOfShades(shades));
        EXPECT_THAT(excluded(ledger), IsEmpty());
        EXPECT_EQ(ledger.state().unplaced, 1);
    }
}

TEST_F(Ledgers, WhatCannotBePlacedOutlivesOtherEditsAndReturns) {
    saveExcluded(sourceOfShades({1, 2, 3}), {1});
    saveExcluded(sourceOfShades({1, 9, 3}), {2});
    saveExcluded(listedSource({.arrays = {integersOf("other", {5, 6})}}), {0}, "other");
    EditLedger ledger = opened(sourceOfShades({2, 1, 3}));
    EXPECT_THAT(excluded(ledger), ElementsAre(0, 2));
    EXPECT_EQ(ledger.state().unplaced, 1);
    EXPECT_THAT(ledger.state().whyUnplaced->message(), HasSubstr("no longer has the array 'other'"));
    ledger.discard("Discard", false);
    EXPECT_TRUE(ledger.state().edits->empty() && ledger.state().unplaced == 0);
    ledger.undo();
    EXPECT_THAT(excluded(ledger), ElementsAre(0, 2));
    EXPECT_EQ(ledger.state().unplaced, 1);
}

TEST_F(Ledgers, APictureIsKnownByItsPathAndBytesAndItsClassByName) {
    EditLedger first =
        opened(listedSource({.arrays = {picturesAt({"cat/a", "cat/b", "dog/c"}, {"x", "x", "y"}),
                                        labelsNamed({0, 0, 1}, {{0, "cat"}, {1, "dog"}})}}));
    change(
        first, {1},
        [](const SampleRef&, SampleEdit& edit) {
            edit.labels = {{"labels", "1"}};
        },
        "pictures");
    saveWithPrints(first);
    const EditLedger grown = opened(
        listedSource({.arrays = {picturesAt({"ant/z", "cat/a", "cat/b", "dog/c"}, {"x", "x", "x", "y"}),
                                 labelsNamed({0, 1, 1, 2}, {{0, "ant"}, {1, "cat"}, {2, "dog"}})}}));
    EXPECT_THAT(grown.state().edits->at("pictures"),
                ElementsAre(Pair(2, SampleEdit{.labels = {{"labels", "2"}}})));
    EXPECT_EQ(opened(listedSource({.arrays = {picturesAt({"cat/a", "dog/c"}, {"x", "y"})}})).state().unplaced,
              1);
    EXPECT_EQ(
        opened(listedSource({.arrays = {picturesAt({"cat/a", "cat/b"}, {"x", "new"})}})).state().unplaced, 1);
}

TEST_F(Ledgers, ATableMayGainRowsAndColumns) {
    saveExcluded(csv("a,b\n1,x\n2,\n2,z\n"), {1}, "table");
    EXPECT_THAT(excluded(opened(csv("new,b,a\n7,q,0.5\n7,x,1\n7,z,2\n7,,2\n"))), ElementsAre(3));
    EXPECT_THAT(opened(csv("a\n1\n2\n2\n")).state().whyUnplaced->message(), HasSubstr("the column 'b'"));
}

TEST_F(Ledgers, AnEditWithoutAPrintHoldsOnlyWhileTheSourceIsUntouched) {
    {
        EditLedger killed = opened(csv("a,b\n1,x\n2,y\n"));
        change(killed, {0}, exclude, "table");
        killed.save(m_job);
        EXPECT_THAT(readFile(killed.state().path), HasSubstr("[null]"));
    }
    EXPECT_THAT(excluded(opened(openSource(m_location, m_job))), ElementsAre(0));
    // The times of files advance in steps.
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    EXPECT_EQ(opened(csv("a,b\n2,y\n1,x\n")).state().unplaced, 1);
}

TEST_F(Ledgers, AnotherPathAndAMoveLeadToTheSameEdits) {
    saveExcluded(csv("a,b\n1,x\n2,y\n"), {1}, "table");
    const auto excludedAt = [&](const std::string& name) {
        return excluded(opened(openSource(m_location = m_scratch.path(name), m_job)));
    };
    fs::create_symlink(m_scratch.path("rows.csv"), m_scratch.path("link.csv"));
    EXPECT_THAT(excludedAt("link.csv"), ElementsAre(1));
    fs::create_directory(m_scratch.path("elsewhere"));
    fs::create_hard_link(m_scratch.path("rows.csv"), m_scratch.path("elsewhere/rows.csv"));
    EXPECT_THAT(excludedAt("elsewhere/rows.csv"), IsEmpty());
    fs::remove(m_scratch.path("rows.csv"));
    EXPECT_THAT(excludedAt("elsewhere/rows.csv"), ElementsAre(1));
}

TEST_F(Ledgers, EditsFollowEveryMove) {
    saveExcluded(csv("a,b\n1,x\n2,y\n"), {1}, "table");
    const auto movedTo = [&](const std::string& folder) {
        fs::create_directories(m_scratch.path(folder));
        const std::string path = m_scratch.path(folder + "rows.csv");
        fs::rename(m_location.text(), path);
        EditLedger ledger = opened(openSource(m_location = path, m_job));
        ledger.save(m_job);
        return ledger;
    };
    EditLedger stillOpen = movedTo("b/");
    EditLedger third = movedTo("c/");
    stillOpen.refresh(m_job);
    stillOpen.save(m_job);
    EXPECT_THAT(excluded(third), ElementsAre(1));
    change(third, {0}, exclude, "table");
    saveWithPrints(third);
    EditLedger back = movedTo("");
    EXPECT_THAT(excluded(back), ElementsAre(0, 1));
    back.discard("Discard", false);
    back.save(m_job);
    EditLedger cleared = movedTo("b/");
    EXPECT_THAT(excluded(cleared), IsEmpty());
    change(cleared, {0}, exclude, "table");
    saveWithPrints(cleared);
    EXPECT_THAT(excluded(movedTo("d/")), ElementsAre(0));
    // It was a copy after all.
    fs::create_hard_link(m_location.text(), m_scratch.path("b/rows.csv"));
    EXPECT_THAT(excluded(opened(openSource(m_location = m_scratch.path("b/rows.csv"), m_job))),
                ElementsAre(0));
}

TEST_F(Ledgers, ArraysOfTheSameRowsShareTheirEdits) {
    const SourcePtr source =
        listedSource(tableListing("made", 3, {flatImages({1, 2, 3}), integersOf("n", {4, 5, 6})}));
    EditLedger one = opened(source);
    EditLedger other = opened(source);
    change(one, {0}, exclude, "table");
    change(other, {0}, [](const SampleRef&, SampleEdit& edit) { edit.tags = {"odd"}; });
    saveWithPrints(one);
    saveWithPrints(other);
    EditLedger later = opened(source);
    const auto editsIn = [&](const char* array) {
        return editsOf(*later.state().edits, {"", source->require(array, m_job)});
    };
    EXPECT_THAT(editsIn("table"), ElementsAre(Pair(0, SampleEdit{.isExcluded = true, .tags = {"odd"}})));
    EXPECT_EQ(editsIn("images"), editsIn("table"));
    change(
        later, {0}, [](const SampleRef&, SampleEdit& edit) { edit = {}; }, "table");
    EXPECT_THAT(editsIn("images"), IsEmpty());
}

TEST_F(Ledgers, SplitsOfOneLengthKeepTheirOwnEdits) {
    Listing listing;
    for (const char* name : {"x_query", "x_gallery", "emb_train", "emb_test", "weights"}) {
        listing.arrays.push_back(flatImages({1, 2}));
        listing.arrays.back().name = name;
    }
    EditLedger ledger = opened(listedSource(listing));
    for (const char* name : {"x_query", "emb_train"})
        change(ledger, {0}, exclude, name);
    for (const char* name : {"x_gallery", "emb_test", "weights"})
        EXPECT_THAT(editsOf(*ledger.state().edits, {"", m_source->require(name, m_job)}), IsEmpty()) << name;
}

TEST_F(Ledgers, TwoWritersKeepEachOthersEdits) {
    saveExcluded(sourceOfShades({1, 2, 3, 4}), {0});
    EditLedger one = opened(sourceOfShades({1, 2, 3, 4}));
    EditLedger other = opened(sourceOfShades({1, 2, 3, 4}));
    change(one, {1, 2});
    change(other, {0, 1}, [](const SampleRef&, SampleEdit& edit) { edit = {.tags = {"odd"}}; });
    saveWithPrints(one);
    saveWithPrints(other);
    EXPECT_THAT(excluded(other), ElementsAre(1, 2));
    one.undo();
    one.save(m_job);
    const SampleEdit tagged{.tags = {"odd"}};
    EXPECT_THAT(opened(m_source).state().edits->at("images"), ElementsAre(Pair(0, tagged), Pair(1, tagged)));
}

TEST_F(Ledgers, WritersThatRaceLoseNothing) {
    const SourcePtr source = listedSource({.arrays = {integersOf("images", allSamples(24))}});
    const auto write = [&](int64_t first) {
        EditLedger ledger(m_location);
        ledger.attach(source, m_job);
        for (int64_t index = first; index < 24; index += 2) {
            change(ledger, {index});
            saveWithPrints(ledger);
        }
    };
    std::thread other(write, 1);
    write(0);
    other.join();
    EXPECT_EQ(excluded(opened(source)), allSamples(24));
}

TEST_F(Ledgers, AFileThatCannotBeReadIsNeverOverwritten) {
    const std::string path = saveExcluded(sourceOfShades({1, 2}), {1});
    const std::string good = readFile(path);
    for (const auto& [text, words] : std::vector<std::pair<std::string, std::string>>{
             {good.substr(0, good.size() / 2), "JSON"},
             {"", "JSON"},
             {replaced(good, R"("version": 1)", R"("version": 2)"), "it has version 2"},
             {replaced(good, "[1]", "[2]"), "sample 2 of 2"},
             {replaced(good, "[1]", "[0,1]"), "differ in number"},
             {replaced(good, R"(": [")", R"(": ["f)"), "hexadecimal"}}) {
        writeFile(path, good);
        EditLedger earlier = opened(sourceOfShades({1, 2}));
        change(earlier, {0});
        writeFile(path, text);
        EXPECT_THAT(errorOf([&] { earlier.save(m_job); }).message(), HasSubstr(words));
        EditLedger later = opened(m_source);
        EXPECT_THAT(errorOf([&] { change(later, {0}); }).message(), HasSubstr(words));
        EXPECT_EQ(readFile(path), text);
        fs::remove(path);
        saveWithPrints(earlier);
        EXPECT_THAT(excluded(opened(m_source)), ElementsAre(0, 1));
    }
}

TEST_F(Ledgers, IndicesThatAreNotFinalAreRefused) {
    const SourcePtr whole = sourceOfShades({0, 1, 2});
    const auto grow = [&](Job&) { return Growth(whole); };
    EditLedger ledger = opened(growingSource({.arrays = {flatImages({1, 2})}}, grow));
    const ArrayPtr early = m_source->require("images", m_job);
    const auto edit = [&](const SourcePtr& source, const ArrayPtr& array) {
        return errorOf([&] { ledger.edit("", source, {array}, {SampleRef{0, 0}}, exclude, m_job); });
    };
    EXPECT_THAT(edit(m_source, early), isError(Usage, "listed"));
    m_source->index(m_job);
    EXPECT_THAT(edit(m_source, early), isError(Usage, "listed"));
    EXPECT_THAT(edit(m_source, std::make_shared<const Array>(flatImages({1}))), isError(Usage, "shape"));
    EXPECT_THAT(edit(whole, early), isError(Changed));
    change(ledger, {1});
    saveWithPrints(ledger);
    EXPECT_THAT(excluded(opened(growingSource({.arrays = {flatImages({1, 2})}}, grow))), ElementsAre(1));
}

TEST_F(Ledgers, AFileOfVersion1StillFindsItsSamples) {
    Listing listing = tableListing(
        "made", 3, {lacking(integersOf("n", {5, 0, INT64_MAX}), {1, 0, 1}), stringsOf("s", {"a", "b", "c"})});
    listing.arrays.push_back(flatImages({7, 8, 7}));
    listing.arrays.push_back(labelsNamed({0, 0, 1}, {{0, "cat"}, {1, "dog"}}));
    listing.arrays.push_back(picturesAt({"a.png", "b.png"}, {"x", "y"}));
    const SourcePtr source = listedSource(listing);
    const SampleEdit out{.isExcluded = true};
    const SampleEdit tagged{.tags = {"dark", "été"}};
    const Edits expected{{"images", {{1, SampleEdit{.labels = {{"labels", "1"}}}}, {2, out}}},
                         {"pictures", {{1, tagged}}},
                         {"table", {{1, out}, {2, SampleEdit{.labels = {{"n", "7"}, {"s", "\xff"}}}}}}};
    const std::string path = opened(source).state().path;
    fs::create_directories(fs::path(path).parent_path());
    writeFile(path, readFile(fixture("edits/version-1.json")));
    const EditLedger::State state = opened(source).state();
    EXPECT_EQ(*state.edits, expected);
    EXPECT_EQ(state.unplaced, 0);
}

} // namespace
} // namespace tg::test
