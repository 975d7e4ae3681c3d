#include "core/export/export.h"
#include "tests/core/matchers.h"
#include "tests/support/cli.h"
#include "tests/support/files.h"
#include "tests/support/jobs.h"
#include "tests/support/made.h"
#include "tests/support/model.h"

#include <cmath>

namespace tg::test {
namespace {

using testing::HasSubstr;

class FindCommand : public testing::Test {
protected:
    FindCommand() {
        ExportRequest request;
        for (const auto& [name, block] :
             {std::pair("w", blockOf<float>(DType::Float32, {2, 2}, {0, NAN, -INFINITY, 0.1F})),
              {"=text", Block::ofStrings({1}, std::array{std::string_view("nan")})},
              {"steps", blockOf<int64_t>(DType::Int64, {3}, {7, 9007199254740993, 7})}})
            request.items.push_back({name, arrayOf(name, block), Slice::all(block.shape)});
        TestJob job;
        exportArrays(request, m_path, job);
    }

    std::string outputOf(std::vector<std::string> arguments, int status) const {
        arguments.insert(arguments.begin() + 1, m_path);
        const CliResult result = runCli(arguments);
        EXPECT_EQ(result.status, status) << result.err;
        return result.out + result.err;
    }

    Scratch m_scratch;
    std::string m_path = m_scratch.path("all.npz");
};

TEST_F(FindCommand, PrintsValidJsonWithExactValues) {
    EXPECT_EQ(outputOf({"find", "--nan", "--inf", "--json"}, 1),
              R"({"total": 2, "matches": [{"name": "w", "index": [0, 1], "value": "NaN"}, )"
              R"({"name": "w", "index": [1, 0], "value": "-Infinity"}]})"
              "\n");
    EXPECT_EQ(outputOf({"find", "--max", "--json"}, 1),
              R"({"total": 1, "matches": [{"name": "steps", "index": [1], "value": 9007199254740993}]})"
              "\n");
    EXPECT_EQ(outputOf({"find", "steps", "--nan", "--json"}, 0), "{\"total\": 0, \"matches\": []}\n");
}

TEST_F(FindCommand, ALimitRunsAcrossArraysAndLeavesTheTotal) {
    EXPECT_EQ(outputOf({"find", "--above", "0", "--limit", "2"}, 1),
              "w[1, 1] = 0.1\nsteps[0] = 7\n4 matches, 2 listed\n");
}

TEST_F(FindCommand, RefusesAnUnclearQuestion) {
    EXPECT_THAT(outputOf({"find"}, 2), HasSubstr("give one of"));
    EXPECT_THAT(outputOf({"find", "--above=1", "--below=2"}, 2), HasSubstr("give one of"));
    EXPECT_THAT(outputOf({"find", "--above=nan"}, 2), HasSubstr("--above: 'nan' is not a number"));
    EXPECT_THAT(outputOf({"find", "--nan", "--limit=-1"}, 2), HasSubstr("--limit"));
    EXPECT_THAT(outputOf({"stats", "--histogram=0"}, 2), HasSubstr("--histogram"));
    EXPECT_THAT(outputOf({"stats", "--clip=1"}, 2), HasSubstr("--clip needs"));
}

TEST_F(FindCommand, GoesOnPastADamagedArray) {
    writeFile(m_path, replaced(readFile(m_path), "\xcd\xcc\xcc\x3d", "\xce\xcc\xcc\x3d"));
    const std::string output = outputOf({"find", "--above=7", "--json"}, 2);
    EXPECT_THAT(output, HasSubstr(R"({"total": 1, "matches": [{"name": "steps")"));
    EXPECT_THAT(output, HasSubstr(R"("skipped": [{"name": "w", "error": )"));
}

TEST_F(FindCommand, StatsPrintsTheOverviewAsCsv) {
    EXPECT_THAT(
        outputOf({"stats", "--csv", "--histogram=2"}, 0),
        testing::StartsWith(
            "name,dtype,shape,count,bytes,nan,inf,zeros,sparsity,min,max,mean,std,histogram,error\n"
            "w,float32,\"(2, 2)\",4,16,1,1,1,0.25,0.0,0.1,0.05000000074505806,0.05000000074505806,1 1,\n"
            "'=text,string,\"(1,)\",1,,0,0,0,,,,,,,\n"));
}

} // namespace
} // namespace tg::test
