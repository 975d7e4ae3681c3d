#include "core/datasets/fetch.h"
#include "core/formats/open_source.h"
#include "tests/core/matchers.h"
#include "tests/support/files.h"
#include "tests/support/made.h"
#include "tests/support/mirror.h"

#include <QCryptographicHash>

namespace tg::test {
namespace {

std::vector<std::string> classesOf(const std::string& path, const std::string& labels) {
    TestJob job;
    std::vector<std::string> names;
    const ArrayPtr array = openSource(path, job)->require(labels, job);
    for (const auto& [code, name] : array->categories ? *array->categories : Categories())
        names.push_back(name);
    return names;
}

TEST(Cifar, TakesItsClassNamesFromItsMetaFiles) {
    for (const char* form : {"python", "binary"}) {
        const std::string ten = fixture(fmt::format("cifar/cifar-10-{}.tar.gz", form));
        const std::string hundred = fixture(fmt::format("cifar/cifar-100-{}.tar.gz", form));
        EXPECT_THAT(classesOf(ten, "train/labels"),
                    testing::AllOf(testing::SizeIs(10), testing::Contains("class 9")));
        EXPECT_EQ(classesOf(hundred, "test/labels").at(99), "class 99");
        EXPECT_EQ(classesOf(hundred, "train/coarse_labels").at(19), "group 19");
    }
}

TEST(Cifar, HasThePublishedNamesOnlyIfItSeemsPublished) {
    const Scratch scratch;
    EXPECT_EQ(classesOf(fixture("cifar/test_batch"), "test/labels"), catalogueEntry("cifar-10").classes);
    EXPECT_THAT(classesOf(fixture("cifar/test_batch.bin"), "test/labels"), testing::IsEmpty());
    scratch.write("cifar-100-binary/test.bin", std::string(3074, '\1'));
    EXPECT_EQ(classesOf(scratch.path(), "test/labels"), catalogueEntry("cifar-100").classes);
    scratch.write("cifar-100-binary/fine_label_names.txt", "mine\r\nyours\r\n\r\n");
    EXPECT_THAT(classesOf(scratch.path("cifar-100-binary/test.bin"), "test/labels"),
                testing::ElementsAre("mine", "yours"));
}

TEST(Cifar, NamesABatchThatIsCutBetweenImages) {
    const Scratch scratch;
    for (const char* name : {"data_batch_1.bin", "test_batch.bin"})
        scratch.write(name, std::string(3073, '\0'));
    std::filesystem::resize_file(scratch.path("data_batch_1.bin"), int64_t{3073} * 10'000);
    TestJob job;
    EXPECT_THAT(
        openSource(scratch.path(), job)->problems(job),
        testing::IsSupersetOf(
            {isError(ErrorKind::Truncated, "test_batch.bin: the file is truncated: it has 1 of 10,000"),
             isError(ErrorKind::Damaged, "data_batch_5.bin: the batch is missing")}));
}

TEST(Cifar, IsFetchedAsOneArchive) {
    const Scratch scratch;
    const std::string archive = readFile(fixture("cifar/cifar-10-python.tar.gz"));
    CatalogueEntry entry = catalogueEntry("CIFAR10");
    entry.mirrors.clear();
    const Mirror mirror([&](const MirrorRequest&, size_t) { return MirrorReply{archive}; });
    const FetchOptions options{scratch.path("cache"), {mirror.url()}};
    entry.files.at(0).bytes = std::ssize(archive);
    entry.files.at(0).sha256 =
        QCryptographicHash::hash(QByteArrayView(archive), QCryptographicHash::Sha256).toHex().toStdString();
    TestJob job;
    EXPECT_FALSE(isCached(entry, options.cacheFolder));
    const std::string folder = fetchDataset(entry, options, job);
    EXPECT_EQ(fetchDataset(entry, options, job), scratch.path("cache/cifar-10"));
    EXPECT_THAT(mirror.requests(), testing::ElementsAre(MirrorRequest{"/cifar-10-python.tar.gz"}));
    EXPECT_TRUE(isCached(entry, options.cacheFolder));
    EXPECT_EQ(readFile(folder + "/cifar-10-python.tar.gz"), archive);
    EXPECT_EQ(openSource(folder, job)->format(), "cifar-10");
    EXPECT_EQ(readWhole(folder, "train/images").shape, (Shape{10, 32, 32, 3}));
}

} // namespace
} // namespace tg::test
