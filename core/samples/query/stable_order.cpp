#include "core/samples/query/stable_order.h"

#include "core/array/block.h"
#include "core/work/job.h"

#include <bit>
#include <numeric>

namespace tg::query {
namespace {

constexpr int positionBits = 31;
constexpr int digitBits = 11;
constexpr int mostDigits = 3;
constexpr uint64_t positionMask = (uint64_t{1} << positionBits) - 1;
constexpr size_t fewPositions = 512;

/// A radix sort by the digits above each item's position.
void sortByDigits(std::span<uint64_t> items, int digits, Job& job) {
    constexpr size_t radix = 1 << digitBits;
    std::array<std::array<uint32_t, radix>, mostDigits> starts{};
    for (const uint64_t item : items) {
        for (int digit = 0; digit < mostDigits; ++digit)
            ++starts[digit][(item >> (positionBits + digit * digitBits)) % radix];
    }
    Block spare = Block::allocate(DType::UInt64, {std::ssize(items)});
    std::span<uint64_t> from = items;
    std::span<uint64_t> to = spare.writable<uint64_t>();
    for (int digit = 0; digit < digits; ++digit) {
        job.checkCancelled();
        std::array<uint32_t, radix>& next = starts[digit];
        std::exclusive_scan(next.begin(), next.end(), next.begin(), uint32_t{0});
        for (const int shift = positionBits + digit * digitBits; const uint64_t item : from)
            to[next[(item >> shift) % radix]++] = item;
        std::swap(from, to);
    }
    if (from.data() != items.data())
        std::ranges::copy(from, items.begin());
}

/// `positions` rise. The leading bits of each key share a word with its position, which halves what is moved;
/// the few that agree in those are then sorted among themselves.
void sortPositions(std::span<uint64_t> positions, const uint64_t* keys, Job& job) {
    if (positions.size() < fewPositions) {
        std::ranges::sort(positions, [keys](uint64_t a, uint64_t b) {
            return std::pair(keys[a], a) < std::pair(keys[b], b);
        });
        return;
    }
    uint64_t low = UINT64_MAX;
    uint64_t high = 0;
    for (const uint64_t position : positions) {
        low = std::min(low, keys[position]);
        high = std::max(high, keys[position]);
    }
    const auto bits = static_cast<int>(std::bit_width(high - low));
    if (bits == 0)
        return;
    const int dropped = std::max(0, bits - mostDigits * digitBits);
    for (uint64_t& item : positions)
        item |= (keys[item] - low) >> dropped << positionBits;
    sortByDigits(positions, (bits - dropped + digitBits - 1) / digitBits, job);
    for (size_t first = 0, end = 0; first < positions.size(); first = end) {
        const uint64_t leading = positions[first] >> positionBits;
        for (end = first; end < positions.size() && positions[end] >> positionBits == leading; ++end)
            positions[end] &= positionMask;
        if (dropped > 0 && end - first > 1)
            sortPositions(positions.subspan(first, end - first), keys, job);
    }
}

constexpr size_t bytesInKey = 7;

/// The next bytes of a string, and then how many it has left, up to one more than those.
uint64_t keyAt(std::string_view text, size_t depth) {
    uint64_t key = 0;
    for (size_t i = depth; i < depth + bytesInKey; ++i)
        key = key << 8 | (i < text.size() ? static_cast<uint8_t>(text[i]) : 0);
    return key << 8 | std::min(text.size() - depth, bytesInKey + 1);
}

std::vector<uint64_t> allPositions(size_t count) {
    std::vector<uint64_t> positions(count);
    std::iota(positions.begin(), positions.end(), 0);
    return positions;
}

} // namespace

std::vector<uint64_t> stableOrder(std::span<const uint64_t> keys, Job& job) {
    std::vector<uint64_t> positions = allPositions(keys.size());
    sortPositions(positions, keys.data(), job);
    return positions;
}

std::vector<uint64_t> stableOrder(std::span<const std::string> keys, bool isDescending, Job& job) {
    std::vector<uint64_t> positions = allPositions(keys.size());
    std::vector<uint64_t> bits(keys.size());
    const uint64_t flip = isDescending ? UINT64_MAX : 0;
    // Each is of strings that agree up to that depth.
    std::vector<std::pair<std::span<uint64_t>, size_t>> unsorted{{positions, 0}};
    while (!unsorted.empty()) {
        job.checkCancelled();
        const auto [group, depth] = unsorted.back();
        unsorted.pop_back();
        for (const uint64_t position : group)
            bits[position] = keyAt(keys[position], depth) ^ flip;
        sortPositions(group, bits.data(), job);
        for (size_t first = 0, end = 0; first < group.size(); first = end) {
            const uint64_t key = bits[group[first]];
            for (end = first + 1; end < group.size() && bits[group[end]] == key;)
                ++end;
            if (end - first > 1 && ((key ^ flip) & 0xff) > bytesInKey)
                unsorted.emplace_back(group.subspan(first, end - first), depth + bytesInKey);
        }
    }
    return positions;
}

} // namespace tg::query
