// What version 0.1.0 wrote must open whole. The README beside the fixtures says how they were made.
#include "core/formats/open_source.h"
#include "core/samples/dataset.h"
#include "tests/support/cli.h"
#include "tests/support/files.h"
#include "tests/support/mirror.h"
#include "tests/support/reading.h"
#include "tests/support/small_datasets.h"

#include <QCryptographicHash>
#include <gmock/gmock.h>

#include <sstream>

namespace tg::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;

std::string oldFile(const std::string& name) {
    return fixture("release-0.1.0/" + name);
}

std::string oldExport(const std::string& name) {
    return oldFile("exports/" + name);
}

TEST(Upgrade, EveryExportIsWhole) {
    int count = 0;
    for (const fs::directory_entry& entry : fs::directory_iterator(oldFile("exports"))) {
        const CliResult result = runCli({"check", entry.path()});
        EXPECT_EQ(result.status, 0) << entry.path() << result.out << result.err;
        ++count;
    }
    EXPECT_EQ(count, 21);
}

TEST(Upgrade, ExportedArraysKeepTheirNamesDtypesAndValues) {
    const auto expectSame = [](const std::string& file, const std::string& name, const std::string& source,
                               const std::string& original) {
        EXPECT_EQ(differenceBetween(readWhole(oldExport(file), name), readWhole(oldFile(source), original)),
                  "")
            << file << ": " << name;
    };
    for (const std::string extension : {".npz", ".safetensors", ".h5", ".hpt"}) {
        for (const char* name : {"bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64",
                                 "uint64", "float16", "float32", "float64", "complex64"})
            expectSame("all" + extension, name, "numbers.npz", name);
    }
    for (const char* file : {"float32.npy", "float32.idx"})
        expectSame(file, "data", "numbers.npz", "float32");
    expectSame("float64.csv", "data", "numbers.npz", "float64");
    expectSame("uint8.png", "data", "numbers.npz", "uint8");
    expectSame("uint16.png", "data", "numbers.npz", "uint16");
    for (const std::string name : {"text", "times"}) {
        expectSame(name + ".npy", "data", "others.npz", name);
        expectSame(name + ".h5", name, "others.npz", name);
    }
    EXPECT_EQ(itemAt(readWhole(oldExport("overview.csv"), "dtype"), 0), "bool");
    expectSame("samples.npz", "images", "digits.npz", "images");
    expectSame("samples.npz", "labels", "digits.npz", "labels");
    expectSame("samples-images-idx3-ubyte", "data", "digits.npz", "images");
    expectSame("samples-labels-idx1-ubyte", "data", "digits.npz", "labels");
}

TEST(Upgrade, PicturesOfClassesAndBatchesHoldTheirSamples) {
    const Block images = readWhole(oldFile("digits.npz"), "images");
    std::string stored;
    const Block pictures = readWhole(oldExport("classes"), "images");
    for (int64_t index = 0; index < pictures.count(); ++index)
        stored += itemAt(pictures, index).substr(std::string_view("uint8 (6, 6)").size());
    EXPECT_EQ(stored, images.data.text());
    const Block labels = readWhole(oldExport("classes"), "labels");
    EXPECT_THAT(std::vector(labels.values<int64_t>().begin(), labels.values<int64_t>().end()),
                ElementsAre(0, 0, 1, 1));

    // They were written with a mean of 0 and a deviation of 1.
    for (size_t first = 0; const char* name : {"00000.npz/images", "00001.npz/images"}) {
        const Block batch = readWhole(oldExport("batches"), name);
        ASSERT_EQ(batch.shape, (Shape{2, 6, 6}));
        for (const float value : batch.values<float>())
            EXPECT_FLOAT_EQ(value * 255, images.values<uint8_t>()[first++]);
    }
}

struct CachedFile {
    std::string path;
    size_t size = 0;
    std::string sha256;
};

/// The files are too large to keep, so they are made again from Debian's, and must have the listed hashes.
std::vector<CachedFile> restoreCache(const std::string& listing, const Scratch& cache) {
    std::vector<CachedFile> files;
    std::istringstream lines(readFile(oldFile(listing)));
    for (CachedFile file; lines >> file.sha256 >> file.size >> file.path; files.push_back(file)) {
        const fs::path name = fs::path(file.path).filename();
        const std::string bytes =
            readFile(
                fashionMnist(name.extension() == ".part" ? name.stem().string().substr(1) : name.string()))
                .substr(0, file.size);
        EXPECT_EQ(
            QCryptographicHash::hash(QByteArrayView(bytes), QCryptographicHash::Sha256).toHex().toStdString(),
            file.sha256);
        cache.write(file.path, bytes);
    }
    return files;
}

void fetchInto(const Scratch& cache, const Mirror& mirror) {
    const CliResult result =
        runCli({"fetch", "fashion-mnist", "--mirror", mirror.url()}, {"XDG_CACHE_HOME=" + cache.path()});
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_THAT(result.out, testing::EndsWith(cache.path("tensorglass/fashion-mnist\n")));
}

TEST(Upgrade, AWholeCacheNeedsNoDownload) {
    const Scratch cache;
    ASSERT_EQ(restoreCache("cache-whole.txt", cache).size(), 4U);
    const Mirror mirror;
    fetchInto(cache, mirror);
    EXPECT_EQ(mirror.requests().size(), 0U);
    const Dataset dataset = datasetAt(cache.path("tensorglass/fashion-mnist"));
    EXPECT_EQ(dataset.splits.size(), 2U);
    EXPECT_EQ(dataset.classes.at(9).name, "Ankle boot");
}

TEST(Upgrade, AnUnfinishedDownloadGoesOn) {
    const Scratch cache;
    const std::vector<CachedFile> files = restoreCache("cache-unfinished.txt", cache);
    const auto part =
        std::ranges::find_if(files, [](const CachedFile& file) { return file.path.ends_with(".part"); });
    ASSERT_NE(part, files.end());
    const Mirror mirror;
    fetchInto(cache, mirror);
    ASSERT_EQ(mirror.requests().size(), 1U);
    EXPECT_EQ(mirror.requests()[0].from, static_cast<int64_t>(part->size));
    EXPECT_FALSE(fs::exists(cache.path(part->path)));
}

} // namespace
} // namespace tg::test
