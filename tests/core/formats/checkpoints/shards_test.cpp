#include "core/formats/open_source.h"
#include "tests/core/matchers.h"
#include "tests/support/files.h"
#include "tests/support/made.h"

#include <filesystem>

namespace tg::test {
namespace {

namespace fs = std::filesystem;
using enum ErrorKind;
using testing::Contains;
using testing::ElementsAre;

const std::string indexName = "model.safetensors.index.json";
const std::string firstShard = "model-00001-of-00002.safetensors";
const std::string pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n";

class Shards : public testing::Test {
protected:
    Shards() { fs::copy(fixture("shards/safetensors"), path()); }

    std::string path(const std::string& name = {}) const { return m_scratch.path("snapshots/main/" + name); }
    void replace(const std::string& name, std::string_view bytes) const { writeFile(path(name), bytes); }

    std::vector<std::string> namesIn(const std::string& location) {
        std::vector<std::string> names;
        for (const ArrayPtr& array : openSource(location, m_job)->allArrays(m_job))
            names.push_back(array->name + (array->problem() ? " (unreadable)" : ""));
        return names;
    }

    /// conv.weight is in the first shard, and conv.bias in the second.
    void expectSpoilt(ErrorKind kind, const std::string& words) {
        for (const std::string& location : {path(), path(indexName)}) {
            EXPECT_THAT(errorOf([&] { readWhole(location, "conv.weight"); }), isError(kind, words));
            EXPECT_EQ(readWhole(location, "conv.bias").shape, Shape{2});
        }
    }

    TestJob m_job;
    Scratch m_scratch;
    const std::string m_unrelated =
        m_scratch.write("snapshots/outside", readFile(fixture("shards/safetensors/" + firstShard)));
    const std::string m_index = readFile(fixture("shards/safetensors/" + indexName));
    const std::vector<std::string> m_names = namesIn(fixture("shards/safetensors"));
};

TEST_F(Shards, OpenInAHuggingFaceCache) {
    fs::create_directory(m_scratch.path("blobs"));
    for (int number = 0; const auto& file : fs::directory_iterator(fixture("shards/safetensors"))) {
        if (file.path().string().ends_with(".expected.json"))
            continue;
        const std::string blob = fmt::format("blobs/{}", number++);
        fs::rename(path(file.path().filename()), m_scratch.path(blob));
        fs::create_symlink("../../" + blob, path(file.path().filename()));
    }
    EXPECT_EQ(namesIn(path()), m_names);
    EXPECT_EQ(namesIn(path(indexName)), m_names);
    const SourcePtr source = openSource(path(), m_job);
    EXPECT_THAT(source->require("conv.weight", m_job)->origin.files, ElementsAre(firstShard));
    EXPECT_EQ(std::ranges::count(textsOf(source->attributes()), TextPairs::value_type("format", "pt")), 1);
}

TEST_F(Shards, HaveAnIndexInAnyEditorsFormAndOfAnyName) {
    const QString text = QString::fromStdString(m_index).replace("\n", "\r\n").prepend(QChar::ByteOrderMark);
    for (const std::string& bytes :
         {text.toStdString(), std::string(reinterpret_cast<const char*>(text.utf16()), 2 * text.size()),
          QString::fromStdString(m_index).replace(u'\n', u'\r').toStdString(),
          replaced(m_index, "{", R"({"note": ")" + std::string(5000, 'x') + "\",")}) {
        replace(indexName, bytes);
        replace("other", bytes);
        for (const std::string& location : {path(), path(indexName), path("other")})
            EXPECT_EQ(namesIn(location), m_names);
    }
}

TEST_F(Shards, ThatAreBadSpoilOnlyTheirOwnTensors) {
    const std::string shard = "shard '" + firstShard + "': ";
    const std::string bytes = readFile(path(firstShard));
    replace(firstShard, bytes.substr(0, bytes.size() - 1));
    expectSpoilt(Truncated,
                 fmt::format("should have {} bytes, but has only {}", bytes.size(), bytes.size() - 1));
    replace(firstShard, pointer);
    expectSpoilt(Damaged, shard + "unsupported format: it is a Git LFS pointer");
    replace(firstShard, replaced(bytes, "conv.weight", "conv.height"));
    expectSpoilt(Damaged, "which lacks it");
    EXPECT_THAT(namesIn(path()), Contains("conv.height"));
    fs::remove(path(firstShard));
    expectSpoilt(Damaged, shard + "the file is missing");
    EXPECT_THAT(openSource(path(), m_job)->problems(m_job), ElementsAre(isError(Damaged, firstShard)));
}

TEST_F(Shards, ThatAreMissingAddNoParameters) {
    const int64_t all = openSource(path(), m_job)->totalsOf("", m_job).values;
    const int64_t lost = openSource(path(firstShard), m_job)->totalsOf("", m_job).values;
    fs::remove(path(firstShard));
    EXPECT_EQ(openSource(path(), m_job)->totalsOf("", m_job).values, all - lost);
}

TEST_F(Shards, NeverLieOutsideTheFolder) {
    for (const std::string& name : {m_unrelated, std::string("../outside"), std::string("a/../../outside"),
                                    std::string("file://") + m_unrelated, std::string(R"(..\\outside)")}) {
        replace(indexName, replaced(m_index, firstShard, name));
        expectSpoilt(Damaged, "leads outside the folder");
    }
}

TEST_F(Shards, AreNotReachedThroughALinkToOutside) {
    fs::remove(path(firstShard));
    fs::create_symlink("../outside", path(firstShard));
    expectSpoilt(Unsupported, "a link that leads outside the folder");
    fs::create_symlink("..", path("up"));
    replace(indexName, replaced(m_index, firstShard, "up/outside"));
    expectSpoilt(Unsupported, "a link that leads outside the folder");
}

TEST_F(Shards, MayBeLinksWithinTheFolderOrIntoAToolsCache) {
    const std::string shard = readFile(path(firstShard));
    m_scratch.write("hub/blobs/.huggingface-shared-blobs", "1");
    m_scratch.write("hub/models--a/snapshots/main/config.json", "{}");
    const std::string own = m_scratch.write("hub/models--a/blobs/4d7a", shard);
    m_scratch.write("hub/blobs/ab/ab12", shard);
    const std::string shared = m_scratch.path("hub/models--a/blobs/9f01");
    fs::create_symlink("../../blobs/ab/ab12", shared);
    const std::string inside = m_scratch.write("snapshots/main/.kept/1", shard);
    const std::string annexed = m_scratch.write(".git/annex/objects/Xk/2f/key/key", shard);
    const std::string versioned = m_scratch.write(".dvc/cache/files/md5/3c/77", shard);
    for (const std::string& target : {inside, own, shared, annexed, versioned}) {
        fs::remove(path(firstShard));
        fs::create_symlink(target, path(firstShard));
        EXPECT_EQ(namesIn(path()), m_names) << target;
        EXPECT_EQ(namesIn(path(indexName)), m_names) << target;
    }
}

TEST_F(Shards, WithADamagedIndexAreListedAsFiles) {
    replace(indexName, m_index.substr(0, m_index.size() / 2));
    EXPECT_THAT(errorOf([&] { namesIn(path(indexName)); }), isError(Damaged, "the shard index: "));
    EXPECT_THAT(namesIn(path()),
                testing::IsSupersetOf({indexName + " (unreadable)", firstShard + "/conv.weight"}));
}

TEST_F(Shards, SayWhatStandsInPlaceOfTheirIndex) {
    for (const auto& [bytes, words] :
         TextPairs{{"", "empty"}, {pointer, "git lfs pull"}, {"// mine\n" + m_index, "not JSON"}}) {
        replace(indexName, bytes);
        EXPECT_THAT(openSource(path(), m_job)->problems(m_job), ElementsAre(isError(Damaged, words)));
        EXPECT_THAT(namesIn(path()), Contains(firstShard + "/conv.weight"));
    }
}

TEST_F(Shards, LeaveOtherFilesTheirNamesAndListACopy) {
    fs::copy(fixture("shards/pytorch"), path());
    EXPECT_THAT(namesIn(path()), testing::IsSupersetOf(m_names));
    EXPECT_THAT(namesIn(path()), Contains("pytorch_model-00001-of-00002.bin/conv.weight"));
    fs::copy(fixture("pytorch/training.ckpt"), path("optimizer.pt"));
    fs::copy(fixture("npy/rank1.npy"), path("conv.bias.npy"));
    EXPECT_THAT(namesIn(path()),
                testing::IsSupersetOf({"conv.weight", "conv.bias (2)", "optimizer.pt/state_dict/conv.bias"}));
    EXPECT_EQ(differenceBetween(readWhole(path(), "conv.bias"), readWhole(fixture("npy/rank1.npy"))), "");
    EXPECT_THAT(namesIn(m_scratch.path("snapshots")), Contains("main/" + firstShard + "/conv.weight"));
}

TEST_F(Shards, AreOneFileInASmallModel) {
    const std::string file = m_scratch.write("small/model.safetensors", readFile(path(firstShard)));
    const std::string folder = m_scratch.path("small");
    EXPECT_THAT(namesIn(folder), Contains("model.safetensors/conv.weight"));
    m_scratch.write("small/config.json", R"({"n_layer":6})");
    EXPECT_EQ(namesIn(folder), namesIn(file));
    writeFile(file, readFile(fixture("npy/rank1.npy")));
    EXPECT_THAT(namesIn(folder), ElementsAre("model.safetensors"));
    writeFile(file, pointer);
    EXPECT_THAT(errorOf([&] { readWhole(folder, "model.safetensors"); }),
                isError(Unrecognised, "git lfs pull"));
}

} // namespace
} // namespace tg::test
