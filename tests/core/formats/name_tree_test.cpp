#include "core/source/lazy_listing.h"
#include "tests/core/matchers.h"
#include "tests/support/cli.h"
#include "tests/support/files.h"
#include "tests/support/made.h"

namespace tg::test {
namespace {

using testing::HasSubstr;

Listing listingOf(const std::vector<std::string>& names) {
    Listing listing;
    for (const std::string& name : names)
        listing.arrays.push_back(*arrayOf(name, Block::allocate(DType::Float32, {2, 3})));
    return listing;
}

/// "a(b c) d"
std::string outline(const Source& source, const std::string& group = {}) {
    TestJob job;
    std::string text;
    for (const Entry& entry : source.children(group, 0, 100, job).entries)
        text += (text.empty() ? "" : " ") + entry.label +
                (!entry.isGroup() ? "" : "(" + outline(source, entry.name) + ")");
    return text;
}

std::string outline(const std::vector<std::string>& names) {
    return outline(*listedSource(listingOf(names)));
}

TEST(NameTree, GroupsDottedNamesAndListsThemInNaturalOrder) {
    const std::vector<std::string> names{"model.layers.10.w", "model.layers.10.b", "model.layers.2.w",
                                         "model.layers.2.b",  "model.layers.3.w",  "head.w"};
    const SourcePtr source = listedSource(listingOf(names));
    EXPECT_EQ(outline(*source), "head.w model.layers(2(b w) 3.w 10(b w))");
    TestJob job;
    for (size_t place = 0; const size_t given : {5, 3, 2, 4, 1, 0})
        EXPECT_EQ(source->allArrays(job)[place++]->name, names[given]);
    EXPECT_EQ(source->search(".W", 9, job).entries[1].name, "model.layers.2.w");

    const Entry layers = source->children("", 1, 1, job).entries.at(0);
    EXPECT_EQ(layers.name, "model.layers");
    EXPECT_EQ(layers.totals, (Totals{5, 30, 120}));
    EXPECT_EQ(source->totalsOf("model.layers.2", job), (Totals{2, 12, 48}));
    EXPECT_EQ(source->totalsOf("", job), (Totals{6, 36, 144}));
}

TEST(NameTree, LeavesNumbersAndFileNamesWhole) {
    EXPECT_EQ(outline({"lr_0.001", "lr_0.01", "v1.2", "v1.10"}), "lr_0.001 lr_0.01 v1.2 v1.10");
    EXPECT_EQ(outline({"lr_0.1.loss", "lr_0.1.gain", "lr_0.5.loss"}), "lr_0.1(gain loss) lr_0.5.loss");
    EXPECT_EQ(outline({"a.idx", "a.idx.gz", "a.b.npz/x", "a.c.npz/x"}),
              "a.idx a.idx.gz a.b.npz(x) a.c.npz(x)");
    EXPECT_EQ(outline({"a..b", "a..c", ".x", ".y", "z.", ""}), "a..b a..c .x .y z. ");
    EXPECT_EQ(outline({"layer1.0.w", "layer1.0.b", "layer1.1.w"}), "layer1(0(b w) 1.w)");
}

TEST(NameTree, SlashesComeFirstAndPlainNamesKeepTheirOrder) {
    EXPECT_EQ(outline({"train/x", "test/x"}), "train(x) test(x)");
    EXPECT_EQ(outline({"state/10/m", "state/9/m"}), "state(9(m) 10(m))");
    EXPECT_EQ(outline({"a/x", "a.y", "a.z"}), "a(x) a.y a.z");
    EXPECT_EQ(outline({"s/a", "s/a.y", "s/a.z"}), "s(a a(y z))");
}

TEST(NameTree, ShowsTablesAndGroupsThatHoldOnlyAttributes) {
    Listing listing = listingOf({"rows/z1", "rows/p.x", "rows/p.y"});
    listing.tables = {std::make_shared<Array>(
        tableOf({.name = "rows", .shape = {2}}, {std::make_shared<Array>(listing.arrays[0])}))};
    listing.groupAttributes["config/adam"] = {{"lr", "0.1"}};
    const SourcePtr source = listedSource(listing);
    EXPECT_EQ(outline(*source), "rows(z1 p.x p.y) config(adam())");
    TestJob job;
    EXPECT_EQ(source->children("", 0, 1, job).entries.at(0).array, listing.tables[0]);
}

TEST(NameTree, DescribesOnlyTheArraysThatAreWantedOfVeryMany) {
    std::vector<std::string> names;
    for (int i = 30'000; i-- > 0;)
        names.push_back(fmt::format("layers.{}.{}", i / 2, i % 2 == 0 ? "bias" : "weight"));
    names.push_back(names.back());
    std::atomic<int> described = 0;
    const auto describe = [&](size_t position) {
        ++described;
        return *arrayOf(names[position], Block::allocate(DType::Float32, {2, 3}));
    };
    const SourcePtr source = listedSource({}, {{names.begin(), names.end()}, describe});
    TestJob job;
    ArrayPtr held = source->find("layers.7.bias", job);
    EXPECT_EQ(source->search("layers.7.b", 5, job).entries.at(0).array, held);
    EXPECT_EQ(described, 1);
    EXPECT_EQ(outline(*source, "layers.0"), "bias bias (2) weight");
    EXPECT_EQ(source->require("layers.0.bias (2)", job)->name, "layers.0.bias (2)");
    EXPECT_EQ(source->totalsOf("layers", job).bytes, 30'001 * 24);
    EXPECT_EQ(source->allArrays(job).at(15), held);
    const std::weak_ptr<const Array> released = std::exchange(held, nullptr);
    EXPECT_TRUE(released.expired());
}

TEST(NameTree, LsListsVeryManyArraysAsItDoesAFew) {
    std::vector<std::string> entries;
    for (int i = 0; i < 20'002; ++i)
        entries.push_back(
            fmt::format(R"("w{}":{{"dtype":"U8","shape":[1],"data_offsets":[{},{}]}})", i, i, i + 1));
    const std::string header = fmt::format("{{{}}}", fmt::join(entries, ","));
    const uint64_t length = header.size();
    const Scratch scratch;
    const std::string path = scratch.write("many", std::string(reinterpret_cast<const char*>(&length), 8) +
                                                       header + repeated("\7", 20'002));
    const std::string text = runCli({"ls", path}).out;
    EXPECT_THAT(text, testing::StartsWith("safetensors, 20,002 arrays\nw0      uint8"));
    EXPECT_EQ(std::ranges::count(text, '\n'), 20'003);
    EXPECT_EQ(Json::parse(runCli({"ls", path, "--json"}).out, "ls").at("arrays").items().size(), 20'002);
    EXPECT_THAT(runCli({"show", path, "w20001"}).out, HasSubstr("7"));
}

TEST(NameTree, LsLongGivesTotals) {
    const Scratch scratch;
    for (const char* name : {"fc.weight.npy", "fc.bias.npy", "step.npy"})
        scratch.write(name, npyFile(blockOf<float>(DType::Float32, {2}, {1, 2})));
    EXPECT_THAT(runCli({"ls", "-l", scratch.path()}).out,
                testing::ContainsRegex(R"(\(all\) +3 arrays +6 values +24 B.fc +2 arrays +4 values +16 B)"));
    EXPECT_THAT(
        runCli({"ls", "-l", "--json", scratch.path()}).out,
        HasSubstr(R"({"name": "fc", "totals": {"arrays": 2, "values": 4, "bytes": 16}, "attributes": {}})"));
}

} // namespace
} // namespace tg::test
