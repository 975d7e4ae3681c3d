#include "tests/core/matchers.h"
#include "tests/support/cli.h"
#include "tests/support/files.h"
#include "tests/support/made.h"

#include <QProcess>

#include <numeric>

namespace tg::test {
namespace {

using testing::HasSubstr;
using Words = std::vector<std::string>;

std::string outputOf(const Words& arguments, const Words& environment = {}) {
    const CliResult result = runCli(arguments, environment);
    EXPECT_EQ(result.status, 0);
    EXPECT_EQ(result.err, "");
    return result.out;
}

class Cli : public testing::Test {
protected:
    std::string counting(const Shape& shape) const {
        Block block = Block::allocate(DType::Int32, shape);
        std::iota(block.writable<int32_t>().begin(), block.writable<int32_t>().end(), 0);
        return m_scratch.write("counting.npy", npyFile(block));
    }

    Scratch m_scratch;
};

TEST_F(Cli, ShowsASliceOfAFileThatTheCrateWrote) {
    EXPECT_EQ(outputOf({"show", fixture("hpt/multichunk.hpt"), "grid", "--slice=-1, :3"}),
              "[599000 599001 599002]\n");
}

TEST_F(Cli, ShowsValuesAsNumPyPrintsThem) {
    const std::string cube = counting({2, 2, 3});
    EXPECT_EQ(outputOf({"show", cube}), "[[[ 0  1  2]\n  [ 3  4  5]]\n\n [[ 6  7  8]\n  [ 9 10 11]]]\n");
    EXPECT_EQ(outputOf({"show", cube, "--slice=-1"}), "[[ 6  7  8]\n [ 9 10 11]]\n");
    EXPECT_EQ(outputOf({"show", "--slice", "-1,-1,-1", cube}), "11\n");
    EXPECT_EQ(outputOf({"show", cube, "--slice=:0"}), "[]\n");
    EXPECT_EQ(
        outputOf({"show", "--slice=", counting({30})}),
        "[ 0  1  2  3  4  5  6  7  8  9 10 11 12 13 14 15 16 17 18 19 20 21 22 23\n 24 25 26 27 28 29]\n");
    EXPECT_EQ(outputOf({"show", counting({7, 200})}), "[[   0    1    2 ...  197  198  199]\n"
                                                      " [ 200  201  202 ...  397  398  399]\n"
                                                      " [ 400  401  402 ...  597  598  599]\n"
                                                      " ...\n"
                                                      " [ 800  801  802 ...  997  998  999]\n"
                                                      " [1000 1001 1002 ... 1197 1198 1199]\n"
                                                      " [1200 1201 1202 ... 1397 1398 1399]]\n");
}

TEST_F(Cli, PrintsTheJsonThatScriptsRelyOn) {
    EXPECT_EQ(outputOf({"ls", counting({2, 3}), "--json"}),
              R"({"format": "npy", "arrays": [{"name": "data", "dtype": "int32", "shape": [2, 3]}]})"
              "\n");
    EXPECT_THAT(outputOf({"ls", counting({2, 3}), "--long", "--json"}),
                HasSubstr(R"("header": {"version": "2.0", )"));
    EXPECT_THAT(outputOf({"ls", counting({2, 3}), "--from", "010", "--json"}), HasSubstr(R"("from": 10)"));
    EXPECT_EQ(outputOf({"ls", fixture("npz/empty.npz"), "--json"}), R"({"format": "npz", "arrays": []})"
                                                                    "\n");
    const std::string odd =
        m_scratch.write("odd.npy", npyFile(blockOf<float>(DType::Float32, {4}, {NAN, INFINITY, 0, 3})));
    EXPECT_EQ(outputOf({"stats", odd, "--json", "--memory", "1", "--threads=3"}),
              R"({"arrays": [{"name": "data", "count": 4, "nan": 1, "inf": 1, "zeros": 1, )"
              R"("min": 0.0, "max": 3.0, "mean": 1.5, "std": 1.5, "missing": 0}]})"
              "\n");
    EXPECT_THAT(outputOf({"stats", odd, "--slice=:2", "--json"}),
                HasSubstr(R"("min": null, "max": null, "mean": null, "std": null)"));
    EXPECT_THAT(outputOf({"stats", fixture("npy/beyond_2_53.npy"), "--json"}),
                HasSubstr(R"("min": -9223372036854775808, "max": 9223372036854775807)"));
    EXPECT_THAT(outputOf({"stats", fixture("npz/object_member.npz"), "--json"}),
                testing::AllOf(HasSubstr("pickled"), HasSubstr(R"("name": "after", "count": 24)")));
}

TEST_F(Cli, ChecksWithStatusOneForDamageAndGoesOnPastIt) {
    std::string bytes = readFile(fixture("npz/stored.npz"));
    EXPECT_EQ(outputOf({"check", fixture("npz/stored.npz")}), "7 arrays: no faults found\n");
    bytes[200] ^= 1;
    const std::string path = m_scratch.write("damaged.npz", bytes);
    const CliResult check = runCli({"check", path, "--json"});
    EXPECT_EQ(check.status, 1);
    EXPECT_THAT(check.out, HasSubstr(R"({"checked": 7, "damaged": [{"name": "weights", "error": )"));
    const CliResult stats = runCli({"stats", path, "--json"});
    EXPECT_EQ(stats.status, 2);
    EXPECT_THAT(stats.out, HasSubstr(R"("name": "labels", "count": 10)"));
    EXPECT_THAT(stats.err, HasSubstr("array 'weights'"));
}

TEST_F(Cli, FailsWithStatusTwoAndOneSentence) {
    const std::string file = counting({2, 3});
    const std::string archive = fixture("npz/stored.npz");
    for (const auto& [arguments, words] : std::vector<std::pair<Words, std::string>>{
             {{}, "a command is needed"},
             {{"frobnicate"}, "frobnicate"},
             {{"ls"}, "SOURCE"},
             {{"ls", m_scratch.path("no\nsuch")}, "no\\nsuch: cannot open it"},
             {{"ls", m_scratch.write("empty", "")}, "0 bytes"},
             {{"ls", file, "--memory=lots"}, "'lots' is not a size"},
             {{"ls", file, "--threads=0"}, "--threads"},
             {{"show", archive}, "name the array"},
             {{"show", archive, "weight"}, "no array 'weight'; the source has 'weights'"},
             {{"show", file, "--slice=2"}, "out of range"},
             {{"show", fixture("npy/pickled.npy")}, "pickled"},
             {{"export", file}, "--output"},
             {{"export", file, "-o", file}, "refusing to overwrite"},
         }) {
        const CliResult result = runCli(arguments, {"LC_ALL=C"});
        EXPECT_EQ(result.status, 2) << words;
        EXPECT_EQ(result.out, "");
        EXPECT_THAT(result.err,
                    testing::AllOf(HasSubstr(words), testing::MatchesRegex("tensorglass-cli: [^\n]+\n")));
    }
}

TEST_F(Cli, BehavesAlikeInEveryLocale) {
    // Decimal commas, and an encoding other than UTF-8.
    ASSERT_EQ(
        QProcess::execute(QStringLiteral("localedef"), {"-i", "de_DE", "-f", "ISO-8859-1",
                                                        QString::fromStdString(m_scratch.path("de_DE"))}),
        0);
    const std::string source =
        m_scratch.write("größe/重み.npy", npyFile(blockOf<double>(DType::Float64, {1, 2}, {1234.5, 0.5})));
    for (const std::string locale : {"C", "de_DE"}) {
        const Words environment{"LC_ALL=" + locale,
                                "ASAN_OPTIONS=detect_leaks=0" /* glibc leaks the next one. */,
                                "LOCPATH=" + m_scratch.path() + ":/usr/lib/locale"};
        for (const std::string extension : {".npz", ".hpt"}) {
            const std::string out = m_scratch.path("größe/出" + locale + extension);
            outputOf({"export", source, "--as", "zwölf 🙂", "-o", out, "--memory=1.5MiB"}, environment);
            EXPECT_EQ(readWhole(out, "zwölf 🙂").textAt(0), "1234.5");
            EXPECT_EQ(outputOf({"show", out, "zwölf 🙂"}, environment), "[[1234.5    0.5]]\n");
        }
        EXPECT_THAT(outputOf({"stats", source, "--json"}, environment), HasSubstr(R"("mean": 617.5,)"));
        EXPECT_THAT(outputOf({"stats", source, "--histogram=1", "--clip=0.5"}, environment),
                    HasSubstr("617.5"));
        outputOf({"diff", source, source, "--atol=0.5"}, environment);
        EXPECT_EQ(outputOf({"find", source, "--above=1234.6"}, environment), "0 matches\n");
        outputOf({"export", source, "-o", m_scratch.path("ü.csv")}, environment);
        EXPECT_EQ(readFile(m_scratch.path("ü.csv")), "1234.5,0.5\n");
    }
}

} // namespace
} // namespace tg::test
