#include "core/datasets/fetch.h"

#include "core/io/deflate.h"
#include "tests/support/cli.h"
#include "tests/support/files.h"
#include "tests/support/mirror.h"
#include "tests/support/reading.h"
#include "tests/support/small_datasets.h"

#include <QCryptographicHash>
#include <gmock/gmock.h>
#include <zip.h>

#include <filesystem>
#include <future>

namespace tg::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;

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

TEST(Catalogue, DescribesEverySetInFull) {
    std::vector<std::string> names;
    for (const CatalogueEntry& entry : catalogue()) {
        names.push_back(fmt::format("{} {}", entry.name, entry.classes.size()));
        EXPECT_FALSE(entry.licence.empty() || entry.credit.empty() || entry.mirrors.empty()) << entry.name;
        EXPECT_EQ(entry.files.size(), 4U);
        for (const CatalogueFile& file : entry.files)
            EXPECT_EQ((entry.archive ? *entry.archive : file).sha256.size(), 64U) << file.name;
    }
    EXPECT_THAT(names, ElementsAre("mnist 10", "fashion-mnist 10", "kmnist 10", "qmnist 10",
                                   "emnist-balanced 47", "emnist-byclass 62", "emnist-bymerge 47",
                                   "emnist-digits 10", "emnist-letters 26", "emnist-mnist 10"));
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
    // Qt never proxies 127.0.0.1 or plain localhost, so this is another name for loopback.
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
