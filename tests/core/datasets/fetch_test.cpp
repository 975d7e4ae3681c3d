#include "core/datasets/fetch.h"

#include "core/formats/open_source.h"
#include "core/io/codecs/deflate.h"
#include "tests/support/cli.h"
#include "tests/support/files.h"
#include "tests/support/made.h"
#include "tests/support/mirror.h"
#include "tests/support/reading.h"
#include "tests/support/small_datasets.h"

#include <QCryptographicHash>
#include <QDeadlineTimer>
#include <QLockFile>
#include <QProcess>
#include <gmock/gmock.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <zip.h>

#include <csignal>
#include <filesystem>
#include <future>

namespace tg::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

std::set<std::string> filesBelow(const std::string& folder) {
    std::set<std::string> names;
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
        if (!entry.is_directory())
            names.insert(entry.path().lexically_relative(folder));
    }
    return names;
}

/// Fashion-MNIST's two label files, which are quick to hash.
CatalogueEntry labelsOnly() {
    CatalogueEntry entry = catalogueEntry("fashion-mnist");
    entry.mirrors.clear();
    std::erase_if(entry.files, [](const CatalogueFile& file) { return file.bytes > MiB; });
    return entry;
}

/// tensorglass-cli, after `restrict` has run in its process.
class Restricted : public QProcess {
public:
    explicit Restricted(const std::vector<std::string>& arguments,
                        const std::function<void()>& restrict = {}) {
        QStringList words;
        std::ranges::transform(arguments, std::back_inserter(words), QString::fromStdString);
        setChildProcessModifier(restrict);
        start(QString::fromStdString(test::program("tensorglass-cli")), words);
    }

    std::string refusal() {
        EXPECT_TRUE(waitForFinished(120'000) && exitStatus() == NormalExit && exitCode() == 2) << exitCode();
        return readAllStandardError().toStdString();
    }
};

/// Writing fails as on a full disk once a file has `bytes`.
std::function<void()> roomFor(rlim_t bytes) {
    return [bytes] {
        std::signal(SIGXFSZ, SIG_IGN);
        const rlimit limit{bytes, bytes};
        setrlimit(RLIMIT_FSIZE, &limit);
    };
}

/// Makes permission bits hold for root too.
void withoutPrivilege() {
    prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE);
    prctl(PR_CAPBSET_DROP, CAP_DAC_READ_SEARCH);
}

/// The first file of Fashion-MNIST meets a fault. A small file stands in for it, as hashing takes time.
class FetchFaults : public testing::Test {
protected:
    void SetUp() override {
        fs::create_directories(folder);
        entry.files.resize(1);
        entry.files[0].name = name;
    }

    std::vector<std::string> fetchFrom(const Mirror& server) const {
        return {"fetch", "fashion-mnist", "--mirror", server.url(), "--cache-dir", scratch.path()};
    }

    void expectRecoveryFrom(int64_t offset) {
        EXPECT_FALSE(fs::exists(wanted));
        TestJob job;
        fetchDataset(entry, {scratch.path(), {mirror.url()}}, job);
        EXPECT_EQ(mirror.requests().back(), (MirrorRequest{"/" + name, offset}));
        EXPECT_TRUE(readFile(wanted) == content);
        EXPECT_THAT(filesBelow(folder), ElementsAre(name));
    }

    Scratch scratch;
    CatalogueEntry entry = labelsOnly();
    const std::string content = readFile(fashionMnist(entry.files[0].name));
    const Mirror mirror{[this](const MirrorRequest&, size_t) { return MirrorReply{content}; }};
    const std::string name = "train-images-idx3-ubyte.gz";
    const std::string folder = scratch.path("fashion-mnist/train");
    const std::string wanted = folder + "/" + name;
};

TEST_F(FetchFaults, AFullDisk) {
    EXPECT_THAT(Restricted(fetchFrom(mirror), roomFor(10'000)).refusal(),
                AllOf(HasSubstr("cannot write '" + folder), HasSubstr("File too large")));
    expectRecoveryFrom(10'000);
}

TEST_F(FetchFaults, ADiskWithNoRoomEvenForTheLock) {
    EXPECT_THAT(Restricted(fetchFrom(mirror), roomFor(0)).refusal(), HasSubstr("the disk may be full"));
    expectRecoveryFrom(0);
}

TEST_F(FetchFaults, AReadOnlyFolder) {
    writeFile(folder + "/.lock", "");
    fs::permissions(folder, fs::perms::owner_read | fs::perms::owner_exec);
    EXPECT_THAT(Restricted(fetchFrom(mirror), withoutPrivilege).refusal(),
                HasSubstr("cannot write in the folder '" + folder + "': it is read-only"));
    EXPECT_THAT(
        Restricted({"fetch", "mnist", "--mirror", mirror.url(), "--cache-dir", folder}, withoutPrivilege)
            .refusal(),
        AllOf(HasSubstr("cannot make the folder"), HasSubstr("Permission denied")));
    fs::permissions(folder, fs::perms::owner_all);
    EXPECT_THAT(mirror.requests(), ElementsAre());
}

TEST_F(FetchFaults, AKilledProcess) {
    const Mirror stalling([&](const MirrorRequest&, size_t) {
        return MirrorReply{.body = content, .breaksAfter = 10'000, .stalls = true};
    });
    Restricted process(fetchFrom(stalling));
    std::error_code absent;
    for (const QDeadlineTimer deadline(120'000); fs::file_size(partialPath(wanted), absent) != 10'000;)
        ASSERT_FALSE(process.waitForFinished(10) || deadline.hasExpired());
    process.kill();
    process.waitForFinished();
    EXPECT_TRUE(fs::exists(folder + "/.lock"));
    expectRecoveryFrom(10'000);
}

TEST_F(FetchFaults, AnOldLockIsTakenOverUnlessItIsHeld) {
    const std::string path = folder + "/.lock";
    const auto age = [&] { fs::last_write_time(path, fs::last_write_time(path) - std::chrono::hours(1)); };
    QLockFile held(QString::fromStdString(path));
    ASSERT_TRUE(held.lock());
    age();
    TestJob job;
    FetchOptions options{scratch.path(), {mirror.url()}};
    options.report = [&](const FetchStatus& status) {
        if (status.stage == FetchStage::Waiting)
            job.cancel();
    };
    EXPECT_EQ(errorOf([&] { fetchDataset(entry, options, job); }).kind(), ErrorKind::Cancelled);
    held.unlock();

    writeFile(path, "1\ntensorglass-cli\nanother-container\n");
    age();
    expectRecoveryFrom(0);
}

TEST(UrlWithoutRanges, AFullDiskIsNamedAndNothingStays) {
    const Scratch scratch;
    const Mirror mirror([](const MirrorRequest&, size_t) {
        return MirrorReply{.body = idxImages(3000), .honoursRange = false};
    });
    const QByteArray usual = qgetenv("TMPDIR");
    qputenv("TMPDIR", scratch.path().c_str());
    Restricted listing({"ls", mirror.url() + "/a.idx"}, roomFor(10'000));
    usual.isEmpty() ? qunsetenv("TMPDIR") : qputenv("TMPDIR", usual);
    EXPECT_THAT(listing.refusal(),
                AllOf(HasSubstr("it must be downloaded whole"), HasSubstr("File too large")));
    EXPECT_THAT(filesBelow(scratch.path()), ElementsAre());
}

TEST(Catalogue, DescribesEverySetInFull) {
    std::vector<std::string> names;
    for (const CatalogueEntry& entry : catalogue()) {
        names.push_back(fmt::format("{} {}", entry.name, entry.classes.size()));
        EXPECT_FALSE(entry.licence.empty() || entry.credit.empty() || entry.mirrors.empty()) << entry.name;
        EXPECT_EQ(entry.files.size(), entry.name.starts_with("cifar") ? 1U : 4U);
        for (const CatalogueFile& file : entry.files)
            EXPECT_EQ((entry.archive ? *entry.archive : file).sha256.size(), 64U) << file.name;
    }
    EXPECT_THAT(names,
                ElementsAre("mnist 10", "fashion-mnist 10", "kmnist 10", "qmnist 10", "emnist-balanced 47",
                            "emnist-byclass 62", "emnist-bymerge 47", "emnist-digits 10", "emnist-letters 26",
                            "emnist-mnist 10", "cifar-10 10", "cifar-100 100"));
    EXPECT_EQ(catalogueEntry("FashionMNIST").downloadBytes(), 30'878'645);
    EXPECT_THAT(errorOf([] { catalogueEntry("cifar"); }).message(), HasSubstr("mnist, fashion-mnist"));
}

// Users' scripts rely on this layout, which docs/datasets.md promises.
TEST(Fetch, TwoProcessesFillTheXdgCacheInItsPromisedLayout) {
    const Scratch scratch;
    const Mirror mirror;
    const auto fetch = [&] {
        return runCli({"fetch", "fashion-mnist", "--mirror", mirror.url()},
                      {"XDG_CACHE_HOME=" + scratch.path()});
    };
    auto other = std::async(std::launch::async, fetch);
    for (const CliResult& result : {fetch(), other.get()}) {
        EXPECT_EQ(result.status, 0) << result.err;
        EXPECT_THAT(result.out, EndsWith("\n" + scratch.path("tensorglass/fashion-mnist\n")));
    }
    EXPECT_THAT(filesBelow(scratch.path("tensorglass")),
                ElementsAre("fashion-mnist/test/t10k-images-idx3-ubyte.gz",
                            "fashion-mnist/test/t10k-labels-idx1-ubyte.gz",
                            "fashion-mnist/train/train-images-idx3-ubyte.gz",
                            "fashion-mnist/train/train-labels-idx1-ubyte.gz"));
    EXPECT_EQ(mirror.requests().size(), 4U);
    EXPECT_EQ(datasetAt(scratch.path("tensorglass/fashion-mnist")).classes[9].name, "Ankle boot");
}

TEST(Fetch, EverySetIsFoundWhereTheLayoutPromises) {
    const Scratch home;
    const auto place = [&](const std::string& set, const std::string& train, const std::string& test,
                           const std::string& labels = "-labels-idx1-ubyte.gz") {
        for (const std::string& stem : {"/train/" + train, "/test/" + test}) {
            for (const std::string& ending : {std::string("-images-idx3-ubyte.gz"), labels})
                home.write(fmt::format(".cache/tensorglass/{}{}{}", set, stem, ending), "");
        }
    };
    const auto listing = [&] {
        return runCli({"fetch", "--list"}, {"HOME=" + home.path(), "XDG_CACHE_HOME="}).out;
    };
    EXPECT_THAT(listing(), AllOf(HasSubstr(" no "), Not(HasSubstr(" yes "))));
    for (const char* set : {"mnist", "fashion-mnist", "kmnist"})
        place(set, "train", "t10k");
    place("qmnist", "qmnist-train", "qmnist-test", "-labels-idx2-int.gz");
    for (const char* kind : {"balanced", "byclass", "bymerge", "digits", "letters", "mnist"}) {
        const std::string set = fmt::format("emnist-{}", kind);
        place(set, set + "-train", set + "-test");
    }
    for (const char* set : {"cifar-10", "cifar-100"})
        home.write(fmt::format(".cache/tensorglass/{0}/{0}-python.tar.gz", set), "");
    EXPECT_THAT(listing(), AllOf(HasSubstr(" yes "), Not(HasSubstr(" no "))));
    EXPECT_EQ(partialPath("mnist/train/a.gz"), "mnist/train/.a.gz.part");
}

TEST(Fetch, FetchesAgainOnlyWhatIsDamaged) {
    const Scratch scratch;
    const Mirror mirror;
    TestJob job;
    const FetchOptions options{scratch.path(), {mirror.url()}};
    EXPECT_FALSE(isCached(labelsOnly(), scratch.path()));
    const std::string file = fetchDataset(labelsOnly(), options, job) + "/test/t10k-labels-idx1-ubyte.gz";
    EXPECT_TRUE(isCached(labelsOnly(), scratch.path()));
    fetchDataset(labelsOnly(), options, job);
    EXPECT_EQ(mirror.requests().size(), 2U);

    const std::string sound = readFile(file);
    writeFile(file, std::string(sound).replace(2000, 1, 1, static_cast<char>(~sound[2000])));
    fetchDataset(labelsOnly(), options, job);
    EXPECT_EQ(mirror.requests().size(), 3U);
    EXPECT_TRUE(readFile(file) == sound);
}

TEST(Fetch, TakesOrMendsTheUnpackedFilesOfLumenDataset) {
    const Scratch scratch;
    const Mirror mirror;
    TestJob job;
    const Block train = readWhole(fashionMnist(), "train/labels");
    scratch.write("fashion-mnist/train/train-labels-idx1-ubyte", idxFile(train.shape, train.data.text()));
    scratch.write("fashion-mnist/test/t10k-labels-idx1-ubyte", idxLabels(std::string(10'000, '0')));
    const std::string folder = fetchDataset(labelsOnly(), {scratch.path(), {mirror.url()}}, job);
    EXPECT_THAT(mirror.requests(), ElementsAre(MirrorRequest{"/t10k-labels-idx1-ubyte.gz"}));
    EXPECT_EQ(readWhole(folder, "test/labels").textAt(0), "9");
}

TEST(Catalogue, TriesHttpsFirst) {
    const auto isEncrypted = [](const Location& mirror) { return mirror.scheme() == "https"; };
    for (const CatalogueEntry& entry : catalogue())
        EXPECT_TRUE(isEncrypted(entry.mirrors.at(0)) &&
                    std::ranges::is_partitioned(entry.mirrors, isEncrypted))
            << entry.name;
    EXPECT_THAT(catalogueEntry("qmnist").mirrors,
                ElementsAre(testing::Property(&Location::text, EndsWith("/main/")),
                            testing::Property(&Location::text, EndsWith("/master/"))));
}

/// Fashion-MNIST's test labels, which a mirror or a cache holds in another packing.
class Repacking : public testing::Test {
protected:
    void SetUp() override { entry.files.erase(entry.files.begin()); }

    /// As a program would that trusts the file's name. Throws unless it is one gzip of the content's size.
    std::string gunzippedOnce(const std::string& packed) const {
        Bytes content = Bytes::allocate(10'008);
        inflateWhole(DeflateFrame::Gzip, Bytes::from(packed), content.writable());
        return std::string(content.text());
    }

    void fetchFrom(const MirrorReply& reply) {
        const Mirror mirror([&](const MirrorRequest&, size_t) { return reply; });
        fetchDataset(entry, {scratch.path(), {mirror.url()}}, job);
    }

    Scratch scratch;
    TestJob job;
    CatalogueEntry entry = labelsOnly();
    const std::string name = "fashion-mnist/test/t10k-labels-idx1-ubyte.gz";
    const std::string published = readFile(fashionMnist("t10k-labels-idx1-ubyte.gz"));
    const std::string plain = gunzippedOnce(published);
};

TEST_F(Repacking, AGzNameHoldsOneLayerOfGzipWhateverTheMirrorSends) {
    const std::string coded = "Content-Encoding: gzip\r\n";
    for (const MirrorReply& reply :
         {MirrorReply{.body = plain}, MirrorReply{.body = published, .headers = coded},
          MirrorReply{.body = gzipped(published), .headers = coded}}) {
        fetchFrom(reply);
        EXPECT_TRUE(gunzippedOnce(readFile(scratch.path(name))) == plain);
        EXPECT_THAT(filesBelow(scratch.path()), ElementsAre(name));
        fs::remove(scratch.path(name));
    }
}

TEST_F(Repacking, AFileWithOnlyItsOwnHashSurvivesAContentCoding) {
    entry.files[0].contentSha256.clear();
    entry.files[0].bytes = std::ssize(published);
    entry.files[0].sha256 =
        QCryptographicHash::hash(QByteArrayView(published), QCryptographicHash::Sha256).toHex().toStdString();
    EXPECT_THAT(errorOf([&] { fetchFrom({.body = plain}); }).message(), HasSubstr("checksum"));
    EXPECT_THAT(filesBelow(scratch.path()), ElementsAre());
    fetchFrom({.body = gzipped(published), .headers = "Content-Encoding: gzip\r\n"});
    EXPECT_TRUE(readFile(scratch.path(name)) == published);
}

TEST_F(Repacking, ACacheIsMendedOfflineThoughItsFileIsOpen) {
    for (const bool hasTwin : {false, true}) {
        scratch.write(name, plain);
        if (hasTwin)
            scratch.write(name.substr(0, name.size() - 3), plain);
        const SourcePtr open = openSource(scratch.path(name), job);
        fetchFrom({.status = 404});
        EXPECT_TRUE(gunzippedOnce(readFile(scratch.path(name))) == plain);
        EXPECT_EQ(readWhole(scratch.path("fashion-mnist"), "test/labels").textAt(0), "9");
    }
}

TEST_F(Repacking, AReadOnlyCacheKeepsWorking) {
    for (const CatalogueFile& file : catalogueEntry("fashion-mnist").files)
        scratch.write("fashion-mnist/" + file.folder + "/" + file.name, readFile(fashionMnist(file.name)));
    scratch.write(name, plain);
    const Mirror mirror;
    fs::permissions(scratch.path("fashion-mnist/test"), fs::perms::owner_read | fs::perms::owner_exec);
    Restricted fetch({"fetch", "fashion-mnist", "--mirror", mirror.url(), "--cache-dir", scratch.path()},
                     withoutPrivilege);
    EXPECT_TRUE(fetch.waitForFinished(120'000) && fetch.exitCode() == 0);
    EXPECT_THAT(fetch.readAllStandardError().toStdString(), HasSubstr("could not be packed anew"));
    fs::permissions(scratch.path("fashion-mnist/test"), fs::perms::owner_all);
}

TEST(Fetch, SendsAMirrorsSecretsButNeitherShowsNorKeepsThem) {
    const Scratch scratch;
    const Mirror mirror([](const MirrorRequest&, size_t) { return MirrorReply{.status = 403}; });
    const std::string host = fmt::format("127.0.0.1:{}", mirror.port());
    for (const char* start : {"http://", "", "ftp://", " http://", "http:/", "http//"}) {
        const CliResult result = runCli({"fetch", "mnist", "--cache-dir", scratch.path(), "--mirror",
                                         start + ("me:s3cret@" + host) + "/sets?sig=s3cret"});
        EXPECT_EQ(result.status, 2);
        EXPECT_THAT(result.out + result.err, AllOf(HasSubstr(host), Not(HasSubstr("s3cret")))) << start;
    }
    EXPECT_THAT(mirror.requests(),
                ElementsAre(MirrorRequest{.target = "/sets/train-images-idx3-ubyte.gz?sig=s3cret",
                                          .authorization = "Basic bWU6czNjcmV0"}));
    EXPECT_THAT(filesBelow(scratch.path()), ElementsAre());
}

TEST(Fetch, RefusesAnotherSetThatHasTheSameFileNames) {
    const Scratch scratch;
    const Mirror mirror(
        [](const MirrorRequest&, size_t) { return fashionReply({"t10k-images-idx3-ubyte.gz"}); });
    const CliResult result =
        runCli({"fetch", "kmnist", "--mirror", mirror.url(), "--cache-dir", scratch.path()});
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr("checksum"));
    EXPECT_THAT(filesBelow(scratch.path()), ElementsAre());
}

TEST(Fetch, GoesThroughTheSystemProxy) {
    const Scratch scratch;
    const Mirror proxy([](const MirrorRequest&, size_t) { return MirrorReply{.status = 404}; });
    // 127.0.0.1 and plain localhost are never proxied, so this is another name for loopback.
    const std::string mirror = fmt::format("http://mirror.localhost:{}", proxy.port());
    runCli({"fetch", "mnist", "--mirror", mirror, "--cache-dir", scratch.path()},
           {"http_proxy=" + proxy.url(), "no_proxy=", "NO_PROXY="});
    EXPECT_THAT(proxy.requests(), ElementsAre(MirrorRequest{mirror + "/train-images-idx3-ubyte.gz"}));
}

TEST(Fetch, UnpacksAnArchiveAndMendsItsMembersOffline) {
    const Scratch scratch;
    CatalogueEntry entry = catalogueEntry("emnist-letters");
    entry.mirrors.clear();
    const Bytes images = gzipWhole(idxImages(2));
    const Bytes labels = gzipWhole(idxLabels("13"));
    zip_t* zip = zip_open(scratch.path("gzip.zip").c_str(), ZIP_CREATE, nullptr);
    for (const CatalogueFile& file : entry.files) {
        const Bytes& bytes = file.name.find("images") != std::string::npos ? images : labels;
        zip_file_add(zip, ("gzip/" + file.name).c_str(),
                     zip_source_buffer(zip, bytes.data(), bytes.size(), 0), 0);
    }
    ASSERT_EQ(zip_close(zip), 0);
    const std::string archive = readFile(scratch.path("gzip.zip"));
    entry.archive->bytes = std::ssize(archive);
    entry.archive->sha256 =
        QCryptographicHash::hash(QByteArrayView(archive), QCryptographicHash::Sha256).toHex().toStdString();

    const Mirror mirror([&](const MirrorRequest&, size_t) { return MirrorReply{archive}; });
    TestJob job;
    const FetchOptions options{scratch.path("cache"), {mirror.url()}};
    const std::string folder = fetchDataset(entry, options, job);
    writeFile(folder + "/test/emnist-letters-test-images-idx3-ubyte.gz", images.text().substr(0, 40));
    fetchDataset(entry, options, job);
    EXPECT_THAT(mirror.requests(), ElementsAre(MirrorRequest{"/gzip.zip"}));
    EXPECT_TRUE(fs::exists(scratch.path("cache/emnist/gzip.zip")));
    EXPECT_TRUE(readFile(folder + "/test/emnist-letters-test-images-idx3-ubyte.gz") == images.text());

    const Dataset dataset = datasetAt(folder);
    EXPECT_EQ(dataset.classes[1].caption(), "3 c");
    EXPECT_EQ(dataset.splits[0].uprightLayout()->position(0, 1), 28);
}

} // namespace
} // namespace tg::test
