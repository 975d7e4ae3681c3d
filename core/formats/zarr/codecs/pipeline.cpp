#include "core/formats/zarr/codecs/pipeline.h"

#include "core/base/limits.h"
#include "core/formats/zarr/node.h"
#include "core/text/text.h"

#include <algorithm>
#include <numeric>

namespace tg::zarr {
namespace {

constexpr std::string_view numcodecsPrefix = "numcodecs.";

[[noreturn]] void failUnknown(std::string_view codec) {
    fail(ErrorKind::Unsupported, "the codec {} is not supported", inQuotes(codec));
}

bool isStringCodec(std::string_view name) {
    return name == "vlen-utf8" || name == "vlen-bytes";
}

bool isBigEndianType(const Json& setting) {
    return setting.text().starts_with('>');
}

Packing rowMajor(Shape shape) {
    Packing packing{std::move(shape)};
    packing.order.resize(packing.shape.size());
    std::iota(packing.order.begin(), packing.order.end(), 0);
    return packing;
}

/// Of the chunks of `whole`.
Shape chunkShape(const Json& lengths, const Shape& whole) {
    Shape shape = lengthsIn(lengths);
    // zarr-python gives an empty axis chunks of no length.
    if (!std::ranges::equal(shape, whole, [](int64_t part, int64_t length) {
            return part > 0 || (part == 0 && length == 0);
        }))
        lengths.failNot("a length for each axis");
    std::ranges::replace(shape, 0, 1);
    validateShape(shape, 1);
    return shape;
}

/// Says whether the codec is one of those that `named` knows.
bool add(Packing& packing, const std::function<decltype(filterNamed)>& named, std::string_view name,
         const Json& settings) {
    std::optional<Codec> codec = within("codec " + inQuotes(name), [&] { return named(name, settings); });
    if (!codec)
        return false;
    if (std::ssize(packing.codecs) >= limits::nesting)
        fail(ErrorKind::OverLimit, "it has more than the limit of {} codecs", limits::nesting);
    const std::string_view inner = settings.textAt("cname");
    codec->name = inner.empty() ? std::string(name) : fmt::format("{} {}", name, inner);
    packing.codecs.push_back(std::move(*codec));
    return true;
}

Packing parseVersion2(const Node& array, const Shape& shape) {
    const Json& metadata = array.metadata;
    Packing packing = rowMajor(chunkShape(metadata.at("chunks"), shape));
    if (const Json order = metadata.at("order"); order.text() == "F")
        std::ranges::reverse(packing.order);
    else if (order.text() != "C")
        order.failNot("C or F");
    std::vector<Json> steps;
    if (const std::optional<Json> filters = metadata.find("filters"); filters && !filters->isNull())
        std::ranges::copy(filters->list(), std::back_inserter(steps));
    if (const Json compressor = metadata.at("compressor"); !compressor.isNull())
        steps.push_back(compressor);
    for (const Json& step : steps) {
        const std::string_view name = step.at("id").text();
        if (isStringCodec(name) && &step == &steps.front())
            packing.stringCodec = name;
        else if (!add(packing, byteCodecNamed, name, withShuffleSize(step, array)) &&
                 !add(packing, filterNamed, name, step))
            failUnknown(name);
    }
    return packing;
}

void transpose(Packing& packing, const Json& axes) {
    const std::vector<int64_t> given = axes.integers();
    const std::vector<size_t> before = packing.order;
    const std::vector<size_t> chosen(given.begin(), given.end());
    if (!std::ranges::is_permutation(chosen, before))
        axes.failNot("an order of the axes");
    std::ranges::transform(chosen, packing.order.begin(), [&](size_t axis) { return before[axis]; });
}

/// Applies a list of codecs to `packing`, and gives the settings of its sharding, if it has any.
std::optional<Json> parseCodecs(Packing& packing, const Json& codecs,
                                std::optional<DType> dtype = std::nullopt) {
    const auto valueCodec = [&](std::string_view name, const Json& settings) {
        return valueCodecNamed(name, settings, dtype);
    };
    std::optional<Json> sharding;
    bool areBytes = false;
    for (const Json& codec : codecs.list()) {
        const auto [name, settings] = extensionOf(codec);
        const bool isFromNumcodecs = name.starts_with(numcodecsPrefix);
        const std::string_view shortName = name.substr(isFromNumcodecs ? numcodecsPrefix.size() : 0);
        const bool isFiltered = !packing.codecs.empty();
        const bool isBigEndian = settings.textAt("endian") == "big";
        if (areBytes) {
            if (!add(packing, byteCodecNamed, shortName, settings))
                failUnknown(name);
        } else if (isFiltered && (name == "transpose" || name == "sharding_indexed" || isBigEndian)) {
            fail(ErrorKind::Unsupported, "the codec {} is not supported after {}",
                 inQuotes(isBigEndian ? "bytes (big-endian)" : name), inQuotes(packing.codecs.back().name));
        } else if (name == "transpose") {
            transpose(packing, settings.at("order"));
        } else if (name == "bytes" || name == "sharding_indexed" || isStringCodec(name)) {
            if (const std::optional<Json> endian = settings.find("endian");
                endian && !isBigEndian && endian->text() != "little")
                endian->failNot("little or big");
            areBytes = true;
            packing.isBigEndian = isBigEndian;
            packing.stringCodec = isStringCodec(name) ? name : "";
            sharding = name == "sharding_indexed" ? std::optional(settings) : std::nullopt;
        } else if (isFromNumcodecs && std::ranges::any_of(settings.items(), isBigEndianType)) {
            // zarr-python stores such numbers in the order of `bytes`, and cannot read them back itself.
            fail(ErrorKind::Unsupported, "the codec {} is not supported with a big-endian dtype",
                 inQuotes(name));
        } else if (isFromNumcodecs && add(packing, filterNamed, shortName, settings)) {
            dtype.reset();
        } else if (!add(packing, valueCodec, name, settings)) {
            failUnknown(name);
        }
    }
    if (!areBytes)
        codecs.failNot("a list with a codec that makes bytes");
    return sharding;
}

/// Adds a level of shards to `pipeline`, whose `chunk` becomes what lies inside them.
void enterShard(Pipeline& pipeline, const Json& settings) {
    const Packing shard = pipeline.chunk;
    const size_t rank = shard.shape.size();
    const Shape stored = chunkShape(settings.at("chunk_shape"), shard.shape);
    pipeline.chunk = {shard.shape, shard.order};
    Packing index = pipeline.chunk;
    for (size_t place = 0; place < rank; ++place) {
        const size_t axis = shard.order[place];
        if (shard.shape[axis] % stored[place] != 0)
            settings.at("chunk_shape").failNot("a shape that divides the shard");
        pipeline.chunk.shape[axis] = stored[place];
        index.shape[axis] /= stored[place];
    }
    index.shape.push_back(2);
    index.order.push_back(rank);
    const bool isPlain = !parseCodecs(index, settings.at("index_codecs")) && index.stringCodec.empty();
    if (!isPlain || !index.storedSize(0))
        settings.at("index_codecs").failNot("a list of codecs of fixed size");
    indexBytesOf(index);
    const std::optional<Json> location = settings.find("index_location");
    if (location && location->text() != "start" && location->text() != "end")
        location->failNot("start or end");
    pipeline.shardings.push_back({shard, index, location && location->text() == "start"});
}

/// One axis of a rectilinear grid, whose list holds lengths, and pairs of a length and a count.
AxisCuts unevenCuts(const Json& edges, int64_t length) {
    constexpr size_t mostEdges = 1'000'000;
    std::vector<int64_t> bounds{0};
    for (const Json& edge : edges.list()) {
        const Shape run = edge.isArray() ? lengthsIn(edge) : Shape{edge.integer(), 1};
        if (run.size() != 2 || run[0] < 1 || run[1] < 1)
            edge.failNot("a length, or a length and a count");
        for (int64_t left = run[1]; left > 0 && bounds.back() < std::max<int64_t>(length, 1); --left) {
            if (bounds.size() > mostEdges)
                fail(ErrorKind::OverLimit, "an axis has more than the limit of {} uneven chunks",
                     formatCount(mostEdges));
            bounds.push_back(checkedAdd(bounds.back(), run[0]));
        }
    }
    if (bounds.back() < std::max<int64_t>(length, 1))
        edges.failNot("a list of lengths that cover their axis");
    return AxisCuts::at(std::move(bounds));
}

Pipeline rectilinear(const Json& settings, const Shape& shape) {
    const Json axes = settings.at("chunk_shapes");
    if (settings.textAt("kind") != "inline")
        fail(ErrorKind::Unsupported, "a rectilinear grid of the kind {} is not supported",
             inQuotes(settings.textAt("kind")));
    if (axes.list().size() != shape.size())
        axes.failNot("a list for each axis");
    Pipeline pipeline;
    Shape unit;
    for (const Json& edges : axes.items()) {
        if (!edges.isArray()) {
            if (unit.emplace_back(edges.integer()) < 1)
                edges.failNot("a length");
            continue;
        }
        const AxisCuts& cuts = pipeline.uneven[unit.size()] = unevenCuts(edges, shape[unit.size()]);
        int64_t& common = unit.emplace_back(0);
        for (int64_t part = 0; part < cuts.parts(); ++part)
            common = std::gcd(common, cuts.end(part));
    }
    Shape largest = unit;
    for (const auto& [axis, cuts] : pipeline.uneven)
        largest[axis] = cuts.longest();
    validateShape(largest, 1);
    pipeline.chunk = rowMajor(unit);
    return pipeline;
}

} // namespace

int64_t indexBytesOf(const Packing& index) {
    const int64_t bytes =
        index.storedSize(checkedMultiply(elementCount(index.shape), sizeof(uint64_t))).value_or(0);
    if (bytes > limits::headerBytes)
        fail(ErrorKind::OverLimit, "a shard's index of {} bytes is over the limit of 256 MiB", bytes);
    return bytes;
}

Shape lengthsIn(const Json& list) {
    for (const Json& length : list.items()) {
        const bool isWhole = length.kind() == Json::Kind::Integer && !length.text().starts_with('-');
        if (isWhole && !attempt([&] { return length.integer(); }))
            fail(ErrorKind::OverLimit, "a size is over the limit of 2^63 bytes");
    }
    return list.integers();
}

Pipeline parsePipeline(const Node& array, const Shape& shape) {
    if (array.version == 2)
        return {.chunk = parseVersion2(array, shape)};
    const Json& metadata = array.metadata;
    const auto [grid, gridSettings] = extensionOf(metadata.at("chunk_grid"));
    if (grid != "regular" && grid != "rectilinear")
        fail(ErrorKind::Unsupported, "the chunk grid {} is not supported", inQuotes(grid));
    Pipeline pipeline = grid == "regular"
                            ? Pipeline{.chunk = rowMajor(chunkShape(gridSettings.at("chunk_shape"), shape))}
                            : rectilinear(gridSettings, shape);
    const std::optional<DType> dtype = dtypeNamed(metadata.textAt("data_type"));
    for (std::optional<Json> holder = metadata;
         (holder = parseCodecs(pipeline.chunk, holder->at("codecs"), dtype));)
        enterShard(pipeline, *holder);
    return pipeline;
}

} // namespace tg::zarr
