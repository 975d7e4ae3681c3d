#include "core/io/ssh/host.h"
#include "tests/core/ssh/ssh_fixture.h"

namespace tg::test {
namespace {

using namespace std::chrono_literals;

/// Writes in place, or at the end, as a program would.
void overwrite(const std::string& path, std::string_view bytes, std::ios::openmode mode = std::ios::in) {
    std::ofstream(path, std::ios::binary | mode) << bytes;
}

/// So that what follows at once happens within one second of the calendar.
void awaitNextSecond() {
    std::this_thread::sleep_until(std::chrono::ceil<std::chrono::seconds>(std::chrono::system_clock::now()) +
                                  20ms);
}

TEST_F(Ssh, AFileThatChangesIsNeverMixed) {
    const std::vector<std::string> changes{noise(MiB, 2), noise(2 * MiB, 2), noise(MiB).substr(0, 700 * KiB)};
    for (const std::string& changed : changes) {
        const ByteSourcePtr file = fileAt(server.writeOld("a", noise(MiB)));
        file->peek(0, KiB, job);
        overwrite(server.home.path("a"), changed, std::ios::trunc);
        EXPECT_THAT(errorOf([&] { file->peek(512 * KiB, KiB, job); }), isError(ErrorKind::Changed));
    }
}

TEST_F(Ssh, ALogThatGrowsCanStillBeLookedAt) {
    const std::string bytes = noise(MiB);
    const ByteSourcePtr file = fileAt(server.writeOld("log", bytes));
    for (const int64_t offset : {int64_t{0}, 256 * KiB, MiB - 10}) {
        EXPECT_EQ(file->peek(offset, 100, job), bytes.substr(offset, 100));
        overwrite(server.home.path("log"), "another line\n", std::ios::app);
    }
}

class SshClocks : public Ssh, public testing::WithParamInterface<const char*> {};

TEST_P(SshClocks, ARewriteWithinTheSameSecondIsNoticed) {
    server.settings.write("faults", GetParam());
    const std::string before = noise(100 * KiB);
    const std::string after = noise(100 * KiB, 2);
    const std::string address = server.address("/~/a");
    sshScheme.locate(server.address("/~"), job);
    awaitNextSecond();
    const std::string path = server.home.write("a", before);
    const StorePtr store = homeStore();
    const std::optional<std::string> version = store->versionOf("a", job);
    const ByteSourcePtr early = fileAt(address);
    const ByteSourcePtr late = fileAt(address);
    EXPECT_EQ(early->peek(0, 8, job), before.substr(0, 8));
    EXPECT_EQ(late->peek(0, 8, job), before.substr(0, 8));
    overwrite(path, after);
    EXPECT_THAT(errorOf([&] { early->peek(90 * KiB, 8, job); }), isError(ErrorKind::Changed));

    // This waits for the second to pass.
    const size_t digest = sshScheme.digest(address, job);
    EXPECT_THAT(errorOf([&] { late->peek(90 * KiB, 8, job); }), isError(ErrorKind::Changed));
    const std::optional<std::string> settled = store->versionOf("a", job);
    ASSERT_TRUE(settled);
    EXPECT_NE(settled, version);
    EXPECT_EQ(sshScheme.digest(address, job), digest);
    overwrite(path, before);
    EXPECT_NE(store->versionOf("a", job), settled);
}

INSTANTIATE_TEST_SUITE_P(Servers, SshClocks,
                         testing::Values("shift=-90000", "shift=90000", "shift=-90000 no-proc"));

TEST(SshClock, TrustsADateOnlyOnceItsSecondHasPassed) {
    ssh::ServerClock clock;
    const ssh::Instant start = std::chrono::steady_clock::now();
    const ssh::Instant unknown = clock.settlesAt(1000);
    EXPECT_GT(unknown, start + 1s);
    EXPECT_EQ(clock.settlesAt(1000), unknown);
    clock.set(5000, start, start);
    EXPECT_LT(clock.settlesAt(1000), start);
    EXPECT_GT(clock.settlesAt(9000), start + 1s);
    EXPECT_EQ(clock.at(start + 2500ms)->earliest, 5002);
    EXPECT_EQ(clock.at(start + 2500ms)->latest, 5003);
}

TEST_F(Ssh, TheDigestFollowsFilesAndLinks) {
    const std::string run = server.address("/~/run");
    std::set<size_t> seen{sshScheme.digest(run, job)};
    EXPECT_TRUE(seen.contains(0));
    const auto isNew = [&] { return seen.insert(sshScheme.digest(run, job)).second; };
    server.writeOld("run/deep/a", "1");
    EXPECT_TRUE(isNew());
    EXPECT_FALSE(isNew());
    server.writeOld("run/deep/a", "12");
    EXPECT_TRUE(isNew());
    server.writeOld("run/train.log", "1");
    EXPECT_TRUE(isNew());
    server.writeOld("run/train.log", "12");
    EXPECT_FALSE(isNew());
    server.writeOld("run/b", "12");
    EXPECT_TRUE(isNew());
    const std::string link = server.home.path("run/latest");
    std::filesystem::last_write_time(server.home.path("run/b"),
                                     std::filesystem::last_write_time(server.home.path("run/deep/a")));
    std::set<std::optional<std::string>> versions;
    for (const char* target : {"b", "deep/a"}) {
        std::filesystem::remove(link);
        std::filesystem::create_symlink(target, link);
        EXPECT_TRUE(isNew());
        EXPECT_TRUE(seen.insert(sshScheme.digest(run + "/latest", job)).second);
        EXPECT_TRUE(versions.insert(folderAt(run, job)->versionOf("latest", job)).second);
    }
    std::filesystem::remove(server.home.path("run/b"));
    EXPECT_TRUE(isNew());
    EXPECT_EQ(server.logins().size(), 1U);
}

TEST_F(Ssh, ChunksThatAreRewrittenOrDeletedDoNotPassForValues) {
    server.writeOld("z/zarr.json",
                    R"({"zarr_format": 3, "node_type": "array", "shape": [2, 2], "data_type": "uint8",
        "chunk_grid": {"name": "regular", "configuration": {"chunk_shape": [1, 2]}}, "fill_value": 0,
        "chunk_key_encoding": {"name": "default"}, "codecs": [{"name": "bytes"}]})");
    for (const bool isDeleted : {false, true}) {
        server.writeOld("z/c/0/0", "ab");
        server.writeOld("z/c/1/0", "cd");
        const ArrayPtr array = openSource(server.address("/~/z"), job)->onlyArray(job);
        const StorePtr store = folderAt(server.address("/~/z"), job);
        EXPECT_EQ(store->readWhole("c/0/0", KiB, job)->text(), "ab");
        if (isDeleted) {
            const ssh::HostPtr host = ssh::Host::at({.host = server.host()});
            const auto now = [&] { return host->clock().at(std::chrono::steady_clock::now()).value(); };
            ASSERT_TRUE(soon([&, opened = now()] { return now().earliest > opened.latest; }));
            std::filesystem::remove(server.home.path("z/c/1/0"));
            EXPECT_THAT(errorOf([&] { readWhole(*array); }), isError(ErrorKind::Changed));
        } else {
            server.home.write("z/c/0/0", "AB");
            server.home.write("z/c/1/0", "CD");
            EXPECT_THAT(errorOf([&] { store->readWhole("c/1/0", KiB, job); }), isError(ErrorKind::Changed));
        }
    }
}

} // namespace
} // namespace tg::test
