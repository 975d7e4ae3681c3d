#include "core/engine/slicer.h"
#include "core/formats/format.h"
#include "core/formats/open_source.h"
#include "core/formats/url/url.h"
#include "tests/core/formats/caps.h"
#include "tests/core/matchers.h"
#include "tests/support/files.h"
#include "tests/support/made.h"
#include "tests/support/mirror.h"

#include <blosc.h>
#include <bzlib.h>
#include <lz4.h>
#include <lzma.h>
#include <zstd.h>

#include <filesystem>
#include <set>

namespace tg::test {
namespace {

namespace fs = std::filesystem;
using enum ErrorKind;
using namespace std::string_literals;
using testing::Contains;
using testing::ElementsAre;
using testing::Pair;

const std::string version2 = R"({"zarr_format": 2, "shape": [2, 2], "chunks": [1, 2], "dtype": "|u1",
    "compressor": null, "filters": null, "fill_value": 9, "order": "C"})";
const std::string version3 = R"({"zarr_format": 3, "node_type": "array", "shape": [2], "data_type": "uint8",
    "chunk_grid": {"name": "regular", "configuration": {"chunk_shape": [2]}}, "fill_value": 9,
    "chunk_key_encoding": "default", "codecs": ["bytes"]})";

std::string compressed(const std::string& codec, const std::string& plain) {
    if (codec == "gzip")
        return gzipped(plain);
    if (codec == "zlib")
        return qCompress(QByteArray::fromStdString(plain)).mid(4).toStdString();
    std::string out(plain.size() + KiB, '\0');
    const auto length = static_cast<int32_t>(plain.size());
    size_t size = 0;
    if (codec == "zstd") {
        size = ZSTD_compress(out.data(), out.size(), plain.data(), length, 1);
    } else if (codec == "blosc") {
        size = blosc_compress_ctx(5, 0, 1, length, plain.data(), out.data(), out.size(), "zstd", 0, 1);
    } else if (codec == "lz4") {
        out.replace(0, 4, reinterpret_cast<const char*>(&length), 4);
        size = 4 + LZ4_compress_default(plain.data(), out.data() + 4, length, length + 100);
    } else if (auto room = static_cast<unsigned>(out.size()); codec == "bz2") {
        BZ2_bzBuffToBuffCompress(out.data(), &room, const_cast<char*>(plain.data()), length, 1, 0, 0);
        size = room;
    } else {
        lzma_easy_buffer_encode(0, LZMA_CHECK_CRC32, nullptr, reinterpret_cast<const uint8_t*>(plain.data()),
                                length, reinterpret_cast<uint8_t*>(out.data()), &size, out.size());
    }
    return out.substr(0, size);
}

/// The dates of files come from a clock that moves in steps, so this waits for its next.
void letFileClockTick(const Scratch& scratch) {
    const auto now = fs::file_time_type::clock::now();
    while (fs::last_write_time(scratch.write("clock", "x")) <= now)
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

class Zarr : public testing::Test {
protected:
    /// In a folder of its own.
    std::string write(const TextPairs& files) {
        const std::string folder = std::to_string(++m_folders);
        for (const auto& [key, content] : files)
            m_scratch.write(folder + "/" + key, content);
        return m_scratch.path(folder);
    }
    std::string copyOf(const std::string& name) {
        const std::string path = m_scratch.path(std::to_string(++m_folders));
        fs::copy(fixture(name), path, fs::copy_options::recursive);
        return path;
    }
    SourcePtr open(const std::string& path) { return openSource(path, m_job); }
    std::vector<std::string> namesIn(const Source& source) {
        std::vector<std::string> names;
        std::ranges::transform(source.allArrays(m_job), std::back_inserter(names), &Array::name);
        return names;
    }
    Block read(const TextPairs& files, const std::string& name = "data") {
        return readWhole(write(files), name);
    }
    Error errorIn(const TextPairs& files) {
        return errorOf([&] { read(files); });
    }
    static std::string withCodecs(const std::string& names) {
        return replaced(version3, R"("bytes")", R"("bytes", )" + names);
    }
    static std::string withFill(const std::string& type, const std::string& fill) {
        return replaced(replaced(version3, R"("uint8")", type), ": 9", ": " + fill);
    }

    Scratch m_scratch;
    TestJob m_job;
    int m_folders = 0;
};

TEST_F(Zarr, OpensFromAnyOfItsMetadataFiles) {
    for (const std::string file : {"v2/.zgroup", "v2/.zattrs", "v2/.zmetadata", "v3/zarr.json"}) {
        const SourcePtr source = open(fixture("zarr/group_" + file));
        EXPECT_THAT(namesIn(*source), ElementsAre("run/heat", "steps")) << file;
        EXPECT_THAT(textsOf(source->attributes()),
                    ElementsAre(Pair("title", "größe"),
                                Pair("odd", "[NaN, -Infinity, 1180591620717411303424]"),
                                Pair("deep", R"({"a": null})")));
        EXPECT_THAT(textsOf(source->attributesOf("run", m_job)), ElementsAre(Pair("seed", "7")));
        EXPECT_THAT(textsOf(source->require("run/heat", m_job)->attributes), ElementsAre(Pair("units", "K")));
    }
    const std::string folder = write({{"renamed", "\xef\xbb\xbf" + version2}, {"1.0", "ab"}});
    EXPECT_EQ(readWhole(folder + "/renamed", "data").data.text(), "\t\tab");
}

TEST_F(Zarr, ShowsInsideAnOrdinaryFolder) {
    const SourcePtr source = open(write({{"runs/a.zarr/.zarray", version2},
                                         {"runs/a.zarr/0.0", "\x93NUMPY"},
                                         {"g/.zgroup", R"({"zarr_format": 2})"},
                                         {"g/inner/x/.zarray", version2},
                                         {".hidden/.zarray", version2},
                                         {"notes/zarr.json", R"({"mine": 1})"},
                                         {"b.npy", readFile(fixture("npy/rank1.npy"))}}));
    EXPECT_EQ(source->format(), "folder");
    EXPECT_THAT(namesIn(*source), ElementsAre("g/inner/x", "runs/a.zarr", "b"));
    const Origin origin = source->require("g/inner/x", m_job)->origin;
    EXPECT_TRUE(origin.recipe);
    EXPECT_EQ(std::tie(origin.files, origin.key), std::tuple(std::vector{"g"s}, "inner/x"s));
}

TEST_F(Zarr, FollowsLinksToMembersButNoCycle) {
    const std::string group = R"({"zarr_format": 2})";
    const std::string path = write({{"main/.zgroup", group},
                                    {"other/.zgroup", group},
                                    {"other/x/.zarray", version2},
                                    {"other/x/0.0", "ab"},
                                    {"plain/b.npy", readFile(fixture("npy/rank1.npy"))}});
    for (const auto& [link, target] : TextPairs{{"main/array", "other/x"},
                                                {"main/group", "other"},
                                                {"main/plain", "plain"},
                                                {"main/self", "main"},
                                                {"other/back", "main"}})
        fs::create_directory_symlink(fs::path(path) / target, fs::path(path) / link);
    const SourcePtr source = open(path + "/main");
    EXPECT_THAT(namesIn(*source), ElementsAre("array", "group/x", "plain/b"));
    EXPECT_THAT(source->problems(m_job), testing::IsEmpty());
    EXPECT_EQ(readWhole(path + "/main", "array").data.text(), "ab\t\t");
}

TEST_F(Zarr, CountsChunksBehindALinkAndTakesNoneOutOfReachForAbsent) {
    const std::string path = write({{"a/zarr.json", version3}, {"disk/0", "ab"}});
    fs::create_directory_symlink("../disk", path + "/a/c");
    EXPECT_THAT(textsOf(open(path + "/a")->require("data", m_job)->survey(m_job)),
                ElementsAre(Pair("absent chunks", "0 of 1")));
    fs::remove(path + "/disk/0");
    EXPECT_EQ(readWhole(path + "/a").data.text(), "\t\t");
    fs::create_symlink("annexed", path + "/disk/0");
    EXPECT_THAT(errorOf([&] { readWhole(path + "/a"); }), isError(Damaged, "'c/0' is a link to 'annexed'"));
    fs::remove_all(path + "/disk");
    EXPECT_THAT(errorOf([&] { readWhole(path + "/a"); }), isError(Damaged, "'c' is a link to '../disk'"));
}

TEST_F(Zarr, NamesAChunkThatIsAGitLfsPointer) {
    const std::string pointer =
        "version https://git-lfs.github.com/spec/v1\noid sha256:" + std::string(64, 'a') + "\nsize 2\n";
    EXPECT_THAT(errorIn({{".zarray", version2}, {"0.0", pointer}}), isError(Damaged, "git lfs pull"));
}

TEST_F(Zarr, TrustsFilesOverStaleConsolidatedMetadata) {
    const std::string path = copyOf("zarr/group_v3");
    fs::rename(path + "/steps", path + "/later");
    EXPECT_THAT(namesIn(*open(path)), ElementsAre("later", "run/heat"));
}

TEST_F(Zarr, FindsChunksInFoldersThatOldMetadataDoesNotMention) {
    EXPECT_EQ(read({{".zarray", version2}, {"0/0", "ab"}}).data.text(), "ab\t\t");
}

TEST_F(Zarr, ReadsEachSpellingOfAFillValue) {
    const std::string fields =
        R"({"name": "struct", "configuration": {"fields": [{"name": "x", "data_type": "int16"}]}})";
    for (const auto& [type, fill, text] : std::vector<std::array<std::string, 3>>{
             {R"("float32")", R"("0x3fc00000")", "1.5"},
             {R"("float64")", "-Infinity", "-inf"},
             {R"("float16")", "65520", "inf"},
             {R"("float16")", "-1e10", "-inf"},
             {R"("bfloat16")", "-2.5", "-2.5"},
             {R"("float8_e4m3fn")", R"("NaN")", "nan"},
             {R"("complex64")", R"([1, "0xff800000"])", "1.0-infj"},
             {R"("uint64")", "18446744073709551615", "18446744073709551615"},
             {R"("int16")", "-3.0", "-3"},
             {R"("int16")", R"("12")", "12"},
             {R"("r16")", "[7, 8]", "7"},
             {R"({"name": "numpy.datetime64", "configuration": {"unit": "μs", "scale_factor": 1}})",
              R"("NaT")", "NaT"}})
        EXPECT_EQ(read({{"zarr.json", withFill(type, fill)}}).textAt(0), text) << type;
    EXPECT_EQ(read({{"zarr.json", withFill(fields, R"({"x": -5})")}}, "data/x").textAt(1), "-5");
    for (const char* fill : {"256", "-1", "1.5", R"("NaN")", "[1]"})
        EXPECT_THAT(errorIn({{"zarr.json", withFill(R"("uint8")", fill)}}), isError(Damaged, "'fill_value'"))
            << fill;
}

TEST_F(Zarr, CountsAbsentChunks) {
    const auto survey = [&](const std::string& path, const std::string& name) {
        return textsOf(open(path)->require(name, m_job)->survey(m_job));
    };
    EXPECT_THAT(survey(fixture("zarr/sharded"), "data"),
                ElementsAre(Pair("absent chunks", "6 of 12"), Pair("absent shards", "2 of 4")));
    EXPECT_THAT(survey(fixture("zarr/layouts_v3.zip"), "nested"),
                Contains(Pair("absent chunks", "16 of 72")));
    EXPECT_THAT(survey(fixture("zarr_extensions/rectilinear.zip"), "sparse"),
                ElementsAre(Pair("absent chunks", "4 of 6"), Pair("absent shards", "1 of 2")));
    EXPECT_THAT(survey(fixture("zarr/enclosed.zip"), "run/heat"),
                ElementsAre(Pair("absent chunks", "1 of 4")));
    EXPECT_THAT(
        survey(write({{".zarray", version2}, {"0.0", "ab"}, {"5.0", "ab"}, {"1.0.tmp", "ab"}}), "data"),
        ElementsAre(Pair("absent chunks", "1 of 2")));
}

TEST_F(Zarr, NamesWhatItCannotRead) {
    for (const auto& [from, to, kind, words] :
         std::vector<std::tuple<std::string, std::string, ErrorKind, std::string>>{
             {R"("bytes")", R"("bytes", "brotli")", Unsupported, "codec 'brotli'"},
             {R"("bytes")", R"("numcodecs.pcodec")", Unsupported, "codec 'numcodecs.pcodec'"},
             {R"("bytes")", "", Damaged, "'codecs'"},
             {R"("bytes")", R"({"name": "numcodecs.delta", "configuration": {"dtype": ">u2"}}, "bytes")",
              Unsupported, "big-endian dtype"},
             {"uint8", "int4", Unsupported, "type 'int4'"},
             {"uint8", "string", Damaged, "'codecs'"},
             {"regular", "hexagonal", Unsupported, "grid 'hexagonal'"},
             {R"("bytes")", R"({"name": "scale_offset", "configuration": {"scale": 0}}, "bytes")", Damaged,
              "'scale'"},
             {R"("bytes")", R"({"name": "cast_value", "configuration": {"data_type": "int4"}}, "bytes")",
              Unsupported, "type 'int4'"},
             {"default", "fanout", Unsupported, "encoding 'fanout'"},
             {"{", R"({"novel": {}, )", Unsupported, "extension 'novel'"},
             {"{", R"({"storage_transformers": [{"name": "manifest"}], )", Unsupported, "'manifest'"},
             {"3", "4", Unsupported, "version 4"},
             {"[2]}", "[0]}", Damaged, "'chunk_shape'"},
             {"[2]}", "[2, 2]}", Damaged, "'chunk_shape'"},
             {"[2]", "[-2]", Damaged, "negative"},
             {"{", "", Damaged, "not JSON"},
             {"9", std::string(200, '[') + std::string(200, ']'), OverLimit, "128"}})
        EXPECT_THAT(errorIn({{"zarr.json", replaced(version3, from, to)}}), isError(kind, words));
    EXPECT_THAT(errorIn({{".zarray", replaced(version2, "null", R"({"id": "pickle"})")}}),
                isError(Unsupported, "'pickle'"));
    EXPECT_THAT(errorIn({{".zarray", version2}, {"0.0", "a"}}), isError(Truncated, "chunk [0, 0]"));
    EXPECT_THAT(errorIn({{".zarray", version2}, {"0.0", "abc"}}),
                isError(Damaged, "3 bytes, where 2 belong"));
}

TEST_F(Zarr, StopsAChunkThatBreaksItsStatedSize) {
    const Caps caps;
    for (const std::string codec : {"gzip", "zlib", "zstd", "blosc", "lz4", "bz2", "lzma"}) {
        const std::string name = '"' + codec + '"';
        const std::string alone = withCodecs(name);
        EXPECT_EQ(read({{"zarr.json", alone}, {"c/0", compressed(codec, "ab")}}).data.text(), "ab") << codec;
        EXPECT_TRUE(errorIn({{"zarr.json", alone}, {"c/0", compressed(codec, "a")}}).isDamage()) << codec;
        const std::string bomb = compressed(codec, std::string(128 * KiB, 'a'));
        for (const std::string& stored : {compressed(codec, "abc"), bomb})
            EXPECT_THAT(errorIn({{"zarr.json", alone}, {"c/0", stored}}), isError(Damaged, "the stated 2"))
                << codec;

        // Around another compressor, no size is stated.
        const std::string outer = withCodecs(R"("gzip", )" + name);
        EXPECT_EQ(read({{"zarr.json", outer}, {"c/0", compressed(codec, gzipped("ab"))}}).data.text(), "ab");
        EXPECT_THAT(errorIn({{"zarr.json", outer}, {"c/0", bomb}}), isError(Damaged, "far more")) << codec;
    }
    for (const std::string filter :
         {R"("packbits")", R"("shuffle")", R"("astype", "encode_dtype": "|i1", "decode_dtype": "|u1")"})
        EXPECT_THAT(errorIn({{".zarray", replaced(version2, R"("filters": null)",
                                                  R"("filters": [{"id": )" + filter + "}]")},
                             {"0.0", "abc"}}),
                    isError(Damaged, "3 bytes, where 2 belong"));
}

TEST_F(Zarr, ReadsOnThroughJoinedStreams) {
    for (const std::string codec : {"gzip", "zstd", "bz2", "lzma"}) {
        const std::string metadata = withCodecs('"' + codec + '"');
        const std::string last = compressed(codec, "b");
        EXPECT_EQ(read({{"zarr.json", metadata}, {"c/0", compressed(codec, "a") + last}}).data.text(), "ab");
        EXPECT_THAT(errorIn({{"zarr.json", metadata}, {"c/0", compressed(codec, "ab") + last}}),
                    isError(Damaged, "the stated 2"));
    }
}

TEST_F(Zarr, KeepsToTheLimitsOfShapesAndChunks) {
    const Caps caps;
    const auto shaped = [](const std::string& shape, const std::string& chunks, const std::string& metadata) {
        return replaced(replaced(metadata, "[2]}", "[" + chunks + "]}"), "[2]", "[" + shape + "]");
    };
    const auto ofRank = [&](int rank) {
        return shaped(repeated("1, ", rank - 1) + "1", repeated("1, ", rank - 1) + "1", version3);
    };
    EXPECT_EQ(read({{"zarr.json", ofRank(64)}, {"c" + repeated("/0", 64), "a"}}).data.text(), "a");
    EXPECT_THAT(errorIn({{"zarr.json", ofRank(65)}}), isError(OverLimit, "rank 65 is over the limit of 64"));

    const std::string longest =
        write({{"zarr.json", shaped("9223372036854775807", "2", version3)}, {"c/4611686018427387903", "ab"}});
    EXPECT_EQ(readBox(*open(longest)->onlyArray(m_job), boxAt({INT64_MAX - 1}), m_job).data.text(), "a");
    for (const std::string& metadata :
         {shaped("9223372036854775808", "2", version3), shaped("2", "9223372036854775808", version3),
          shaped("4611686018427387904", "2", replaced(version3, "uint8", "int16"))})
        EXPECT_THAT(errorIn({{"zarr.json", metadata}}), isError(OverLimit, "limit of 2^63"));

    // A chunk that is within the limit gets as far as being found too short.
    const std::string zstd = withCodecs(R"("zstd")");
    EXPECT_THAT(errorIn({{"zarr.json", shaped("2", "2147483648", zstd)}, {"c/0", compressed("zstd", "ab")}}),
                isError(Damaged, "too short"));
    EXPECT_THAT(errorIn({{"zarr.json", shaped("2", "2147483649", zstd)}, {"c/0", compressed("zstd", "ab")}}),
                isError(OverLimit, "limit of 2 GiB"));

    const std::string sharded = replaced(version3, R"("bytes")", R"({"name": "sharding_indexed",
        "configuration": {"chunk_shape": [1], "codecs": ["bytes"], "index_codecs": ["bytes"]}})");
    EXPECT_EQ(read({{"zarr.json", shaped("2", "16777216", sharded)}}).data.text(), "\t\t");
    EXPECT_THAT(errorIn({{"zarr.json", shaped("2", "16777217", sharded)}}),
                isError(OverLimit, "limit of 256 MiB"));
}

TEST_F(Zarr, KeepsToTheLimitOfNesting) {
    const Caps caps;
    const auto nested = [](int depth) {
        return replaced(version3, "{",
                        R"({"attributes": )" + repeated("[", depth - 1) + "1" + repeated("]", depth - 1) +
                            ",");
    };
    EXPECT_EQ(read({{"zarr.json", nested(128)}}).count(), 2);
    EXPECT_THAT(errorIn({{"zarr.json", nested(129)}}), isError(OverLimit, "limit of 128"));

    const std::string deepest = repeated("g/", 128) + "x";
    const std::string consolidated =
        fmt::format(R"({{"metadata": {{"{0}/.zarray": {1}, "g/{0}/.zarray": {1}}}}})", deepest, version2);
    for (const TextPairs& files :
         {TextPairs{{deepest + "/.zarray", version2}, {"g/" + deepest + "/.zarray", version2}},
          TextPairs{{".zmetadata", consolidated}}}) {
        const SourcePtr source = open(write(files));
        EXPECT_THAT(namesIn(*source), ElementsAre(deepest));
        EXPECT_THAT(source->problems(m_job), ElementsAre(isError(OverLimit, "limit of 128")));
    }
}

TEST_F(Zarr, KeepsToTheLimitOfMetadata) {
    // A string that is never closed, and so is found to be no JSON once it has been read.
    const std::string path = write({{"zarr.json", R"({"zarr_format": ")"}});
    for (const std::string& location : {path, path + "/zarr.json"}) {
        fs::resize_file(path + "/zarr.json", limits::headerBytes + 1);
        const Caps caps(64 * MiB);
        EXPECT_THAT(errorOf([&] { open(location); }), isError(OverLimit, "limit of 256"));
    }
    fs::resize_file(path + "/zarr.json", limits::headerBytes);
    const Caps caps(6 * GiB);
    EXPECT_THAT(errorOf([&] { open(path + "/zarr.json"); }), isError(Damaged, "not JSON"));
}

TEST_F(Zarr, ReadsMetadataWithAnyLineEndingOrByteOrderMark) {
    for (const std::string& text :
         {replaced(version3, "\n", "\r\n"), replaced(version3, "\n", "\r"), "\xef\xbb\xbf" + version3}) {
        const std::string path = write({{"zarr.json", text}, {"c/0", "ab"}});
        EXPECT_EQ(readWhole(path).data.text(), "ab");
        EXPECT_EQ(readWhole(path + "/zarr.json").data.text(), "ab");
    }
}

TEST_F(Zarr, OneBadArraySpoilsOnlyItself) {
    const std::string path = copyOf("zarr/group_v2");
    writeFile(path + "/steps/.zarray", "{");
    writeFile(path + "/run/heat/.zattrs", "{");
    EXPECT_THAT(errorOf([&] { readWhole(path, "steps"); }), isError(Damaged, "'steps/.zarray' is not JSON"));
    EXPECT_EQ(differenceBetween(readWhole(path, "run/heat"), readWhole(fixture("zarr/group_v2"), "run/heat")),
              "");
}

TEST_F(Zarr, NoticesACutShard) {
    const std::string path = copyOf("zarr/sharded");
    fs::resize_file(path + "/c/0/0", fs::file_size(path + "/c/0/0") - 1);
    EXPECT_THAT(errorOf([&] { readWhole(path, "data"); }),
                isError(Damaged, "shard 'c/0/0': its index: it is damaged: its CRC-32C"));
    fs::resize_file(path + "/c/0/0", 5);
    EXPECT_THAT(errorOf([&] { readWhole(path, "data"); }), isError(Truncated, "only 5 remain"));
}

TEST_F(Zarr, NoticesChangesWhileOpen) {
    const std::string path = write({{".zarray", version2}, {"0.0", "ab"}});
    const ArrayPtr array = open(path)->onlyArray(m_job);
    fs::last_write_time(path + "/0.0", fs::file_time_type::clock::now());
    EXPECT_THAT(errorOf([&] { readWhole(*array); }), isError(Changed, "'0.0' changed"));
    fs::remove_all(path);
    EXPECT_THAT(errorOf([&] { readWhole(*array); }), isError(Changed, "deleted"));
}

TEST_F(Zarr, TakesNoDeletedChunkForAbsent) {
    for (const auto& [store, name, deleted] :
         std::vector<std::array<std::string, 3>>{{"group_v2", "steps", "steps/0"},
                                                 {"group_v3", "steps", "steps/c/0"},
                                                 {"group_v3", "steps", "steps/c"},
                                                 {"sharded", "data", "c/0/0"},
                                                 {"sharded", "data", "c/0"}}) {
        const std::string path = copyOf("zarr/" + store);
        const ArrayPtr array = open(path)->require(name, m_job);
        letFileClockTick(m_scratch);
        ASSERT_GT(fs::remove_all(path + "/" + deleted), 0U) << deleted;
        EXPECT_THAT(errorOf([&] { readWhole(*array); }), isError(Changed, "may have been deleted"))
            << deleted;
        fs::remove_all(path);
        EXPECT_THAT(errorOf([&] { readWhole(*array); }), isError(Changed, "moved or deleted")) << deleted;
        EXPECT_THAT(errorOf([&] { array->survey(m_job); }), isError(Changed, "moved or deleted")) << deleted;
    }
}

TEST_F(Zarr, NoticesAnOlderStoreThatTakesItsPlace) {
    const std::string other = write({{".zarray", version2}, {"0.0", "xy"}, {"1.0", "xy"}});
    const std::string path = write({{".zarray", version2}, {"0.0", "ab"}, {"1.0", "ab"}});
    const ArrayPtr array = open(path)->onlyArray(m_job);
    fs::rename(path, path + ".old");
    fs::rename(other, path);
    EXPECT_THAT(errorOf([&] { readWhole(*array); }), isError(Changed, "replaced"));
}

TEST_F(Zarr, OnAServerTakesNoDeletedStoreForAbsentChunks) {
    for (const std::string store : {"zarr/group_v2", "zarr/group_v3"}) {
        const std::string path = copyOf(store);
        const Mirror mirror(servingFolder(path));
        const ArrayPtr array = openUrl(mirror.url(), {}, m_job)->require("steps", m_job);
        fs::remove_all(path);
        EXPECT_THAT(errorOf([&] { readWhole(*array); }), isError(Changed)) << store;
    }
}

TEST_F(Zarr, OnAServerTakesNoArrayThatIsOnlyListedForAbsentChunks) {
    for (const std::string store : {"zarr/group_v2", "zarr/group_v3"}) {
        const std::string path = copyOf(store);
        fs::remove_all(path + "/steps");
        const Mirror mirror(servingFolder(path));
        const ArrayPtr array = openUrl(mirror.url(), {}, m_job)->require("steps", m_job);
        EXPECT_THAT(errorOf([&] { readWhole(*array); }), isError(Changed, "moved or deleted")) << store;
    }
}

TEST_F(Zarr, OnAServerAsksTwiceAtMostForAnAbsentChunk) {
    constexpr size_t chunks = 40;
    const Mirror mirror(servingFolder(write({{".zarray", R"({"zarr_format": 2, "shape": [40], "chunks": [1],
        "dtype": "|u1", "compressor": null, "filters": null, "fill_value": 7, "order": "C"})"}})));
    const ArrayPtr array = openUrl(mirror.url(), {}, m_job)->onlyArray(m_job);
    const size_t before = mirror.requests().size();
    EXPECT_EQ(readWhole(*array).textAt(chunks - 1), "7");
    // Each worker may ask for the metadata before another has the answer.
    EXPECT_LE(mirror.requests().size() - before, 2 * chunks + chunks / 2);
}

TEST_F(Zarr, OnAServerFindsByNameWhatItCannotList) {
    const std::string path = copyOf("zarr/group_v2");
    fs::remove(path + "/.zmetadata");
    const Mirror mirror(servingFolder(path));
    const SourcePtr source = openUrl(mirror.url(), {}, m_job);
    EXPECT_THAT(errorOf([&] { source->allArrays(m_job); }), isError(Unsupported, "no consolidated metadata"));
    const ArrayPtr heat = source->require("run/heat", m_job);
    EXPECT_EQ(differenceBetween(readWhole(*heat), readWhole(path, "run/heat")), "");
    EXPECT_THAT(textsOf(heat->survey(m_job)), ElementsAre(Pair("absent chunks", "1 of 4")));
    EXPECT_EQ(source->find("run/heat", m_job), heat);
    for (const char* name : {"run", "run/cold", "run/../steps", ""})
        EXPECT_EQ(source->find(name, m_job), nullptr) << name;
}

TEST_F(Zarr, OnAServerFetchesLittleOfAShard) {
    constexpr int64_t chunks = 64;
    constexpr int64_t each = 64 * KiB;
    std::string shard;
    std::string index;
    for (int64_t chunk = 0; chunk < chunks; ++chunk) {
        const std::array place{chunk * each, each};
        shard.append(each, static_cast<char>(chunk));
        index.append(reinterpret_cast<const char*>(place.data()), sizeof(place));
    }
    const std::string sharding = R"({"name": "sharding_indexed", "configuration":
        {"chunk_shape": [65536], "codecs": ["bytes"], "index_codecs": ["bytes"]}})";
    const std::string metadata = replaced(replaced(version3, "[2]", "[4194304]"), "[2]", "[4194304]");
    const Mirror mirror(servingFolder(
        write({{"zarr.json", replaced(metadata, R"("bytes")", sharding)}, {"c/0", shard + index}})));
    const ArrayPtr array = openUrl(mirror.url(), {.blockBytes = each}, m_job)->onlyArray(m_job);
    EXPECT_EQ(readBox(*array, boxAt({40 * each}), m_job).textAt(0), "40");
    EXPECT_LT(mirror.bytesSent(), chunks * each / 4);
}

TEST_F(Zarr, OpensWithoutListingChunks) {
    struct Watched : Store {
        StorePtr files;
        mutable std::set<std::string> listed;

        StoreKind kind() const override { return files->kind(); }
        StoredFile open(const std::string& key, Job& job) const override { return files->open(key, job); }
        std::vector<std::string> keys(Job&) const override { fail(Internal, "everything was listed"); }
        std::vector<std::string> namesIn(const std::string& folder, Job& job) const override {
            listed.insert(folder);
            return files->namesIn(folder, job);
        }
    };
    const auto store = std::make_shared<Watched>();
    store->files = folderStore(write({{"a/.zarray", version2}, {"a/0.0", "ab"}, {"notes.txt", "text"}}));
    EXPECT_THAT(namesIn(*openInput({.store = store}, m_job)), ElementsAre("a"));
    EXPECT_THAT(store->listed, ElementsAre(""));
}

TEST_F(Zarr, ConsolidatedNamesStayInside) {
    const std::string outside = write({{"0.0", "ab"}});
    std::string copies2 = R"("in/.zarray": )" + version2;
    std::string copies3 = R"("in": )" + version3;
    for (const std::string& name : {"../1"s, "in/../../1"s, outside}) {
        copies2 += fmt::format(R"(, "{}/.zarray": {})", name, version2);
        copies3 += fmt::format(R"(, "{}": {})", name, version3);
    }
    const auto refusal = isError(Damaged, "no path inside the store");
    const std::string path = write(
        {{".zmetadata", fmt::format(R"({{"metadata": {{{}, "link/.zarray": {}}}}})", copies2, version2)}});
    fs::create_directory_symlink(outside, path + "/link");
    EXPECT_THAT(namesIn(*open(path)), ElementsAre("in"));
    EXPECT_THAT(open(path)->problems(m_job),
                ElementsAre(refusal, refusal, refusal, refusal, isError(Damaged, "'link/' holds chunks")));

    const std::string group =
        R"({"zarr_format": 3, "node_type": "group", "consolidated_metadata": {"metadata": {)";
    const Mirror mirror(servingFolder(
        write({{"store/zarr.json", fmt::format(R"({}{}, "%2e%2e": {}}}}}}})", group, copies3, version3)},
               {"store/%2e%2e/zarr.json", version3}})));
    const SourcePtr served = openUrl(mirror.url() + "/store/", {}, m_job);
    EXPECT_THAT(served->problems(m_job), ElementsAre(refusal, refusal, refusal));
    EXPECT_EQ(readWhole(*served->require("%2e%2e", m_job)).data.text(), "\t\t");
    for (const MirrorRequest& request : mirror.requests())
        EXPECT_THAT(request.target, testing::MatchesRegex("/store/?(%252e%252e/)?[.a-z]*(/0)?"));
}

} // namespace
} // namespace tg::test
