#include "tests/support/cli.h"
#include "tests/support/files.h"
#include "tests/support/made.h"
#include "tests/support/reading.h"
#include "tests/support/records.h"

#include <gmock/gmock.h>

#include <cmath>

namespace tg::test {
namespace {

using testing::HasSubstr;

class Tables : public testing::Test {
protected:
    /// Feature 1 is in every record, 2 in all but the second, and 3 is a list that the third lacks.
    std::string records(const std::string& name, int64_t last = 9, bool secondHasAll = false) {
        using namespace thrift;
        const auto numbers = [](const std::vector<std::pair<int64_t, std::string>>& entries) {
            return featureMap(3, 10, entries);
        };
        const auto list = [](const std::vector<int64_t>& values) {
            return featureMap(8, 12, {{3, tensor(values, {std::ssize(values)})}});
        };
        return m_scratch.write(
            name, numbers({{1, i64(10)}, {2, i64(-5)}}) + list({1, 2, 3}) + stop +
                      (secondHasAll ? numbers({{1, i64(11)}, {2, i64(0)}}) : numbers({{1, i64(11)}})) +
                      list({40}) + stop + numbers({{1, i64(12)}, {2, i64(last)}}) + stop);
    }

    /// Two records of an int32 `id` and a float32 `x`, the second of which is `x`.
    std::string structured(const std::string& name, float x) {
        struct Row {
            int32_t id;
            float x;
        };
        const std::array rows{Row{1, -1.5F}, Row{2, x}};
        return m_scratch.write(
            name, npyFile("{'descr': [('id', '<i4'), ('x', '<f4')], 'fortran_order': False, 'shape': (2,)}",
                          {reinterpret_cast<const char*>(rows.data()), sizeof rows}));
    }

    std::string exported(std::vector<std::string> arguments, const std::string& name) {
        arguments.insert(arguments.begin(), "export");
        arguments.insert(arguments.end(), {"-o", m_scratch.path(name)});
        const CliResult result = runCli(arguments);
        EXPECT_EQ(result.status, 0) << result.err;
        return m_scratch.path(name);
    }

    Scratch m_scratch;
};

TEST_F(Tables, AreSearchedSummarisedAndComparedByColumn) {
    const std::string log = structured("log.npy", NAN);
    const CliResult found = runCli({"find", log, "data", "--nan", "--json"});
    EXPECT_EQ(found.status, 1);
    EXPECT_THAT(found.out, HasSubstr(R"({"name": "data/x", "index": [1], "value": "NaN"})"));
    EXPECT_EQ(runCli({"find", log, "data", "--nan", "--slice=:, 0"}).status, 0);
    EXPECT_THAT(runCli({"stats", log, "data", "--slice=1:, 1", "--json"}).out,
                HasSubstr(R"([{"name": "data/x", "count": 1, "nan": 1,)"));
    const std::string a = structured("a.npy", 1);
    const std::string b = structured("b.npy", 1.25);
    EXPECT_EQ(runCli({"diff", a, b, "data"}).status, 1);
    EXPECT_EQ(runCli({"diff", a, b, "data", "--atol", "0.5"}).status, 0);
}

TEST_F(Tables, OfRecordsHaveARowForEachAndLeaveMissingCellsEmpty) {
    const std::string file = records("part");
    EXPECT_EQ(readFile(exported({file, "table"}, "all.csv")),
              "\"1\",\"2\",\"3\"\n10,-5,[1 2 3]\n11,,[40]\n12,9,\n");
    EXPECT_EQ(readFile(exported({file, "table", "--slice=::-1, 1:"}, "part.csv")),
              "\"2\",\"3\"\n9,\n,[40]\n-5,[1 2 3]\n");
    EXPECT_EQ(readFile(exported({file, "table/2"}, "one.csv")), "-5\n\"\"\n9\n");
    EXPECT_EQ(runCli({"show", file, "table/2"}).out, "[-5 --  9]\n");
}

TEST_F(Tables, MissingValuesAreInNoFigure) {
    const std::string file = records("part");
    const std::string figures = runCli({"stats", file, "table/2", "--json"}).out;
    EXPECT_THAT(figures,
                HasSubstr(R"("count": 2, "nan": 0, "inf": 0, "zeros": 0, "min": -5, "max": 9, "mean": 2.0)"));
    EXPECT_THAT(figures, HasSubstr(R"("missing": 1)"));
    // What is stored for a missing value is 0.
    EXPECT_THAT(
        runCli({"find", file, "table/2", "--above", "-1", "--json"}).out,
        HasSubstr(R"({"total": 1, "matches": [{"name": "table/2", "index": [2], "value": 9, "record": 2}])"));
    EXPECT_THAT(runCli({"find", file, "table/2", "--nan"}).err, HasSubstr("has 1 missing value"));
    EXPECT_EQ(runCli({"diff", file, records("same"), "table"}).status, 0);
    EXPECT_THAT(runCli({"diff", file, records("zero", 9, true), "table/2", "--json"}).out,
                HasSubstr(R"("status": "changed", "differing": 1,)"));
    EXPECT_EQ(readWhole(exported({file, "table/2", "--reduce", "mean"}, "mean.npy")).textAt(0), "2.0");
}

TEST_F(Tables, MissingValuesExportAsNanUnlessThatRoundsAnother) {
    const Block values = readWhole(exported({records("part"), "table/2"}, "two.npy"));
    ASSERT_EQ(values.dtype, DType::Float64);
    EXPECT_THAT(std::vector(values.values<double>().begin(), values.values<double>().end()),
                testing::ElementsAre(-5, testing::IsNan(), 9));
    const CliResult large = runCli(
        {"export", records("large", (int64_t{1} << 53) + 1), "table/2", "-o", m_scratch.path("large.npy")});
    EXPECT_EQ(large.status, 2);
    EXPECT_THAT(large.err, HasSubstr("none holds 9007199254740993"));
    EXPECT_EQ(readWhole(exported({m_scratch.path("large"), "table/2", "--slice=:2"}, "first.npy")).count(),
              2);
}

TEST_F(Tables, AreNotExportedWithAColumnThatCannotBeRead) {
    const std::string file = m_scratch.write(
        "odd.npy",
        npyFile("{'descr': [('s', 'S4', (2,)), ('long', '<f16')], 'fortran_order': False, 'shape': (1,)}",
                std::string("a' 'b\0\0\0", 8) + std::string(16, '\0')));
    const CliResult whole = runCli({"export", file, "data", "-o", m_scratch.path("odd.csv")});
    EXPECT_EQ(whole.status, 2);
    EXPECT_THAT(whole.err, HasSubstr("leave out this column: array 'data/long'"));
    EXPECT_EQ(readFile(exported({file, "data", "--slice=:, :1"}, "s.csv")), "s\n"
                                                                            R"("['a\' \'' 'b']")"
                                                                            "\n");
}

TEST_F(Tables, AnIntegerGivesAnItemAndFurtherIndicesGoIntoIt) {
    const std::string file = records("part");
    EXPECT_EQ(runCli({"show", file, "table/3"}).out, "[[1 2 3] [40] --]\n");
    EXPECT_EQ(runCli({"show", file, "table/3", "--slice=0, ::-2"}).out, "[3 1]\n");
    EXPECT_EQ(runCli({"show", file, "table/3", "--slice=[-2]"}).out, "[40]\n");
    EXPECT_THAT(runCli({"show", file, "table/3", "--slice=2"}).err,
                HasSubstr("item 2 of array 'table/3' is missing"));
    EXPECT_THAT(runCli({"stats", file, "table/3", "--json"}).out,
                HasSubstr(R"("count": 4, "nan": 0, "inf": 0, "zeros": 0, "min": 1, "max": 40)"));
    EXPECT_EQ(runCli({"find", file, "table/3", "--above", "40"}).status, 0);
    EXPECT_THAT(
        runCli({"find", file, "table/3", "--above", "1", "--json"}).out,
        HasSubstr(R"({"total": 2, "matches": [{"name": "table/3", "index": [0], "value": 2, "record": 0}, )"
                  R"({"name": "table/3", "index": [1], "value": 40, "record": 1}])"));
    EXPECT_THAT(runCli({"export", file, "table/3", "-o", m_scratch.path("lists.npy")}).err,
                HasSubstr("its items differ in shape"));
}

} // namespace
} // namespace tg::test
