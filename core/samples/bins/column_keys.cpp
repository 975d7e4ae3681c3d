#include "core/samples/bins/column_keys.h"

#include "core/engine/missing_values.h"
#include "core/work/job.h"

#include <xxhash.h>

#include <bit>
#include <cmath>
#include <random>

namespace tg {
namespace {

template <typename T> std::optional<int64_t> keyOfValue(DType dtype, T value) {
    if constexpr (std::is_same_v<T, uint64_t>)
        return static_cast<int64_t>(value) ^ INT64_MIN;
    else if constexpr (std::is_integral_v<T>)
        return value;
    else if constexpr (std::is_same_v<T, Ticks>)
        return value.isNaT() ? std::nullopt : std::optional(value.count);
    else if constexpr (isSmallFloat<T>)
        return keyOfValue(dtype, floatOf(dtype, value));
    else if constexpr (isComplex<T>)
        fail(ErrorKind::Usage, "complex numbers have no order");
    else
        return std::isnan(value) ? std::nullopt : std::optional(keyOfFloat(value));
}

/// Gives whether any is NaN.
bool takeNumbers(const Block& block, std::span<int64_t> keys, std::span<uint8_t> isMissing) {
    bool hasNans = false;
    visitNumeric(block.dtype, [&]<typename T>(T) {
        const std::span<const T> values = block.values<T>();
        for (size_t i = 0; i < keys.size(); ++i) {
            const std::optional<int64_t> key = keyOfValue(block.dtype, values[i]);
            keys[i] = key.value_or(0);
            hasNans |= !key && isMissing[i] == 0;
            isMissing[i] |= key ? 0 : 1;
        }
    });
    return hasNans;
}

/// Gives the first few distinct strings, among which the common ones are likely to be.
std::unordered_map<int64_t, std::string> takeStrings(const Block& block, std::span<int64_t> keys) {
    constexpr size_t longest = 256;
    constexpr size_t mostKept = 256;
    // Unknown to the file's author, who therefore cannot make two strings pass for one.
    static const uint64_t seed = std::random_device()();
    std::unordered_map<int64_t, std::string> texts;
    for (size_t i = 0; i < keys.size(); ++i) {
        const std::string_view text = block.stringAt(static_cast<int64_t>(i));
        const uint64_t hash = XXH3_64bits_withSeed(text.data(), text.size(), seed);
        keys[i] = static_cast<int64_t>(hash << 1 | (text.size() > longest ? 1 : 0));
        if (texts.size() < mostKept && text.size() <= longest)
            texts.try_emplace(keys[i], text);
    }
    return texts;
}

} // namespace

int64_t keyOfFloat(double value) {
    const auto bits = std::bit_cast<int64_t>(value + 0.0); // So that -0 is 0.
    return bits < 0 ? bits ^ INT64_MAX : bits;
}

double floatOfKey(int64_t key) {
    return std::bit_cast<double>(key < 0 ? key ^ INT64_MAX : key);
}

ColumnKeys readKeys(const Array& column, Job& job) {
    constexpr size_t mostTexts = 4096;
    if (const Error* problem = column.problem())
        throw *problem;
    ColumnKeys read{std::vector<int64_t>(column.shape[0]), std::vector<uint8_t>(column.shape[0])};
    std::mutex mutex;
    job.expect(column.shape[0]);
    forEachTileWithValidity(column, wholeBox(column.shape), job, [&](const Tile& tile) {
        const Block& block = tile.block;
        const std::span keys = std::span(read.keys).subspan(tile.origin[0], block.count());
        const std::span isMissing = std::span(read.isMissing).subspan(tile.origin[0], block.count());
        for (int64_t i = 0; i < block.validity.size(); ++i)
            isMissing[i] = block.isMissing(i) ? 1 : 0;
        const bool hasNulls = std::ranges::count(isMissing, 1) > 0;
        const bool hasNans = block.dtype != DType::String && takeNumbers(block, keys, isMissing);
        auto texts = block.dtype == DType::String ? takeStrings(block, keys) : decltype(read.texts)();
        const std::scoped_lock lock(mutex);
        read.hasNulls |= hasNulls;
        read.hasNans |= hasNans;
        if (read.texts.size() < mostTexts)
            read.texts.merge(texts);
    });
    return read;
}

} // namespace tg
