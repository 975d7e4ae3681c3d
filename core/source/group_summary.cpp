#include "core/source/group_summary.h"

#include "core/source/listed_form.h"
#include "core/work/job.h"

namespace tg {
namespace {

/// One walk for all, where asking a lazy source for each group's totals would be one for each.
Totals addGroup(const Source& source, const std::string& name, std::vector<GroupSummary>& groups, Job& job) {
    job.checkCancelled();
    const size_t position = groups.size();
    groups.push_back({name, {}, name.empty() ? source.attributes() : source.attributesOf(name, job)});
    Totals totals;
    for (const Entry& entry : source.children(name, 0, INT64_MAX, job).entries) {
        int64_t expansion = 0;
        if (entry.isGroup()) {
            const size_t inner = groups.size();
            totals = sumOf(totals, addGroup(source, entry.name, groups, job));
            expansion = groups[inner].expansion;
        } else {
            totals.add(*entry.array);
            if (!entry.array->storage.storedType.empty())
                expansion = entry.array->byteSize().value_or(0) - listedBytes(*entry.array).value_or(0);
        }
        int64_t& sum = groups[position].expansion;
        if (__builtin_add_overflow(sum, expansion, &sum))
            sum = expansion > 0 ? INT64_MAX : INT64_MIN;
    }
    return groups[position].totals = totals;
}

} // namespace

std::vector<GroupSummary> summariseGroups(const Source& source, Job& job) {
    std::vector<GroupSummary> groups;
    addGroup(source, "", groups, job);
    // Links may show one group in several places, and the whole counts it once.
    groups.front().totals = source.totalsOf("", job);
    return groups;
}

Totals sumOf(const Totals& a, const Totals& b) {
    return {a.arrays + b.arrays, a.values + std::min(b.values, INT64_MAX - a.values),
            a.bytes + std::min(b.bytes, INT64_MAX - a.bytes), a.lacksValues || b.lacksValues,
            a.lacksBytes || b.lacksBytes};
}

std::string atLeast(bool isPartial, const std::string& sum) {
    return isPartial ? "≥ " + sum : sum;
}

} // namespace tg
