// What the machine can do to a command: a full disk, a folder that cannot be written, a signal, too little
// memory.
#include "core/export/export.h"
#include "core/os/child_process.h"
#include "tests/core/cli/child.h"
#include "tests/core/matchers.h"
#include "tests/support/made.h"
#include "tests/support/sample_export.h"
#include "tests/support/small_datasets.h"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

namespace tg::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;
using Prepare = std::function<void()>;

class Faults : public testing::Test {
protected:
    Faults() { fs::create_directory(m_out); }
    ~Faults() override { fs::permissions(m_out, fs::perms::owner_all); }

    /// Zeros that take no room on disk.
    std::string hollow(const std::string& name, const std::string& header, int64_t bytes) const {
        const std::string path = m_scratch.write(name, header);
        fs::resize_file(path, header.size() + bytes);
        return path;
    }

    /// No export of it ends before the test has stopped it.
    std::string endlessArray() const {
        return hollow("endless.npy",
                      npyFile("{'descr': '|u1', 'fortran_order': False, 'shape': (200000, 200000)}"),
                      int64_t{200'000} * 200'000);
    }

    std::string smallDataset() const {
        m_scratch.write("small/train-images-idx3-ubyte", idxImages(8));
        m_scratch.write("small/train-labels-idx1-ubyte", idxLabels("01010101"));
        return m_scratch.path("small");
    }

    Words endlessBatches(const std::string& folder) const {
        constexpr int64_t samples = 100'000;
        hollow("endless/train-images-idx3-ubyte", idxFile({samples, 256, 256}, {}), samples * 256 * 256);
        hollow("endless/train-labels-idx1-ubyte", idxFile({samples}, {}), samples);
        return {"batches", m_scratch.path("endless"), "--batch-size=1", "--mean=0", "--std=1", "-o", folder};
    }

    Words smallBatches(const std::string& folder) const {
        return {"batches", smallDataset(), "--batch-size=4", "-o", folder};
    }

    /// It fails with one sentence that holds `words`, and changes nothing in the folder for output.
    void expectHarmlessFailure(const std::function<Outcome()>& run, const std::string& words) const {
        const auto before = contentsOf(m_out);
        const Outcome outcome = run();
        EXPECT_EQ(outcome.status, 2) << outcome.err;
        EXPECT_THAT(outcome.err, AllOf(HasSubstr(words), testing::MatchesRegex("[^\n]+\n?")));
        EXPECT_EQ(contentsOf(m_out), before);
    }

    void expectHarmlessFailure(const Words& arguments, const Prepare& prepare,
                               const std::string& words) const {
        SCOPED_TRACE(arguments.back());
        expectHarmlessFailure([&] { return Child(arguments, prepare).outcome(); }, words);
    }

    Outcome interrupted(const Words& arguments, int signal) const {
        Child child(arguments);
        EXPECT_TRUE(child.beginsToWriteIn(m_out));
        child.send(signal);
        return child.outcome();
    }

    Outcome exportOfSamples(SampleFormat format, const std::string& name, const Prepare& prepare) const {
        const Dataset dataset = datasetAt(smallDataset());
        return Child([&] {
                   prepare();
                   TestJob job({.threads = 1});
                   exportSamples(dataset, allSamples(8), format, m_out + "/" + name, job);
               })
            .outcome();
    }

    Scratch m_scratch;
    std::string m_out = m_scratch.path("out");
};

TEST_F(Faults, AFullDiskOrAReadOnlyFolderLeavesEveryWritersTarget) {
    Random random(1);
    const std::string source =
        m_scratch.write("noise.npy", npyFile(randomBlock(DType::UInt8, {99, 99}, random)));
    for (const Writer* writer : writers()) {
        const Words command{"export", source, "-o", fmt::format("{}/old{}", m_out, writer->extension)};
        ASSERT_EQ(Child(command).outcome().status, 0);
        const uintmax_t size = fs::file_size(command.back());
        writeFile(command.back(), "precious");
        const std::string cannot = "cannot write '" + command.back() + "': ";
        for (const uintmax_t room : {size / 2, size - 1})
            expectHarmlessFailure(
                command, [&] { limit(RLIMIT_FSIZE, room); }, cannot + "File too large");
        for (const std::string& locked : {m_out, command.back()}) {
            fs::permissions(locked, fs::perms::owner_write, fs::perm_options::remove);
            expectHarmlessFailure(command, heedPermissions, cannot + "Permission denied");
            fs::permissions(locked, fs::perms::owner_write, fs::perm_options::add);
        }
    }
}

TEST_F(Faults, ASignalLeavesEveryWritersTargetAndNoOtherFile) {
    const std::string source = endlessArray();
    for (const Writer* writer : writers()) {
        SCOPED_TRACE(writer->extension);
        const std::string target = m_scratch.write(fmt::format("out/old{}", writer->extension), "precious");
        const Words command{"export", source, "--memory=4MiB", "-o", target};
        const auto before = contentsOf(m_out);
        EXPECT_EQ(interrupted(command, SIGKILL).status, -SIGKILL);
        EXPECT_EQ(contentsOf(m_out), before);
        for (const int signal : {SIGINT, SIGTERM})
            expectHarmlessFailure([&] { return interrupted(command, signal); }, "cancelled");
    }
}

TEST_F(Faults, AReplacedFileKeepsItsPermissionsAndItsLinks) {
    const std::string target = m_scratch.write("out/real.csv", "old");
    const fs::perms shared = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_read;
    fs::permissions(target, shared);
    fs::create_symlink("real.csv", m_out + "/link.csv");
    const std::string source = m_scratch.write("one.npy", npyFile(blockOf<int8_t>(DType::Int8, {1}, {7})));
    EXPECT_EQ(Child({"export", source, "-o", m_out + "/link.csv"}).outcome().err, "");
    EXPECT_EQ(readFile(target), "7\n");
    EXPECT_EQ(fs::status(target).permissions(), shared);
    EXPECT_EQ(contentsOf(m_out).size(), 2);
}

TEST_F(Faults, BatchesThatFailLeaveTheEarlierRunOrNoFolder) {
    ASSERT_EQ(Child(smallBatches(m_out + "/old")).outcome().status, 0);
    for (const std::string& folder : {m_out + "/old", m_out + "/new/"}) {
        expectHarmlessFailure(
            smallBatches(folder), [] { limit(RLIMIT_FSIZE, 9000); }, "File too large");
        for (const int signal : {SIGINT, SIGTERM, SIGHUP})
            expectHarmlessFailure([&] { return interrupted(endlessBatches(folder), signal); }, "cancelled");
    }
    fs::permissions(m_out, fs::perms::owner_write, fs::perm_options::remove);
    for (const std::string& folder : {m_out, m_out + "/new"})
        expectHarmlessFailure(smallBatches(folder), heedPermissions,
                              "cannot write '" + folder + "': Permission denied");
}

TEST_F(Faults, BatchesThatAreKilledLeaveOnlyAHiddenFolderUntilTheNextRun) {
    const std::string folder = m_out + "/batches";
    const auto visible = [&] {
        auto contents = contentsOf(m_out);
        std::erase_if(contents, [](const auto& entry) {
            return entry.first.find(".tensorglass-partial") != std::string::npos;
        });
        return contents;
    };
    for (const size_t entries : {0, 3}) {
        const auto before = contentsOf(m_out);
        ASSERT_EQ(before.size(), entries);
        Child first(endlessBatches(folder));
        ASSERT_TRUE(first.beginsToWriteIn(m_out));
        first.send(SIGSTOP);
        EXPECT_THAT(Child(smallBatches(folder)).outcome().err, HasSubstr("another export is writing there"));
        first.send(SIGKILL);
        EXPECT_EQ(first.outcome().status, -SIGKILL);
        EXPECT_EQ(visible(), before);
        EXPECT_EQ(Child(smallBatches(folder)).outcome().err, "");
        EXPECT_EQ(contentsOf(m_out), visible());
    }
}

TEST_F(Faults, AFolderMayHaveTheLongestName) {
    const std::string folder = m_out + "/" + std::string(255, 'x');
    EXPECT_EQ(Child(smallBatches(folder)).outcome().err, "");
    EXPECT_FALSE(contentsOf(folder).empty());
}

TEST_F(Faults, ALinkInPlaceOfTheDraftIsNotFollowed) {
    const fs::path kept = m_scratch.write("elsewhere/kept", "precious");
    const auto before = contentsOf(kept.parent_path());
    fs::create_directory_symlink(kept.parent_path(), m_out + "/.tensorglass-partial");
    EXPECT_EQ(Child(smallBatches(m_out)).outcome().err, "");
    EXPECT_EQ(contentsOf(kept.parent_path()), before);
}

TEST_F(Faults, SamplesThatCannotBeWrittenLeaveWhatWasThere) {
    using enum SampleFormat;
    for (const char* name : {"set.npz", "set-images-idx3-ubyte", "set-labels-idx1-ubyte"})
        m_scratch.write(fmt::format("out/{}", name), "precious");
    const auto before = contentsOf(m_out);
    for (const auto& target : {std::pair(Npz, "set.npz"), {IdxPair, "set"}, {ClassFolders, "set"}}) {
        SCOPED_TRACE(static_cast<int>(target.first));
        const auto run = [&](const Prepare& prepare) {
            return exportOfSamples(target.first, target.second, prepare);
        };
        const auto fillDisk = [](sighandler_t whenFull) {
            return [=] {
                std::signal(SIGXFSZ, whenFull);
                limit(RLIMIT_FSIZE, 50);
            };
        };
        expectHarmlessFailure([&] { return run(fillDisk(SIG_IGN)); }, "File too large");
        fs::permissions(m_out, fs::perms::owner_write, fs::perm_options::remove);
        expectHarmlessFailure([&] { return run(heedPermissions); }, "Permission denied");
        fs::permissions(m_out, fs::perms::owner_write, fs::perm_options::add);

        EXPECT_EQ(run(fillDisk([](int) { std::raise(SIGKILL); })).status, -SIGKILL);
        auto after = contentsOf(m_out);
        std::erase_if(after,
                      [](const auto& entry) { return entry.first.starts_with(".set.tensorglass-partial"); });
        EXPECT_EQ(after, before);
    }
    EXPECT_EQ(exportOfSamples(ClassFolders, "set", [] {}).err, "");
    EXPECT_EQ(contentsOf(m_out).size(), before.size() + 3 + 8);
}

TEST_F(Faults, ATemporaryFileGoesInTmpdirOrNowhere) {
    const std::string source = m_scratch.write(
        "columns.npy.gz", gzipped(npyFile("{'descr': '|u1', 'fortran_order': True, 'shape': (700, 700)}",
                                          std::string(490'000, 'x'))));
    const Words command{"export", source, "--memory=1", "-o", m_scratch.write("out/old.npy", "precious")};
    const auto useFolder = [](const std::string& folder) { setenv("TMPDIR", folder.c_str(), 1); };
    const std::string missing = m_scratch.path("missing");
    expectHarmlessFailure(
        command, [&] { useFolder(missing); },
        "cannot be written in '" + missing + "' (No such file or directory); set TMPDIR");
    const auto useSmallFolder = [&] {
        useFolder(m_out);
        limit(RLIMIT_FSIZE, 100'000);
    };
    expectHarmlessFailure(command, useSmallFolder, "cannot be written in '" + m_out + "' (File too large)");

    const std::string folder = m_scratch.path("caf\xe9");
    fs::create_directory(folder);
    EXPECT_EQ(Child(command, [&] { useFolder(folder); }).outcome().err, "");
    EXPECT_EQ(readWhole(command.back()).data.text(), std::string(490'000, 'x'));
    EXPECT_TRUE(fs::is_empty(folder));
    fs::remove(folder); // Qt cannot.
}

TEST_F(Faults, CheckCallsAMissingShardDamageButNotOneThatItCannotOpen) {
    const std::string index =
        m_scratch.write("model.safetensors.index.json", R"({"weight_map": {"data": "one.safetensors"}})");
    const Outcome missing = Child({"check", index}).outcome();
    EXPECT_EQ(missing.status, 1);
    EXPECT_THAT(missing.out, HasSubstr("the file is missing"));

    const std::string source = m_scratch.write("one.npy", npyFile(blockOf<int8_t>(DType::Int8, {1}, {7})));
    const std::string shard = m_scratch.path("one.safetensors");
    ASSERT_EQ(Child({"export", source, "-o", shard}).outcome().status, 0);
    EXPECT_EQ(Child({"check", index}).outcome().status, 0);
    fs::remove(shard);
    fs::create_symlink(shard, shard); // Not even root can open it.
    const Outcome unreachable = Child({"check", index}).outcome();
    EXPECT_EQ(unreachable.status, 2);
    EXPECT_THAT(unreachable.err, HasSubstr("cannot open it"));
}

TEST_F(Faults, AHelperIsOutOfTheTerminalsReachAndCrashesOnlyByItsOwnFault) {
    const std::string program =
        m_scratch.write("helper", "#!/bin/sh\nulimit -c 0; echo $$ >&0; read -r line\n");
    fs::permissions(program, fs::perms::owner_all);
    using enum os::ProcessExit::Kind;
    for (const auto& [signal, kind] : {std::pair(SIGUSR1, Killed), {SIGKILL, Killed}, {SIGSEGV, Crashed}}) {
        os::ChildProcess helper;
        ASSERT_EQ(helper.start(program), 0);
        std::array<char, 32> said{};
        ASSERT_GT(read(helper.socket(), said.data(), said.size() - 1), 0);
        const int id = std::stoi(said.data());
        EXPECT_EQ(getpgid(id), id);
        kill(id, signal);
        EXPECT_EQ(read(helper.socket(), said.data(), 1), 0);
        EXPECT_EQ(helper.end().kind, kind) << signal;
    }
}

TEST_F(Faults, AHelperInheritsNoDescriptor) {
    const os::Descriptor inheritable(open("/dev/null", O_RDONLY));
    const std::string program = m_scratch.write(
        "helper", fmt::format("#!/bin/sh\ntest -e /proc/self/fd/{}; echo $? >&0\n", inheritable.number()));
    fs::permissions(program, fs::perms::owner_all);
    os::ChildProcess helper;
    ASSERT_EQ(helper.start(program), 0);
    char status = 0;
    ASSERT_EQ(read(helper.socket(), &status, 1), 1);
    EXPECT_EQ(status, '1');
}

TEST_F(Faults, EveryCommandNoticesThatItsOutputIsLost) {
    const std::string file = fixture("npz/stored.npz");
    const auto closePipe = [] {
        std::array<int, 2> ends{};
        if (pipe(ends.data()) == 0 && close(ends[0]) == 0)
            dup2(ends[1], STDOUT_FILENO);
    };
    const auto closePipeWithoutSignal = [&] {
        closePipe();
        std::signal(SIGPIPE, SIG_IGN);
    };
    for (const Words& command : std::vector<Words>{{"--help"},
                                                   {"--version"},
                                                   {"export", "--help"},
                                                   {"ls", file},
                                                   {"show", file, "weights"},
                                                   {"stats", file},
                                                   {"find", file, "--max"},
                                                   {"diff", file, file},
                                                   {"check", file},
                                                   {"fetch", "--list", "--cache-dir", m_out},
                                                   {"audit", smallDataset()},
                                                   smallBatches(m_out)}) {
        SCOPED_TRACE(command.front());
        expectHarmlessFailure(
            command, [] { dup2(open("/dev/full", O_WRONLY), STDOUT_FILENO); },
            "cannot write to standard output: No space left on device");
        expectHarmlessFailure(command, closePipeWithoutSignal,
                              "cannot write to standard output: Broken pipe");
        const Outcome quiet = Child(command, closePipe).outcome();
        EXPECT_EQ(quiet.status, -SIGPIPE);
        EXPECT_EQ(quiet.err, "");
    }
}

class LittleMemory : public Faults {
protected:
    void SetUp() override {
        if (Child({"--version"}, [] { limit(RLIMIT_AS, GiB); }).outcome().status != 0)
            GTEST_SKIP() << "a sanitizer takes more address space than any useful limit";
    }

    std::vector<Words> commands() const {
        const std::string chunks = fixture("hpt/multichunk.hpt");
        return {{"check", chunks},
                {"check", fixture("zarr/codecs_v3.zip")},
                {"check", fixture("hdf5/layouts.h5")},
                {"diff", chunks, chunks},
                {"find", chunks, "--max"},
                {"export", chunks, "grid", "-o", m_out + "/grid.png"},
                {"export", chunks, "grid", "-o", m_out + "/grid.npz"}};
    }
};

TEST_F(LittleMemory, WorkGoesOnWithoutThreadsThatCannotStart) {
    const auto makeStacksTooLarge = [] {
        limit(RLIMIT_STACK, 8 * GiB);
        limit(RLIMIT_AS, 4 * GiB);
    };
    const Words command{"find", fixture("hpt/multichunk.hpt"), "--max", "--threads=8", "--memory=1"};
    const Outcome outcome = Child(command, makeStacksTooLarge).outcome();
    EXPECT_EQ(outcome.err, "");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_EQ(outcome.out, Child(command).outcome().out);
}

TEST_F(LittleMemory, GivesTheRightResultOrSaysSo) {
    int64_t least = 32 * MiB; // With less than this, the system cannot load the program.
    while (Child({"--version"}, [&] { limit(RLIMIT_AS, least); }).outcome().status != 0)
        least += 2 * MiB;
    int refusals = 0;
    for (Words command : commands()) {
        command.emplace_back("--threads=4");
        const Outcome usual = Child(command).outcome();
        const auto written = contentsOf(m_out);
        for (const int64_t spare : {0, 2, 5, 12, 30}) {
            SCOPED_TRACE(fmt::format("{} {} with {} MiB", command[0], command[1], spare));
            const Outcome outcome = Child(command, [&] { limit(RLIMIT_AS, least + spare * MiB); }).outcome();
            EXPECT_TRUE(contentsOf(m_out) == written);
            if (outcome.status == 2 && outcome.err != usual.err) {
                ++refusals;
                EXPECT_THAT(outcome.err, testing::MatchesRegex("(tensorglass-cli: [^\n]*memory[^\n]*\n)+"));
                continue;
            }
            EXPECT_EQ(outcome.status, usual.status) << outcome.err;
            EXPECT_EQ(outcome.out, usual.out);
        }
    }
    EXPECT_GT(refusals, 0);
}

} // namespace
} // namespace tg::test
