#include "core/analysis/diff/comparison.h"

#include "core/base/limits.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace tg {
namespace {

int64_t valuesToCompare(const ArrayPair& pair) {
    const bool areRead = pair.a && pair.b && !pair.a->problem() && !pair.b->problem() &&
                         pair.a->shape == pair.comparedB()->shape;
    return areRead ? elementCount(pair.a->shape) : 0;
}

DiffStatus statusOf(const ArrayPair& pair, const Difference& difference) {
    if (!pair.isByValues && pair.a->shape != pair.b->shape)
        return DiffStatus::Reshaped;
    if (difference.differing > 0)
        return DiffStatus::Changed;
    if (pair.isTransposed())
        return DiffStatus::Transposed;
    return pair.isByValues ? DiffStatus::Renamed : DiffStatus::Same;
}

Comparison compare(const ArrayPair& pair, Tolerance tolerance, Job& job) {
    if (!pair.a || !pair.b)
        return {pair.a ? DiffStatus::OnlyA : DiffStatus::OnlyB};
    for (const auto& [letter, array] : {std::pair("A", pair.a), std::pair("B", pair.b)}) {
        if (const Error* problem = array->problem())
            return {DiffStatus::Unreadable, {}, problem->within(array->place()).within(letter)};
    }
    const Array& b = *pair.comparedB();
    if (pair.a->shape != b.shape)
        return {DiffStatus::Reshaped};
    const auto difference = capture([&] { return computeDifference(*pair.a, b, tolerance, job); });
    job.checkCancelled();
    if (!difference)
        return {DiffStatus::Unreadable, {}, difference.error()};
    return {statusOf(pair, *difference), *difference};
}

std::string storedTypeName(const Array& array) {
    return array.storage.storedType.empty() ? array.typeName() : array.storage.storedType;
}

} // namespace

std::string_view statusName(DiffStatus status) {
    constexpr std::array names{"changed",    "reshaped", "only_a",     "only_b",
                               "transposed", "renamed",  "unreadable", "same"};
    return names[static_cast<size_t>(status)];
}

std::string_view statusWords(DiffStatus status) {
    constexpr std::array words{"changed",    "reshaped", "only in A",  "only in B",
                               "transposed", "renamed",  "unreadable", "same"};
    return words[static_cast<size_t>(status)];
}

void validateTolerance(Tolerance tolerance) {
    for (const auto& [name, value] :
         {std::pair("atol", tolerance.absolute), std::pair("rtol", tolerance.relative)}) {
        if (!std::isfinite(value) || value < 0)
            fail(ErrorKind::Usage, "{} must be a finite number that is not negative", name);
    }
}

void comparePairs(const std::vector<ArrayPair>& pairs, Tolerance tolerance, Job& job,
                  const std::function<void(size_t, const Comparison&)>& report,
                  std::span<const std::optional<Comparison>> known) {
    const auto knownOf = [&](const ArrayPair& pair) -> const Comparison* {
        const std::optional<Comparison>* result = known.empty() ? nullptr : &known[&pair - pairs.data()];
        return result && *result ? &**result : nullptr;
    };
    const auto valuesToRead = [&](const ArrayPair& pair) {
        return knownOf(pair) ? 0 : valuesToCompare(pair);
    };
    int64_t total = 0;
    for (const ArrayPair& pair : pairs)
        total += std::min(valuesToRead(pair), INT64_MAX - total);
    job.expect(total);

    // A small array cannot keep several threads busy, so a run of them is compared side by side.
    const auto isSmall = [&](const ArrayPair& pair) { return valuesToRead(pair) <= 64 * KiB; };
    for (auto first = pairs.begin(); first != pairs.end();) {
        const auto limit = first + std::min<ptrdiff_t>(pairs.end() - first, 256);
        std::vector<Comparison> found(
            std::max<ptrdiff_t>(1, std::find_if_not(first, limit, isSmall) - first));
        job.forEach(std::ssize(found), [&](int64_t i) {
            const Comparison* result = knownOf(first[i]);
            found[i] = result ? *result : compare(first[i], tolerance, job);
        });
        for (const Comparison& comparison : found)
            report(first++ - pairs.begin(), comparison);
    }
}

std::string maxAbsoluteText(const ArrayPair& pair, const Comparison& comparison) {
    if (!comparison.difference || comparison.difference->finite == 0)
        return {};
    const CommonKind common = commonKindOf(pair.a->dtype, pair.b->dtype);
    if (common == CommonKind::Integers || common == CommonKind::Times)
        return fmt::format("{}", comparison.difference->maxSteps);
    return formatFloat(static_cast<double>(comparison.difference->maxAbsolute));
}

std::string remarkOn(const ArrayPair& pair, const Comparison& comparison) {
    if (comparison.error)
        return comparison.error->message();
    if (!pair.a || !pair.b)
        return pair.whyUnpaired;
    std::vector<std::string> remarks;
    if (pair.isByValues)
        remarks.push_back(fmt::format("paired by values with {}{}",
                                      inQuotes((pair.name == pair.a->name ? pair.b : pair.a)->name),
                                      pair.isShared ? " (tied arrays, which one side stores once)" : ""));
    if (pair.isTransposed())
        remarks.push_back(pair.b->shape.size() == 2 ? "B transposed"
                                                    : "B transposed by " + formatShape(pair.transposition()));
    if (comparison.difference && comparison.difference->nonFinite > 0)
        remarks.push_back(fmt::format("{} with {}", formatCount(comparison.difference->nonFinite),
                                      dtypeKind(pair.a->dtype) == DTypeKind::Time ? "NaT" : "NaN or Inf"));
    if (pair.a->shape != pair.b->shape)
        remarks.push_back(fmt::format("{} to {}", formatShape(pair.a->shape), formatShape(pair.b->shape)));
    if (pair.a->unit != pair.b->unit && !pair.a->unit.empty() && !pair.b->unit.empty())
        remarks.push_back(fmt::format("unit {} to {}", inQuotes(pair.a->unit), inQuotes(pair.b->unit)));
    if (pair.a->dtype != pair.b->dtype || pair.a->storage.storedType != pair.b->storage.storedType)
        remarks.push_back(fmt::format("{} to {}", storedTypeName(*pair.a), storedTypeName(*pair.b)));
    for (const auto& [letter, array] : {std::pair("A", pair.a), std::pair("B", pair.b)}) {
        if (!array->omission.empty())
            remarks.push_back(fmt::format("{}: {}", letter, array->omission));
    }
    return fmt::format("{}", fmt::join(remarks, "; "));
}

void DiffTally::add(const ArrayPair& pair, const Comparison& comparison) {
    ++counts[static_cast<size_t>(comparison.status)];
    byValues += pair.isByValues ? 1 : 0;
    transposed += pair.isTransposed() ? 1 : 0;
}

bool DiffTally::anyDiffer() const {
    return std::ranges::any_of(std::span(counts).first(static_cast<size_t>(DiffStatus::Unreadable)),
                               [](int64_t count) { return count > 0; });
}

std::string DiffTally::text() const {
    std::vector<std::string> parts;
    for (size_t status = 0; status < counts.size(); ++status) {
        if (counts[status] > 0)
            parts.push_back(fmt::format("{} {}", formatCount(counts[status]),
                                        statusWords(static_cast<DiffStatus>(status))));
    }
    std::string text = parts.empty() ? "no arrays" : fmt::format("{}", fmt::join(parts, ", "));
    if (byValues > 0)
        text += fmt::format("; {} paired by values", formatCount(byValues));
    if (transposed > 0)
        text += fmt::format("; {} compared with B transposed", formatCount(transposed));
    return text;
}

} // namespace tg
