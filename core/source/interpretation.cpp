#include "core/source/interpretation.h"

#include "core/engine/computed_layout.h"
#include "core/engine/region.h"
#include "core/engine/slicer.h"
#include "core/engine/strided_copy.h"
#include "core/source/forwarding_source.h"
#include "core/source/name_parts.h"
#include "core/source/shared_source.h"
#include "core/source/stacked_source.h"
#include "core/work/job.h"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <unordered_map>

namespace tg {
namespace {

/// A bool is left out, since most bytes are not one.
std::vector<DType> numberTypes() {
    std::vector<DType> types;
    for (int each = static_cast<int>(DType::Int8); each < static_cast<int>(DType::DateTime); ++each)
        types.push_back(static_cast<DType>(each));
    return types;
}

/// The array itself if it is untyped bytes, or those behind one that waits for its dtype. Else null.
const Array* untypedBytesOf(const Array& array) {
    const Array& stored = array.raw && array.problem() ? *array.raw : array;
    // A stack with gaps has a validity, but it is its steps that are given the dtype.
    return stored.isUntyped && (stored.isRegular() || stored.gapAt) && !stored.problem() ? &stored : nullptr;
}

bool takesItemType(const Array& array, DType dtype) {
    const Array* bytes = untypedBytesOf(array);
    return bytes && bytes->shape.back() == dtypeSize(dtype);
}

/// The bytes of each item are taken in little-endian order, as the machines that write such files have it.
Array withItemType(const ArrayPtr& bytes, DType dtype) {
    Array typed = *bytes;
    typed.dtype = dtype;
    typed.isUntyped = false;
    typed.origin.recipe = nullptr;
    typed.shape.pop_back();
    if (!typed.axes.empty())
        typed.axes.pop_back();
    const int64_t size = dtypeSize(dtype);
    if (auto* strided = std::get_if<Strided>(&typed.layout); strided && strided->strides.back() == 1) {
        strided->strides.pop_back();
        strided->itemSize = size;
        strided->encoding = Encoding::LittleEndian;
        return typed;
    }
    const auto compute = [=](const Box& box, Job& job) {
        Box withBytes = box;
        withBytes.push_back(Range::all(size));
        return Block{dtype, shapeOf(box), copyOf(readBox(*bytes, withBytes, job).data)};
    };
    const auto* chunked = std::get_if<Chunked>(&bytes->layout);
    Chunked layout = computedLayout(chunked ? std::vector(chunked->grid.begin(), chunked->grid.end() - 1)
                                            : rowMajorGrid(typed.shape, 64 * KiB),
                                    {{{bytes, wholeBox(bytes->shape)}}, 2 * size, compute});
    layout.remote = isRemote(*bytes);
    typed.layout = std::move(layout);
    return typed;
}

/// A folder or zip has named and placed the decoded array alone.
Array storedForm(const Array& decoded) {
    Array stored = *decoded.raw;
    stored.name = decoded.name;
    stored.origin.files = decoded.origin.files;
    stored.isAuxiliary = decoded.isAuxiliary;
    return stored;
}

class InterpretedSource final : public ForwardingSource {
public:
    InterpretedSource(SourcePtr stored, Interpretation interpretation)
        : ForwardingSource(std::move(stored)), m_interpretation(interpretation) {}

    SourceTraits traits() const override {
        SourceTraits traits = ForwardingSource::traits();
        traits.interpretation = m_interpretation;
        return traits;
    }
    Page children(const std::string& group, int64_t first, int64_t limit, Job& job) const override {
        Page page = seen(ForwardingSource::children(group, first, limit, job));
        for (Entry& entry : page.entries)
            entry.totals.reset(); // They are of other shapes and dtypes.
        return page;
    }
    ArrayPtr find(const std::string& name, Job& job) const override {
        return seen(ForwardingSource::find(name, job));
    }
    void forEachArray(Job& job, const std::function<bool(const ArrayPtr&)>& visit) const override {
        ForwardingSource::forEachArray(job, [&](const ArrayPtr& array) { return visit(seen(array)); });
    }
    std::vector<ArrayPtr> derivedArrays(Job& job) const override {
        std::vector<ArrayPtr> arrays = ForwardingSource::derivedArrays(job);
        for (ArrayPtr& array : arrays)
            array = seen(array);
        return arrays;
    }
    std::vector<ArrayPtr> arraysOfRows(int64_t first, int64_t count, Job& job) const override {
        std::vector<ArrayPtr> arrays = ForwardingSource::arraysOfRows(first, count, job);
        for (ArrayPtr& array : arrays)
            array = interpreted(array, m_interpretation);
        return arrays;
    }
    Totals totalsOf(const std::string& group, Job& job) const override {
        if (traits().hasRowGroups)
            return ForwardingSource::totalsOf(group, job);
        Totals totals;
        forEachArray(job, [&](const ArrayPtr& array) {
            job.checkCancelled();
            if (group.empty() || array->name.starts_with(group + "/") || continuesWithDot(array->name, group))
                totals.add(*array);
            return true;
        });
        return totals;
    }
    Page search(const std::string& text, int64_t limit, Job& job) const override {
        return seen(ForwardingSource::search(text, limit, job));
    }
    ArrayPtr firstUseful(Job& job) const override { return seen(ForwardingSource::firstUseful(job)); }

private:
    Page seen(Page page) const {
        for (Entry& entry : page.entries)
            entry.array = seen(entry.array);
        return page;
    }

    /// The same pointer each time, since results are remembered by it.
    ArrayPtr seen(const ArrayPtr& array) const {
        ArrayPtr changed = array ? interpreted(array, m_interpretation) : nullptr;
        if (changed == array)
            return array;
        const std::scoped_lock lock(m_mutex);
        return m_changed.try_emplace(array, std::move(changed)).first->second;
    }

    Interpretation m_interpretation;
    mutable std::mutex m_mutex;
    mutable std::unordered_map<ArrayPtr, ArrayPtr> m_changed;
};

/// A stack of interpreted steps. What lies outside the steps is as it was.
class InterpretedStack final : public ForwardingSource {
public:
    InterpretedStack(SourcePtr restacked, SourcePtr stored, Interpretation interpretation)
        : ForwardingSource(std::move(restacked)), m_stored(std::move(stored)),
          m_interpretation(interpretation) {}

    SourceTraits traits() const override { return {.interpretation = m_interpretation}; }
    FileKinds passedOver() const override { return m_stored->passedOver(); }
    std::vector<Error> problems(Job& job) const override {
        std::vector<Error> all = m_stored->problems(job);
        for (const Error& problem : ForwardingSource::problems(job)) {
            if (std::ranges::find(all, problem) == all.end())
                all.push_back(problem);
        }
        return all;
    }

private:
    SourcePtr m_stored;
    Interpretation m_interpretation;
};

/// The same pointer for as long as it is in use, since results are remembered by it.
SourcePtr interpretedStep(const SourcePtr& step, const Interpretation& interpretation) {
    return sharedSource(fmt::format("{} {}", fmt::ptr(step.get()), fmt::join(flagsOf(interpretation), " ")),
                        [&] { return std::make_shared<InterpretedSource>(step, interpretation); });
}

void requireUntypedBytes(const Source& source, DType dtype, Job& job) {
    bool fits = false;
    ArrayPtr untyped;
    if (!source.traits().hasRowGroups)
        source.forEachArray(job, [&](const ArrayPtr& array) {
            if (untypedBytesOf(*array))
                untyped = array;
            fits = takesItemType(*array, dtype);
            return !fits;
        });
    if (!fits && untyped)
        fail(ErrorKind::Usage, "{} takes {}, but the items of {} have {}", dtypeName(dtype),
             formatCount(dtypeSize(dtype), "byte"), untyped->place(), untypedBytesOf(*untyped)->shape.back());
    if (!fits)
        fail(ErrorKind::Usage, "--dtype is for untyped bytes, such as NumPy's V2, and the source has none");
}

} // namespace

DType parseItemType(std::string_view name) {
    std::vector<std::string_view> names;
    for (const DType dtype : numberTypes()) {
        if (dtypeName(dtype) == name)
            return dtype;
        names.push_back(dtypeName(dtype));
    }
    fail(ErrorKind::Usage, "--dtype takes one of {}, not {}", fmt::join(names, ", "), inQuotes(name));
}

std::vector<DType> itemTypesFor(const Array& array) {
    std::vector<DType> types = numberTypes();
    std::erase_if(types, [&](DType dtype) { return !takesItemType(array, dtype); });
    return types;
}

ArrayPtr interpreted(const ArrayPtr& array, const Interpretation& interpretation) {
    std::optional<Array> changed;
    if (interpretation.dtype && takesItemType(*array, *interpretation.dtype))
        changed = withItemType(array->raw ? std::make_shared<const Array>(storedForm(*array)) : array,
                               *interpretation.dtype);
    else if (interpretation.isRaw && array->raw)
        changed = storedForm(*array);
    const Array& described = changed ? *changed : *array;
    const auto change = [&]() -> Array& { return changed ? *changed : changed.emplace(*array); };
    for (size_t axis = 0; interpretation.isRaw && axis < described.axes.size(); ++axis) {
        if (const ArrayPtr coordinates = described.axes[axis].coordinates; coordinates && coordinates->raw) {
            const bool fits = coordinates->raw->shape == coordinates->shape;
            change().axes[axis].coordinates = fits ? coordinates->raw : nullptr;
            change().axes[axis].unit = coordinates->raw->unit;
        }
    }
    for (size_t column = 0; array->table() && column < array->table()->columns.size(); ++column) {
        const ArrayPtr& values = array->table()->columns[column].values;
        if (ArrayPtr own = interpreted(values, interpretation); own != values)
            std::get<Table>(change().layout).columns[column].values = std::move(own);
    }
    return changed ? std::make_shared<const Array>(std::move(*changed)) : array;
}

SourcePtr interpretedSource(const SourcePtr& source, const Interpretation& interpretation, Job& job) {
    const Interpretation ofValues{interpretation.isRaw, interpretation.dtype};
    if (ofValues == Interpretation{})
        return source;
    if (ofValues.dtype)
        requireUntypedBytes(*source, *ofValues.dtype, job);
    if (!source->steps())
        return std::make_shared<InterpretedSource>(source, ofValues);
    std::vector<Step> steps = *source->steps();
    for (Step& step : steps)
        step.source = step.source ? interpretedStep(step.source, ofValues) : nullptr;
    return std::make_shared<InterpretedStack>(stackedSource(std::move(steps), job), source,
                                              Interpretation{ofValues.isRaw, ofValues.dtype, true});
}

std::vector<std::string> flagsOf(const Interpretation& interpretation) {
    std::vector<std::string> flags;
    if (interpretation.isRaw)
        flags.emplace_back("--raw");
    if (interpretation.dtype)
        flags.push_back(fmt::format("--dtype={}", dtypeName(*interpretation.dtype)));
    if (interpretation.isStacked)
        flags.emplace_back("--stack");
    return flags;
}

} // namespace tg
