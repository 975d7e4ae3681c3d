#include "tests/core/formats/text_table/reading_text.h"

namespace tg::test {
namespace {

/// Single quotes stand for double ones.
std::string jsonText(std::string text) {
    std::ranges::replace(text, '\'', '"');
    return text;
}

void expectJsonReadings(std::vector<TextCase> cases) {
    for (TextCase& one : cases)
        one.text = jsonText(one.text);
    expectReadings(cases, "a.jsonl");
}

TEST(JsonLines, HaveAColumnForEachKey) {
    expectJsonReadings({
        {"\xef\xbb\xbf{'a':1,'b':{'c':'\\u00e9\\n'}}\r\n\n {'b':null, 'a':2, 'd':true} ",
         "a int64: 1|2; b/c string: é\n|--; d bool: --|True"},
        {"{'a':1}\n{'a':NaN}\n{'a':-Infinity}\n{'a':1E2}\n{'a':null}", "a float64: 1.0|nan|-inf|100.0|--"},
        {"{'a':18446744073709551615}\n{}", "a uint64: 18446744073709551615|--"},
        {"{'a':'1'}\n{'a':''}", "a string: 1|"},
        {"{'a':[[1,2]]}\n{'a':null}\n{'a':[[null,4]]}", "a int64: 1|2|--|--|--|4"},
        {"{'a':[1.5,null]}\n{'a':[]}\n{}\n{'a':[3]}", "a list of float64: [1.5 --]|[]|--|[3.0]"},
        {"{'a':['x']}\n{'a':['y','']}", "a list of string: ['x']|['y' '']"},
        {"{'a':[{'b': 1} ], 'c':{}}\n{'a':[[1],[2,3]]}",
         R"(a string: [{"b": 1} ]|[[1],[2,3]]; c string: {}|--)"},
        {"[1,2]\n[3,4]", "data int64: 1|2|3|4"},
        {"{'a':0.5}\n{'a':9007199254740993}", "a string: 0.5|9007199254740993", "no dtype holds"},
        {"{'a':1}\n{'a':'1'}\n{'a':{'b':2}}", R"(a string: 1|"1"|{"b":2})",
         "line 1 holds '1' and line 2 holds"},
    });
    TestJob job;
    const SourcePtr source =
        openText(jsonText("{'a':[[1,2]],'b':[[1],[2]]}\n{'a':[[3,4]],'b':[[5,6]]}"), job, "a.jsonl");
    EXPECT_EQ(source->require("a", job)->shape, (Shape{2, 1, 2}));
    EXPECT_EQ(source->require("b[1]", job)->shape, (Shape{1, 2}));
}

TEST(JsonLines, NameABadLine) {
    const std::string nested = std::string(200, '[') + std::string(200, ']');
    for (const std::string line :
         {"{'a':1,}", "{'a':1},", "{'a':1}{'a':2}", "{'a':1}],[2", "{'a':01}", "{'a':1.}", "{'a':nan}",
          "{'a':'x", "{'a':[1}", "{'a' 1}", "// note", "{'a':'\xe9'}", "{'a':1,'a':2}", "7", nested.c_str()})
        EXPECT_THAT(readText(jsonText("{'a':1}\n\n" + line + "\n{'a':1}\n"), "a.jsonl").columns,
                    testing::StartsWith("line 3 "))
            << line;
}

TEST(JsonLines, AreKnownByTheirContentOnlyByThemselves) {
    const std::string lines = jsonText("{'a':1}\n{'a':2}\n");
    EXPECT_EQ(readText(lines, "a.json").columns, "a int64: 1|2");
    EXPECT_EQ(readText(lines, "a.ndjson", 1).columns, "a int64: 1|2");
    EXPECT_THAT(readText(lines, "log.json", 1).columns, testing::HasSubstr("unknown format"));
    EXPECT_THAT(readText(jsonText("{'a':1}\n"), "config.json").columns, testing::HasSubstr("unknown format"));
}

TEST(JsonLines, TakeTheirTypesFromAllBlocks) {
    constexpr int64_t rows = 9'000;
    std::string text;
    std::vector<double> numbers(rows + 1, 0.5);
    for (int64_t i = 0; i < rows; ++i) {
        text += fmt::format("{{\"n\":{0},\"list\":[{0},{0}]}}\n", i);
        numbers[i] = static_cast<double>(i);
    }
    TestJob job(tinyResources);
    const SourcePtr source = openText(text + jsonText("{'late':1,'list':[],'n':0.5}"), job, "a.jsonl");
    EXPECT_EQ(misreadOf(*source->require("n", job), blockOf(DType::Float64, {rows + 1}, numbers), 4), "");
    const Cells lists(*source->require("list", job), {{rows, -4'000, 3}}, job);
    EXPECT_EQ(lists.textAt(0) + lists.textAt(1) + lists.textAt(2), "[][5000 5000][1000 1000]");
    const Cells late(*source->require("late", job), {{0, rows, 2}}, job);
    EXPECT_TRUE(late.isMissing(0));
    EXPECT_EQ(late.textAt(1), "1");
    EXPECT_THAT(errorOf([&] { openText(text + "{\n", job, "a.jsonl"); }).message(),
                testing::HasSubstr("line 9001 "));
}

TEST(JsonLines, HaveAtMostTheLimitOfColumns) {
    std::string text;
    for (int64_t i = 0; i <= 2 * limits::tableColumns; ++i)
        text += fmt::format("{{\"{}\":1}}\n", i);
    TestJob job;
    EXPECT_EQ(errorOf([&] { openText(text, job, "a.jsonl"); }).kind(), ErrorKind::OverLimit);
}

} // namespace
} // namespace tg::test
