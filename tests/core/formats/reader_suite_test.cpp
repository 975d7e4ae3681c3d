// Every reader goes through this suite. Beside each fixture FILE lies FILE.expected.json:
//   "format"  as `ls` gives it
//   "arrays"  the listing, in order: "name", "dtype", "shape", and then "sha256" (see sha256Of), or
//             "error" with words of the reason, or neither for an array too large to read whole
//   "also"    optional: more arrays of that form, which are found by name but not listed
//   "error"   in place of all these: words of the reason why the file does not open
#include "core/formats/arrow/arrow.h"
#include "core/formats/open_source.h"
#include "core/formats/url/url.h"
#include "tests/support/files.h"
#include "tests/support/mirror.h"
#include "tests/support/reading.h"
#include "tests/support/ssh_server.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <gmock/gmock.h>

#include <filesystem>

namespace tg::test {
namespace {

using testing::HasSubstr;

std::string textOf(const QJsonValue& value) {
    return value.toString().toStdString();
}

void checkArray(const Array& array, const QJsonValue& expected, int mostSlices) {
    SCOPED_TRACE(array.place());
    Shape shape;
    for (const QJsonValue length : expected[u"shape"].toArray())
        shape.push_back(length.toInteger());
    EXPECT_EQ(array.typeName(), textOf(expected[u"dtype"]));
    ASSERT_EQ(array.shape, shape);
    if (expected[u"error"].isString()) {
        const Error error = errorOf([&] { readWhole(array); });
        EXPECT_NE(error.kind(), ErrorKind::Internal) << error.message();
        EXPECT_THAT(error.message(), HasSubstr(textOf(expected[u"error"])));
    } else if (expected[u"sha256"].isString()) {
        const Block values = readWhole(array);
        ASSERT_EQ(sha256Of(values), textOf(expected[u"sha256"]));
        const int slices = values.count() > 100'000 ? mostSlices / 3 : mostSlices;
        EXPECT_EQ(misreadOf(array, values, slices, std::hash<std::string>()(array.name) + values.count()),
                  "");
    } else {
        EXPECT_EQ(array.problem(), nullptr);
    }
}

/// Small pages, so that paging is tested too.
void collectTree(const Source& source, const std::string& group, Job& job, std::vector<std::string>& names) {
    constexpr int64_t pageSize = 3;
    for (int64_t first = 0, total = 1; first < total; first += pageSize) {
        const Page page = source.children(group, first, pageSize, job);
        total = page.total;
        EXPECT_EQ(std::ssize(page.entries), std::min(pageSize, total - first)) << group;
        for (const Entry& entry : page.entries) {
            if (!entry.isGroup())
                names.push_back(entry.name);
            else
                collectTree(source, entry.name, job, names);
        }
    }
}

QJsonDocument expectedOf(const std::string& name) {
    return QJsonDocument::fromJson(QByteArray::fromStdString(readFile(fixture(name) + ".expected.json")));
}

void checkSource(const std::function<SourcePtr(Job&)>& open, const QJsonDocument& expected, int slices) {
    ASSERT_TRUE(expected.isObject());
    if (const std::string format = textOf(expected[u"format"]);
        (format == "parquet" || format == "arrow") && !hasApacheArrow())
        GTEST_SKIP() << "this build has no Apache Arrow";
    TestJob job;
    if (expected[u"error"].isString()) {
        EXPECT_THAT(errorOf([&] { open(job)->allArrays(job); }).message(),
                    HasSubstr(textOf(expected[u"error"])));
        return;
    }
    const SourcePtr source = open(job);
    EXPECT_EQ(source->format(), textOf(expected[u"format"]));

    std::vector<std::string> listed;
    for (const ArrayPtr& array : source->allArrays(job))
        listed.push_back(array->name);
    std::vector<std::string> names;
    for (const QJsonValue array : expected[u"arrays"].toArray())
        names.push_back(textOf(array[u"name"]));
    EXPECT_THAT(listed, testing::UnorderedElementsAreArray(names));

    source->index(job);
    std::vector<std::string> rows;
    collectTree(*source, "", job, rows);
    const std::set<std::string> tree(rows.begin(), rows.end());
    EXPECT_EQ(tree.size(), rows.size()) << "an array is in the tree twice";
    // Records are listed feature by feature, and the tree has those in groups by kind.
    std::erase_if(rows, [&](const std::string& name) { return std::ranges::count(listed, name) == 0; });
    if (!source->traits().hasRowGroups) {
        EXPECT_EQ(listed, rows);
    }
    for (const char16_t* key : {u"arrays", u"also"}) {
        for (const QJsonValue array : expected[QStringView(key)].toArray()) {
            const std::string name = textOf(array[u"name"]);
            EXPECT_TRUE(tree.contains(name)) << name << " is not in the tree";
            checkArray(*source->require(name, job), array, slices);
        }
    }
    EXPECT_EQ(source->find("no such array", job), nullptr);
}

class ReaderSuite : public testing::TestWithParam<std::string> {};

TEST_P(ReaderSuite, ReadsWhatWasWritten) {
    checkSource([](Job& job) { return openSource(fixture(GetParam()), job); }, expectedOf(GetParam()), 12);
}

/// Other folders would have to be listed.
std::vector<std::string> fixturesForHttp() {
    std::vector<std::string> names = describedFixtures();
    std::erase_if(names, [](const std::string& name) {
        return std::filesystem::is_directory(fixture(name)) && !name.starts_with("zarr/");
    });
    return names;
}

class RemoteReaderSuite : public testing::TestWithParam<std::string> {};

TEST_P(RemoteReaderSuite, ReadsTheSameOverHttp) {
    const Mirror mirror(servingFolder(fixture("")));
    // Blocks so small that a fixture does not arrive whole with the first request.
    const std::string path = fixture(GetParam());
    const auto size =
        static_cast<int64_t>(std::filesystem::is_directory(path) ? 0 : std::filesystem::file_size(path));
    const UrlOptions options{.blockBytes = size / 24 + 7};
    checkSource([&](Job& job) { return openUrl(mirror.url() + "/" + GetParam(), options, job); },
                expectedOf(GetParam()), 1);
}

class SshReaderSuite : public testing::TestWithParam<std::string> {
public:
    static void SetUpTestSuite() { server.emplace(); }
    static void TearDownTestSuite() { server.reset(); }

protected:
    static inline std::optional<SshServer> server;
};

TEST_P(SshReaderSuite, ReadsTheSameOverSsh) {
    checkSource([](Job& job) { return openSource(server->address(fixture(GetParam())), job); },
                expectedOf(GetParam()), 0);
}

std::string testName(const testing::TestParamInfo<std::string>& info) {
    std::string name = info.param;
    std::ranges::replace_if(
        name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
    return fmt::format("{}_{}", name, info.index);
}

INSTANTIATE_TEST_SUITE_P(Fixtures, ReaderSuite, testing::ValuesIn(describedFixtures()), testName);
INSTANTIATE_TEST_SUITE_P(Fixtures, RemoteReaderSuite, testing::ValuesIn(fixturesForHttp()), testName);
INSTANTIATE_TEST_SUITE_P(Fixtures, SshReaderSuite, testing::ValuesIn(describedFixtures()), testName);

} // namespace
} // namespace tg::test
