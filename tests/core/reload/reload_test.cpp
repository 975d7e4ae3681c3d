#include "core/analysis/scan/scan_search.h"
#include "core/formats/format.h"
#include "core/formats/kept_sources.h"
#include "core/formats/open_source.h"
#include "core/io/bytes/file_source.h"
#include "core/io/bytes/files_read.h"
#include "core/io/stores/disk_state.h"
#include "core/source/interpretation.h"
#include "core/source/reloaded_source.h"
#include "tests/core/matchers.h"
#include "tests/support/files.h"
#include "tests/support/mapped_floats.h"

#include <fstream>

namespace tg::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::IsEmpty;

std::string fourTimes(float value) {
    Block block = Block::allocate(DType::Float32, {4});
    std::ranges::fill(block.writable<float>(), value);
    return npyFile(block);
}

/// Opens a folder again and again, as the window does.
class Reloading : public testing::Test {
protected:
    /// Gives the names of the arrays that are not the very same as before.
    std::vector<std::string> reload() {
        const std::vector<ArrayPtr> before = m_source ? m_source->allArrays(m_job) : std::vector<ArrayPtr>();
        m_files = std::make_unique<FilesRead>();
        const FilesRead::Recorder recorder(*m_files, m_job);
        const SourcePtr opened = m_store ? openInput({.store = m_store, .kept = &m_kept}, m_job)
                                         : openSource(m_scratch.path(), m_job, Listed::Whole, &m_kept);
        m_kept.dropUnused();
        m_source = reloadedSource(m_source, interpretedSource(opened, m_interpretation, m_job), m_job);
        std::vector<std::string> names;
        for (const ArrayPtr& array : m_source->allArrays(m_job)) {
            EXPECT_EQ(m_source->find(array->name, m_job), array);
            if (std::ranges::count(before, array) == 0)
                names.push_back(array->name);
        }
        return names;
    }

    float firstOf(const std::string& name) {
        return readWhole(*m_source->require(name, m_job)).values<float>()[0];
    }
    void log() { std::ofstream(m_scratch.path("train.log"), std::ios::app) << "step 7: the loss fell\n"; }
    void copy(const std::string& from, const std::string& to) {
        fs::copy(fixture(from), m_scratch.path(to), fs::copy_options::recursive);
    }
    void rewrite(const std::string& name) { m_scratch.write(name, readFile(m_scratch.path(name))); }

    Scratch m_scratch;
    TestJob m_job;
    KeptSources m_kept;
    StorePtr m_store;
    Interpretation m_interpretation;
    std::unique_ptr<FilesRead> m_files;
    SourcePtr m_source;
};

TEST_F(Reloading, OpensOnlyWhatHasChanged) {
    m_scratch.write("a.npy", fourTimes(1));
    log();
    EXPECT_THAT(reload(), ElementsAre("a"));
    const std::weak_ptr<const Source> first = m_source;
    log();
    EXPECT_THAT(reload(), IsEmpty());
    EXPECT_EQ(m_source, first.lock());

    m_scratch.write("b.npy", fourTimes(2));
    EXPECT_THAT(reload(), ElementsAre("b"));
    EXPECT_TRUE(first.expired());
    EXPECT_EQ(firstOf("a"), 1);
}

TEST_F(Reloading, SeesARewriteAtOnceARenameAndADateThatIsPutBack) {
    m_scratch.write("still.npy", fourTimes(0));
    const std::string path = m_scratch.write("a.npy", fourTimes(0));
    const auto date = fs::last_write_time(path);
    reload();
    for (int round = 1; round <= 6; ++round) {
        const std::string written = m_scratch.write(round % 2 ? "a.npy" : "draft", fourTimes(round));
        fs::last_write_time(written, date);
        fs::rename(written, path);
        EXPECT_THAT(reload(), ElementsAre("a"));
        EXPECT_EQ(firstOf("a"), round);
    }
}

TEST_F(Reloading, LetsGoOfAFileThatIsGone) {
    m_scratch.write("a.npy", fourTimes(1));
    const std::string old = m_scratch.write("b.npy", fourTimes(2));
    reload();
    const Scratch away;
    fs::rename(old, away.path("b.npy"));
    EXPECT_TRUE(isOpenAsSource(away.path("b.npy")));
    EXPECT_THAT(reload(), IsEmpty());
    EXPECT_EQ(m_source->find("b", m_job), nullptr);
    EXPECT_FALSE(isOpenAsSource(away.path("b.npy")));
}

TEST_F(Reloading, KeptFilesStayAmongThoseThatWereRead) {
    m_scratch.write("a.npy", fourTimes(1));
    reload();
    reload();
    m_files->requireCurrent(m_job);
    m_scratch.write("a.npy", fourTimes(2));
    EXPECT_THAT(errorOf([&] { m_files->requireCurrent(m_job); }), isError(ErrorKind::Changed));
}

TEST_F(Reloading, KeepsAMappedFileOnlyUntilItIsWrittenTo) {
    const MappedFloats writer(m_scratch.write("a.npy", alignedNpyFile({1000})), 1000);
    EXPECT_EQ(folderStore(m_scratch.path())->versionOf("a.npy", m_job), std::nullopt);
    reload();
    EXPECT_EQ(firstOf("a"), 1);
    EXPECT_THAT(reload(), IsEmpty());
    writer.values[0] = 5;
    EXPECT_THAT(reload(), ElementsAre("a"));
    EXPECT_EQ(firstOf("a"), 5);
}

TEST_F(Reloading, AHalfWrittenFileIsReadOnceItIsWhole) {
    const std::string whole = fourTimes(3);
    m_scratch.write("a.npy", whole.substr(0, whole.size() - 3));
    reload();
    EXPECT_TRUE(m_source->require("a", m_job)->problem());
    EXPECT_THAT(reload(), IsEmpty());
    m_scratch.write("a.npy", whole);
    reload();
    EXPECT_EQ(firstOf("a"), 3);
}

TEST_F(Reloading, FollowsTheFileBesideAHeader) {
    copy("nifti/pair", "");
    std::string image;
    for (const auto& entry : fs::directory_iterator(m_scratch.path())) {
        if (entry.path().filename().string().find(".img") != std::string::npos)
            image = entry.path().filename();
    }
    const std::string values = readFile(m_scratch.path(image));
    const std::vector<std::string> all = reload();
    ASSERT_FALSE(all.empty());
    EXPECT_THAT(reload(), IsEmpty());
    rewrite(image);
    EXPECT_FALSE(reload().empty());
    fs::remove(m_scratch.path(image));
    reload();
    m_scratch.write(image, values);
    EXPECT_FALSE(reload().empty());
    for (const ArrayPtr& array : m_source->allArrays(m_job))
        EXPECT_EQ(array->problem(), nullptr) << array->name;
}

TEST_F(Reloading, KeepsEveryKindOfArrayAlsoWhenRaw) {
    for (const char* name :
         {"distcp/small", "hdf5/netcdf.nc", "hdf5/records.h5", "nifti/scaled.nii", "parquet/nested.parquet",
          "pytorch/sparse_quantised.pt", "scipy/csr.npz", "zarr/group_v3", "zarr/sharded"})
        copy(name, fs::path(name).filename());
    m_scratch.write("part-00000-of-00002.csv", "x,y\n1,2\n");
    m_scratch.write("part-00001-of-00002.csv", "x,y\n3,4\n");
    log();
    for (const bool isRaw : {false, true}) {
        m_interpretation.isRaw = isRaw;
        m_source = nullptr;
        EXPECT_GT(reload().size(), 20);
        const SourcePtr first = m_source;
        log();
        EXPECT_THAT(reload(), IsEmpty());
        EXPECT_EQ(m_source, first);
    }
}

TEST_F(Reloading, OpensOnlyTheShardThatHasChanged) {
    copy("shards/safetensors", "");
    const std::vector<std::string> all = reload();
    const std::string shard = m_source->require(all.at(0), m_job)->origin.files.at(0);
    EXPECT_THAT(reload(), IsEmpty());
    rewrite(shard);
    const std::vector<std::string> changed = reload();
    EXPECT_LT(changed.size(), all.size());
    for (const std::string& name : all)
        EXPECT_EQ(std::ranges::count(changed, name) > 0,
                  m_source->require(name, m_job)->origin.files[0] == shard);
}

TEST_F(Reloading, OpensOnlyTheZarrArrayThatHasChanged) {
    m_scratch.write(".zgroup", R"({"zarr_format": 2})");
    for (const std::string name : {"a", "b"}) {
        m_scratch.write(name + "/.zarray", R"({"zarr_format": 2, "shape": [2], "chunks": [1], "dtype": "<f4",
            "compressor": null, "filters": null, "fill_value": 0, "order": "C"})");
    }
    EXPECT_THAT(reload(), ElementsAre("a", "b"));
    EXPECT_EQ(firstOf("b"), 0);
    for (const std::string_view two :
         {std::string_view("\0\0\0\x40", 4), std::string_view("\0\0\x80\x40", 4)}) {
        m_scratch.write("b/0", two);
        EXPECT_THAT(reload(), ElementsAre("b"));
        EXPECT_EQ(firstOf("b"), two[2] ? 4 : 2);
    }
    m_scratch.write(".zattrs", R"({"epoch": 3})");
    EXPECT_THAT(reload(), IsEmpty());
    EXPECT_TRUE(m_source->attributes().find("epoch"));
}

TEST_F(Reloading, ASubfolderChangesWithAnyFileInIt) {
    m_scratch.write("step/deep/a.npy", fourTimes(1));
    int openings = 0;
    const auto open = [&] {
        m_kept.open(folderStore(m_scratch.path()), "step/", m_job, [&](const StorePtr&, Job& job) {
            ++openings;
            return openSource(m_scratch.path("step"), job);
        });
        return openings;
    };
    EXPECT_EQ(open(), 1);
    log();
    EXPECT_EQ(open(), 1);
    m_scratch.write("step/deep/b.npy", fourTimes(1));
    EXPECT_EQ(open(), 2);
    rewrite("step/deep/a.npy");
    EXPECT_EQ(open(), 3);
}

/// Two files behind a connection that can be cut.
struct DistantFolder final : Store {
    struct File final : ByteSource {
        explicit File(const DistantFolder& in) : folder(in) {}
        int64_t size(Job&) const override { return sizeBound(); }
        int64_t sizeBound() const override { return bytes->sizeBound(); }
        ReadHints hints() const override { return {.remote = true}; }
        int64_t readSome(int64_t offset, std::span<uint8_t> out, Job& job) const override {
            if (folder.isCut)
                fail(ErrorKind::Io, "the connection was lost");
            ++folder.reads;
            return bytes->readSome(offset, out, job);
        }
        const DistantFolder& folder;
        ByteSourcePtr bytes = memorySource(Bytes::from(fourTimes(1)));
    };

    StoreKind kind() const override { return StoreKind::Folder; }
    bool isRemote() const override { return true; }
    std::vector<std::string> keys(Job&) const override { return {"a.npy", "b.npy"}; }
    StoredFile open(const std::string& key, Job&) const override {
        return {key.ends_with(".npy") ? std::make_shared<File>(*this) : nullptr};
    }
    std::optional<std::string> versionOf(const std::string&, Job&) const override { return version; }

    std::optional<std::string> version = "1";
    bool isCut = false;
    mutable std::atomic<int> reads{0};
};

TEST_F(Reloading, OpensAgainWhatFailedWhileTheConnectionWasLost) {
    const auto folder = std::make_shared<DistantFolder>();
    m_store = folder;
    reload();
    folder->reads = 0;
    EXPECT_THAT(reload(), IsEmpty());
    EXPECT_EQ(folder->reads, 0);
    EXPECT_FALSE(m_kept.takeFailures());

    folder->isCut = true;
    EXPECT_THAT(errorOf([&] { firstOf("b"); }), isError(ErrorKind::Io));
    EXPECT_TRUE(m_kept.takeFailures());
    reload();
    folder->isCut = false;
    EXPECT_THAT(reload(), ElementsAre("b"));
    EXPECT_EQ(firstOf("b"), 1);

    folder->version.reset();
    reload();
    EXPECT_THAT(reload(), ElementsAre("a", "b"));
}

TEST_F(Reloading, ASearchReadsNoArrayAgain) {
    Block values = Block::allocate(DType::Float32, {4});
    std::ranges::copy(std::array{1.0F, 2.0F, 3.0F, 4.0F}, values.writable<float>().begin());
    const auto bytes = std::make_shared<CountingSource>(values.data);
    const auto array = std::make_shared<const Array>(packedArray(DType::Float32, {4}, bytes));
    const auto scan = std::make_shared<SourceScan>(std::vector{array});
    const Query query{Query::Kind::Above, Threshold::parse("2.5")};
    const MatchCounts first = countMatches(ScanList({scan}), query, m_job);
    EXPECT_EQ(first.total(), 2);

    bytes->reads = 0;
    const auto grown = std::make_shared<SourceScan>(std::vector{arrayOf("new", values), array}, scan.get());
    EXPECT_EQ(countMatches(ScanList({grown}), query, m_job, first).total(), 4);
    EXPECT_EQ(bytes->reads, 0);
}

TEST_F(Reloading, TheStateOfAFolderTellsLogsFromData) {
    log();
    const auto now = [&] { return diskStateOf(m_scratch.path(), m_job).value(); };
    const DiskState first = now();
    log();
    EXPECT_EQ(now().digest, first.digest);
    EXPECT_EQ(now().logsDigest, first.logsDigest);
    m_scratch.write("metrics.csv", "loss\n1\n");
    EXPECT_EQ(now().digest, first.digest);
    EXPECT_NE(now().logsDigest, first.logsDigest);
    m_scratch.write("a.npy", fourTimes(1));
    EXPECT_NE(now().digest, first.digest);
}

} // namespace
} // namespace tg::test
