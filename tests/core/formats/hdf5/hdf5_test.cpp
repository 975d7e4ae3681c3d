#include "core/array/convert.h"
#include "core/engine/slicer.h"
#include "core/export/export.h"
#include "core/formats/format.h"
#include "core/formats/open_source.h"
#include "tests/core/formats/caps.h"
#include "tests/core/matchers.h"
#include "tests/support/cli.h"
#include "tests/support/files.h"
#include "tests/support/made.h"

#include <QFile>

#include <sys/file.h>

#include <csignal>
#include <filesystem>
#include <fstream>

namespace tg::test {
namespace {

using enum ErrorKind;
using testing::Contains;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;
namespace fs = std::filesystem;

/// The helpers that this process has started, and not yet waited for.
std::vector<pid_t> ownHelpers() {
    std::vector<pid_t> helpers;
    for (const auto& entry : fs::directory_iterator("/proc")) {
        pid_t process = 0;
        pid_t parent = 0;
        std::string name;
        std::string state;
        std::ifstream(entry.path() / "stat") >> process >> name >> state >> parent;
        if (parent == getpid() && name.starts_with("(tensorglass-hdf"))
            helpers.push_back(process);
    }
    return helpers;
}

class Hdf5 : public testing::Test {
protected:
    static std::string bytesOf(const std::string& name) { return readFile(fixture("hdf5/" + name)); }
    SourcePtr open(const std::string& name) { return openSource(fixture("hdf5/" + name), m_job); }
    SourcePtr openBytes(const std::string& bytes) {
        return openSource(m_scratch.write(std::to_string(++m_files), bytes), m_job);
    }
    Block read(const SourcePtr& source, const std::string& name) {
        return readWhole(*source->require(name, m_job));
    }
    Error errorIn(const SourcePtr& source, const std::string& name) {
        return errorOf([&] {
            const ArrayPtr array = source->require(name, m_job);
            readBox(*array, boxAt(Index(array->shape.size())), m_job);
        });
    }
    /// neighbours.h5 in `folder`, with the files that it names.
    std::string writeNeighbours(const std::string& folder) {
        for (const std::string name : {"beside/part.h5", "0.h5", "1.h5"})
            m_scratch.write(folder + "/" + name, bytesOf("beside/part.h5"));
        m_scratch.write(folder + "/beside/raw", bytesOf("beside/raw"));
        return m_scratch.write(folder + "/main.h5", bytesOf("neighbours.h5"));
    }
    std::vector<std::string> labels(const SourcePtr& source, const std::string& group) {
        std::vector<std::string> all;
        for (const Entry& entry : source->children(group, 0, 100, m_job).entries)
            all.push_back(entry.label);
        return all;
    }
    std::string write(std::vector<ExportItem> items) {
        TestJob job(tinyResources);
        exportArrays({std::move(items)}, m_scratch.path("out.h5"), job);
        EXPECT_TRUE(job.progress() == 1 || job.progress() < 0) << job.progress();
        return m_scratch.path("out.h5");
    }
    static ExportItem itemOf(const std::string& name, const Block& values) {
        return {name, arrayOf(name, values), Slice::all(values.shape)};
    }

    TestJob m_job;
    Scratch m_scratch;
    Random m_random{1};
    int m_files = 0;
};

TEST_F(Hdf5, GivesAttributesAsText) {
    const SourcePtr source = open("types.h5");
    EXPECT_THAT(textsOf(source->attributes()), ElementsAre(Pair("title", "größe")));
    EXPECT_THAT(textsOf(source->attributesOf("text", m_job)), ElementsAre(Pair("names", "['a', 'b']")));
    EXPECT_THAT(textsOf(source->require("float32", m_job)->attributes),
                ElementsAre(Pair("big", "18446744073709551615"), Pair("complex", "1.0-2.0j"),
                            Pair("flag", "True"), Pair("grid", "[[0.1, 2.0], [3.0, 4.0]]"),
                            Pair("many", EndsWith("230, 231, ...]")), Pair("none", "[]"),
                            Pair("record", "(1, 'x')")));
    EXPECT_THAT(textsOf(source->require("enum", m_job)->header),
                Contains(Pair("enum", "B = 7, G = 1, R = 0")));
    EXPECT_THAT(textsOf(open("netcdf.nc")->require("sea/heat", m_job)->bookkeeping),
                Contains(Pair("DIMENSION_LIST", "[[/time], [/x]]")));
}

TEST_F(Hdf5, GivesAttributesTheirStoredTypes) {
    const SourcePtr source = open("types.h5");
    const Attributes attributes = source->require("float32", m_job)->attributes;
    const auto blockAt = [](const Attributes& among, std::string_view name) {
        const AttributeValue value = among.find(name).value_or(AttributeValue());
        return value.block() ? *value.block() : Block();
    };
    EXPECT_EQ(differenceBetween(blockAt(attributes, "grid"),
                                blockOf<float>(DType::Float32, {2, 2}, {0.1F, 2, 3, 4})),
              "");
    EXPECT_EQ(
        differenceBetween(blockAt(attributes, "big"), blockOf<uint64_t>(DType::UInt64, {}, {UINT64_MAX})),
        "");
    EXPECT_EQ(blockAt(attributes, "flag").dtype, DType::Bool);
    EXPECT_EQ(blockAt(attributes, "many").shape, Shape{2000});
    const Block names = blockAt(source->attributesOf("text", m_job), "names");
    ASSERT_EQ(names.dtype, DType::String);
    EXPECT_EQ(names.stringAt(1), "b");
    EXPECT_EQ(open("layouts.h5")->require("holes", m_job)->header.find("fill value").value_or(0).real(),
              -7.0);
}

TEST_F(Hdf5, DescribesStorage) {
    const SourcePtr source = open("layouts.h5");
    EXPECT_EQ(source->require("all", m_job)->storage.codec, "shuffle, gzip, Fletcher-32");
    const ArrayPtr holes = source->require("holes", m_job);
    EXPECT_THAT(textsOf(holes->header), Contains(Pair("fill value", "-7.0")));
    EXPECT_THAT(textsOf(open("odd.h5")->require("text_holes", m_job)->header),
                Contains(Pair("fill value", "none")));
    EXPECT_THAT(textsOf(holes->survey(m_job)),
                ElementsAre(Pair("stored", "128 B"), Pair("absent chunks", "10 of 12")));
    EXPECT_TRUE(std::holds_alternative<Strided>(open("types.h5")->require("int8", m_job)->layout));
}

TEST_F(Hdf5, ShowsRecordsAsATable) {
    const SourcePtr source = open("records.h5");
    const Entry named = source->children("", 1, 1, m_job).entries.at(0);
    ASSERT_EQ(named.array, source->find("named", m_job));
    const Block cells = readWhole(*named.array);
    EXPECT_EQ(cells.shape, Shape({2, 2}));
    EXPECT_EQ(cells.stringAt(0), "größe");
    EXPECT_EQ(cells.stringAt(3), "-2.0");
    EXPECT_EQ(source->require("packed/at/x", m_job)->origin.key, "packed");
    EXPECT_EQ(source->find("packed/at/z", m_job), nullptr);
}

TEST_F(Hdf5, EndsCyclesAndFindsEveryPath) {
    const SourcePtr source = open("links.h5");
    EXPECT_THAT(labels(source, "layers"), ElementsAre("2", "10"));
    EXPECT_THAT(labels(source, "layers/2"), ElementsAre("top → /", "up → /layers", "w"));
    EXPECT_THAT(labels(source, "layers/2/up"), IsEmpty());
    for (const std::string name : {"/layers/2/w", "alias/2/w", "layers/2/up/2/top/soft"})
        EXPECT_EQ(differenceBetween(read(source, name), read(source, "tied")), "") << name;
    EXPECT_EQ(source->totalsOf("alias", m_job), (Totals{2, 8, 16}));
}

TEST_F(Hdf5, LooksBehindAUserBlockOfAnySize) {
    const SourcePtr plain = open("layouts.h5");
    for (const size_t size : {1024, 65536}) {
        const SourcePtr source = openBytes(std::string(size, '#') + bytesOf("layouts.h5"));
        for (const std::string name : {"gzip", "plain", "unwritten", "words"})
            EXPECT_EQ(differenceBetween(read(source, name), read(plain, name)), "") << name;
    }
}

TEST_F(Hdf5, NeverReadsOutsideItsFolder) {
    const std::string secret = write({itemOf("w", randomBlock(DType::Int16, {4}, m_random))});
    fs::rename(secret, m_scratch.path("secret.h5"));
    const std::string placeholder = std::string(200, '/') + "nowhere/secret.h5";
    std::string absolute = m_scratch.path("secret.h5");
    absolute.insert(0, placeholder.size() - absolute.size(), '/');
    const std::string bytes = replaced(bytesOf("outward.h5"), placeholder, absolute);
    m_scratch.write("inner/beside/part.h5", bytesOf("beside/part.h5"));
    const SourcePtr source = openSource(m_scratch.write("inner/outward.h5", bytes), m_job);
    for (const std::string name : {"link_up", "link_root", "raw_up", "raw_root", "view_up", "view_raw"})
        EXPECT_THAT(errorOf([&] { read(source, name); }), isError(Unsupported)) << name;
    // Once the source is the folder above, the file lies inside it.
    EXPECT_EQ(readWhole(m_scratch.path(), "inner/outward.h5/link_up").shape, Shape{4});
}

TEST_F(Hdf5, SaysHowMuchOfACutFileIsMissing) {
    for (const std::string name : {"layouts.h5", "records.h5", "links.h5", "matlab.mat"}) {
        const std::string bytes = bytesOf(name);
        for (const size_t size : {bytes.size() - 1, bytes.size() / 2})
            EXPECT_THAT(
                errorOf([&] { openBytes(bytes.substr(0, size)); }),
                isError(Truncated, fmt::format("should have {} bytes, but has {}", bytes.size(), size)));
    }
    EXPECT_THAT(errorOf([&] { openBytes(bytesOf("types.h5").substr(0, 20)); }), isError(Truncated));
}

TEST_F(Hdf5, FollowsNoSymbolicLinkOutOfItsFolder) {
    writeNeighbours("outer");
    const std::string path = m_scratch.write("inner/main.h5", bytesOf("neighbours.h5"));
    fs::create_directory_symlink("../outer/beside", m_scratch.path("inner/beside"));
    fs::create_symlink("../outer/0.h5", m_scratch.path("inner/0.h5"));
    const SourcePtr alone = openSource(path, m_job);
    // Beside a Zarr store, the file is shown only a part of the folder.
    m_scratch.write("inner/store/.zgroup", R"({"zarr_format": 2})");
    const SourcePtr inFolder = openSource(m_scratch.path("inner"), m_job);
    for (const std::string name : {"link", "raw", "view", "pattern"}) {
        EXPECT_THAT(errorIn(alone, name), isError(Unsupported, "a link to outside")) << name;
        EXPECT_THAT(errorIn(inFolder, "main.h5/" + name), isError(Unsupported, "a link to outside")) << name;
    }
    fs::remove(m_scratch.path("inner/beside"));
    fs::rename(m_scratch.path("outer/beside"), m_scratch.path("inner/moved"));
    fs::create_directory_symlink("moved", m_scratch.path("inner/beside"));
    for (const std::string name : {"link", "raw", "view"})
        EXPECT_EQ(differenceBetween(readWhole(path, name), read(open("beside/part.h5"), "group/w")), "")
            << name;
}

TEST_F(Hdf5, TakesNoFolderFromTheEnvironment) {
    const std::string elsewhere = fs::path(writeNeighbours("inner/elsewhere")).parent_path();
    m_scratch.write("inner/elsewhere/secret.h5", bytesOf("beside/part.h5"));
    const std::string path = m_scratch.write("inner/main.h5", bytesOf("neighbours.h5"));
    for (const std::string& prefix : {elsewhere, std::string("${ORIGIN}/elsewhere")}) {
        const std::vector variables{"HDF5_EXT_PREFIX=" + prefix, "HDF5_VDS_PREFIX=" + prefix,
                                    "HDF5_EXTFILE_PREFIX=" + prefix};
        for (const std::string name : {"link", "raw", "view", "pattern", "raw_root", "view_root"})
            EXPECT_THAT(
                runCli({"show", path, name}, variables).err,
                HasSubstr(name.ends_with("root") ? "outside the source's folder" : "which is missing"));
    }
}

TEST_F(Hdf5, SaysWhenAFileThatItNamesIsCut) {
    const std::string path = writeNeighbours(".");
    EXPECT_EQ(readWhole(path, "pattern").shape, Shape{8});
    for (const std::string name : {"beside/part.h5", "beside/raw", "1.h5"})
        fs::resize_file(m_scratch.path(name), fs::file_size(m_scratch.path(name)) - 1);
    const SourcePtr source = openSource(path, m_job);
    for (const std::string name : {"link", "raw", "view", "pattern"})
        EXPECT_THAT(errorIn(source, name), isError(Truncated, "the file '")) << name;
}

TEST_F(Hdf5, NoticesAFileThatIsCutOrWrittenToWhileOpen) {
    for (const bool isCut : {true, false}) {
        const std::string path = writeNeighbours(isCut ? "cut" : "written");
        const fs::path folder = fs::path(path).parent_path();
        std::vector<ArrayPtr> arrays = openSource(path, m_job)->allArrays(m_job);
        std::erase_if(arrays, [](const ArrayPtr& array) { return array->name.ends_with("root"); });
        for (const std::string name : {"layouts.h5", "types.h5", "records.h5"}) {
            writeFile(folder / name, bytesOf(name));
            for (const ArrayPtr& array : openSource((folder / name).string(), m_job)->allArrays(m_job)) {
                // What was never written is known without reading.
                if (!array->problem() && !array->items() && elementCount(array->shape) > 0 &&
                    !array->name.starts_with("unwritten"))
                    arrays.push_back(array);
            }
        }
        for (const auto& entry : fs::recursive_directory_iterator(folder)) {
            if (entry.is_regular_file() && isCut)
                fs::resize_file(entry, entry.file_size() / 2);
            else if (entry.is_regular_file())
                fs::last_write_time(entry, entry.last_write_time() - std::chrono::seconds(1));
        }
        ASSERT_GT(arrays.size(), 50U);
        for (const ArrayPtr& array : arrays)
            EXPECT_THAT(errorOf([&] { readWhole(*array); }), isError(Changed, isCut ? "shrank" : "changed"))
                << array->name;
    }
}

TEST_F(Hdf5, NoticesAChangeToTheSourceOfAView) {
    const SourcePtr source = openSource(writeNeighbours("."), m_job);
    const ArrayPtr pattern = source->require("pattern", m_job);
    fs::resize_file(m_scratch.path("1.h5"), 100);
    EXPECT_THAT(errorOf([&] { readWhole(*pattern); }), isError(Changed, "shrank"));
    fs::remove(m_scratch.path("beside/part.h5"));
    EXPECT_THAT(errorIn(source, "view"), isError(Damaged, "'beside/part.h5', which is missing"));
}

TEST_F(Hdf5, MixesInNothingOfAFileThatTakesItsPlace) {
    const SourcePtr intact = open("layouts.h5");
    for (const bool isReplaced : {true, false}) {
        const std::string path = m_scratch.write("file", bytesOf("layouts.h5"));
        const SourcePtr source = openSource(path, m_job);
        isReplaced ? fs::rename(m_scratch.write("new", bytesOf("types.h5")), path) : void(fs::remove(path));
        for (const pid_t helper : ownHelpers()) // A new one has to open the file again.
            kill(helper, SIGKILL);
        for (const std::string name : {"plain", "gzip", "szip", "compact", "words", "holes"}) {
            if (const auto values = capture([&] { return read(source, name); }))
                EXPECT_EQ(differenceBetween(*values, read(intact, name)), "") << name;
            else
                EXPECT_THAT(values.error(), isError(Changed)) << name;
        }
    }
}

TEST_F(Hdf5, StopsAChunkOfAnotherSizeWhoeverDecodesIt) {
    const SourcePtr source = open("unsound.h5");
    const Caps caps;
    for (const std::string codec : {"gzip", "lzf", "szip", "blosc", "zstd", "bzip2", "lz4", "bitshuffle"}) {
        for (const std::string fault : {"_short", "_long", "_short_view", "_long_view"})
            EXPECT_THAT(errorIn(source, codec + fault), isError(Damaged, "the stated 2048"))
                << codec << fault;
    }
    EXPECT_THAT(errorIn(source, "texts"), isError(Damaged, "less than the stated 2048"));
    for (const std::string name : {"twice", "nbit"})
        EXPECT_THAT(errorIn(source, name), isError(Damaged, "far more than its chunk needs")) << name;
}

TEST_F(Hdf5, RefusesAViewOfValuesThatItsSourceLacks) {
    const SourcePtr source = open("unsound.h5");
    for (const std::string name : {"beyond", "widened", "other_rank"})
        EXPECT_THAT(errorIn(source, name), isError(Damaged, "does not fit what is mapped from it")) << name;
}

TEST_F(Hdf5, GivesAttributesOfNativeComplexNumbers) {
    EXPECT_THAT(textsOf(open("latest.h5")->require("native/c8", m_job)->attributes),
                ElementsAre(Pair("one", "1.5-2.0j"), Pair("record", "(1.5-2.0j, -0.25+3.0j)")));
}

TEST_F(Hdf5, NamesFormsThatItCannotRead) {
    // The first byte of float32's type holds its version and its class, of which the last is 11.
    std::string later = bytesOf("types.h5");
    const std::string_view float32("\x11\x20\x1f\0\4\0\0\0\0\0\x20\0", 12);
    for (size_t at = later.find(float32); at != later.npos; at = later.find(float32, at))
        later[at] = '\x1f';
    EXPECT_THAT(errorIn(openBytes(later), "float32"), isError(Damaged, "or in a later format"));
    // The family driver puts its name after the superblock, whose size is then that of all the files.
    EXPECT_THAT(errorOf([&] { openBytes(bytesOf("types.h5").replace(104, 8, "NCSAfami").substr(0, 4096)); }),
                isError(Unsupported, "h5repart"));
}

TEST_F(Hdf5, KeepsToEachLimit) {
    const SourcePtr source = open("limits.h5");
    const Caps caps;
    EXPECT_EQ(read(source, "rank0").shape, Shape(64, 1));
    EXPECT_THAT(errorIn(source, "rank1"), isError(OverLimit, "rank 65 is over the limit of 64"));

    std::string fields;
    std::string groups;
    for (int level = 0; level < limits::nesting; ++level) {
        fields += "/f";
        groups += "/g";
    }
    EXPECT_EQ(read(source, "type0" + fields).textAt(0), "0");
    EXPECT_THAT(errorIn(source, "type1"), isError(OverLimit, "limit of 128"));
    EXPECT_EQ(read(source, groups + "/x").textAt(0), "7");
    EXPECT_THAT(errorIn(source, groups + "/g/x"), isError(OverLimit, "limit of 128"));

    // The chunks that are within the limit get as far as being found too short.
    for (const std::string name : {"chunk", "chunk12_"}) {
        EXPECT_THAT(errorIn(source, name + "0"), isError(Damaged, "cannot hold the stated 2147483648"));
        EXPECT_THAT(errorIn(source, name + "1"), isError(OverLimit, "limit of 2 GiB"));
    }
    EXPECT_EQ(readBox(*source->require("size0", m_job), boxAt({INT64_MAX / 2 - 1}), m_job).textAt(0), "0");
    EXPECT_THAT(errorIn(source, "size1"), isError(OverLimit, "limit of 2^63"));
}

TEST_F(Hdf5, TellsOfAWriterAndNeverStopsOne) {
    std::string bytes = bytesOf("types.h5");
    bytes[20] = 1; // The mark that a writer leaves in a superblock of version 0.
    const std::string path = m_scratch.write("file", bytes);
    const SourcePtr source = openSource(path, m_job);
    read(source, "text/varying");
    QFile writer(QString::fromStdString(path));
    ASSERT_TRUE(writer.open(QIODevice::ReadWrite));
    ASSERT_EQ(flock(writer.handle(), LOCK_EX | LOCK_NB), 0);
    EXPECT_THAT(errorOf([&] { openSource(path, m_job); }), isError(Io, "has the file open for writing"));

    bytes = bytesOf("records.h5");
    bytes[11] = 1; // The same in version 3, from a writer that has gone.
    EXPECT_THAT(errorOf([&] { openBytes(bytes); }), isError(Io, "h5clear"));
}

TEST_F(Hdf5, ReadsWhileASwmrWriterAdds) {
    const std::string path = m_scratch.write("file", bytesOf("swmr.h5"));
    QFile writer(QString::fromStdString(path));
    ASSERT_TRUE(writer.open(QIODevice::Append | QIODevice::Unbuffered));
    const SourcePtr source = openSource(path, m_job);
    writer.write("more");
    EXPECT_EQ(differenceBetween(read(source, "data"), read(open("swmr.h5"), "data")), "");
    EXPECT_THAT(source->problems(m_job), IsEmpty());
    writer.resize(100);
    EXPECT_THAT(errorIn(source, "data"), isError(Changed, "shrank"));

    // The size that such a file states is an old one, so a cut may show only on reading.
    const std::string bytes = bytesOf("swmr.h5");
    EXPECT_THAT(errorOf([&] { read(openBytes(bytes.substr(0, bytes.size() - 1)), "data"); }),
                isError(Truncated));
}

TEST_F(Hdf5, ReadsListsInAnyOrder) {
    const ArrayPtr lists = open("netcdf_groups.nc")->require("lists", m_job);
    const auto lengthsAt = [&](const Range& range) {
        Shape lengths;
        for (const Block& list : lists->items()->read(range, m_job))
            lengths.push_back(list.count());
        return lengths;
    };
    EXPECT_EQ(lengthsAt(Range::all(4)), Shape({0, 2, 0, 0}));
    EXPECT_EQ(lengthsAt({3, -1, 4}), Shape({0, 0, 2, 0}));
    EXPECT_EQ(lengthsAt({1, 2, 2}), Shape({2, 0}));
    EXPECT_EQ(differenceBetween(
                  open("types.h5")->require("ragged", m_job)->items()->read(Range::only(0), m_job).at(0),
                  blockOf<int32_t>(DType::Int32, {3}, {1, 2, 3})),
              "");
}

TEST_F(Hdf5, GivesNetcdfVariablesTheNearestCoordinates) {
    const SourcePtr source = open("netcdf_groups.nc");
    const ArrayPtr heat = source->require("sea/deep/heat", m_job);
    EXPECT_EQ(heat->unit, "K");
    EXPECT_THAT(textsOf(heat->attributes), ElementsAre(Pair("comment", ""), Pair("units", "K")));
    EXPECT_EQ(differenceBetween(readWhole(*heat->axes.at(0).coordinates), read(source, "time")), "");
    EXPECT_EQ(heat->axes.at(1).unit, "m");
    EXPECT_EQ(source->require("land/height", m_job)->axes.at(0).coordinates, nullptr);
    EXPECT_EQ(source->require("point/a", m_job)->axes.at(0).unit, "m");
    EXPECT_EQ(source->require("kind", m_job)->categories->at(1), "land");
    EXPECT_THAT(labels(source, ""), testing::Not(Contains(testing::StartsWith("kind_t"))));
    EXPECT_EQ(source->find("step", m_job), nullptr);
    EXPECT_TRUE(source->attributes().empty());
}

TEST_F(Hdf5, GivesPlainDatasetsTheirScales) {
    const SourcePtr source = open("scales.h5");
    const ArrayPtr image = source->require("image", m_job);
    EXPECT_THAT(textsOf(image->attributes), ElementsAre(Pair("scale_factor", "2.0")));
    EXPECT_EQ(image->axes.at(0).name + " " + image->axes[0].unit, "y mm");
    EXPECT_EQ(differenceBetween(readWhole(*image->axes[0].coordinates), read(source, "axes/y")), "");
    EXPECT_EQ(source->firstUseful(m_job), image);
    EXPECT_TRUE(open("types.h5")->require("opaque", m_job)->isUntyped);
}

TEST_F(Hdf5, SharesEqualDimensionsAndRenamesOthers) {
    const SourcePtr from = open("netcdf_early.nc");
    const auto sliced = [&](const std::string& name, const std::string& array, const std::string& slice) {
        const ArrayPtr values = from->require(array, m_job);
        return ExportItem{name, values, parseSlice(slice, values->shape)};
    };
    const std::vector items{
        sliced("a", "sst", "..."),     sliced("b", "sst", ":, ::-1"),
        sliced("c", "sst", "1, ::-1"), sliced("lat", "lat", "..."),
        sliced("lon", "station", ":"), itemOf("plain", randomBlock(DType::Int8, {4}, m_random))};
    for (const bool isCompressed : {false, true}) {
        const std::string path = m_scratch.path(fmt::format("{}.h5", isCompressed));
        TestJob job(tinyResources);
        exportArrays({.items = items, .isCompressed = isCompressed}, path, job);
        EXPECT_EQ(job.progress(), 1);
        const SourcePtr source = openSource(path, m_job);
        EXPECT_THAT(labels(source, ""),
                    ElementsAre("a", "b", "c", "lat", "lat_2", "lon", "lon_2", "plain", "time", "time_2"));
        std::vector<std::string> dimensions;
        for (const ExportItem& item : items) {
            EXPECT_EQ(differenceBetween(read(source, item.name), readSlice(*item.array, item.slice, m_job)),
                      "");
            for (const Axis& axis : source->require(item.name, m_job)->axes)
                dimensions.push_back(axis.name);
        }
        EXPECT_THAT(dimensions, ElementsAre("time", "lat", "lon_2", "time", "lat_2", "lon_2", "lat_2",
                                            "lon_2", "lat", "lat"));
        EXPECT_EQ(read(source, "lat_2").textAt(0), "45.0");
        EXPECT_EQ(read(source, "time_2").textAt(0), read(from, "time").textAt(1));
    }
}

TEST_F(Hdf5, ReplacesAHelperThatDiesAndLeavesNoneBehind) {
    SourcePtr source = open("layouts.h5");
    const std::vector<pid_t> before = ownHelpers();
    ASSERT_EQ(before.size(), 1U);
    kill(before[0], SIGKILL);
    EXPECT_EQ(differenceBetween(read(source, "szip"), read(source, "gzip")), "");
    EXPECT_THAT(ownHelpers(), ElementsAre(testing::Ne(before[0])));
    source.reset();
    EXPECT_THAT(ownHelpers(), IsEmpty());
}

TEST_F(Hdf5, SharesHelpersAmongTheFilesOfAFolder) {
    for (int i = 0; i < 12; ++i)
        m_scratch.write(fmt::format("{}.mat", i), bytesOf("matlab.mat"));
    const SourcePtr source = openSource(m_scratch.path(), m_job);
    for (const ArrayPtr& array : source->allArrays(m_job))
        EXPECT_EQ(readWhole(*array).count(), 6);
    EXPECT_LE(ownHelpers().size(), 2U);
}

TEST_F(Hdf5, LosesOnlyWhatCrashesTheLibrary) {
    // libhdf5 1.10 crashes on cleaning up after this byte, the version of an attribute.
    std::string bytes = bytesOf("types.h5");
    bytes[bytes.find("record") - 8] ^= '\xff';
    const SourcePtr source = openBytes(bytes);
    const SourcePtr intact = open("types.h5");
    const Totals all = intact->totalsOf("", m_job);
    const int64_t many = intact->require("float32@many", m_job)->shape.at(0);
    EXPECT_EQ(source->totalsOf("", m_job),
              (Totals{all.arrays, all.values - many, all.bytes - many, true, true}));
    EXPECT_THAT(errorIn(source, "float32@"), isError(Damaged));
    EXPECT_THAT(textsOf(source->require("float32", m_job)->attributes),
                ElementsAre(Pair("attributes", testing::HasSubstr("cannot be read: it is damaged"))));
    for (const std::string name : {"float32", "text/varying"})
        EXPECT_EQ(differenceBetween(read(source, name), read(intact, name)), "");
}

TEST_F(Hdf5, StopsALibraryThatLoops) {
    // libhdf5 walks a heap of strings by their sizes, and stays for ever on a first one that is blank.
    std::string bytes = bytesOf("layouts.h5");
    bytes.replace(bytes.find("GCOL") + 16, 16, 16, '\0');
    const SourcePtr source = openBytes(bytes);
    TestJob single({.threads = 1});
    EXPECT_THAT(errorOf([&] { readBox(*source->require("words", single), boxAt({1}), single); }),
                isError(Damaged, "got stuck"));
    EXPECT_EQ(read(source, "szip").count(), 126);
}

TEST_F(Hdf5, ListsADamagedGroupWithTheReason) {
    std::string bytes = bytesOf("matlab.mat");
    bytes[0] = 'm'; // It is plain HDF5 now.
    bytes[bytes.rfind("SNOD")] = 'X';
    const SourcePtr source = openBytes(bytes);
    const std::vector<ArrayPtr> arrays = source->allArrays(m_job);
    ASSERT_EQ(arrays.size(), 3U);
    EXPECT_THAT(errorOf([&] { readWhole(*arrays[1]); }), isError(Damaged, "array 's'"));
    EXPECT_NE(source->children("s", 0, 9, m_job).entries.at(0).array->problem(), nullptr);
    EXPECT_EQ(readWhole(*arrays[2]).count(), 6);
}

TEST_F(Hdf5, KeepsMatlabsAttributesApart) {
    const SourcePtr source = open("matlab_classes.mat");
    const ArrayPtr cube = source->require("cube", m_job);
    EXPECT_THAT(textsOf(cube->attributes), IsEmpty());
    EXPECT_THAT(textsOf(cube->bookkeeping), ElementsAre(Pair("MATLAB_class", "single")));
    EXPECT_THAT(textsOf(source->attributesOf("records", m_job)),
                ElementsAre(Pair("class", "struct"), Pair("size", "(1, 2)")));
    EXPECT_THAT(textsOf(source->attributesOf("nobody", m_job)),
                ElementsAre(Pair("class", "struct"), Pair("size", "(0, 1)"), Pair("fields", "id, x")));
}

TEST_F(Hdf5, NoticesADamagedChunk) {
    const std::string intact = bytesOf("layouts.h5");
    const Block values = read(open("layouts.h5"), "checked");
    // The first row of the first chunk stands in "plain" first, and then in "checked".
    const std::string_view row = values.data.text().substr(0, 32);
    std::string bytes = intact;
    bytes[bytes.find(row, bytes.find(row) + 1)] ^= 1;
    const SourcePtr source = openBytes(bytes);
    EXPECT_THAT(errorOf([&] { read(source, "checked"); }),
                isError(Damaged, "chunk [0, 0]: it is damaged: its Fletcher-32"));
    EXPECT_EQ(differenceBetween(read(source, "plain"), values), "");
}

TEST_F(Hdf5, ReadsOnlyWhatAPageNeedsFromAnyByteSource) {
    const Block values = randomBlock(DType::Float32, {3}, m_random);
    std::vector<ExportItem> items;
    for (int i = 0; i < 2000; ++i)
        items.push_back(itemOf(fmt::format("d{}", i), values));
    const auto bytes = std::make_shared<CountingSource>(Bytes::from(readFile(write(items))));
    const SourcePtr source = openStoredFile({bytes, {}}, nullptr, {}, 0, m_job);
    EXPECT_EQ(differenceBetween(read(source, "d1999"), values), "");
    EXPECT_LT(bytes->reads, 30);
    const Page page = source->children("", 9, 2, m_job);
    EXPECT_EQ(page.total, 2000);
    EXPECT_EQ(page.entries.at(1).name, "d10");
    EXPECT_LT(bytes->bytesRead, bytes->sizeBound() / 3);
}

TEST_F(Hdf5, ReadsEveryLayoutFromAStreamInFewReads) {
    const auto bytes =
        std::make_shared<CountingSource>(Bytes::from(bytesOf("layouts.h5")), ReadHints{.sequential = true});
    const std::vector<ArrayPtr> arrays = openStoredFile({bytes, {}}, nullptr, {}, 0, m_job)->allArrays(m_job);
    EXPECT_LE(bytes->reads, 6);
    const SourcePtr local = open("layouts.h5");
    for (const ArrayPtr& array : arrays) {
        if (!array->problem()) {
            EXPECT_EQ(misreadOf(*array, read(local, array->name), 1), "");
        }
    }
}

TEST_F(Hdf5, WritesEveryDType) {
    std::vector<ExportItem> items;
    std::vector<Block> written;
    for (const DType dtype : allDTypes()) {
        for (const Shape& shape : {Shape{5, 7}, Shape{}, Shape{2, 0}}) {
            written.push_back(randomBlock(dtype, shape, m_random));
            items.push_back(
                itemOf(fmt::format("größe/{}/{}", dtypeName(dtype), written.size()), written.back()));
        }
    }
    const SourcePtr source = openSource(write(items), m_job);
    for (size_t i = 0; i < items.size(); ++i) {
        const bool isTiny =
            dtypeKind(written[i].dtype) == DTypeKind::Float && dtypeSize(written[i].dtype) == 1;
        EXPECT_EQ(differenceBetween(read(source, items[i].name),
                                    isTiny ? widened(written[i], DType::Float32) : written[i]),
                  "")
            << items[i].name;
    }
}

TEST_F(Hdf5, RefusesToWriteWhatItWouldChange) {
    const Block one = randomBlock(DType::Int8, {1}, m_random);
    for (const std::string name : {"", "a//b", "a/", "./a", "/"})
        EXPECT_THAT(errorOf([&] { write({itemOf(name, one)}); }), isError(Usage, "cannot store the name"))
            << name;
    EXPECT_THAT(errorOf([&] {
                    write({itemOf("a/b", one), itemOf("a.b", one), itemOf("a", one)});
                }),
                isError(Usage, "'a' cannot be both"));
    EXPECT_THAT(errorOf([&] { write({itemOf("a", randomBlock(DType::Int8, Shape(33, 1), m_random))}); }),
                isError(Unsupported, "limit of 32"));
    const std::array padded{std::string_view("a\0", 2)};
    EXPECT_THAT(errorOf([&] { write({itemOf("a", Block::ofStrings({1}, padded))}); }),
                isError(Unsupported, "zero byte"));
    EXPECT_TRUE(fs::is_empty(m_scratch.path()));
}

} // namespace
} // namespace tg::test
