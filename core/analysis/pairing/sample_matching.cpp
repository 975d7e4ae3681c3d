#include "core/analysis/pairing/sample_matching.h"

#include "core/text/text.h"
#include "core/work/job.h"

#include <algorithm>
#include <climits>
#include <cmath>
#include <unordered_map>

namespace tg {
namespace {

// Distances as shares of the spread. Unrelated samples are 1.4 apart, and 4-bit quantisation moves one by
// 0.1.
constexpr double farthestRounded = 0.7;
constexpr double farthestAlike = 0.5;
/// Where rounding does not explain the distance, as after more training. The vectors of a model's layers
/// resemble each other far more than its matrices do.
constexpr double farthestMatrix = 0.35;
constexpr double farthestVector = 0.03;
/// In that case, every other array must be so many times as far.
constexpr double isolation = 4;

/// Among many arrays, a few values of each choose those whose whole samples are compared. A byte says
/// in which quantile a value lies.
using Digest = std::array<uint8_t, 32>;
constexpr size_t shortlistLength = 32;
/// Comparing digests is quadratic, so there may be only so many more comparisons than the arrays have values.
constexpr double mostDigestComparisons = 0x1p30;

/// The compiler sums the differences of 16 bytes in one instruction.
int digestDistance(const Digest& a, const Digest& b) {
    int sum = 0;
    for (size_t i = 0; i < a.size(); ++i)
        sum += std::abs(a[i] - b[i]);
    return sum;
}

/// The 255 values that cut those of all the samples into equal parts.
std::vector<double> quantilesOf(const std::vector<SampledArray>& arrays) {
    std::vector<double> some;
    const size_t length = arrays[0].sample.values.size();
    for (size_t i = 0, step = arrays.size() * length / 8192 | 1; i < arrays.size() * length; i += step)
        some.push_back(arrays[i / length].sample.values[i % length]);
    std::ranges::sort(some);
    std::vector<double> quantiles;
    for (size_t part = 1; part < 256; ++part)
        quantiles.push_back(some[part * some.size() / 256]);
    return quantiles;
}

Digest digestOf(const ValueSample& sample, const std::vector<uint32_t>& positions,
                const std::vector<double>& quantiles) {
    Digest digest{};
    const size_t count = positions.size();
    for (size_t i = 0; i < std::min(digest.size(), count); ++i) {
        const size_t position = count <= digest.size() ? i : (i * count / digest.size() + i) % count;
        digest[i] = static_cast<uint8_t>(
            std::ranges::lower_bound(quantiles, sample.values[positions[position]]) - quantiles.begin());
    }
    return digest;
}

/// The same in every orientation.
size_t sampleHash(const ValueSample& sample, const Sampler& sampler) {
    size_t least = SIZE_MAX;
    std::vector<double> turned(sample.values.size());
    for (const std::vector<uint32_t>& positions : sampler.orientations()) {
        std::ranges::transform(positions, turned.begin(), [&](uint32_t at) { return sample.values[at]; });
        least = std::min(least, std::hash<std::string_view>()({reinterpret_cast<const char*>(turned.data()),
                                                               turned.size() * sizeof(double)}));
    }
    return least;
}

/// The arrays of one side whose samples are equal.
struct SampleGroup {
    const SampledArray* first = nullptr;
    std::vector<size_t> unpaired;
    /// The first of them that has been paired by name.
    const SampledArray* paired = nullptr;
    /// The nearest group of the other side if that is near enough, and then any that are nearly as near.
    std::vector<size_t> nearest;
    bool isWithinRounding = false;
    std::string reason;
    /// The groups whose only nearest this is.
    std::vector<size_t> chosenBy;
    std::optional<size_t> match;
};

class SampleMatcher {
public:
    SampleMatcher(const std::vector<SampledArray>& arrays, const Sampler& sampler)
        : m_arrays(arrays), m_sampler(sampler) {}

    SampleMatching run(Job& job) {
        groupEqualSamples(job);
        findAllNearest(job);
        for (size_t group = 0; group < m_groups.size(); ++group) {
            if (m_groups[group].nearest.size() == 1)
                m_groups[m_groups[group].nearest[0]].chosenBy.push_back(group);
        }
        SampleMatching result{.reasons = std::vector<std::string>(m_arrays.size())};
        for (const auto joins : {&SampleMatcher::isChosenInReturn, &SampleMatcher::isCoarserCopy}) {
            for (size_t number = 0; number < m_groups.size(); ++number) {
                SampleGroup& group = m_groups[number];
                if (!group.match && !group.unpaired.empty() && group.nearest.size() == 1 &&
                    !m_groups[group.nearest[0]].unpaired.empty() && (this->*joins)(number))
                    addMatch(group, m_groups[group.nearest[0]], result.matches);
            }
        }
        result.isDoubtful = std::ranges::any_of(
            result.matches, [](const EqualArrays& match) { return match[0].size() + match[1].size() > 2; });
        for (size_t number = 0; number < m_groups.size(); ++number) {
            const SampleGroup& group = m_groups[number];
            if (group.match || group.unpaired.empty())
                continue;
            result.isDoubtful =
                result.isDoubtful || group.first->sample.isUniform || group.nearest.size() > 1;
            for (const size_t array : group.unpaired)
                result.reasons[array] = reasonFor(number);
        }
        return result;
    }

private:
    const ValueSample& sampleOf(size_t group) const { return m_groups[group].first->sample; }
    std::string nameOf(size_t group) const { return inQuotes(m_groups[group].first->array->name); }

    void groupEqualSamples(Job& job) {
        std::array<std::unordered_map<size_t, size_t>, 2> byHash;
        for (size_t number = 0; const SampledArray& array : m_arrays) {
            job.checkCancelled();
            const size_t hash = sampleHash(array.sample, m_sampler);
            const auto [known, isNew] = byHash[array.side].try_emplace(hash, m_groups.size());
            if (isNew)
                m_groups.push_back({&array});
            SampleGroup& group = m_groups[known->second];
            if (array.isUnpaired)
                group.unpaired.push_back(number);
            else if (!group.paired)
                group.paired = &array;
            m_hasUnpaired[array.side] = m_hasUnpaired[array.side] || array.isUnpaired;
            ++number;
        }
        for (const auto& [hash, a] : byHash[0]) {
            if (const auto b = byHash[1].find(hash); b != byHash[1].end() && !sampleOf(a).isUniform) {
                m_groups[a].nearest = {b->second};
                m_groups[b->second].nearest = {a};
            }
        }
    }

    void findAllNearest(Job& job) {
        std::vector<size_t> seekers;
        for (size_t number = 0; number < m_groups.size(); ++number) {
            const SampleGroup& group = m_groups[number];
            if (!group.unpaired.empty() && group.nearest.empty() && !group.first->sample.isUniform &&
                m_hasUnpaired[1 - group.first->side])
                seekers.push_back(number);
        }
        const double values = static_cast<double>(m_arrays.size()) *
                              static_cast<double>(elementCount(m_arrays[0].array->shape));
        if (static_cast<double>(seekers.size() * m_groups.size() * m_sampler.orientations().size()) >
            mostDigestComparisons + values) {
            for (const size_t seeker : seekers)
                m_groups[seeker].reason = "too many arrays have this shape to look for any but equal values";
            return;
        }
        if (seekers.empty())
            return;
        m_quantiles = quantilesOf(m_arrays);
        for (size_t group = 0; group < m_groups.size(); ++group)
            m_digests.push_back(digestOf(sampleOf(group), m_sampler.orientations()[0], m_quantiles));
        job.forEach(std::ssize(seekers), [&](int64_t i) { findNearest(seekers[i]); });
    }

    /// The other groups of both sides that may be near, with their distances, the nearest first.
    std::vector<std::pair<double, size_t>> shortlistOf(size_t seeker) const {
        std::vector<Digest> own;
        for (const std::vector<uint32_t>& positions : m_sampler.orientations())
            own.push_back(digestOf(sampleOf(seeker), positions, m_quantiles));
        std::vector<std::pair<double, size_t>> list; // A heap, with the farthest on top.
        int farthest = INT_MAX;
        for (size_t other = 0; other < m_digests.size(); ++other) {
            int distance = INT_MAX;
            for (const Digest& digest : own)
                distance = std::min(distance, digestDistance(digest, m_digests[other]));
            if (distance >= farthest || other == seeker)
                continue;
            list.emplace_back(distance, other);
            std::ranges::push_heap(list);
            if (list.size() > shortlistLength) {
                std::ranges::pop_heap(list);
                list.pop_back();
                farthest = static_cast<int>(list[0].first);
            }
        }
        for (auto& [distance, other] : list)
            distance = m_sampler.compare(sampleOf(seeker), sampleOf(other)).distance;
        std::ranges::sort(list);
        return list;
    }

    void findNearest(size_t seeker) {
        SampleGroup& group = m_groups[seeker];
        const std::vector<std::pair<double, size_t>> list = shortlistOf(seeker);
        const auto isAcross = [&](const auto& entry) {
            return m_groups[entry.second].first->side != group.first->side;
        };
        const auto best = std::ranges::find_if(list, isAcross);
        if (best == list.end())
            return;
        const auto [distance, other] = *best;
        const ValueSample& a = sampleOf(seeker);
        const ValueSample& b = sampleOf(other);
        const double share = distance / std::min(a.spread, b.spread);
        const auto varied = static_cast<double>(std::min(a.varied, b.varied));
        // Among many short samples, two come near by chance.
        const bool isBeyondChance =
            !b.isUniform && -varied * std::log2(share) >= 10 + 2 * std::log2(m_groups.size());
        group.isWithinRounding =
            isBeyondChance && distance <= a.rounding + b.rounding && share <= farthestRounded;
        const size_t rival = best == list.begin() ? 1 : 0;
        const bool standsApart = isBeyondChance && a.isFloat && b.isFloat && varied >= 16 &&
                                 share <= (m_sampler.rank() > 1 ? farthestMatrix : farthestVector) &&
                                 (rival == list.size() || list[rival].first > isolation * distance);
        if (!group.isWithinRounding && !standsApart) {
            if (areAlike(a, b, distance))
                group.reason = fmt::format("its values resemble those of {}, but so might a related array's",
                                           nameOf(other));
            return;
        }
        // The distances of short samples scatter more.
        const double reach = distance * (1 + 10 / std::sqrt(varied));
        for (const auto& entry : list) {
            if (isAcross(entry) && entry.first <= reach)
                group.nearest.push_back(entry.second);
        }
    }

    static void addMatch(SampleGroup& group, SampleGroup& chosen, std::vector<EqualArrays>& matches) {
        if (!chosen.match) {
            chosen.match = matches.size();
            matches.emplace_back()[chosen.first->side] = chosen.unpaired;
        }
        group.match = chosen.match;
        std::ranges::copy(group.unpaired, std::back_inserter(matches[*chosen.match][group.first->side]));
    }

    bool isChosenInReturn(size_t number) const {
        return m_groups[m_groups[number].nearest[0]].nearest == std::vector{number};
    }

    /// Tied weights may be stored twice, in different types. In one type they would have equal samples.
    bool isCoarserCopy(size_t number) const {
        const SampleGroup& group = m_groups[number];
        const SampleGroup& chosen = m_groups[group.nearest[0]];
        const auto choosesIt = [&](size_t other) { return m_groups[other].nearest == group.nearest; };
        const auto hasOtherType = [&](size_t other) {
            const Array& own = *group.first->array;
            const Array& theirs = *m_groups[other].first->array;
            return other == number || own.dtype != theirs.dtype ||
                   own.storage.storedType != theirs.storage.storedType;
        };
        return group.isWithinRounding && sampleOf(number).rounding > 2 * chosen.first->sample.rounding &&
               std::ranges::all_of(chosen.nearest, choosesIt) &&
               std::ranges::all_of(chosen.chosenBy, hasOtherType);
    }

    std::string reasonFor(size_t number) const {
        const SampleGroup& group = m_groups[number];
        const bool isUniform = group.first->sample.isUniform;
        if (group.paired && !isUniform)
            return fmt::format("it seems to be a copy of {}", inQuotes(group.paired->array->name));
        if (!m_hasUnpaired[1 - group.first->side])
            return {};
        if (isUniform)
            return "its values are too uniform to tell it from other arrays";
        if (group.nearest.size() > 1)
            return fmt::format("its values are about as near to {} as to {}", nameOf(group.nearest[1]),
                               nameOf(group.nearest[0]));
        if (group.nearest.size() == 1)
            return fmt::format("its values are near those of {}, but so are another array's",
                               nameOf(group.nearest[0]));
        return group.reason.empty() ? "no array of such a shape has values like it" : group.reason;
    }

    const std::vector<SampledArray>& m_arrays;
    const Sampler& m_sampler;
    std::vector<SampleGroup> m_groups;
    std::vector<double> m_quantiles;
    std::vector<Digest> m_digests;
    std::array<bool, 2> m_hasUnpaired{};
};

} // namespace

SampleMatching matchSamples(const std::vector<SampledArray>& arrays, const Sampler& sampler, Job& job) {
    return arrays.empty() ? SampleMatching() : SampleMatcher(arrays, sampler).run(job);
}

bool areAlike(const ValueSample& a, const ValueSample& b, double distance) {
    return distance <= a.rounding + b.rounding ||
           (std::min(a.varied, b.varied) >= 16 && distance <= farthestAlike * std::min(a.spread, b.spread));
}

} // namespace tg
