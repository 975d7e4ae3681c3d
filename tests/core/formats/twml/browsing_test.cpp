#include "core/formats/open_source.h"
#include "core/formats/twml/feature_names.h"
#include "core/io/codecs/deflate.h"
#include "tests/core/formats/twml/opened.h"
#include "tests/support/cli.h"
#include "tests/support/files.h"

#include <future>
#include <numeric>

namespace tg::test {
namespace {

using namespace testing;
using namespace thrift;

constexpr int64_t many = 40'000;
constexpr int64_t userId = -1887718638306251279;

const std::string& manyRecords() {
    static const std::string bytes = numberedBlocks(many, 100);
    return bytes;
}

TEST(RecordBrowsing, ScansOnlyAsFarAsItIsAsked) {
    for (const std::string& bytes : {manyRecords(), std::string(gzipWhole(manyRecords()).text())}) {
        Opened file(bytes);
        const int64_t revision = file.source->revision(file.job);
        EXPECT_THAT(file.integers("records/7000/1"), ElementsAre(7000));
        EXPECT_LT(file.source->rowCount().rows, many / 2);
        EXPECT_NE(file.source->revision(file.job), revision);
        EXPECT_EQ(file.source->children("", 0, 9, file.job).total, 1);

        file.source->index(file.job);
        const Page last = file.source->children("records", many - 2, 100, file.job);
        EXPECT_EQ(last.total, many);
        EXPECT_THAT(last.entries, ElementsAre(_, Field(&Entry::name, "records/39999")));
        EXPECT_THAT(file.integers("records/39999/3"), ElementsAre(39999));
        EXPECT_EQ(file.source->find("records/40000/1", file.job), nullptr);
    }
}

TEST(RecordBrowsing, StacksAcrossRuns) {
    Opened file(manyRecords());
    std::vector<int64_t> odd;
    for (int64_t number = 1; number < many; number += 2)
        odd.push_back(number);
    EXPECT_EQ(file.integers("rows/3"), odd);
    EXPECT_EQ(file.integers("features/3"), odd);
    EXPECT_EQ(file.source->find("rows/1", file.job), nullptr);
    const ArrayPtr held = file.source->find("features/3", file.job);
    EXPECT_EQ(file.source->find("features/3", file.job), held);

    const ColumnSummary summary = file.source->columnSummaries().at(2);
    EXPECT_EQ(fmt::format("{} {} {} {} {} {}", summary.name, summary.kind, summary.shape, summary.rows,
                          summary.min, summary.max),
              "3 discrete () 20000 1 39999");
}

TEST(RecordBrowsing, JoinsWhatDoesNotStackInALargeFile) {
    std::string bytes;
    std::vector<int64_t> all;
    for (int64_t number = 0; number < 20'000; ++number) {
        // Whole runs have no values.
        const std::vector<int64_t> values(number < 7000 || number > 12'000 ? 0 : number % 3, number);
        bytes += featureMap(8, 12, {{9, tensor(values, {std::ssize(values)})}}) + stop;
        all.insert(all.end(), values.begin(), values.end());
    }
    Opened file(bytes);
    EXPECT_EQ(file.integers("values/9"), all);
    EXPECT_THAT(file.source->allArrays(file.job), SizeIs(1));
    EXPECT_EQ(file.source->columnSummaries().at(0).shape, "(0..2,)");
}

TEST(RecordBrowsing, ReadsARecordLargerThanARun) {
    std::vector<int64_t> values(100'000);
    std::iota(values.begin(), values.end(), 0);
    const std::string large = featureMap(8, 12, {{9, tensor(values, {std::ssize(values)})}}) + numbered(1);
    for (const std::string& bytes :
         {numbered(0) + large + numbered(2), block({numbered(0), large}) + block({numbered(2)})}) {
        Opened file(bytes);
        EXPECT_EQ(file.integers("records/1/9"), values);
        EXPECT_THAT(file.integers("features/1"), ElementsAre(0, 1, 2));
    }
}

TEST(RecordBrowsing, ACancelledScanGoesOnForOthers) {
    Opened file(manyRecords());
    Job cancelled(file.job.runtime());
    auto first = std::async([&] { return capture([&] { file.source->index(cancelled); }); });
    auto second = std::async([&] { return file.integers("records/30000/1"); });
    cancelled.cancel();
    EXPECT_THAT(second.get(), ElementsAre(30000));
    first.wait();
    EXPECT_EQ(std::ssize(file.integers("features/1")), many);
}

TEST(RecordBrowsing, LsSummarisesAndPages) {
    const Scratch scratch;
    const std::string path = scratch.write("part", manyRecords());
    EXPECT_THAT(runCli({"ls", path, "--json"}).out,
                AllOf(HasSubstr(R"("records": 40000, "summarised": true)"), HasSubstr("rows/2"),
                      Not(HasSubstr("records/1/"))));
    EXPECT_THAT(runCli({"ls", path}).out, AllOf(HasSubstr("beyond 1,000 records"), HasSubstr("50.0 %")));
    EXPECT_THAT(runCli({"ls", path, "--from", "5", "--limit", "2", "--json"}).out,
                AllOf(HasSubstr("records/5/3"), HasSubstr("records/6/2"), Not(HasSubstr("records/7/")),
                      HasSubstr(R"("records": null, "from": 5, "next": 7)")));
    EXPECT_THAT(runCli({"ls", path, "--from", "39999", "--json"}).out, HasSubstr(R"("next": null)"));
}

TEST(FeatureNames, HashAsTwmlDoes) {
    EXPECT_EQ(twml::featureId("meta.user_id"), userId);
    EXPECT_EQ(twml::featureId("user.topics#sports"), -3911343205770184875);
    EXPECT_EQ(twml::featureId("café.😀"), 1753279236998856972);
    EXPECT_EQ(twml::featureId("a#b#c"), 3625896783932951138);
    EXPECT_EQ(twml::featureId("#a"), 3782576237958626049);
    EXPECT_EQ(twml::featureId(""), 0);
}

TEST(FeatureNames, ComeFromAnyKindOfFile) {
    using namespace std::string_literals;
    const std::string catalogue = field(15, 1) + '\x0c' + i32(1) + field(10, 1) + i64(userId) + field(11, 2) +
                                  i32(12) + "meta.user_id" + stop + stop;
    for (const std::string& text :
         {R"({"a": [{"name": "meta.user\u005fid"}]})"s, R"({"meta.user_id": NaN})"s,
          "features:\n  '1': {featureName: meta.user_id} # c\n"s, "\xef\xbb\xbfmeta.user_id\r\nother\r\n"s,
          "a:\r  b: meta.user_id\r"s, "// c\n[\"meta.user\\u005fid\"]"s, "@x\n  meta.user_id \n"s,
          ",id\n\"meta.user_id\",5\n"s, "\xff\xfem\0e\0t\0a\0.\0u\0s\0e\0r\0_\0i\0d\0"s, catalogue}) {
        twml::FeatureNames names;
        names.read(text);
        EXPECT_EQ(names.labelOf({userId}, nullptr), "meta.user_id") << text;
    }
    EXPECT_THAT(errorOf([] { twml::stringsIn(R"({"a": ["b")"); }).message(),
                HasSubstr("neither JSON nor YAML"));
    EXPECT_THAT(errorOf([] { twml::stringsIn("[\"\\ud83d\\ude00\",\n]"); }).message(),
                HasSubstr("on line 2"));
    EXPECT_THAT(errorOf([] { twml::stringsIn("caf\xe9\n"); }).message(), HasSubstr("UTF-8"));
}

TEST(FeatureNames, RenameAnOpenSource) {
    const Scratch scratch;
    Opened file(featureMap(3, 10, {{userId, i64(42)}}) + stop);
    const std::string byId = fmt::format("features/{}", userId);
    EXPECT_THAT(file.source->search("meta.user_id", 9, file.job).entries,
                ElementsAre(Field(&Entry::name, byId)));
    EXPECT_THAT(file.integers("records/0/meta.user_id"), ElementsAre(42));

    const int64_t revision = file.source->revision(file.job);
    file.source->addNames(scratch.write("list", "meta.user_id\n"), file.job);
    EXPECT_NE(file.source->revision(file.job), revision);
    EXPECT_EQ(file.source->require(byId, file.job)->name, "features/meta.user_id");
    EXPECT_EQ(file.source->search("USER", 9, file.job).total, 1);
    EXPECT_EQ(file.source->search("18877", 9, file.job).total, 1);
}

TEST(FeatureNames, ABadFileBesideTheDataIsOnlyAWarning) {
    const Scratch scratch;
    const std::string path = scratch.write("part", numbered(0));
    const std::string names = scratch.write("data_spec.json", R"({"a": [)");
    const CliResult beside = runCli({"ls", path});
    EXPECT_EQ(beside.status, 0);
    EXPECT_THAT(beside.err, HasSubstr("'data_spec.json' are not used"));
    EXPECT_EQ(runCli({"ls", path, "--names", names}).status, 2);
    EXPECT_THAT(runCli({"ls", fixture("npy/int8.npy"), "--names", names}).err,
                HasSubstr("for a file of records"));
}

} // namespace
} // namespace tg::test
