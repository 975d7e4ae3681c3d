#include "core/source/source.h"

#include "core/engine/pictures.h"
#include "core/source/listed_form.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <algorithm>

namespace tg {
namespace {

std::vector<ArrayPtr> firstArrays(const Source& source, size_t limit, Job& job) {
    std::vector<ArrayPtr> arrays;
    source.forEachArray(job, [&](const ArrayPtr& array) {
        arrays.push_back(array);
        return arrays.size() < limit;
    });
    return arrays;
}

/// The first that are candidates for showing. An ONNX graph may have thousands of small constants before
/// them.
std::vector<ArrayPtr> firstCandidates(const Source& source, Job& job) {
    std::vector<ArrayPtr> arrays;
    int left = 100;
    source.forEachArray(job, [&](const ArrayPtr& array) {
        arrays.push_back(array);
        return (array->isAuxiliary || --left > 0) && arrays.size() < 10'000;
    });
    return arrays;
}

std::string someNames(const Source& source, Job& job) {
    constexpr size_t most = 5;
    if (!source.rowCount().isFinal)
        return "the source has arrays such as 'records/0/FEATURE' and 'features/FEATURE'";
    const std::vector<ArrayPtr> arrays = firstArrays(source, most + 1, job);
    if (arrays.empty())
        return "the source has no arrays";
    std::string names = "the source has ";
    for (size_t i = 0; i < std::min(most, arrays.size()); ++i)
        names += (i > 0 ? ", " : "") + inQuotes(arrays[i]->name);
    return arrays.size() > most ? names + " and more" : names;
}

int usefulness(const ArrayPtr& array) {
    if (array->problem())
        return 0;
    if (array->pictures() && array->shape[0] > 0)
        return array->pictures()->areMasks ? 4 : 5;
    if (array->dtype == DType::String || elementCount(array->shape) == 0)
        return 1;
    const auto longAxes = std::ranges::count_if(array->shape, [](int64_t n) { return n > 1; });
    return 2 + (array->isAuxiliary ? 0 : std::min(2, static_cast<int>(longAxes)));
}

} // namespace

void Totals::add(const Array& array) {
    ++arrays;
    // The shape of an array that cannot be read may be what is wrong with it, or be unknown.
    const Result<int64_t> count = attempt([&] { return elementCount(array.shape); });
    if (!count || *count < 0 || (array.problem() && array.shape.empty())) {
        lacksValues = lacksBytes = true;
        return;
    }
    const std::optional<int64_t> size = listedBytes(array);
    lacksBytes |= !size;
    values += std::min(*count, INT64_MAX - values);
    bytes += std::min(size.value_or(0), INT64_MAX - bytes);
}

Totals Source::totalsOf(const std::string& group, Job& job) const {
    Totals totals;
    forEachArray(job, [&](const ArrayPtr& array) {
        job.checkCancelled();
        if (group.empty() || array->name.starts_with(group + "/"))
            totals.add(*array);
        return true;
    });
    return totals;
}

Page Source::search(const std::string& text, int64_t limit, Job& job) const {
    Page page;
    forEachArray(job, [&](const ArrayPtr& array) {
        job.checkCancelled();
        if (containsIgnoringCase(array->name, text) && page.total++ < limit)
            page.entries.push_back({array->name, array->name, array});
        return true;
    });
    return page;
}

ArrayPtr Source::firstUseful(Job& job) const {
    const ArrayPtr stored = mostUseful(firstCandidates(*this, job));
    const std::vector<ArrayPtr> derived = derivedArrays(job);
    // What is derived from one file among others says nothing of the whole.
    const bool standsForAll = !derived.empty() && derived.front()->origin.files.empty();
    if (standsForAll && !(stored && stored->pictures()))
        return derived.front();
    // One plain column says less than its table.
    const size_t slash = stored && !stored->pictures() && stored->shape.size() == 1 ? stored->name.rfind('/')
                                                                                    : std::string::npos;
    const ArrayPtr table = slash != std::string::npos ? find(stored->name.substr(0, slash), job) : nullptr;
    return table && table->table() ? table : stored;
}

ArrayPtr mostUseful(const std::vector<ArrayPtr>& arrays) {
    return arrays.empty() ? nullptr : *std::ranges::max_element(arrays, {}, usefulness);
}

void Source::addNames(const std::string& path, Job&) const {
    fail(ErrorKind::Usage, "the names in {} are for a file of records, and this source is {}", inQuotes(path),
         format());
}

ArrayPtr Source::resolve(const std::string& name, Job& job) const {
    if (ArrayPtr array = find(name, job))
        return array;
    const std::optional<ItemName> item = ItemName::parse(name);
    const ArrayPtr items = item ? find(item->array, job) : nullptr;
    if (!items || !items->items())
        return nullptr;
    return itemOf(*items, item->index, PictureForm::Upright, job);
}

ArrayPtr Source::require(const std::string& name, Job& job) const {
    if (ArrayPtr array = resolve(name, job))
        return array;
    fail(ErrorKind::Usage, "there is no array {}; {}", inQuotes(name), someNames(*this, job));
}

ArrayPtr Source::onlyArray(Job& job) const {
    std::vector<ArrayPtr> arrays;
    std::vector<ArrayPtr> auxiliaries;
    forEachArray(job, [&](const ArrayPtr& array) {
        (array->isAuxiliary ? auxiliaries : arrays).push_back(array);
        return arrays.size() < 2;
    });
    if (arrays.empty())
        arrays = auxiliaries;
    if (arrays.size() > 1) {
        std::vector<ArrayPtr> derived = derivedArrays(job);
        std::erase_if(derived, [](const ArrayPtr& array) { return !array->origin.files.empty(); });
        const auto table = std::ranges::find_if(derived, &Array::table);
        const auto matrix = std::ranges::find_if(
            derived, [](const ArrayPtr& array) { return !array->table() && array->shape.size() == 2; });
        if (table != derived.end())
            return matrix != derived.end() ? *matrix : *table;
    }
    if (arrays.size() != 1)
        fail(ErrorKind::Usage, "{}{}",
             arrays.empty() ? "" : "name the array that you mean: ", someNames(*this, job));
    return arrays.front();
}

std::vector<ArrayPtr> Source::allArrays(Job& job) const {
    return firstArrays(*this, SIZE_MAX, job);
}

} // namespace tg
