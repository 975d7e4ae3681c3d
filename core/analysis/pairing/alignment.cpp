#include "core/analysis/pairing/sample_matching.h"
#include "core/analysis/pairing/value_pairs.h"
#include "core/engine/region.h"
#include "core/work/job.h"

#include <algorithm>
#include <cmath>

namespace tg {
namespace {

bool differUnder(Tolerance tolerance, const ValueSample& a, const ValueSample& b) {
    return !std::ranges::equal(a.values, b.values, [&](double x, double y) {
        return std::abs(x - y) <= tolerance.absolute + tolerance.relative * std::abs(y);
    });
}

/// Most pairs are not transposed, which a few values show.
bool seemsStraight(const ArrayPair& pair, const Sampler& sampler, Job& job) {
    if (sampler.orientations().size() == 1)
        return true;
    const ValueSample a = sampler.read(*pair.a, job);
    return !a.isUniform && sampler.compare(a, sampler.read(*pair.b, job)).orientation == 0;
}

size_t orientationOf(const ArrayPair& pair, const Sampler& sampler, Tolerance tolerance, Job& job) {
    const ValueSample a = sampler.read(*pair.a, job);
    const ValueSample b = sampler.read(*pair.b, job);
    const auto [distance, orientation] = sampler.compare(a, b);
    if (!areAlike(a, b, distance))
        return 0;
    // Arrays that may be the same as they are, or of which the sample says little, are not turned.
    const bool staysPut = pair.a->shape == pair.b->shape &&
                          (!differUnder(tolerance, a, b) || (a.isUniform && !sampler.takesAllValues()));
    return staysPut ? 0 : orientation;
}

} // namespace

void alignPairs(std::vector<ArrayPair>& pairs, Tolerance tolerance, Job& job,
                const std::vector<ArrayPair>& earlier) {
    const PairIndex known(earlier);
    std::map<Shape, std::vector<ArrayPair*>> byLengths;
    for (ArrayPair& pair : pairs) {
        if (!pair.a || !pair.b || !canBeSampled(*pair.a) || !canBeSampled(*pair.b))
            continue;
        const Shape lengths = sortedLengths(pair.a->shape);
        const bool mayBeTurned = pair.a->shape == pair.b->shape
                                     ? std::ranges::adjacent_find(lengths) != lengths.end()
                                     : lengths == sortedLengths(pair.b->shape);
        if (!mayBeTurned)
            continue;
        if (const auto same = known.find(pair); same && !earlier[*same].wasUnreadable) {
            pair.order = earlier[*same].order;
            pair.alignedB = earlier[*same].alignedB;
        } else {
            byLengths[lengths].push_back(&pair);
        }
    }
    for (const auto& entry : byLengths) {
        const std::vector<ArrayPair*>& alike = entry.second;
        const Sampler quick(entry.first, 64, 1);
        const Sampler sampler(entry.first, 256, 2);
        const auto alignOne = [&](int64_t i) {
            ArrayPair& pair = *alike[i];
            // The comparison reports what cannot be read.
            const auto orientation = attempt([&] {
                return seemsStraight(pair, quick, job) ? 0 : orientationOf(pair, sampler, tolerance, job);
            });
            pair.wasUnreadable = !orientation;
            pair.align(sampler.orderFor(pair.a->shape, pair.b->shape, orientation ? *orientation : 0));
        };
        job.forEach(std::ssize(alike), alignOne,
                    isRemote(*alike[0]->a) || isRemote(*alike[0]->b) ? Workload::Waiting
                                                                     : Workload::Decoding);
    }
}

} // namespace tg
