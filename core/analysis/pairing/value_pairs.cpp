#include "core/analysis/pairing/value_pairs.h"

#include "core/analysis/diff/tile_pairs.h"
#include "core/analysis/pairing/renaming.h"
#include "core/analysis/pairing/sample_matching.h"
#include "core/engine/region.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <algorithm>
#include <unordered_map>

namespace tg {
namespace {

constexpr int64_t usualPatch = 256;
constexpr int64_t largePatch = 4096;
/// Among very many arrays of one shape, patches shrink so that one of each holds no more values than this.
constexpr int64_t valuesInAllPatches = 4 * MiB;
/// How many pairs that were made by name are sampled beside the unpaired arrays of their shape.
constexpr size_t mostPairsByName = 64;

/// Only arrays that agree in it can pair: their `sortedLengths`, and whether they hold strings or times.
using ShapeClass = std::pair<Shape, DTypeKind>;

ShapeClass classOf(const Array& array) {
    const DTypeKind kind = dtypeKind(array.dtype);
    return {sortedLengths(array.shape),
            kind == DTypeKind::String || kind == DTypeKind::Time ? kind : DTypeKind::Float};
}

/// Rows are the numbers of the pairs that were made by name.
struct RowsOfClass {
    EqualArrays unpaired;
    std::vector<size_t> paired;
};

bool holdEqualValues(const Array& a, const Array& b, Job& job) {
    if (!a.isRegular() || !b.isRegular())
        return false;
    std::atomic<bool> areEqual = true;
    forEachTilePair(a, b, job, [&](int64_t, const Block& tileA, const Block& tileB, int64_t) {
        if (areEqual && differenceOf(tileA, tileB, {}).differing > 0)
            areEqual = false;
    });
    return areEqual;
}

class ValuePairer {
public:
    ValuePairer(std::vector<ArrayPair>& pairs, Job& job)
        : m_pairs(pairs), m_job(job), m_isTaken(pairs.size()) {}

    void run() {
        for (const auto& [shapeClass, rows] : rowsByClass()) {
            // With nothing to pair, only a few arrays are worth sampling, to say which is a copy.
            const size_t unpaired = rows.unpaired[0].size() + rows.unpaired[1].size();
            if ((!rows.unpaired[0].empty() && !rows.unpaired[1].empty()) ||
                (!rows.paired.empty() && unpaired + rows.paired.size() <= 8))
                matchClass(shapeClass.first, rows);
        }
        followNames();
        for (EqualArrays& rows : m_ties)
            settle(rows);
        size_t row = 0;
        std::vector<ArrayPair> kept;
        for (ArrayPair& pair : m_pairs) {
            if (!m_isTaken[row++] || pair.a)
                kept.push_back(std::move(pair));
        }
        m_pairs = std::move(kept);
    }

private:
    const ArrayPtr& arrayAt(size_t row, size_t side) const {
        return side == 0 ? m_pairs[row].a : m_pairs[row].b;
    }

    std::map<ShapeClass, RowsOfClass> rowsByClass() const {
        std::map<ShapeClass, RowsOfClass> classes;
        for (size_t row = 0; row < m_pairs.size(); ++row) {
            const ArrayPair& pair = m_pairs[row];
            const Array& array = pair.a ? *pair.a : *pair.b;
            if ((!pair.a || !pair.b) && canBeSampled(array) && !array.isDerived)
                classes[classOf(array)].unpaired[pair.a ? 0 : 1].push_back(row);
        }
        for (size_t row = 0; row < m_pairs.size() && !classes.empty(); ++row) {
            const ArrayPair& pair = m_pairs[row];
            if (!pair.a || !pair.b || !canBeSampled(*pair.a) || !canBeSampled(*pair.b))
                continue;
            const auto found = classes.find(classOf(*pair.a));
            if (found != classes.end() && found->second.paired.size() < mostPairsByName &&
                found->first == classOf(*pair.b))
                found->second.paired.push_back(row);
        }
        return classes;
    }

    void markUnreadable(size_t row, const Error& error) {
        m_pairs[row].wasUnreadable = true;
        if (!m_pairs[row].a || !m_pairs[row].b)
            m_pairs[row].whyUnpaired = error.message();
    }

    /// Drops the arrays that cannot be read, with their `rows`.
    void readSamples(std::vector<SampledArray>& arrays, std::vector<size_t>& rows, const Sampler& sampler) {
        std::vector<std::optional<Error>> errors(arrays.size());
        const auto readOne = [&](int64_t i) {
            if (auto sample = attempt([&] { return sampler.read(*arrays[i].array, m_job); }))
                arrays[i].sample = std::move(*sample);
            else
                errors[i] = sample.error();
        };
        const bool waits =
            std::ranges::any_of(arrays, [](const SampledArray& each) { return isRemote(*each.array); });
        m_job.forEach(std::ssize(arrays), readOne, waits ? Workload::Waiting : Workload::Decoding);
        size_t kept = 0;
        for (size_t i = 0; i < arrays.size(); ++i) {
            if (const std::optional<Error>& error = errors[i]) {
                markUnreadable(rows[i], *error);
            } else {
                std::swap(arrays[kept], arrays[i]);
                rows[kept++] = rows[i];
            }
        }
        arrays.resize(kept);
        rows.resize(kept);
    }

    void matchClass(const Shape& lengths, const RowsOfClass& members) {
        std::vector<SampledArray> arrays;
        std::vector<size_t> rows;
        for (size_t side = 0; side < 2; ++side) {
            for (const auto* list : {&members.unpaired[side], &members.paired}) {
                for (const size_t row : *list) {
                    arrays.push_back({arrayAt(row, side), side, list != &members.paired});
                    rows.push_back(row);
                }
            }
        }
        const bool mayPair = !members.unpaired[0].empty() && !members.unpaired[1].empty();
        const int64_t affordable = valuesInAllPatches / std::ssize(arrays);
        Sampler sampler(lengths, std::clamp<int64_t>(affordable, 16, usualPatch), 2);
        readSamples(arrays, rows, sampler);
        SampleMatching matching = matchSamples(arrays, sampler, m_job);
        if (mayPair && matching.isDoubtful && !sampler.takesAllValues() && affordable >= largePatch) {
            sampler = Sampler(lengths, largePatch, 2);
            readSamples(arrays, rows, sampler);
            matching = matchSamples(arrays, sampler, m_job);
        }
        for (size_t i = 0; i < arrays.size(); ++i) {
            if (arrays[i].isUnpaired)
                m_pairs[rows[i]].whyUnpaired = std::move(matching.reasons[i]);
        }
        for (EqualArrays& match : matching.matches) {
            if (match[0].size() + match[1].size() == 2) {
                const SampledArray& a = arrays[match[0][0]];
                const SampledArray& b = arrays[match[1][0]];
                const size_t orientation = sampler.compare(a.sample, b.sample).orientation;
                join(rows[match[0][0]], rows[match[1][0]],
                     sampler.orderFor(a.array->shape, b.array->shape, orientation));
                m_renaming.learn(a.array->name, b.array->name);
                continue;
            }
            for (std::vector<size_t>& side : match) {
                for (size_t& member : side)
                    m_tieOfRow[member = rows[member]] = m_ties.size() + 1;
            }
            m_ties.push_back(std::move(match));
        }
    }

    /// The pair takes A's row, or B's if A has a counterpart already.
    void join(size_t rowA, size_t rowB, const AxisOrder& order) {
        ArrayPair& pair = m_pairs[m_isTaken[rowA] ? rowB : rowA];
        pair = {.name = pair.name, .a = m_pairs[rowA].a, .b = m_pairs[rowB].b, .isByValues = true};
        pair.align(order);
        m_isTaken[rowA] = m_isTaken[rowB] = true;
    }

    /// What gives `b` the axes of `a`, if their samples are alike.
    std::optional<AxisOrder> orderIfAlike(const Array& a, const Array& b) const {
        const Sampler sampler(sortedLengths(a.shape), usualPatch, 2);
        const ValueSample sampleA = sampler.read(a, m_job);
        const ValueSample sampleB = sampler.read(b, m_job);
        const auto [distance, orientation] = sampler.compare(sampleA, sampleB);
        if (!areAlike(sampleA, sampleB, distance))
            return std::nullopt;
        return sampler.orderFor(a.shape, b.shape, orientation);
    }

    /// Joins the rows of A and B whose samples are alike.
    void joinAlike(const std::vector<std::pair<size_t, size_t>>& proposed) {
        if (proposed.empty())
            return;
        std::vector<Result<std::optional<AxisOrder>>> orders(proposed.size(), std::optional<AxisOrder>());
        const auto tryOne = [&](int64_t i) {
            orders[i] = attempt(
                [&] { return orderIfAlike(*m_pairs[proposed[i].first].a, *m_pairs[proposed[i].second].b); });
        };
        const bool waits =
            isRemote(*m_pairs[proposed[0].first].a) || isRemote(*m_pairs[proposed[0].second].b);
        m_job.forEach(std::ssize(proposed), tryOne, waits ? Workload::Waiting : Workload::Decoding);
        for (size_t i = 0; i < proposed.size(); ++i) {
            if (!orders[i])
                markUnreadable(proposed[i].first, orders[i].error());
            else if (const std::optional<AxisOrder>& order = *orders[i])
                join(proposed[i].first, proposed[i].second, *order);
        }
    }

    /// What values alone do not tell, such as a bias of zeros, may be renamed as the pairs so far are.
    void followNames() {
        const auto isLeft = [&](size_t row, size_t side) {
            return !m_isTaken[row] && !arrayAt(row, 1 - side) && canBeSampled(*arrayAt(row, side));
        };
        std::unordered_map<std::string_view, size_t> rowsOfB;
        for (size_t row = 0; row < m_pairs.size(); ++row) {
            if (isLeft(row, 1))
                rowsOfB.try_emplace(m_pairs[row].b->name, row);
        }
        std::map<size_t, std::vector<size_t>> claims;
        for (size_t row = 0; row < m_pairs.size() && !rowsOfB.empty(); ++row) {
            const auto name = isLeft(row, 0) ? m_renaming.apply(m_pairs[row].a->name) : std::nullopt;
            const auto other = name ? rowsOfB.find(*name) : rowsOfB.end();
            if (other != rowsOfB.end() && m_tieOfRow[row] == m_tieOfRow[other->second] &&
                classOf(*m_pairs[row].a) == classOf(*m_pairs[other->second].b))
                claims[other->second].push_back(row);
        }
        std::vector<std::pair<size_t, size_t>> proposed;
        for (const auto& [rowB, rowsA] : claims) {
            if (rowsA.size() == 1)
                proposed.emplace_back(rowsA[0], rowB);
        }
        joinAlike(proposed);
    }

    /// Whether those that are stored alike are equal throughout, and not only in their samples.
    bool areTied(const std::vector<size_t>& rows, size_t side) const {
        const Array& first = *arrayAt(rows[0], side);
        return std::all_of(rows.begin() + 1, rows.end(), [&](size_t row) {
            const ArrayPtr& other = arrayAt(row, side);
            if (other->dtype != first.dtype || other->storage.storedType != first.storage.storedType)
                return true;
            const std::optional<AxisOrder> order = orderIfAlike(first, *other);
            return order && holdEqualValues(first, *transposed(other, *order), m_job);
        });
    }

    /// Several arrays have the same sample. They pair only where one side leaves no choice.
    void settle(EqualArrays& rows) {
        for (size_t side = 0; side < 2; ++side) {
            const auto taken = std::ranges::find_if(rows[side], [&](size_t row) { return m_isTaken[row]; });
            const std::string reason =
                taken != rows[side].end() && rows[1 - side].size() == 1
                    ? "it seems to be a copy of " + inQuotes(arrayAt(*taken, side)->name)
                    : fmt::format("{} of A and {} of B have the same sample of values",
                                  formatCount(std::ssize(rows[0]), "array"),
                                  formatCount(std::ssize(rows[1])));
            for (const size_t row : rows[side])
                m_pairs[row].whyUnpaired = m_isTaken[row] ? "" : reason;
        }
        for (std::vector<size_t>& side : rows)
            std::erase_if(side, [&](size_t row) { return m_isTaken[row]; });
        if (std::min(rows[0].size(), rows[1].size()) != 1)
            return;
        const size_t many = rows[0].size() > 1 ? 0 : 1;
        const Result<bool> tied = attempt([&] { return areTied(rows[many], many); });
        if (!tied)
            return markUnreadable(rows[many][0], tied.error());
        if (!*tied)
            return;
        std::vector<std::pair<size_t, size_t>> proposed;
        for (const size_t row : rows[many])
            proposed.emplace_back(many == 0 ? row : rows[0][0], many == 0 ? rows[1][0] : row);
        joinAlike(proposed);
        for (const std::vector<size_t>& side : rows) {
            for (const size_t row : side)
                m_pairs[row].isShared = proposed.size() > 1 && m_pairs[row].isByValues;
        }
    }

    std::vector<ArrayPair>& m_pairs;
    Job& m_job;
    /// By row: its array has been paired here.
    std::vector<bool> m_isTaken;
    Renaming m_renaming;
    /// The rows of the matches that have more than two arrays, and for each row its match, from 1.
    std::vector<EqualArrays> m_ties;
    std::unordered_map<size_t, size_t> m_tieOfRow;
};

} // namespace

void pairByValues(std::vector<ArrayPair>& pairs, Job& job) {
    if (std::ranges::any_of(pairs, [](const ArrayPair& pair) { return !pair.a || !pair.b; }))
        ValuePairer(pairs, job).run();
}

} // namespace tg
