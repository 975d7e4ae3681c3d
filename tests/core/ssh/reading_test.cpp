#include "core/io/ssh/packets.h"
#include "core/io/stores/remote_folder.h"
#include "tests/core/ssh/ssh_fixture.h"
#include "tests/support/cli.h"

#include <sys/stat.h>

namespace tg::test {
namespace {

namespace fs = std::filesystem;

/// What sftp_relay.py has seen.
struct Traffic {
    explicit Traffic(const SshServer& server) {
        std::ifstream log(server.settings.path("requests"));
        for (int type = 0, inFlight = 0, handles = 0; log >> type >> inFlight >> handles; ++all) {
            reads += type == static_cast<int>(ssh::PacketType::Read);
            mostInFlight = std::max(mostInFlight, inFlight);
            mostHandles = std::max(mostHandles, handles);
        }
    }

    int all = 0;
    int reads = 0;
    int mostInFlight = 0;
    int mostHandles = 0;
};

TEST_F(Ssh, ReadsAFileOfAnyNameOverOneLogin) {
    for (const std::string name : {"plain", "a b?c#d@e%20:f", "-rf", "$(x);\n'\"*", "\xff"}) {
        const std::string path = server.home.path() + '/' + name;
        std::ofstream(path) << name;
        EXPECT_EQ(contentsAt(server.address("/~/" + name)), name);
        EXPECT_EQ(contentsAt(server.address(path)), name);
        fs::remove(path);
    }
    EXPECT_EQ(contentsAt(server.writeOld("empty", "")), "");
    EXPECT_THAT(refusalOf(server.address("/~/none")), isError(ErrorKind::Io, "no such file"));
    EXPECT_EQ(server.logins().size(), 1U);
}

TEST_F(Ssh, HasManyReadsInFlightAndKeepsWhatCame) {
    server.settings.write("faults", "delay=30");
    const std::string bytes = noise(2 * MiB);
    const ByteSourcePtr file = fileAt(server.writeOld("a", bytes));
    EXPECT_TRUE(file->hints().remote);
    for (int pass = 0; pass < 2; ++pass)
        EXPECT_TRUE(file->peek(0, 2 * MiB, job) == bytes);
    const Traffic traffic(server);
    EXPECT_LE(traffic.reads, 16);
    EXPECT_GE(traffic.mostInFlight, 4);
}

TEST_F(Ssh, ReadsFromAServerThatSendsLittleAtATime) {
    server.settings.write("faults", "no-limits most=10000");
    const std::string bytes = noise(300'001);
    EXPECT_TRUE(contentsAt(server.writeOld("a", bytes)) == bytes);
}

TEST_F(Ssh, ListsAsAFolderOnDiskDoes) {
    for (const char* name : {"run/a.npy", "run/.hidden", "run/.cache/b", "run/step10/c", "run/step9/deep/d",
                             "other/e", "other/more/f"})
        server.writeOld(name, name);
    const std::string run = server.home.path("run");
    fs::create_directory(run + "/empty");
    for (const auto& [link, target] : TextPairs{{"latest", "step10"},
                                                {"out2", "../other"},
                                                {"out10", "../other"},
                                                {"step9/up", ".."},
                                                {"cached", ".cache"},
                                                {"file", "../other/e"},
                                                {"broken", "nowhere"},
                                                {"loop", "loop"}})
        fs::create_symlink(target, run + '/' + link);
    ASSERT_EQ(::mkfifo((run + "/pipe").c_str(), 0600), 0);
    fs::create_directory(run + "/closed");
    fs::permissions(run + "/closed", fs::perms::none);

    const StorePtr local = folderStore(run);
    for (const bool isListedFirst : {true, false}) {
        const StorePtr remote = folderAt(server.address(run), job);
        if (isListedFirst) {
            EXPECT_EQ(remote->keys(job), local->keys(job));
        }
        for (const char* key : {"a.npy", "file", "out2/more/f", "step10/c"})
            EXPECT_EQ(isLinkedOutside(*remote, key, job), isLinkedOutside(*local, key, job)) << key;
        for (const char* key : {"none", "none/a", "a.npy/a", "step9/deep/none"})
            EXPECT_EQ(remote->open(key, job).bytes, nullptr) << key;
        EXPECT_EQ(remote->readWhole("latest/c", KiB, job)->text(), "run/step10/c");
        for (const char* key : {"broken", "broken/a", "../other/e", "/a", "pipe", "step9"})
            EXPECT_EQ(errorOf([&] { remote->open(key, job); }), errorOf([&] { local->open(key, job); }));
        for (const char* folder : {"", "step9/", "out2/", "empty/", "none/", "a.npy/"}) {
            EXPECT_EQ(remote->namesIn(folder, job), local->namesIn(folder, job)) << folder;
            EXPECT_EQ(remote->linkedFoldersIn(folder, job), local->linkedFoldersIn(folder, job)) << folder;
        }
    }
    EXPECT_THAT(refusalOf(server.address(run + "/pipe")),
                isError(ErrorKind::Unsupported, "not a regular file"));
    fs::remove(run + "/closed");
}

TEST_F(Ssh, AsksNothingAboutEachFileOfAListingAndKeepsFewOpen) {
    server.settings.write("faults", "");
    for (int i = 0; i < 600; ++i)
        server.writeOld(fmt::format("{}/{}", i % 3, i), fmt::format("{}/{}", i % 3, i));
    const StorePtr store = homeStore();
    const std::vector<std::string> keys = store->keys(job);
    ASSERT_EQ(keys.size(), 600U);
    for (const std::string& key : keys)
        EXPECT_TRUE(store->versionOf(key, job));
    EXPECT_LT(Traffic(server).all, 100);

    std::vector<ByteSourcePtr> files;
    for (size_t i = 0; i < 150; ++i)
        files.push_back(store->open(keys[i], job).bytes);
    for (size_t i = 0; i < files.size(); ++i)
        EXPECT_EQ(files[i]->peek(0, KiB, job), keys[i]);
    EXPECT_LE(Traffic(server).mostHandles, 66);
}

TEST_F(Ssh, RefusesAListingThatLeadsElsewhere) {
    server.settings.write("faults", "slash");
    server.writeOld("x_y", "");
    EXPECT_THAT(errorOf([&] { homeStore()->keys(job); }), isError(ErrorKind::Io, "'x/y' is no name"));
}

TEST_F(Ssh, FollowsAShardsLinkIntoACacheButNowhereElse) {
    const std::string header = R"({"w": {"dtype": "U8", "shape": [2], "data_offsets": [0, 2]}})";
    const std::string shard = static_cast<char>(header.size()) + std::string(7, '\0') + header + "ab";
    for (const std::string place : {"models--a/blobs", "private"}) {
        const std::string model = "snapshots/" + place.substr(0, 6);
        server.writeOld(place + "/0", shard);
        const std::string index = server.writeOld(model + "/model.safetensors.index.json",
                                                  R"({"weight_map": {"w": "a.safetensors"}})");
        fs::create_symlink("../../" + place + "/0", server.home.path(model + "/a.safetensors"));
        if (place != "private")
            EXPECT_EQ(readWhole(index, "w").data.text(), "ab");
        else
            EXPECT_THAT(errorOf([&] { readWhole(index, "w"); }).message(),
                        testing::HasSubstr("outside the folder"));
    }
}

TEST_F(Ssh, StacksStepsAsOnDisk) {
    for (const uint8_t step : {1, 2})
        server.writeOld(fmt::format("run/step-{}/w.npy", step),
                        npyFile(blockOf<uint8_t>(DType::UInt8, {1}, {step})));
    fs::create_directory_symlink("step-2", server.home.path("run/latest"));
    const CliResult remote = runCli({"stats", "--stack", server.address("/~/run")});
    EXPECT_EQ(remote.status, 0) << remote.err;
    EXPECT_EQ(remote.out, runCli({"stats", "--stack", server.home.path("run")}).out);
}

TEST_F(Ssh, FollowsLinksToZarrArraysAndToClassesOfPictures) {
    fs::create_directories(server.home.path("stores"));
    fs::create_directory_symlink(fixture("zarr"), server.home.path("stores/linked"));
    fs::create_directories(server.home.path("pets"));
    fs::create_directory_symlink(server.home.path("elsewhere"), server.home.path("pets/dog"));
    for (const auto& entry : fs::directory_iterator(fixture("picture"))) {
        if (entry.path().extension() != ".png")
            continue;
        server.writeOld("pets/cat/a.png", readFile(entry.path()));
        server.writeOld("elsewhere/b.png", readFile(entry.path()));
        break;
    }
    const auto namesAt = [&](const std::string& location) {
        std::vector<std::string> names;
        for (const ArrayPtr& array : openSource(location, job)->allArrays(job))
            names.push_back(array->name + formatShape(array->shape));
        return names;
    };
    for (const std::string name : {"stores", "pets"})
        EXPECT_EQ(namesAt(server.address("/~/" + name)), namesAt(server.home.path(name)));
    EXPECT_EQ(readWhole(server.address("/~/pets"), "paths").stringAt(1), "dog/b.png");
}

} // namespace
} // namespace tg::test
