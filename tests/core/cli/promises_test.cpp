// Scripts depend on what is pinned here, and docs/command-line.md states it. Add to it; change nothing.
#include "core/export/export.h"
#include "tests/core/cli/child.h"
#include "tests/core/matchers.h"
#include "tests/support/made.h"
#include "tests/support/records.h"
#include "tests/support/small_datasets.h"

#include <QRegularExpression>

#include <cmath>
#include <complex>
#include <filesystem>
#include <set>

namespace tg::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

std::set<std::string> matchesIn(const std::string& text, const char* pattern) {
    std::set<std::string> found;
    for (const auto& match : QRegularExpression(pattern).globalMatch(QString::fromStdString(text)))
        found.insert(match.captured(1).toStdString());
    return found;
}

std::string manualOf(const std::string& command) {
    const std::string manual = readFile(fixture("../../docs/command-line.md"));
    const size_t begin = manual.find("\n## " + command + "\n");
    return manual.substr(begin, manual.find("\n## ", begin + 1) - begin);
}

std::string outputOf(const Words& arguments, int status = 0) {
    const Outcome outcome = Child(arguments).outcome();
    EXPECT_EQ(outcome.status, status) << outcome.err;
    return outcome.out + outcome.err;
}

Block stringsOf(const std::vector<std::string_view>& texts) {
    return Block::ofStrings({std::ssize(texts)}, texts);
}

/// In `expected`, a line break with its indent counts as nothing, and "~" as the text of an error.
void expectJson(Words arguments, int status, const char* expected) {
    arguments.emplace_back("--json");
    const Outcome outcome = Child(arguments).outcome();
    EXPECT_EQ(outcome.status, status) << outcome.err;
    const QString actual = QString::fromStdString(outcome.out)
                               .replace(QRegularExpression(R"("error": "[^"]+")"), R"("error": ~)");
    const QString wanted =
        QString(expected).replace(QRegularExpression(R"(,\n *)"), ", ").remove(QRegularExpression(R"(\n *)"));
    EXPECT_EQ(actual.toStdString(), wanted.toStdString() + "\n");

    // These objects have the file's own keys.
    const QString ours =
        QString(wanted).remove(QRegularExpression(R"("(header|attributes|survey|classes)\K": \{[^}]*\})"));
    for (const std::string& key : matchesIn(ours.toStdString(), R"re("(\w+)": )re"))
        EXPECT_THAT(manualOf(arguments[0]) + manualOf("Coverage"), HasSubstr("`" + key + "`"));
}

class Promises : public testing::Test {
protected:
    std::string damaged() const {
        return m_scratch.write("damaged.npz",
                               replaced(readFile(m_file), "\xcd\xcc\xcc\x3d", "\xce\xcc\xcc\x3d"));
    }

    Scratch m_scratch;
    std::string m_file =
        writeNpz(m_scratch.path("a.npz"),
                 {{"g/odd", blockOf<float>(DType::Float32, {2, 2}, {NAN, INFINITY, -INFINITY, 0.1F})},
                  {"huge", blockOf<uint64_t>(DType::UInt64, {2}, {0, UINT64_MAX})},
                  {"text", stringsOf({"a"})}});
    std::string m_pickled = fixture("npz/object_member.npz");
};

TEST_F(Promises, EachCommandHasItsFlagsAndTheManualHasThemToo) {
    const std::string opening = " --names --raw --dtype --stack";
    const std::string slicing = opening + " --reshape --slice --sparse";
    const std::map<std::string, std::string> flags{
        {"ls", "--from --limit --json -l --long" + opening},
        {"show", "--python" + slicing},
        {"stats", "--json --csv --histogram --clip" + slicing},
        {"export", "--reduce --axis --montage --channels --columns --magnify --per-tile --as --compress "
                   "--original -o --output" +
                       slicing},
        {"find", "--nan --inf --above --below --min --max --limit --json" + slicing},
        {"diff", "--atol --rtol --ignore-prefix --by-name -o --output --json --raw --dtype --stack"},
        {"check", "--json" + opening},
        {"fetch", "--list --mirror --cache-dir"},
        {"batches", "--images --labels --split --batch-size --budget --resize --mean --std --shuffle --seed "
                    "-o --output" +
                        opening},
        {"audit", "--images --labels --near --outliers --split --with --on --embedding --predictions --json" +
                      opening},
        {"samples",
         "--split --with --on --edits --where --sort --descending --limit --json -o --output" + opening},
        {"confusion", "--split --with --on --labels --predictions --json" + opening},
        {"similar", "--to --limit --metric --json" + opening},
        {"timeline", "--raw --dtype --stack --json -o --output"},
        {"map", "--method --seed -o --output" + opening}};
    const char* anyFlag = R"((?<![\w-])(--?[a-z][a-z-]*))";
    const char* declaredFlag = R"((?m)(?:^  |(?<=^  -[a-z]),)(--?[a-z][a-z-]*))";
    std::set<std::string> commands;
    for (const auto& [command, own] : flags) {
        commands.insert(command);
        const std::string help = outputOf({command, "--help"});
        EXPECT_EQ(matchesIn(help, declaredFlag), matchesIn(own + " -h --help --memory --threads", anyFlag))
            << command;
        EXPECT_THAT(help, HasSubstr("Examples:\n  tensorglass-cli " + command));
        const std::string manual = QString::fromStdString(manualOf(command))
                                       .replace("[OPENING]", opening.c_str())
                                       .replace("[SLICING]", "--reshape --slice --sparse")
                                       .toStdString();
        EXPECT_EQ(matchesIn(manual.substr(0, manual.find("\n```\n\n")), anyFlag), matchesIn(own, anyFlag))
            << command;
        EXPECT_THAT(outputOf({command, "--no-such-flag"}, 2),
                    testing::MatchesRegex("tensorglass-cli: [^\n]+\n"));
    }
    EXPECT_EQ(matchesIn(outputOf({"--help"}), R"((?m)^  ([a-z]+)  )"), commands);
    EXPECT_THAT(outputOf({"--version"}), testing::MatchesRegex("tensorglass-cli [0-9.]+\n"));
}

TEST_F(Promises, OfLs) {
    expectJson({"ls", m_pickled}, 0, R"({"format": "npz", "arrays": [
        {"name": "before", "dtype": "int8", "shape": [2, 3, 4]},
        {"name": "objects", "dtype": "object", "shape": [3], "error": ~},
        {"name": "after", "dtype": "float32", "shape": [2, 3, 4]}],
        "unread": [{"name": "objects", "error": ~}]})");
    expectJson({"ls", fixture("scipy/csr.npz"), "--limit=1"}, 0, R"({"format": "npz", "arrays": [
        {"name": "matrix", "dtype": "int16", "shape": [6, 8], "stored": 17}], "from": 0, "next": 1})");
    expectJson({"ls", fixture("zarr/group_v3"), "--long", "--from=1"}, 0, R"({"format": "zarr", "arrays": [
        {"name": "steps", "dtype": "int64", "shape": [6],
         "header": {"zarr_format": "3", "data_type": "int64", "fill_value": "0"},
         "attributes": {}, "survey": {"absent chunks": "0 of 1"}}],
        "from": 1, "next": null, "totals": {"arrays": 2, "values": 69, "bytes": 300},
        "attributes": {"title": "gr\u00f6\u00dfe", "odd": "[NaN, -Infinity, 1180591620717411303424]",
                       "deep": "{\"a\": null}"},
        "groups": [{"name": "run", "totals": {"arrays": 1, "values": 63, "bytes": 252},
                    "attributes": {"seed": "7"}}]})");
    const std::string records = m_scratch.write("records", thrift::numberedBlocks(1, 1));
    expectJson({"ls", records}, 0, R"j({"format": "twml", "arrays": [
        {"name": "records/0/1", "dtype": "int64", "shape": []},
        {"name": "records/0/2", "dtype": "int64", "shape": []},
        {"name": "features/1", "dtype": "int64", "shape": [1], "dims": ["record"]},
        {"name": "features/2", "dtype": "int64", "shape": [1], "dims": ["record"]}],
        "records": 1, "summarised": false, "features": [
        {"name": "1", "id": 1, "kind": "discrete", "dtype": "int64", "shape": "()", "records": 1,
         "not_finite": 0, "min": 0, "max": 0},
        {"name": "2", "id": 2, "kind": "discrete", "dtype": "int64", "shape": "()", "records": 1,
         "not_finite": 0, "min": 0, "max": 0}]})j");
    expectJson({"ls", records, "--from=1"}, 0,
               R"({"format": "twml", "arrays": [], "records": 1, "from": 1, "next": null})");
}

TEST_F(Promises, OfStats) {
    expectJson({"stats", m_file}, 0, R"({"arrays": [
        {"name": "g/odd", "count": 4, "nan": 1, "inf": 2, "zeros": 0, "min": 0.10000000149011612,
         "max": 0.10000000149011612, "mean": 0.10000000149011612, "std": 0.0, "missing": 0},
        {"name": "huge", "count": 2, "nan": 0, "inf": 0, "zeros": 1, "min": 0, "max": 18446744073709551615,
         "mean": 9.223372036854776e+18, "std": 9.223372036854776e+18, "missing": 0},
        {"name": "text", "count": 1, "nan": 0, "inf": 0, "zeros": 0, "min": null, "max": null, "mean": null,
         "std": null, "missing": 0}]})");
    const std::string pair = m_scratch.write("pair.npy", npyFile(blockOf<int8_t>(DType::Int8, {2}, {0, 4})));
    expectJson({"stats", pair, "--histogram=2"}, 0, R"({"arrays": [
        {"name": "data", "count": 2, "nan": 0, "inf": 0, "zeros": 1, "min": 0, "max": 4, "mean": 2.0, "std": 2.0, "missing": 0,
         "histogram": {"edges": [0.0, 2.0, 4.0], "counts": [1, 1], "below": 0, "above": 0}}]})");
    expectJson({"stats", damaged(), "--slice=:1"}, 2, R"({"arrays": [
        {"name": "g/odd", "count": null, "nan": null, "inf": null, "zeros": null, "min": null, "max": null,
         "mean": null, "std": null, "missing": null, "error": ~},
        {"name": "huge", "count": 1, "nan": 0, "inf": 0, "zeros": 1, "min": 0, "max": 0, "mean": 0.0, "std": 0.0, "missing": 0},
        {"name": "text", "count": 1, "nan": 0, "inf": 0, "zeros": 0, "min": null, "max": null, "mean": null,
         "std": null, "missing": 0}],
        "unread": [{"name": "g/odd", "error": ~}]})");
    outputOf({"stats", m_pickled}, 0);
}

TEST_F(Promises, OfFind) {
    expectJson({"find", m_file, "--above=0"}, 1, R"({"total": 3, "matches": [
        {"name": "g/odd", "index": [0, 1], "value": "Infinity"},
        {"name": "g/odd", "index": [1, 1], "value": 0.10000000149011612},
        {"name": "huge", "index": [1], "value": 18446744073709551615}]})");
    expectJson({"find", m_file, "--below=0"}, 1, R"({"total": 1, "matches": [
        {"name": "g/odd", "index": [1, 0], "value": "-Infinity"}]})");
    const std::string complex = m_scratch.write(
        "complex.npy", npyFile(blockOf<std::complex<float>>(DType::Complex64, {1}, {{1, NAN}})));
    expectJson({"find", complex, "--nan"}, 1, R"({"total": 1, "matches": [
        {"name": "data", "index": [0], "value": [1.0, "NaN"]}]})");
    expectJson({"find", m_pickled, "--nan", "--limit=0"}, 1,
               R"({"total": 1, "matches": [], "skipped": [{"name": "objects", "error": ~}],
                   "unread": [{"name": "objects", "error": ~}]})");
    expectJson({"find", m_file, "huge", "--nan"}, 0, R"({"total": 0, "matches": []})");
    outputOf({"find", damaged(), "--nan"}, 2);
}

TEST_F(Promises, OfDiff) {
    const std::string other =
        writeNpz(m_scratch.path("b.npz"), {{"g/odd", blockOf<float>(DType::Float32, {1}, {1})},
                                           {"huge", blockOf<uint64_t>(DType::UInt64, {2}, {0, 0})},
                                           {"new", stringsOf({"a"})}});
    expectJson({"diff", m_file, other}, 1, R"({"arrays": [
        {"name": "g/odd", "status": "reshaped", "differing": null, "max_abs": null, "cosine": null,
         "max_rel": null, "nonfinite": null, "a": {"name": "g/odd", "dtype": "float32", "shape": [2, 2]},
         "b": {"name": "g/odd", "dtype": "float32", "shape": [1]}, "rmse": null, "relative_l2": null,
         "paired_by": "name"},
        {"name": "huge", "status": "changed", "differing": 1, "max_abs": 18446744073709551615, "cosine": null,
         "max_rel": null, "nonfinite": 0, "a": {"name": "huge", "dtype": "uint64", "shape": [2]},
         "b": {"name": "huge", "dtype": "uint64", "shape": [2]}, "rmse": 1.3043817825332783e+19,
         "relative_l2": null, "paired_by": "name"},
        {"name": "text", "status": "only_a", "differing": null, "max_abs": null, "cosine": null, "max_rel": null,
         "nonfinite": null, "a": {"name": "text", "dtype": "string", "shape": [1]}, "b": null, "rmse": null,
         "relative_l2": null, "paired_by": null,
         "why_unpaired": "its values are too uniform to tell it from other arrays"},
        {"name": "new", "status": "only_b", "differing": null, "max_abs": null, "cosine": null, "max_rel": null,
         "nonfinite": null, "a": null, "b": {"name": "new", "dtype": "string", "shape": [1]}, "rmse": null,
         "relative_l2": null, "paired_by": null,
         "why_unpaired": "its values are too uniform to tell it from other arrays"}]})");
    expectJson({"diff", m_file, m_file, "g/odd"}, 0, R"({"arrays": [
        {"name": "g/odd", "status": "same", "differing": 0, "max_abs": 0.0, "cosine": 1.0, "max_rel": 0.0,
         "nonfinite": 0, "a": {"name": "g/odd", "dtype": "float32", "shape": [2, 2]},
         "b": {"name": "g/odd", "dtype": "float32", "shape": [2, 2]}, "rmse": 0.0, "relative_l2": 0.0,
         "paired_by": "name"}]})");
    expectJson({"diff", m_pickled, m_pickled, "objects"}, 2, R"({"arrays": [
        {"name": "objects", "status": "unreadable", "differing": null, "max_abs": null, "cosine": null,
         "max_rel": null, "nonfinite": null, "a": {"name": "objects", "dtype": "object", "shape": [3]},
         "b": {"name": "objects", "dtype": "object", "shape": [3]}, "rmse": null, "relative_l2": null,
         "paired_by": "name", "error": ~}],
        "unread": [{"name": "objects", "error": ~}]})");
}

TEST_F(Promises, OfCheck) {
    expectJson({"check", m_file}, 0, R"({"checked": 3, "damaged": [], "unchecked": []})");
    expectJson({"check", damaged()}, 1,
               R"({"checked": 3, "damaged": [{"name": "g/odd", "error": ~}], "unchecked": []})");
    expectJson({"check", m_pickled}, 2,
               R"({"checked": 3, "damaged": [], "unchecked": [{"name": "objects", "error": ~}],
                   "unread": [{"name": "objects", "error": ~}]})");
    m_scratch.write("folder/a.npz", readFile(m_file));
    fs::create_symlink("nowhere", m_scratch.path("folder/b.npy"));
    expectJson({"check", m_scratch.path("folder")}, 2,
               R"({"checked": 3, "damaged": [], "unchecked": [{"name": null, "error": ~}],
                   "unread": [{"name": null, "error": ~}]})");
}

TEST_F(Promises, OfAuditAndOfTheCommandsWithoutJson) {
    const auto dataset = [&](const std::vector<uint8_t>& pixels) {
        return writeNpz(m_scratch.path("set.npz"), {{"x_train", blockOf(DType::UInt8, {2, 1, 2}, pixels)},
                                                    {"y_train", stringsOf({"cat", "dog"})}});
    };
    expectJson({"audit", dataset({5, 5, 5, 5})}, 1, R"({
        "splits": [{"name": "train", "count": 2, "classes": {"cat": 1, "dog": 1}}],
        "duplicates": [[["train", 0], ["train", 1]]], "leakage": [], "conflicts": [[["train", 0], ["train", 1]]],
        "blank": [["train", 0], ["train", 1]]})");
    outputOf({"audit", dataset({1, 2, 3, 4})}, 0);
    outputOf({"batches", dataset({1, 2, 3, 4}), "--batch-size=1", "-o", m_scratch.path("out")}, 0);
    EXPECT_THAT(contentsOf(m_scratch.path("out")),
                testing::ElementsAre(testing::Key("00000.npz"), testing::Key("00001.npz")));
    EXPECT_EQ(outputOf({"show", m_file, "g/odd"}), "[[ nan  inf]\n [-inf  0.1]]\n");
    EXPECT_EQ(outputOf({"export", m_file, "huge", "-o", m_scratch.path("huge.csv")}), "");
    EXPECT_THAT(outputOf({"fetch", "no-such-set", "--cache-dir", m_scratch.path()}, 2),
                HasSubstr("no-such-set"));
    for (const std::string command : {"ls", "show", "stats", "check", "audit"})
        EXPECT_THAT(outputOf({command, m_scratch.path("missing")}, 2), HasSubstr("No such file"));
}

class OrdinaryInput : public testing::Test {
protected:
    Scratch m_scratch;
    Block m_values = blockOf<int8_t>(DType::Int8, {2, 2}, {1, 2, 3, 4});
    std::string m_file = m_scratch.write("grid.npy", npyFile(m_values));
};

TEST_F(OrdinaryInput, PathsMayHoldAnything) {
    const std::string set =
        writeNpz(m_scratch.path("set.npz"), {{"x_train", blockOf<uint8_t>(DType::UInt8, {1, 1, 2}, {1, 2})},
                                             {"y_train", stringsOf({"cat"})}});
    for (const std::string name : {" two  words ", "重み مرحبا 🙂", "caf\xe9", "-[1]*'\"%1{}#?\\\n", ":"}) {
        SCOPED_TRACE(name);
        const std::string folder = m_scratch.path(name);
        fs::create_directory(folder);
        const auto inside = [&](const Words& arguments) {
            const Outcome outcome = Child(arguments, [&] {
                                        fs::current_path(folder);
                                        setenv("LC_ALL", "C", 1);
                                    }).outcome();
            return outcome.out + outcome.err;
        };
        for (const std::string extension : {".npz", ".h5"}) {
            EXPECT_EQ(inside({"export", m_file, "-o", name + extension}), "");
            EXPECT_EQ(inside({"show", "--", name + extension}), "[[1 2]\n [3 4]]\n");
        }
        EXPECT_THAT(outputOf({"check", folder}), HasSubstr("2 arrays: no faults"));
        EXPECT_THAT(inside({"batches", set, "--batch-size=1", "-o", name}), HasSubstr("1 batch of"));
        EXPECT_EQ(contentsOf(folder).size(), 4);
        EXPECT_TRUE(fs::exists(fs::path(folder) / name / "00000.npz"));
        fs::remove_all(folder); // Qt cannot.
    }
}

TEST_F(OrdinaryInput, ValuesMayHoldSpacesBracketsAndALeadingMinus) {
    for (const std::string slice : {"-1,::-1", "[-1, ::-1]", " [ -1 , : : -1 ] ", "(-1, ..., ::-1)"}) {
        EXPECT_EQ(outputOf({"show", m_file, "--slice", slice}), "[4 3]\n");
        EXPECT_EQ(outputOf({"show", "--slice=" + slice, m_file}), "[4 3]\n");
    }
    EXPECT_EQ(outputOf({"show", m_file, "--reshape", "-1", "--slice", "-2:"}), "[3 4]\n");
    EXPECT_EQ(outputOf({"find", m_file, "--below", "-.5"}), "0 matches\n");
    for (const std::string number : {"0,5", ""})
        EXPECT_THAT(outputOf({"diff", m_file, m_file, "--atol=" + number}, 2),
                    HasSubstr("--atol needs a number such as 0.5"));
    for (const std::string name : {"-x", "--json", "--slice=", "ls"})
        EXPECT_EQ(outputOf({"show", "--slice=0", "--",
                            writeNpz(m_scratch.path("named.npz"), {{name, m_values}}), name}),
                  "[1 2]\n");
}

class HostileText : public testing::Test {
protected:
    /// Escape, bell, CR, a C1 control, then RLO, RLM, ALM and LRI.
    static inline const std::string controls =
        "\x1b[2J\a\r\xc2\x9b" + QString::fromStdU16String({0x202e, 0x200f, 0x061c, 0x2066}).toStdString();
    static inline const std::string name = "=<b>'\"\n" + controls;

    static void expectPlain(const Words& arguments) {
        const Outcome outcome = Child(arguments).outcome();
        const std::string text = outcome.out + outcome.err;
        SCOPED_TRACE(arguments[0] + " " + arguments.back());
        EXPECT_THAT(text, testing::ContainsRegex(R"(\\(x|u00)1b\[2J)"));
        EXPECT_TRUE(std::ranges::all_of(text, [](char c) { return c == '\n' || (c >= ' ' && c <= '~'); }))
            << text;
    }

    Scratch m_scratch;
    Block m_one = blockOf<int8_t>(DType::Int8, {1}, {1});
};

TEST_F(HostileText, ReachesNoTerminal) {
    const std::string set =
        writeNpz(m_scratch.path("set.h5"), {{name, blockOf<uint8_t>(DType::UInt8, {2, 1, 2}, {1, 2, 1, 2})},
                                            {"labels", stringsOf({name, "\xff\x9b" + controls})}});
    const std::string folder = m_scratch.path(controls);
    const std::string header = R"({"__metadata__": {"\u001b[2J": "\u009b\u202e"}})";
    m_scratch.write(controls + "/attributes",
                    static_cast<char>(header.size()) + std::string(7, '\0') + header);
    fs::rename(m_scratch.write("broken", "\x93NUMPY"), folder + "/\xff\x9b" + controls + ".npy");
    for (const Words& command : std::vector<Words>{{"ls", set},
                                                   {"ls", folder},
                                                   {"ls", folder + "/attributes", "-l"},
                                                   {"stats", set},
                                                   {"stats", folder},
                                                   {"find", set, "--max"},
                                                   {"find", folder, "--max"},
                                                   {"diff", set, folder},
                                                   {"check", folder},
                                                   {"audit", set, "--images", name, "--labels=labels"},
                                                   {"ls", folder + "/missing"}}) {
        expectPlain(command);
        Words asJson = command;
        asJson.emplace_back("--json");
        expectPlain(asJson);
    }
    for (const Words& command : std::vector<Words>{{"show", set},
                                                   {"show", set, "labels"},
                                                   {"show", set, name, "--python"},
                                                   {"show", set, name, "--slice=9"},
                                                   {"stats", set, "--csv"},
                                                   {"stats", folder, "--csv"},
                                                   {"ls", set, controls},
                                                   {"fetch", controls},
                                                   {"export", set, name, "-o", folder + "/missing/out.npy"},
                                                   {"batches", set, "--images", name, "--labels=labels",
                                                    "--batch-size=2", "-o", m_scratch.path("out")}})
        expectPlain(command);
    fs::remove_all(folder); // Qt cannot.
}

TEST_F(HostileText, IsNoFormulaAndNoCode) {
    const std::string texts = writeNpz(m_scratch.path("texts.npz"),
                                       {{"@SUM(1)", stringsOf({"\xef\xbb\xbf=1", "=1", "+1", "-1", "@a",
                                                               " =1", "\n=1", "\t1", "a=1", "\\x1b'"})}});
    outputOf({"export", texts, "-o", m_scratch.path("texts.csv")});
    EXPECT_EQ(readFile(m_scratch.path("texts.csv")),
              "\"\xef\xbb\xbf=1\"\n'=1\n'+1\n'-1\n'@a\n' =1\n\"'\n=1\"\n\"'\t1\"\na=1\n\\x1b'\n");
    EXPECT_THAT(outputOf({"stats", texts, "--csv"}), HasSubstr("\n'@SUM(1),string,"));
    EXPECT_EQ(outputOf({"show", texts, "--slice=::9"}), R"(['\ufeff=1' '\\x1b\''])"
                                                        "\n");

    const std::string code = writeNpz(m_scratch.path("code.npz"), {{"a\\\"]\nimport os #", m_one}});
    EXPECT_THAT(outputOf({"show", code, "--python"}),
                testing::EndsWith(R"(np.load(path)["a\\\"]\nimport os #"])"
                                  "\n"));
    const std::string plain = writeNpz(m_scratch.path("plain.npz"), {{"w", m_one}});
    const std::string prefixed = writeNpz(m_scratch.path("prefixed.npz"), {{"';id;'.w", m_one}});
    EXPECT_THAT(outputOf({"diff", plain, prefixed}, 1), HasSubstr(R"(--ignore-prefix ''\'';id;'\''.')"));
}

TEST_F(HostileText, NamesAMemberExactlyOrIsRefused) {
    const std::string source = m_scratch.write("one.npy", npyFile(m_one));
    const std::string folder = m_scratch.path("a/b");
    fs::create_directories(folder);
    for (const std::string member : {"../up", "/root", "a/../../up", "..\\up", "\\root", "C:\\root"})
        EXPECT_THAT(outputOf({"export", source, "--as", member, "-o", folder + "/out.npz"}, 2),
                    HasSubstr("not safe as a name"));
    EXPECT_EQ(contentsOf(m_scratch.path("a")).size(), 1);
    for (const Writer* writer : writers()) {
        for (const std::string& member : writer->holdsSeveral ? Words{name, "../up", "caf\xe9"} : Words{}) {
            const std::string out = fmt::format("{}/out{}", folder, writer->extension);
            const Outcome outcome = Child({"export", source, "--as", member, "-o", out}).outcome();
            if (outcome.status == 0)
                EXPECT_EQ(outputOf({"show", "--", out, member}), "[1]\n") << out;
            else
                EXPECT_THAT(outcome.err,
                            testing::AnyOf(HasSubstr("give the array another"), HasSubstr("names in UTF-8")))
                    << out;
            EXPECT_TRUE(outcome.status == 0 || member == "../up" || member == "caf\xe9" ||
                        out.ends_with(".npz"))
                << out;
            fs::remove(out);
        }
    }
    EXPECT_EQ(contentsOf(m_scratch.path("a")).size(), 1);
}

} // namespace
} // namespace tg::test
