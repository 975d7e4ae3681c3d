// A distributed checkpoint wherever it lies, and with files missing. The reader suite compares its values.
#include "core/formats/distcp/assembly.h"
#include "core/formats/open_source.h"
#include "tests/core/matchers.h"
#include "tests/support/files.h"

#include <filesystem>

namespace tg::test {
namespace {

namespace fs = std::filesystem;
using enum ErrorKind;
using testing::Contains;
using testing::ElementsAre;

class Distributed : public testing::Test {
protected:
    Distributed() {
        fs::create_directory(run());
        fs::copy(fixture("distcp/small"), step());
    }

    std::string run() const { return m_scratch.path("run"); }
    std::string step(const std::string& name = {}) const { return run() + "/step_100/" + name; }
    std::vector<Error> problemsOf(const std::string& location) {
        return openSource(location, m_job)->problems(m_job);
    }

    TestJob m_job;
    Scratch m_scratch;
};

TEST_F(Distributed, OpensByAnyOfItsFilesAndInsideAFolder) {
    const Block rows = readWhole(step(), "model.rows");
    for (const auto& [location, prefix] :
         TextPairs{{step(".metadata"), ""}, {step("__1_0.distcp"), ""}, {run(), "step_100/"}}) {
        EXPECT_EQ(differenceBetween(readWhole(location, prefix + "model.rows"), rows), "");
        EXPECT_THAT(problemsOf(location), testing::IsEmpty());
    }
    const TextPairs::value_type number("step", "100");
    EXPECT_THAT(textsOf(openSource(step(), m_job)->attributes()), Contains(number));
    EXPECT_THAT(textsOf(openSource(run(), m_job)->attributesOf("step_100", m_job)), Contains(number));
}

TEST_F(Distributed, WithABadShardLosesOnlyThatShardsTensors) {
    const auto expectSpoilt = [&](ErrorKind kind, const std::string& words) {
        EXPECT_THAT(errorOf([&] { readWhole(step(), "model.rows"); }), isError(kind, words));
        EXPECT_THAT(problemsOf(run()), ElementsAre(isError(kind, "'__1_0.distcp'")));
        EXPECT_EQ(readWhole(step(), "model.short").shape, (Shape{1, 4}));
    };
    fs::resize_file(step("__1_0.distcp"), 100);
    expectSpoilt(Truncated, "truncated");
    fs::remove(step("__1_0.distcp"));
    expectSpoilt(Damaged, "missing");
}

TEST_F(Distributed, WithoutItsMetadataListsItsPieces) {
    for (const char* words : {"truncated", "lacks its hidden file"}) {
        fs::file_size(step(".metadata")) > 500 ? fs::resize_file(step(".metadata"), 500)
                                               : void(fs::remove(step(".metadata")));
        for (const std::string& location : {step(), run(), step("__1_0.distcp")}) {
            EXPECT_THAT(problemsOf(location),
                        ElementsAre(testing::Property(&Error::message, testing::HasSubstr(words))));
            EXPECT_GT(openSource(location, m_job)->allArrays(m_job).size(), 3U);
        }
    }
}

TEST(Assembly, RefusesShardsThatDoNotFillTheTensor) {
    const auto errorIn = [](const std::vector<distcp::Part>& parts) {
        return errorOf([&] { distcp::assembled(DType::Float32, {4, 4}, parts); });
    };
    EXPECT_THAT(errorIn({}), isError(Damaged, "from [0, 0] on"));
    EXPECT_THAT(errorIn({{{0, 0}, {2, 4}}, {{2, 0}, {2, 3}}}), isError(Damaged, "from [2, 3] on"));
    EXPECT_THAT(errorIn({{{0, 0}, {3, 4}}, {{2, 0}, {2, 4}}}), isError(Damaged, "overlap"));
    EXPECT_THAT(errorIn({{{INT64_MAX, 0}, {4, 4}}}), isError(Damaged, "outside the shape"));
}

} // namespace
} // namespace tg::test
