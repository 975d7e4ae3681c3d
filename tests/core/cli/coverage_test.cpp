#include "core/formats/open_source.h"
#include "tests/core/cli/child.h"
#include "tests/core/matchers.h"
#include "tests/support/cli.h"
#include "tests/support/jobs.h"
#include "tests/support/made.h"
#include "tests/support/model.h"

#include <cmath>
#include <filesystem>

namespace tg::test {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;

class WholeSource : public testing::Test {
protected:
    WholeSource() { m_scratch.write("run/a.npy", m_clean); }

    std::vector<std::string> names() {
        std::vector<std::string> all;
        for (const ArrayPtr& array : openSource(m_run, m_job)->allArrays(m_job))
            all.push_back(array->name);
        return all;
    }

    std::vector<Words> allClears() const {
        return {{"find", m_run, "--nan"}, {"diff", m_run, m_run}, {"check", m_run}};
    }

    void expectNoAllClear(const std::string& words) const {
        for (Words command : allClears()) {
            const CliResult plain = runCli(command);
            EXPECT_NE(plain.status, 0) << command[0] << ": " << words;
            EXPECT_THAT(plain.out + plain.err, HasSubstr(words)) << command[0];
            command.emplace_back("--json");
            EXPECT_THAT(runCli(command).out, HasSubstr(words)) << command[0];
        }
        for (const char* command : {"ls", "stats"})
            EXPECT_THAT(runCli({command, m_run, "--json"}).out,
                        AllOf(HasSubstr(R"("unread": [{"name": )"), HasSubstr(words)));
        EXPECT_THAT(runCli({"stats", m_run, "--csv"}).out, HasSubstr(words));
    }

    Scratch m_scratch;
    TestJob m_job;
    std::string m_run = m_scratch.path("run");
    std::string m_clean = npyFile(blockOf<float>(DType::Float32, {2}, {1, 2}));
    std::string m_faulty = npyFile(blockOf<float>(DType::Float32, {2}, {1, NAN}));
};

TEST_F(WholeSource, NotesArePassedOverAndCounted) {
    const std::string pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n";
    for (const auto& [name, bytes] :
         std::map<std::string, std::string>{{"README.md", "caf\xe9"},
                                            {"docs/more.MD", "\xff\xfeh\0i\0"s},
                                            {"train.log", "\x1b[32m 50%\r\b\0\0"s},
                                            {"old.log.gz", gzipped("step 1")},
                                            {"latest", "1000"},
                                            {"_SUCCESS", ""},
                                            {"config.json", R"({"lr":0.1})"},
                                            {"metrics.txt", "epoch,loss\n0,nan\n"},
                                            {"curve.png", pointer},
                                            {"spiece.model", "\n\x0e\n\x05<unk>\x15\0\0"s},
                                            {"._a.npy", "\0\x05\x16\x07"s},
                                            {".git/objects/ab/cd", "\x78\x01"}})
        m_scratch.write("run/" + name, bytes);
    fs::create_symlink("gone", m_run + "/debug.log");
    for (const Words& command : allClears()) {
        const CliResult result = runCli(command);
        EXPECT_EQ(result.status, 0) << result.err;
        EXPECT_THAT(result.out,
                    HasSubstr(command[0] == "diff" ? "26 files" : "13 files without tensors: 3 .log, 2 .md"));
    }
    EXPECT_THAT(runCli({"ls", m_run, "--json"}).out,
                HasSubstr(R"(], "passed_over": {".json": 1, ".log": 3, ".md": 2, ".model": 1, )"
                          R"(".png": 1, ".txt": 1, "hidden": 2, "other": 2}})"));
}

TEST_F(WholeSource, UnreadTensorDataDeniesTheAllClear) {
    const std::vector<std::array<std::string, 3>> cases{
        {"deep/part-0", "PAR1\0\0"s, "deep/part-0: unsupported format: it is a Parquet file"},
        {"model.onnx", "\x08\x08\x12\x07pytorch\x1a\0"s, "model.onnx: unknown format"},
        {"weights.raw", "\x01\0\xc0\x7f"s, "weights.raw: unknown format"},
        {"table.parquet.gz", gzipped("PAR1"), "it is a Parquet file"},
        {"model.safetensors", "<html>", "a web page"},
        {"model.pt", "", "the file is empty"},
        {"ragged.txt", "1.5 -2e-3\nnan\n", "a table of numbers"},
        {"weights", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"},
        {".best.npy", m_faulty, ".best.npy: it is hidden"},
        {".old/step/b.npy", m_faulty, ".old/: it is hidden"},
        {"wide.npy",
         npyFile("{'descr': '<f16', 'fortran_order': False, 'shape': (1,)}", std::string(16, 'x')), "wide"}};
    for (const auto& [name, bytes, words] : cases) {
        m_scratch.write("run/" + name, bytes);
        expectNoAllClear(words);
        EXPECT_THAT(runCli({"find", m_run, "--nan"}).out, HasSubstr("0 matches in what was read"));
        EXPECT_EQ(runCli({"find", m_run, "--above", "1"}).status, 1) << name;
        EXPECT_EQ(runCli({"find", m_run, "a", "--nan"}).status, 0) << name;
        fs::remove_all(m_run / *fs::path(name).begin());
    }
}

TEST_F(WholeSource, SoDoesWhatIsOutOfReach) {
    fs::create_directories(m_run + "/deep");
    fs::create_symlink("/no/such/disk", m_run + "/deep/checkpoints");
    expectNoAllClear("which is missing");
    fs::remove(m_run + "/deep/checkpoints");

    fs::permissions(m_run + "/deep", fs::perms::none);
    const Outcome outcome = Child(Words{"find", m_run, "--nan"}, heedPermissions).outcome();
    fs::permissions(m_run + "/deep", fs::perms::owner_all);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("Permission denied"));
}

TEST_F(WholeSource, AFolderOfNothingThatWeReadIsNotSound) {
    fs::remove(m_run + "/a.npy");
    m_scratch.write("run/paper.pdf", "%PDF-1.7");
    expectNoAllClear("none of its files is in a supported format");
}

TEST_F(WholeSource, LinkedFoldersAreFollowedOnce) {
    m_scratch.write("scratch/b.npy", m_faulty);
    m_scratch.write("third/c.npy", m_clean);
    m_scratch.write("run/step_1/d.npy", m_clean);
    for (const auto& [link, target] : {std::pair("run/checkpoints", "../scratch"),
                                       {"run/same_again", "../scratch"},
                                       {"run/latest", "step_1"},
                                       {"run/self", "."},
                                       {"run/up", ".."},
                                       {"scratch/on", "../third"},
                                       {"scratch/home", "../run"},
                                       {"third/back", "../scratch"}})
        fs::create_directory_symlink(target, m_scratch.path(link));
    EXPECT_THAT(names(), ElementsAre("a", "checkpoints/b", "checkpoints/on/c", "step_1/d"));
    EXPECT_EQ(runCli({"find", m_run, "--nan"}).out, "checkpoints/b[1] = nan\n1 match\n");
}

TEST_F(WholeSource, StepsComeInNaturalOrder) {
    for (const char* name : {"step_1000.npy", "step_750.npy", "epoch10/w.npy", "epoch9/w.npy"})
        m_scratch.write("run/"s + name, m_faulty);
    EXPECT_THAT(names(), ElementsAre("a", "epoch9/w", "epoch10/w", "step_750", "step_1000"));
    for (const Words& command :
         {Words{"ls", m_run}, {"stats", m_run}, {"find", m_run, "--nan"}, {"diff", m_run, m_run}}) {
        const std::string out = runCli(command).out;
        EXPECT_THAT(out.substr(0, out.find("step_1000")), HasSubstr("step_750")) << command[0];
    }
}

} // namespace
} // namespace tg::test
