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
    const bool areRead =
        pair.a && pair.b && !pair.a->problem() && !pair.b->problem() && pair.a->shape == pair.b->shape;
    return areRead ? elementCount(pair.a->shape) : 0;
}

Comparison compare(const ArrayPair& pair, Tolerance tolerance, Job& job) {
    if (!pair.a || !pair.b)
        return {pair.a ? DiffStatus::OnlyA : DiffStatus::OnlyB};
    for (const auto& [letter, array] : {std::pair("A", pair.a), std::pair("B", pair.b)}) {
        if (const Error* problem = array->problem())
            return {DiffStatus::Unreadable, {}, problem->within(array->place()).within(letter)};
    }
    if (pair.a->shape != pair.b->shape)
        return {DiffStatus::Reshaped};
    const auto difference = capture([&] { return computeDifference(*pair.a, *pair.b, tolerance, job); });
    job.checkCancelled();
    if (!difference)
        return {DiffStatus::Unreadable, {}, difference.error()};
    return {difference->differing > 0 ? DiffStatus::Changed : DiffStatus::Same, *difference};
}

} // namespace

std::string_view statusName(DiffStatus status) {
    constexpr std::array names{"changed", "reshaped", "only_a", "only_b", "unreadable", "same"};
    return names[static_cast<size_t>(status)];
}

std::string_view statusWords(DiffStatus status) {
    constexpr std::array words{"changed", "reshaped", "only in A", "only in B", "unreadable", "same"};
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
                  const std::function<void(size_t, const Comparison&)>& report) {
    int64_t total = 0;
    for (const ArrayPair& pair : pairs)
        total += std::min(valuesToCompare(pair), INT64_MAX - total);
    job.expect(total);

    // A small array cannot keep several threads busy, so a run of them is compared side by side.
    const auto isSmall = [](const ArrayPair& pair) { return valuesToCompare(pair) <= 64 * KiB; };
    for (auto first = pairs.begin(); first != pairs.end();) {
        const auto limit = first + std::min<ptrdiff_t>(pairs.end() - first, 256);
        std::vector<Comparison> found(
            std::max<ptrdiff_t>(1, std::find_if_not(first, limit, isSmall) - first));
        job.forEach(std::ssize(found), [&](int64_t i) { found[i] = compare(first[i], tolerance, job); });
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
        return {};
    std::vector<std::string> remarks;
    if (comparison.difference && comparison.difference->nonFinite > 0)
        remarks.push_back(fmt::format("{} with {}", formatCount(comparison.difference->nonFinite),
                                      dtypeKind(pair.a->dtype) == DTypeKind::Time ? "NaT" : "NaN or Inf"));
    if (pair.a->shape != pair.b->shape)
        remarks.push_back(fmt::format("{} to {}", formatShape(pair.a->shape), formatShape(pair.b->shape)));
    if (pair.a->unit != pair.b->unit && !pair.a->unit.empty() && !pair.b->unit.empty())
        remarks.push_back(fmt::format("unit {} to {}", inQuotes(pair.a->unit), inQuotes(pair.b->unit)));
    if (pair.a->dtype != pair.b->dtype)
        remarks.push_back(fmt::format("{} to {}", pair.a->typeName(), pair.b->typeName()));
    for (const auto& [letter, array] : {std::pair("A", pair.a), std::pair("B", pair.b)}) {
        if (!array->omission.empty())
            remarks.push_back(fmt::format("{}: {}", letter, array->omission));
    }
    return fmt::format("{}", fmt::join(remarks, "; "));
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
    return parts.empty() ? "no arrays" : fmt::format("{}", fmt::join(parts, ", "));
}

} // namespace tg
