#include "tests/fuzz/targets/targets.h"

#include "core/formats/hdf5/filter_ids.h"
#include "core/formats/hdf5/pipeline.h"
#include "core/formats/hdf5/superblock.h"
#include "core/formats/pickle/contents.h"
#include "core/formats/pickle/pickle.h"
#include "core/formats/twml/feature_names.h"
#include "core/formats/vineyard/vineyard.h"
#include "core/io/ssh/packets.h"
#include "core/samples/curation/edit_file.h"
#include "core/samples/curation/index_list.h"
#include "core/samples/query/row_set.h"
#include "tests/fuzz/targets/exploring.h"
#include "tests/fuzz/targets/inflating.h"
#include "tests/fuzz/targets/notation.h"
#include "tests/fuzz/targets/opening.h"
#include "tests/fuzz/targets/played_server.h"
#include "tests/fuzz/targets/remote.h"
#include "tests/fuzz/targets/texts.h"
#include "tests/support/columns.h"
#include "tests/support/files.h"
#include "tests/support/jobs.h"
#include "tests/support/model.h"
#include "tests/support/records.h"

namespace tg::fuzz {
namespace {

int64_t runFiles(std::string_view input) {
    return arraysReadOf([&](Job& job) { return openBundle(input, job); });
}

/// Every small storage that the pickle names exists, and holds small numbers, which pass for indices.
int64_t runPickle(std::string_view input) {
    static const ByteSourcePtr numbers = [] {
        std::string bytes;
        for (uint64_t i = 0; bytes.size() < 8 * KiB; ++i)
            bytes += littleEndian(i / 2 % 4, 8);
        return fileOf(bytes);
    }();
    return arraysReadOf([&](Job& job) {
        pickle::Stream cursor(fileOf(input), job);
        const pickle::Pickle pickle(cursor);
        const auto find = [](const pytorch::StorageReference& storage) {
            return rangeOf(numbers, 0, storage.bytes);
        };
        return listedSource(pickle::contentsOf(pickle, {find}, job));
    });
}

int64_t runPicture(std::string_view input) {
    test::TestJob job(smallResources);
    return succeeds([&] { explorePicture(Bytes::from(sealed(input)), job); }) ? 1 : 0;
}

int64_t runVineyard(std::string_view input) {
    int64_t arrays = 0;
    playServer(Protocol::Vineyard, input, [&] {
        arrays = arraysReadOf([](Job& job) { return vineyard::openStore("vineyard:///played", job); });
    });
    return arrays;
}

/// What we parse of HDF5 without the helper. The head gives a chunk's size, the mask of skipped
/// filters, and then each filter's number and parameter; the one file is the chunk.
int64_t runHdf5Parts(std::string_view input) {
    using namespace hdf5;
    const Bundle bundle = Bundle::parse(input);
    if (bundle.files.empty() || bundle.head.size() < 5) {
        test::TestJob job(smallResources);
        return succeeds([&] { requireFinished(*fileOf(bundle.head), job); }) ? 1 : 0;
    }
    constexpr auto ids =
        std::to_array<int>({Gzip, Shuffle, Fletcher32, Lzf, Blosc, Zstd, Szip, Bzip2, Lz4, Bitshuffle});
    const std::vector<uint8_t> head(bundle.head.begin(), bundle.head.end());
    // A few KiB can truly hold more than the fuzzer may allocate.
    const bool mayBeHuge = input.size() < KiB && head.size() < 9;
    const int64_t size =
        int64_t{1} + head[0] + (head[1] << 8) + (head[2] << 16) + (mayBeHuge ? head[3] % 128 << 24 : 0);
    Filters filters;
    for (size_t at = 5; at + 1 < head.size() && filters.size() < 8; at += 2) {
        wire::Filter& filter = *filters.Add();
        filter.set_id(ids[head[at] % ids.size()]);
        const unsigned given = head[at + 1];
        filter.add_parameters(given);
        if (filter.id() == Bitshuffle) { // It also has an item size, a block size and a compressor.
            for (const unsigned each : {0U, 1 + given % 8, given / 8 % 8 * 8, given / 64})
                filter.add_parameters(each);
        }
    }
    const Bytes stored = Bytes::from(bundle.files[0].second);
    if (!canDecode(filters))
        return succeeds([&] { checkChunk(stored, filters, head[4], size); }) ? 1 : 0;
    const auto decode = [&] {
        require(decodeChunk(stored, filters, head[4], size).size() == size, "the chunk has another size");
    };
    return succeeds(decode) ? 1 : 0;
}

Seeds hdf5PartSeeds() {
    using namespace std::string_literals;
    const std::string values = "abcdabcdabcdabcdabcdabcd";
    const auto chunk = [&](const std::string& filters, const std::string& stored) {
        return Bundle{littleEndian(values.size() - 1, 5) + filters, {{"chunk", stored}}}.spelt();
    };
    const std::string bloscCopy =
        "\2\1\2\4" + littleEndian(24, 4) + littleEndian(24, 4) + littleEndian(40, 4);
    return {test::readFile(test::fixture("hdf5/records.h5")),
            test::readFile(test::fixture("hdf5/matlab.mat")),
            chunk("\1\4\0\0"s, marked(Seal::Zlib, values)),
            chunk("\2\0"s, std::string(28, '\0')),
            chunk("\3\0"s, "\3abcd\xe0\x0b\3"),
            chunk("\4\0"s, bloscCopy + values),
            chunk("\5\0"s, marked(Seal::Zstd, values))};
}

const std::vector<Shape> slicedShapes{{5, 1, 7, 40}, {}, {0, 3}, {INT64_MAX}, Shape(limits::rank, 1)};

int64_t runSlice(std::string_view input) {
    return std::ranges::count_if(slicedShapes, [&](const Shape& shape) {
        Slice slice;
        if (!succeeds([&] { slice = parseSlice(input, shape); }))
            return false;
        for (size_t axis = 0; axis < shape.size(); ++axis) {
            const Range& range = slice.box[axis];
            for (const int64_t index : {range.start, range.at(range.count - 1)})
                require(range.count == 0 || (index >= 0 && index < shape[axis]),
                        "it selects outside the axis");
        }
        require(parseSlice(formatSlice(slice, shape), shape) == slice, "it does not read back");
        return true;
    });
}

Seeds sliceSeeds() {
    Seeds seeds{"[ -1 , ... ]", "(None, np.newaxis, Ellipsis,)", "−1_0:+9223372036854775807:- 3, …"};
    test::Random random(1);
    while (seeds.size() < 40)
        seeds.push_back(test::randomSlice(slicedShapes.front(), random).text);
    return seeds;
}

int64_t runExpression(std::string_view input) {
    static const SampleTable table = [] {
        Array time = test::numbersOf<int64_t>("t", *dtypeNamed("datetime64[s]"), {0, INT64_MIN, INT64_MAX});
        time.timeZone = "Europe/Paris";
        Array label = test::lacking(test::integersOf("n", {INT64_MIN, 0, 7}), {1, 0, 1});
        label.categories = std::make_shared<const Categories>(Categories{{7, "cat"}});
        SampleTable made{.count = 3};
        for (const Array& column :
             {time, label, test::stringsOf("s", {"", "cat", "\xff"}),
              test::numbersOf<float>("x", DType::Float32, {0, NAN, 1e38F, -1, 2, 3}, {3, 2})})
            made.columns.push_back({column.name, std::make_shared<const Array>(column)});
        return made;
    }();
    test::TestJob job(smallResources);
    return succeeds([&] { selectRows(table, {query::Filter(input, table)}, job); }) ? 1 : 0;
}

Seeds expressionSeeds() {
    return {"n in [1, 7.0, 'cat'] or not `s` != \"a\\n\"", "0 < x[0] <= x.max() * 2 ** -n // 3 % 1e2",
            "t >= '2024-03-31 02:30:00.5' & ~t.isna()",
            "s.str.contains(r'c.t') | (s.str.len() == abs(index - 1))", "x.argmin().between(False, sqrt(n))"};
}

int64_t runEdits(std::string_view input) {
    EditFile file;
    if (!succeeds([&] { file = parseEditFile(input); }))
        return 0;
    require(parseEditFile(textOf(file)).sets == file.sets, "it does not read back");
    return countOf(file.sets);
}

int64_t runIndices(std::string_view input) {
    const std::vector<SplitSize> splits{{"test", 100}, {"train", 1000}};
    std::vector<SampleRef> samples;
    if (!succeeds([&] { samples = parseIndexList(input, splits); }))
        return 0;
    std::ranges::stable_sort(samples, {}, &SampleRef::split);
    require(parseIndexList(indexListOf(samples, splits), splits) == samples, "it does not read back");
    return std::ssize(samples);
}

Seeds indexSeeds() {
    return {"tensor([[1], [2]], device='cuda:0')", "(array([ 3., 4.], shape=(2,), dtype=float32),)",
            "index\r\n7\r\n1.0e+01\r\n", "--only=7,10-19,tr%61in:3", R"({"train": [1, 2], 'test': [3]})"};
}

int64_t runNames(std::string_view input) {
    twml::FeatureNames names;
    if (!succeeds([&] { names.read(input); }))
        return 0;
    const std::vector<twml::FeatureKey> keys = names.keysOf(input.substr(0, input.find('\n')));
    for (const twml::FeatureKey& key : keys) {
        require(std::ranges::count(names.keysOf(names.labelOf(key, nullptr)), key) > 0,
                "a label does not lead back to its feature");
    }
    return std::ssize(keys);
}

Seeds nameSeeds() {
    using namespace test::thrift;
    const std::string entry = field(10, 1) + i64(7) + field(11, 2) + i32(3) + "age" + stop;
    return {test::readFile(test::fixture("twml/named/data_spec.json")),
            "user.age\r\nclicks#7d/keys\n\"a, b\";c\td\n",
            "\xef\xbb\xbf"
            "features:\n  - name: &a age\n    also: [*a, 'x', {k: \"\\u00e9\"}]\n---\n- |\n  y\n",
            field(15, 1) + '\x0c' + i32(1) + entry + stop};
}

int64_t runSftp(std::string_view input) {
    const auto parse = [&] {
        const ssh::Reply reply = ssh::parseReply(Bytes::from(std::string(input)));
        require(ssh::ServerLimits::of(reply).readBytes > 0 && !reply.reason().empty(), "it is of no use");
        for (const ssh::NamedInfo& entry : ssh::entriesIn(reply))
            require(entry.name != ".." && entry.name.find('/') == std::string::npos,
                    "a name leads elsewhere");
    };
    return succeeds(parse) ? 1 : 0;
}

Seeds sftpSeeds() {
    using namespace ssh;
    const auto reply = [](PacketType type, const std::string& fields) {
        return static_cast<char>(type) + bigEndian(3, 4) + fields;
    };
    const std::string info = bigEndian(0x8000'000f, 4) + bigEndian(5, 8) + bigEndian(0, 8) +
                             bigEndian(0100644, 4) + bigEndian(7, 8) + bigEndian(1, 4) + counted("a") +
                             counted("b");
    return {reply(PacketType::Version, counted("limits@openssh.com") + counted("1")),
            reply(PacketType::Status, bigEndian(4, 4) + counted("Failure") + counted("")),
            reply(PacketType::Handle, counted("h")),
            reply(PacketType::Data, counted("bytes")),
            reply(PacketType::Attributes, info),
            reply(PacketType::Names, bigEndian(1, 4) + counted("a.npy") + counted("-rw-") + info),
            reply(PacketType::ExtendedReply, std::string(32, '\1'))};
}

constexpr auto all = std::to_array<Target>({
    {"numpy", runFiles,
     [] {
         return seedsFrom({"npy", "npz"});
     }},
    {"hpt", runFiles, [] { return seedsFrom({"hpt"}); }},
    {"idx", runFiles,
     [] {
         return seedsFrom({"idx", "mnist"});
     }},
    {"scipy", runFiles, [] { return seedsFrom({"scipy"}); }},
    {"safetensors", runFiles, [] { return seedsFrom({"safetensors"}); }},
    {"shards", runFiles, [] { return seedsFrom({"shards"}); }},
    {"pytorch", runFiles, [] { return seedsFrom({"pytorch"}); }},
    {"programs", runFiles, [] { return seedsFrom({"programs"}); }},
    {"distcp", runFiles, [] { return seedsFrom({"distcp"}); }},
    {"pickle", runPickle, pickleSeeds},
    {"netcdf", runFiles, [] { return seedsFrom({"netcdf"}); }},
    {"matlab", runFiles, matlabSeeds},
    {"tiff", runFiles, [] { return seedsFrom({"tiff"}); }},
    {"nifti", runFiles, [] { return seedsFrom({"nifti"}); }},
    {"gguf", runFiles, [] { return seedsFrom({"gguf"}); }},
    {"onnx", runFiles, [] { return seedsFrom({"onnx"}); }},
    {"zarr", runFiles, zarrSeeds},
    {"twml", runFiles, [] { return recordSeeds(false); }},
    {"tfrecord", runFiles, [] { return recordSeeds(true); }},
    {"inflate", runInflate, inflateSeeds},
    {"names", runNames, nameSeeds},
    {"expression", runExpression, expressionSeeds},
    {"edits", runEdits, [] { return Seeds{test::readFile(test::fixture("edits/version-1.json"))}; }},
    {"indices", runIndices, indexSeeds},
    {"slice", runSlice, sliceSeeds},
    {"vineyard", runVineyard, vineyardSeeds},
    {"sftp", runSftp, sftpSeeds},
    {"hdf5", runFiles, [] { return seedsFrom({"hdf5"}); }},
    {"picture", runPicture,
     [] {
         return seedsFrom({"picture", "tiff"});
     }},
    {"picture-sets", runFiles,
     [] {
         return seedsFrom({"picture_folder", "webdataset"});
     }},
    {"csv", runFiles, [] { return namedSeedsFrom({"csv"}); }},
    {"jsonl", runFiles, [] { return namedSeedsFrom({"jsonl"}); }},
    {"arrow", runFiles,
     [] {
         return seedsFrom({"parquet", "arrow"});
     }},
    {"table-shards", runFiles, [] { return seedsFrom({"table_shards"}); }},
    {"tar", runFiles,
     [] {
         return seedsFrom({"tar", "wrapped"});
     }},
    {"objects", runFiles,
     [] {
         return namedSeedsFrom({"pickle", "joblib", "objects"});
     }},
    {"cifar", runFiles, [] { return namedSeedsFrom({"cifar"}); }},
    {"hdf5-parts", runHdf5Parts, hdf5PartSeeds},
    {"http", runHttp, httpSeeds},
    {"hub", runHub, hubSeeds},
    {"bucket", runBucket, bucketSeeds},
    {"aws-config", runAwsConfig, awsConfigSeeds},
    {"address", runAddress, addressSeeds},
    {"json", runJson, jsonSeeds},
    {"values", runValues, valueSeeds},
    {"tokenizer", runTokenizer, tokenizerSeeds},
    {"step-names", runStepNames, stepNameSeeds},
    {"stack", runStack, stackSeeds},
    {"shown", runShown, shownSeeds},
});

} // namespace

std::span<const Target> targets() {
    return all;
}

} // namespace tg::fuzz
