#include "core/formats/hdf5/pipeline.h"

#include "core/formats/hdf5/filter_ids.h"
#include "core/io/codecs/codecs.h"

#include <QtEndian>

#include <algorithm>
#include <array>

namespace tg::hdf5 {
namespace {

/// A filter that we decode ourselves.
struct KnownFilter {
    int id;
    std::string_view name;
    std::string_view codec; ///< For `codecNamed`.
};

constexpr auto knownFilters = std::to_array<KnownFilter>({
    {Gzip, "gzip", "zlib"},
    {Shuffle, "shuffle", "shuffle"},
    {Fletcher32, "Fletcher-32", "fletcher32"},
    {Lzf, "LZF", "lzf"},
    {Blosc, "Blosc", "blosc"},
    {Zstd, "zstd", "zstd"},
    {Bzip2, "bzip2", "bz2"},
    {Lz4, "LZ4", "lz4-blocks"},
    {Bitshuffle, "bitshuffle", "bitshuffle"},
});

const KnownFilter* knownFilter(int id) {
    const auto* known = std::ranges::find(knownFilters, id, &KnownFilter::id);
    return known != knownFilters.end() ? known : nullptr;
}

int64_t parameterOrZero(const wire::Filter& filter, int number) {
    return number < filter.parameters_size() ? filter.parameters(number) : 0;
}

/// The parameters of bitshuffle, which follow the two of its version.
enum BitshuffleParameter { ItemSize = 2, BlockItems, Compressor };

CodecSettings codecSettingsOf(const wire::Filter& filter) {
    if (filter.id() == Bitshuffle)
        return {.itemSize = parameterOrZero(filter, ItemSize),
                .blockItems = parameterOrZero(filter, BlockItems)};
    // Before version 1.6.3, libhdf5 swapped the bytes of a checksum's halves on little-endian machines.
    return {.itemSize = filter.id() == Shuffle ? parameterOrZero(filter, 0) : 1,
            .allowsSwappedChecksum = true};
}

/// Null unless we decode the filter.
const ByteCodec* codecOf(const wire::Filter& filter) {
    const KnownFilter* known = knownFilter(filter.id());
    if (!known || codecSettingsOf(filter).itemSize == 0)
        return nullptr;
    switch (filter.id() == Bitshuffle ? parameterOrZero(filter, Compressor) : 0) {
    case 0:
        return codecNamed(known->codec);
    case 2:
        return codecNamed("bitshuffle-lz4");
    case 3:
        return codecNamed("bitshuffle-zstd");
    default:
        return nullptr;
    }
}

/// A filter that a chunk has passed through, and the size of what went into it.
struct Step {
    const wire::Filter* filter;
    const ByteCodec* codec; ///< Null unless we decode it.
    ExpectedSize size;
};

std::vector<Step> stepsOf(const Filters& filters, uint32_t skipped, int64_t chunkBytes) {
    std::vector<Step> steps;
    ExpectedSize size = ExpectedSize::exactly(chunkBytes);
    for (const wire::Filter& filter : filters) {
        if ((std::exchange(skipped, skipped >> 1) & 1) != 0)
            continue;
        const ByteCodec* codec = codecOf(filter);
        steps.push_back({&filter, codec, size});
        if (codec && codec->addedBytes) {
            size.most += *codec->addedBytes;
            size.exact = size.exact ? std::optional(size.most) : std::nullopt;
        } else if (filter.id() != Shuffle) { // A shuffle keeps the size, whoever undoes it.
            size = {.most = compressedBound(size.most)};
        }
    }
    return steps;
}

/// Leaves in `steps` the last filter that we do not know, and those before it.
Bytes undoKnown(Bytes stored, std::vector<Step>& steps) {
    for (; !steps.empty() && steps.back().codec; steps.pop_back()) {
        const Step& step = steps.back();
        stored = step.codec->decode(stored, step.size, codecSettingsOf(*step.filter));
    }
    return stored;
}

void requireSize(int64_t found, int64_t stated) {
    if (found != stated)
        fail(ErrorKind::Damaged, "it is damaged: it holds {} bytes, not the stated {}", found, stated);
}

} // namespace

std::string filterName(int id) {
    const KnownFilter* known = knownFilter(id);
    return known ? std::string(known->name) : "";
}

bool canDecode(const Filters& filters) {
    return std::ranges::all_of(filters,
                               [](const wire::Filter& filter) { return codecOf(filter) != nullptr; });
}

Bytes decodeChunk(Bytes stored, const Filters& filters, uint32_t skipped, int64_t size) {
    std::vector<Step> steps = stepsOf(filters, skipped, size);
    stored = undoKnown(std::move(stored), steps);
    requireSize(stored.size(), size);
    return stored;
}

Bytes undoFilter(const Bytes& stored, const wire::Filter& filter) {
    const ByteCodec* codec = codecOf(filter);
    if (!codec)
        fail(ErrorKind::Unsupported, "the parameters of its filter {} are not supported",
             inQuotes(filterName(filter.id())));
    return codec->decode(stored, {}, codecSettingsOf(filter));
}

void checkChunk(Bytes stored, const Filters& filters, uint32_t skipped, int64_t size) {
    std::vector<Step> steps = stepsOf(filters, skipped, size);
    stored = undoKnown(std::move(stored), steps);
    if (steps.empty())
        return requireSize(stored.size(), size);
    // SZIP's data begins with its size. N-bit and scale-offset take theirs from the dataset.
    if (const Step& step = steps.back(); step.filter->id() == Szip) {
        const int64_t stated = stored.size() >= 4 ? qFromLittleEndian<quint32>(stored.data()) : 0;
        if (step.size.exact || stated > step.size.most)
            requireSize(stated, step.size.most);
    }
    requireAllValues(*steps.back().filter, stored);
}

} // namespace tg::hdf5
