#include "core/analysis/statistics/statistics.h"
#include "core/formats/support/table_listing.h"
#include "tests/core/formats/text_table/reading_text.h"

namespace tg::test {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

const std::string cleanTable = "id int64: 1|2; name string: a|b c; x float64: 1234.5|-0.25";

TEST(Csv, ReadsAsPeopleSaveIt) {
    for (const std::string text : {
             "id,name,x\n1,a,1234.5\n2,b c,-0.25\n",
             "id,name,x\r\n1,a,1234.5\r\n2,b c,-0.25",
             "id,name,x\r1,a,1234.5\r2,b c,-0.25\r",
             "\xef\xbb\xbfid,name,x\n1,a,1234.5\n2,b c,-0.25\n",
             "id;name;x\n1;a;1234,5\n2;b c;-0,25\n",
             "id;name;x\n1;a;1.234,5\n2;b c;-0,25\n",
             "id;name;x\n1;a;1\u00a0234,5\n2;b c;\u22120,25\n",
             "id;name;x\n1;a;1 234,5\n2;b c;-0,25\n",
             "id\tname\tx\n1\ta\t1234,5\n2\tb c\t-0,25\n",
             "id|name|x\n1|a|1'234.5\n2|b c|\u22120.25\n",
             "id,name,x\n1,a,\"1,234.5\"\n2,b c,-2.5E-01\n",
             "sep=:\r\nid:name:x\r\n1:a:1234.5\r\n2:b c:-0.25\r\n",
             "id, name, x\n1, a, 1234.5\n2, \"b c\", -0.25\n",
             "id , name , x\n1  , a    , 1234.5\n2  , b c  ,  -0.25\n",
             "id ,name ,x \n1,a, 1234.5\n2,b c,-0.25 \n",
             "\"id\",\"name\",\"x\"\n\"1\",\"a\",\"1234.5\"\n\"2\",\"b c\",\"-0.25\"\n",
             "id,name,x,\n1,a,1234.5,\n2,b c,-0.25,\n",
             "id,name,x\n1,a,1234.5,\n2,b c,-0.25,\n",
             "id,name,x,\n1,a,1234.5\n2,b c,-0.25\n",
             "\n\nid,name,x\n\n1,a,1234.5\n  \n2,b c,-0.25\n\n\n",
             "Results\n\nid,name,x\n1,a,1234.5\n2,b c,-0.25\n",
             "Results,,\n,,\nid,name,x\n1,a,1234.5\n2,b c,-0.25\n",
             "# made by \"us\", today, here\n#v2\nid,name,x\n1,a,1234.5\n2,b c,-0.25\n",
             "id name x\n1 a 1234.5\n2 \"b c\" -0.25\n",
         })
        expectReadings({{text, cleanTable}});
    std::string wide = "\xff\xfe";
    for (const char c : "id\tname\tx\r\n1\ta\t1234.5\r\n2\tb c\t-0.25\r\n"s)
        wide += {c, '\0'};
    expectReadings({{wide, cleanTable}});
}

TEST(Csv, NamesWhatItLeavesOut) {
    const std::string table = "id,name,x\n1,a,1234.5\n2,b c,-0.25\n";
    expectReadings({
        {"Made by,us\nRows,2\n" + table, cleanTable, "line 1, 'Made by,us', is taken for a title"},
        {table + ",,\n,,\n", cleanTable, "line 4, ',,', begins 2 empty rows below the table"},
        {table + "Total,,1234.25\n", cleanTable, "line 4, 'Total,,1234.25', is taken for totals"},
        {table + "\nSource: us\n", cleanTable, "line 5, 'Source: us', is taken for a note"},
        {table + "# done\n", cleanTable, "line 4, '# done', is taken for a comment"},
        {"firm,x\nBP,1\nEni,2\nTotal,7\n", "firm string: BP|Eni|Total; x int64: 1|2|7",
         "line 4, 'Total,7', is taken for a row"},
        {"a,b\n1,2\n,\n3,4\n,\n", "a int64: 1|--|3|--; b int64: 2|--|4|--",
         "line 3, ',', is taken for a row of missing"},
        {"a\n1\n\n2\n", "a int64: 1|--|2", "line 3"},
        {"a,b\ncaf\xe9,1\n", "a string: caf\xe9; b int64: 1", "line 2, 'caf\\xe9', is not UTF-8"},
    });
    TestJob job;
    EXPECT_THAT(textsOf(openText("# note\nResults,,\n" + table, job)->attributes()),
                testing::IsSupersetOf(TextPairs{{"line 1", "# note"}, {"line 2", "Results"}}));
}

TEST(Csv, TellsAHeaderFromValues) {
    expectReadings({
        {"1,2\n3,4\n", "0 int64: 1|3; 1 int64: 2|4"},
        {"0,1\n2,3\n", "0 int64: 0|2; 1 int64: 1|3"},
        {"5.1,setosa\n4.9,setosa\n", "0 float64: 5.1|4.9; 1 string: setosa|setosa"},
        {",x\n1,y\n2,z\n", "Unnamed: 0 int64: 1|2; x string: y|z"},
        {"x,\ny,2\nz,3\n", "0 string: x|y|z; 1 int64: --|2|3"},
        {"x,,\ny,1,2\n", "0 string: x|y; 1 int64: --|1; 2 int64: --|2"},
        {",0,1\n0,5,6\n1,7,8\n", "Unnamed: 0 int64: 0|1; 0 int64: 5|7; 1 int64: 6|8"},
        {"\"0\",\"1\"\n5,6\n", "0 int64: 5; 1 int64: 6"},
        {"\"0\",\"1\"\nx,6\ny,7\n", "0 string: x|y; 1 int64: 6|7"},
        {"sep=;\r\n\"1,5\";\"n/a\"\r\n", "0 float64: 1.5; 1 float64: --"},
        {"a,a,\n1,2,3\n", "a int64: 1; a (2) int64: 2; Unnamed: 2 int64: 3"},
        {"#,name\n1,x\n", "# int64: 1; name string: x"},
        {"# of items,name\n1,x\n", "# of items int64: 1; name string: x"},
        {"# x,y\n1.0,2.0\n", "0 float64: 1.0; 1 float64: 2.0"},
        {"colour,n\n#fff,1\n#000,2\n", "colour string: #fff|#000; n int64: 1|2"},
        {"a,b\n", "a float64:; b float64:"},
        {"file,text\na.png,x\n", "file string: a.png; text string: x"},
        {"tags\na|b\nc|d\n", "tags string: a|b|c|d"},
        {"id,tags\n1,1|2|3\n2,4|5|6\n", "id int64: 1|2; tags string: 1|2|3|4|5|6"},
        {"1,5;2,5\n3,5;4,5\n", "0 float64: 1.5|3.5; 1 float64: 2.5|4.5"},
        {"0,1\n0.5,1.5\n", "0 float64: 0.5; 1 float64: 1.5", "line 1, '0,1', is taken for the names"},
        {"0,1\n7,5\n", "0 int64: 0|7; 1 int64: 1|5", "line 1, '0,1', is taken for a row of values"},
        {"land,2019,2020\nPeru,5,6\n", "land string: Peru; 2019 int64: 5; 2020 int64: 6", "line 1"},
        {"one,cat\ntwo,cat\n", "one string: two; cat string: cat", "though it could be a row of values"},
        {"a,b\nr,1,2\ns,3,4\n", "Unnamed: 0 string: r|s; a int64: 1|3; b int64: 2|4", "one name too few"},
    });
}

TEST(Csv, GivesEachColumnTheTypeThatHoldsItExactly) {
    expectReadings({
        {"a\n-9223372036854775808\n9223372036854775807\n",
         "a int64: -9223372036854775808|9223372036854775807"},
        {"a\n18446744073709551615\nNA\n", "a uint64: 18446744073709551615|--"},
        {"a\n18446744073709551616\n", "a string: 18446744073709551616", "line 2"},
        {"a\n-1\n9223372036854775808\n", "a string: -1|9223372036854775808", "line 3"},
        {"a\n0.5\n9007199254740992\n", "a float64: 0.5|9007199254740992.0"},
        {"a\n0.5\n9007199254740993\n", "a string: 0.5|9007199254740993", "line 3 holds '9007199254740993'"},
        {"a\n1e999\n-1e-999\n5e-324\n-Infinity\nNaN\nnull\n.5\n+2.\n",
         "a float64: inf|-0.0|5e-324|-inf|nan|--|0.5|2.0"},
        {"a,b\n007,NA\n010,x\n", "a string: 007|010; b string: --|x"},
        {"a,b\n\"\",1\n,2\n<NA>,\"\"\n", "a string: |--|--; b int64: 1|2|--"},
        {"a,b\n\"1\",1\n\"2\",2\n", "a int64: 1|2; b int64: 1|2"},
        {"\"a\",b\n\"1\",1\n\"2\",2\n", "a string: 1|2; b int64: 1|2", "its name and all its cells"},
        {"a\n\"x\"\"y\r\nz\"\n5\" disk\n", "a string: x\"y\r\nz|5\" disk"},
        {"a\nTrue\nfalse\nnan\n", "a bool: True|False|--"},
        {"a\n1.0-2.0j\n(3+nanj)\n4\n", "a complex128: 1.0-2.0j|3.0+nanj|4.0+0.0j"},
        {"a\n2024-02-29\n0001-01-01\nNaT\n", "a datetime64[D]: 2024-02-29|0001-01-01|NaT"},
        {"a\n1969-12-31 23:59:59.5\n2024-01-01\n",
         "a datetime64[ms]: 1969-12-31T23:59:59.500|2024-01-01T00:00:00.000"},
        {"a\n2024-01-01T00:30-01:30\n", "a datetime64[s]: 2024-01-01T00:30:00-01:30"},
        {"a\n2024-01-01T00:30+01:00\n2024-07-01T00:30Z\n",
         "a datetime64[s]: 2023-12-31T23:30:00+00:00|2024-07-01T00:30:00+00:00"},
        {"a\n2024-01-01T00:30Z\n2024-01-01T00:30\n", "a string: 2024-01-01T00:30Z|2024-01-01T00:30",
         "line 3"},
        {"a\n01/02/2024\n", "a string: 01/02/2024", "line 2 holds '01/02/2024'"},
        {"a\n2023-02-29\n01/02/2024\n", "a string: 2023-02-29|01/02/2024"},
        {"a\n1\n2\n#DIV/0!\n", "a string: 1|2|#DIV/0!", "line 4 holds '#DIV/0!'"},
        {"a,b\n\"1,234\",1\n", "a string: 1,234; b int64: 1", "line 2 holds '1,234', whose comma may mark"},
        {"a,b\n\"1,5\",1\n", "a string: 1,5; b int64: 1", "line 2 holds '1,5'"},
        {"a,b\n\"1,234\",1\n\"1,234,567\",2\n", "a int64: 1234|1234567; b int64: 1|2"},
        {"a;b\n1.234;0,5\n", "a int64: 1234; b float64: 0.5", "taken to mark thousands"},
        {"a;b\n1.234;1\n", "a float64: 1.234; b int64: 1", "though it may mark thousands"},
        {"a;b\n1,5;1\n2.5;2\n", "a string: 1,5|2.5; b int64: 1|2", "line 2 holds '1,5'"},
        {"a,b\n192.168.100.200,1\n", "a string: 192.168.100.200; b int64: 1", "line 2"},
    });
}

TEST(Csv, NamesTheLineOfAFault) {
    expectReadings({
        {"a,b\n1,2\n\"x\ny\",3\n4\n5,6\n", "line 5 has 1 cell, but line 1 has 2: '4'"},
        {"a,b\n1,2\n3,4,\n5,6\n", "line 3 has 3 cells, but line 1 has 2: '3,4,'"},
        {"a,b,c\n1,2\n3,4\n", "line 2 has 2 cells, but line 1 has 3: '1,2'"},
        {"x\n1,5\n2,5\n", "line 2 has 2 cells, but line 1 has 1: '1,5'"},
        {"a,b\nx,1\ny", "line 3 has 1 cell, but line 1 has 2: 'y'"},
        {"a,b\n1,\"x\n2,y", "line 2 opens a quote that is never closed, before 'x\\n2,y'"},
    });
    EXPECT_THAT(readText("a,b\n1,\"x\n2,\"y\"\n").columns,
                HasSubstr("line 2 opens a quote whose end, 1 line later,"));
    expectReadings({{"s\tn\n\"Hi\" he said\t1\n\"so\t2\n", "s string: \"Hi\" he said|\"so; n int64: 1|2"}},
                   "a.tsv");
}

TEST(Csv, IsKnownByItsContentOnlyIfThatIsPlain) {
    const std::string matrix = "# x y\n1.0  2.5 # first\n 3.0\t4.5\n";
    for (const int depth : {0, 1})
        EXPECT_EQ(readText(matrix, "m.txt", depth).columns, "0 float64: 1.0|3.0; 1 float64: 2.5|4.5");
    EXPECT_EQ(readText("a,b\n1,2\n", "table").columns, "a int64: 1; b int64: 2");
    EXPECT_EQ(readText("a,b\n1,2\n", "A.CSV.GZ", 1).columns, "a int64: 1; b int64: 2");
    for (const std::string text : {"a,b\n1,2\n", "1\n2\n", "1.5\n", "step 1 loss 0.5\nstep 2 loss 0.4\n"})
        EXPECT_THAT(readText(text, "notes.txt", 1).columns, HasSubstr("unknown format")) << text;
    for (const std::string text :
         {"Dear all,\nhere it is.\n", "Well, yes\nNo, never\nOh, well\n", "[1,\n2,\n3]\n",
          "{\n \"a\": 1,\n \"b\": 2\n}\n", "1000\n", "lr = 0.1\nsteps = 5\n"})
        EXPECT_THAT(readText(text, "notes").columns, HasSubstr("unknown format")) << text;
    EXPECT_THAT(readText("version https://git-lfs.github.com/spec/v1\n").columns, HasSubstr("git lfs pull"));
    EXPECT_THAT(readText("<html>\n").columns, HasSubstr("a web page"));
}

/// Rows with line ends inside quotes, so that blocks must be cut with care.
std::string longTable(int64_t rows) {
    std::string text = "n,text,x\r\n";
    for (int64_t i = 0; i < rows; ++i)
        text += fmt::format("{},\"{}\r\n\"\",\n\",{}\r\n", i, i, i % 7 == 0 ? "" : fmt::format("{}.5", i));
    return text;
}

TEST(Csv, LateRowsCountAsMuchAsEarlyOnes) {
    constexpr int64_t rows = 20'000;
    TestJob job(tinyResources);
    const SourcePtr source = openText(longTable(rows) + "0.5,,x\r\n", job);
    std::vector<double> numbers(rows + 1, 0.5);
    std::iota(numbers.begin(), numbers.end() - 1, 0);
    EXPECT_EQ(misreadOf(*source->require("n", job), blockOf(DType::Float64, {rows + 1}, numbers), 4), "");
    const Cells texts(*source->require("text", job), {{rows - 1, 1, 2}}, job);
    EXPECT_EQ(texts.textAt(0), "19999\r\n\",\n");
    EXPECT_TRUE(texts.isMissing(1));
    EXPECT_THAT(source->require("x", job)->notes, testing::ElementsAre(HasSubstr("line 60002 holds 'x'")));
    EXPECT_EQ(source->require("n", job)->validity, nullptr);
    EXPECT_THAT(
        errorOf([&] { openText(longTable(rows) + "1,2\n" + longTable(rows) + "3\n", job); }).message(),
        HasSubstr("line 60002 has 2 cells"));
}

TEST(Csv, IsParsedOnceForAllColumnsEvenBeyondTheBudget) {
    constexpr int64_t columns = 20;
    constexpr int64_t rows = 20'000;
    std::string text;
    for (int64_t i = 0; i < rows * columns; ++i)
        text += fmt::format("{}.5{}", i, (i + 1) % columns == 0 ? '\n' : ',');
    const auto file = std::make_shared<CountedText>(text);
    TestJob job({.memory = MiB, .threads = 2});
    const SourcePtr source = openStoredFile({file, {}}, nullptr, "a.csv", 0, job);
    file->bytesRead = 0;
    EXPECT_EQ(Cells(*source->onlyArray(job), {Range::only(rows - 1), Range::only(3)}, job).textAt(0),
              "399983.5");
    EXPECT_LT(file->bytesRead, std::ssize(text) / 10);
    for (int64_t i = 0; const ArrayPtr& column : source->allArrays(job))
        EXPECT_EQ(computeStatistics(*column, wholeBox(column->shape), job).max,
                  (rows - 1) * columns + i++ + 0.5);
    EXPECT_LT(file->bytesRead, std::ssize(text) * 3 / 2);
}

TEST(Csv, HasAtMostTheLimitOfColumns) {
    std::string row = "1";
    for (int64_t i = 1; i < limits::tableColumns; ++i)
        row += ",1";
    TestJob job;
    EXPECT_EQ(openText(row + "\n" + row, job)->onlyArray(job)->shape, (Shape{2, limits::tableColumns}));
    for (const std::string more : {",1", ",1,1,1"})
        EXPECT_EQ(errorOf([&] { openText(row + more, job); }).kind(), ErrorKind::OverLimit);
}

TEST(Csv, OfNumbersAloneIsAMatrixToo) {
    TestJob job;
    const auto derivedOf = [&](const std::string& text) {
        std::string all;
        for (const ArrayPtr& array : openText(text, job)->derivedArrays(job))
            all += array->table() ? "table; " : columnText(*array, job) + "; ";
        return all;
    };
    EXPECT_EQ(derivedOf("1,2.5\n,4\n"), "data float64: 1.0|2.5|--|4.0; table; ");
    EXPECT_EQ(derivedOf("a,b\n1,18446744073709551615\n"), "table; data uint64: 1|18446744073709551615; ");
    EXPECT_EQ(derivedOf(",a,b\nr,True,False\n"), "table; data bool: True|False; ");
    for (const std::string text :
         {"a,b\n0.5,9007199254740993\n", "a,b\n-1,18446744073709551615\n", "a\n1\n", "a,b\n1,x\n"})
        EXPECT_EQ(derivedOf(text), "table; ") << text;
    const ArrayPtr matrix = openText(",a,b\nr,1,2\n", job)->onlyArray(job);
    EXPECT_EQ(columnText(*matrix->axes[0].coordinates, job), "Unnamed: 0 string: r");
    EXPECT_EQ(columnText(*matrix->axes[1].coordinates, job), "columns string: a|b");
}

TEST(Csv, OfKagglesMnistHasImages) {
    std::vector<uint8_t> pixels(3 * 784);
    std::iota(pixels.begin(), pixels.end(), 0);
    const auto fileOf = [&](std::string_view pattern, bool hasLabels) {
        std::string text = hasLabels && !pattern.empty() ? "label," : "";
        for (int i = 0; i < 784 && !pattern.empty(); ++i)
            text += fmt::format(fmt::runtime(pattern), i, i / 28 + 1, i % 28 + 1) + (i < 783 ? ',' : '\n');
        for (int i = 0; i < 3 * 784; ++i)
            text += fmt::format("{}{}{}", hasLabels && i % 784 == 0 ? "7," : "", pixels[i],
                                i % 784 < 783 ? ',' : '\n');
        return text;
    };
    TestJob job;
    for (const bool hasLabels : {true, false}) {
        for (const std::string_view pattern : {"pixel{0}", "{1}x{2}", ""}) {
            const ArrayPtr images = openText(fileOf(pattern, hasLabels), job)->firstUseful(job);
            EXPECT_EQ(images->name, "images");
            EXPECT_EQ(misreadOf(*images, blockOf(DType::UInt8, {3, 28, 28}, pixels), 2), "") << pattern;
        }
    }
    EXPECT_EQ(columnText(*openText(fileOf("", true), job)->require("labels", job), job),
              "labels int64: 7|7|7");
    EXPECT_EQ(openText(fileOf("gene{0}", true), job)->find("images", job), nullptr);
}

} // namespace
} // namespace tg::test
