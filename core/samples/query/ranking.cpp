#include "core/samples/query/ranking.h"

#include "core/samples/query/stable_order.h"

#include <bit>
#include <cmath>

namespace tg::query {
namespace {

struct OrderedBits {
    uint64_t bits;
    bool isNumber;
};

/// They rise as the value does.
template <typename T> OrderedBits orderedBits(DType dtype, T value) {
    constexpr uint64_t sign = uint64_t{1} << 63;
    if constexpr (std::is_unsigned_v<T>) {
        return {value, true};
    } else if constexpr (std::is_integral_v<T>) {
        return {static_cast<uint64_t>(int64_t{value}) ^ sign, true};
    } else if constexpr (std::is_same_v<T, Ticks>) {
        return {static_cast<uint64_t>(value.count) ^ sign, !value.isNaT()};
    } else if constexpr (isSmallFloat<T>) {
        return orderedBits(dtype, floatOf(dtype, value));
    } else if constexpr (isComplex<T>) {
        fail(ErrorKind::Usage, "complex numbers have no order");
    } else {
        const auto bits = std::bit_cast<int64_t>(value + 0.0); // So that -0 is 0.
        return {static_cast<uint64_t>(bits) ^ (static_cast<uint64_t>(bits >> 63) | sign), !std::isnan(value)};
    }
}

/// It has no branch that depends on the data, as half the rows may pass a filter.
template <typename T>
void takeNumbers(Ranking<uint64_t>& ranking, const Block& block, std::span<const uint8_t> marks,
                 int64_t firstIndex, const std::optional<uint64_t>& bar, uint64_t flip) {
    constexpr size_t stride = 1024;
    const T* const values = block.values<T>().data();
    const DType dtype = block.dtype;
    if (bar == 0)
        return;
    const uint64_t worst = bar ? *bar - 1 : UINT64_MAX;
    std::array<uint64_t, stride> keys{};
    std::array<int64_t, stride> indices{};
    bool hasNan = false;
    for (size_t first = 0; first < marks.size(); first += stride) {
        size_t count = 0;
        for (size_t i = first, end = std::min(first + stride, marks.size()); i < end; ++i) {
            const auto [bits, isNumber] = orderedBits(dtype, values[i]);
            keys[count] = bits ^ flip;
            indices[count] = firstIndex + static_cast<int64_t>(i);
            count += size_t{marks[i]} & size_t{isNumber} & size_t{(bits ^ flip) <= worst};
            hasNan |= !isNumber;
        }
        ranking.keys.insert(ranking.keys.end(), keys.begin(), keys.begin() + count);
        ranking.indices.insert(ranking.indices.end(), indices.begin(), indices.begin() + count);
    }
    for (size_t i = 0; hasNan && !bar && i < marks.size(); ++i) {
        if (marks[i] != 0 && !orderedBits(dtype, values[i]).isNumber)
            ranking.missing.push_back(firstIndex + static_cast<int64_t>(i));
    }
}

std::vector<uint64_t> orderOf(const std::vector<uint64_t>& keys, bool /*isDescending*/, Job& job) {
    return stableOrder(keys, job);
}

std::vector<uint64_t> orderOf(const std::vector<std::string>& keys, bool isDescending, Job& job) {
    return stableOrder(keys, isDescending, job);
}

} // namespace

template <typename Key>
void Ranking<Key>::take(const Block& values, std::span<const uint8_t> marks, int64_t firstIndex,
                        const std::optional<Key>& bar, bool isDescending) {
    std::vector<uint8_t> present;
    for (int64_t i = 0; i < values.validity.size(); ++i) {
        present.push_back(values.isMissing(i) ? 0 : marks[i]);
        if (!bar && marks[i] != present.back())
            missing.push_back(firstIndex + i);
    }
    marks = present.empty() ? marks : present;
    if constexpr (std::is_same_v<Key, std::string>) {
        for (int64_t i = 0; i < std::ssize(marks); ++i) {
            const std::string_view text = values.stringAt(i);
            if (marks[i] == 0 || (bar && (isDescending ? text <= *bar : text >= *bar)))
                continue;
            keys.emplace_back(text);
            indices.push_back(firstIndex + i);
        }
    } else {
        const int64_t nulls = std::ssize(missing);
        keys.reserve(bar ? 0 : marks.size());
        indices.reserve(keys.capacity());
        visitNumeric(values.dtype, [&]<typename T>(T) {
            takeNumbers<T>(*this, values, marks, firstIndex, bar, isDescending ? UINT64_MAX : 0);
        });
        std::ranges::inplace_merge(missing, missing.begin() + nulls);
    }
}

template <typename Key> void Ranking<Key>::append(Ranking later) {
    keys.insert(keys.end(), std::make_move_iterator(later.keys.begin()),
                std::make_move_iterator(later.keys.end()));
    indices.insert(indices.end(), later.indices.begin(), later.indices.end());
    missing.insert(missing.end(), later.missing.begin(), later.missing.end());
}

template <typename Key>
std::vector<int64_t> Ranking<Key>::sorted(int64_t limit, bool isDescending, Job& job) const {
    const std::vector<uint64_t> order = orderOf(keys, isDescending, job);
    std::vector<int64_t> first(std::min(limit, size()));
    const size_t ranked = std::min(first.size(), order.size());
    for (size_t place = 0; place < ranked; ++place)
        first[place] = indices[order[place]];
    std::copy_n(missing.begin(), first.size() - ranked, first.begin() + static_cast<int64_t>(ranked));
    return first;
}

template <typename Key> void Ranking<Key>::trim(int64_t limit, bool isDescending, Job& job) {
    std::vector<uint64_t> order = orderOf(keys, isDescending, job);
    order.resize(std::min(limit, std::ssize(order)));
    Ranking kept;
    for (const uint64_t position : order) {
        kept.keys.push_back(std::move(keys[position]));
        kept.indices.push_back(indices[position]);
    }
    keys = std::move(kept.keys);
    indices = std::move(kept.indices);
    missing.resize(std::min(limit - std::ssize(order), std::ssize(missing)));
}

template struct Ranking<uint64_t>;
template struct Ranking<std::string>;

} // namespace tg::query
