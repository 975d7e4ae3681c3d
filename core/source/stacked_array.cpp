#include "core/source/stacked_array.h"

#include "core/array/convert.h"
#include "core/engine/computed_layout.h"
#include "core/engine/stacking.h"

#include <algorithm>
#include <ranges>

namespace tg {
namespace {

bool isStackable(const ArrayPtr& part) {
    return part && !part->problem() && !part->items() && !part->table();
}

bool isRealNumber(DType dtype) {
    return dtypeKind(dtype) <= DTypeKind::Float;
}

/// Arrays can be stacked if this is the same.
std::string kindOfValues(const Array& array) {
    const bool isComplex = dtypeKind(array.dtype) == DTypeKind::Complex;
    return isRealNumber(array.dtype) ? "real" : isComplex ? "complex" : array.typeName();
}

/// The smallest usual dtype that holds the values of both, as numpy.result_type chooses it.
DType promotedType(DType a, DType b) {
    if (dtypeKind(a) > dtypeKind(b))
        std::swap(a, b);
    const DTypeKind kind = dtypeKind(b);
    if (a == b || a == DType::Bool)
        return b;
    if (kind == DTypeKind::Complex)
        return DType::Complex128;
    if (kind == DTypeKind::Float) {
        const int64_t mostInFloat32 = dtypeKind(a) == DTypeKind::Float ? 4 : 2;
        return dtypeSize(a) <= mostInFloat32 && b != DType::Float64 ? DType::Float32 : DType::Float64;
    }
    if (dtypeKind(a) == kind)
        return dtypeSize(a) > dtypeSize(b) ? a : b;
    const int64_t bytes = std::max(dtypeSize(a), 2 * dtypeSize(b));
    return dtypeNamed(fmt::format("int{}", 8 * bytes)).value_or(DType::Float64);
}

Block promotedBlock(const Block& block, DType dtype) {
    if (dtype == DType::Complex128) {
        Block result = Block::allocate(dtype, block.shape);
        std::ranges::copy(block.values<std::complex<float>>(),
                          result.writable<std::complex<double>>().begin());
        return result;
    }
    const auto requireExact = [](auto values) {
        for (const auto value : values) {
            if (static_cast<long double>(static_cast<double>(value)) != static_cast<long double>(value))
                fail(ErrorKind::Unsupported, "its dtype differs between the steps, and none holds {} too",
                     value);
        }
    };
    if (block.dtype == DType::Int64)
        requireExact(block.values<int64_t>());
    else if (block.dtype == DType::UInt64)
        requireExact(block.values<uint64_t>());
    return widened(block, dtype);
}

ArrayPtr promoted(const ArrayPtr& part, DType dtype) {
    if (part->dtype == dtype)
        return part;
    Array stored = *part;
    stored.validity = stored.exactText = nullptr;
    Array result = converted(std::make_shared<const Array>(std::move(stored)), dtype,
                             [dtype](const Block& block) { return promotedBlock(block, dtype); });
    result.validity = part->validity;
    return std::make_shared<const Array>(std::move(result));
}

/// Whether it is a history, to which the steps add: a saved list, or any array that each of several steps
/// makes longer.
bool isHistory(const std::vector<ArrayPtr>& present) {
    bool areLists = true;
    bool alwaysGrows = present.size() > 2;
    for (const Array* last = nullptr; const ArrayPtr& part : present) {
        if (part->shape.empty() || (last && !std::ranges::equal(last->shape | std::views::drop(1),
                                                                part->shape | std::views::drop(1))))
            return false;
        areLists = areLists && part->header.find("class") == AttributeValue("list");
        alwaysGrows = alwaysGrows && (!last || part->shape[0] > last->shape[0]);
        last = part.get();
    }
    return areLists || alwaysGrows;
}

/// The earliest of those whose shape and kind of values are the commonest.
ArrayPtr commonestPart(const std::vector<ArrayPtr>& present) {
    const auto isLikeFirst = [&](const ArrayPtr& part) {
        return part->shape == present[0]->shape && part->dtype == present[0]->dtype;
    };
    if (std::ranges::all_of(present, isLikeFirst))
        return present[0];
    std::map<std::pair<Shape, std::string>, int64_t> counts;
    const auto countOf = [&](const ArrayPtr& part) -> int64_t& {
        return counts[{part->shape, kindOfValues(*part)}];
    };
    for (const ArrayPtr& part : present)
        ++countOf(part);
    return *std::ranges::max_element(present, {}, countOf);
}

std::optional<Error> misfitOf(const Array& part, const Array& model, bool mayDifferInLength) {
    if (part.problem())
        return *part.problem();
    if (part.items() || part.table())
        return Error(ErrorKind::Unsupported, "its items differ in shape, so it cannot be stacked");
    if (part.shape != model.shape && !mayDifferInLength)
        return Error(ErrorKind::Unsupported, fmt::format("its shape is {}, where other steps have {}",
                                                         formatShape(part.shape), formatShape(model.shape)));
    if (part.dtype != model.dtype && kindOfValues(part) != kindOfValues(model))
        return Error(ErrorKind::Unsupported, fmt::format("its dtype is {}, where other steps have {}",
                                                         part.typeName(), model.typeName()));
    return std::nullopt;
}

void keepCommonFields(Attributes& fields, const Attributes& others) {
    if (std::ranges::equal(fields, others))
        return;
    Attributes common;
    for (const Attribute& field : fields) {
        if (others.find(field.name) == field.value)
            common.push_back(field);
    }
    fields = std::move(common);
}

/// Takes back from `whole` what does not hold for `part` too.
void narrowMeaning(Array& whole, const Array& part) {
    const auto note = [&](const std::string& sentence) {
        if (whole.notes.size() < 16 && std::ranges::find(whole.notes, sentence) == whole.notes.end())
            whole.notes.push_back(sentence);
    };
    std::ranges::for_each(part.notes, note);
    if (whole.unit != part.unit) {
        whole.unit.clear();
        note("its unit differs between the steps, and each step's values are in its own");
    }
    if (whole.categories && !(part.categories && *part.categories == *whole.categories)) {
        whole.categories = nullptr;
        note("the names of its classes differ between the steps, so it has only their codes");
    }
    if (whole.timeZone != part.timeZone)
        whole.timeZone = "UTC";
    keepCommonFields(whole.header, part.header);
    keepCommonFields(whole.attributes, part.attributes);
    keepCommonFields(whole.bookkeeping, part.bookkeeping);
    Storage& storage = whole.storage;
    storage.codec = storage.codec == part.storage.codec ? storage.codec : "mixed";
    if (storage.storedType != part.storage.storedType)
        storage.storedType.clear();
    storage.storedBytes = storage.storedBytes && part.storage.storedBytes
                              ? std::optional(checkedAdd(*storage.storedBytes, *part.storage.storedBytes))
                              : std::nullopt;
    whole.readWarning = whole.readWarning.empty() ? part.readWarning : whole.readWarning;
    whole.isUntyped = whole.isUntyped && part.isUntyped;
}

void describeStack(Array& whole, const std::vector<ArrayPtr>& parts, const Axis& stepAxis) {
    for (bool isFirst = true; const ArrayPtr& part : parts) {
        if (!part)
            continue;
        if (!std::exchange(isFirst, false)) {
            narrowMeaning(whole, *part);
            continue;
        }
        whole.storage = part->storage;
        whole.header = part->header;
        whole.attributes = part->attributes;
        whole.bookkeeping = part->bookkeeping;
        whole.readWarning = part->readWarning;
        whole.categories = part->categories;
        whole.unit = part->unit;
        whole.notes = part->notes;
        whole.timeZone = part->timeZone;
        whole.isUntyped = part->isUntyped;
        whole.isAuxiliary = part->isAuxiliary;
        whole.isBinary = part->isBinary;
        whole.axes = {stepAxis};
        // Coordinates may differ between the steps, which only reading them would tell.
        for (const Axis& axis : part->axes)
            whole.axes.push_back(
                {.name = axis.name, .rising = axis.coordinates ? Axis::Rising::AsStored : axis.rising});
        whole.axes.resize(whole.shape.size());
    }
}

/// A step that lacks a weight cannot name its optimiser's state, which is no reason to doubt the others.
void nameParameter(Array& whole, const std::vector<ArrayPtr>& parts) {
    std::optional<AttributeValue> agreed;
    for (const ArrayPtr& part : parts) {
        const std::optional<AttributeValue> name = part ? part->header.find("parameter") : std::nullopt;
        if (name && agreed && name != agreed)
            return;
        agreed = name ? name : agreed;
    }
    if (agreed && !whole.header.find("parameter"))
        whole.header.emplace_back("parameter", *agreed);
}

/// For a name that no step has in a form that can be stacked.
Array unreadableStack(const std::vector<ArrayPtr>& parts, const StepAxis& steps) {
    const auto first = std::ranges::find_if(parts, [](const ArrayPtr& part) { return part != nullptr; });
    const Array& part = **first;
    const Error reason = misfitOf(part, part, false).value_or(Error(ErrorKind::Internal, "it is readable"));
    Array whole{.shape = part.shape};
    whole.layout = Unreadable{reason.within(printable(steps.names[first - parts.begin()])), part.typeName()};
    if (!whole.shape.empty())
        whole.shape.insert(whole.shape.begin(), std::ssize(parts));
    return whole;
}

/// Why a step that has no array of the name has none.
std::string absenceAt(const StepAxis& steps, size_t step) {
    const std::string name = printable(steps.names[step]);
    const std::optional<Error>& fault = steps.faults[step];
    return fault ? fault->within(name).message() : name + " lacks this array";
}

/// Says where the gaps are, and whether they cost data.
void markGaps(Array& whole, const std::vector<ArrayPtr>& parts, std::map<size_t, std::string> misfits,
              const std::shared_ptr<const StepAxis>& steps) {
    std::vector<bool> isGap;
    int64_t lost = 0;
    for (size_t step = 0; const ArrayPtr& part : parts) {
        isGap.push_back(!part);
        const bool isLost = part ? !part->omission.empty() : misfits.contains(step) || steps->faults[step];
        const std::string name = isLost && lost++ == 0 ? inQuotes(steps->names[step]) : "";
        if (!name.empty())
            whole.omission = part ? fmt::format("in {}, {}", name, part->omission) : "it lacks " + name;
        ++step;
    }
    if (lost > 1)
        whole.omission += fmt::format(", and is incomplete at {}", formatCount(lost - 1, "more step"));
    if (const int64_t gaps = std::count(isGap.begin(), isGap.end(), true); gaps > 0)
        whole.header.emplace_back("gaps", ItemCount{gaps, std::ssize(parts)});
    using Gaps = std::pair<std::vector<bool>, std::map<size_t, std::string>>;
    whole.gapAt = [gaps = std::make_shared<const Gaps>(std::move(isGap), std::move(misfits)),
                   steps](int64_t position) -> std::optional<std::string> {
        const auto step = static_cast<size_t>(position);
        if (step >= gaps->first.size() || !gaps->first[step])
            return std::nullopt;
        return gaps->second.contains(step) ? gaps->second.at(step) : absenceAt(*steps, step);
    };
}

Array stackOfFitting(std::vector<ArrayPtr> parts, const std::shared_ptr<const StepAxis>& steps,
                     const std::function<void(size_t, const Error&)>& leaveOut) {
    std::vector<ArrayPtr> present;
    std::ranges::copy_if(parts, std::back_inserter(present), isStackable);
    if (present.empty())
        return unreadableStack(parts, *steps);
    const ArrayPtr model = commonestPart(present);
    const bool grows = isHistory(present);
    std::map<size_t, std::string> misfits;
    DType dtype = model->dtype;
    int64_t length = 0;
    for (size_t step = 0; step < parts.size(); ++step) {
        ArrayPtr& part = parts[step];
        if (const std::optional<Error> misfit = part ? misfitOf(*part, *model, grows) : std::nullopt) {
            leaveOut(step, misfit->within(part->place()));
            misfits[step] = misfit->within(printable(steps->names[step])).message();
            part = nullptr;
        } else if (part) {
            dtype = promotedType(dtype, part->dtype);
            length = grows ? std::max(length, part->shape[0]) : 0;
        }
    }
    std::vector<ArrayPtr> alike;
    for (const ArrayPtr& part : parts)
        alike.push_back(!part   ? part
                        : grows ? paddedTo(promoted(part, dtype), length)
                                : promoted(part, dtype));
    Array whole = stacked(alike);
    describeStack(whole, parts, steps->axis);
    nameParameter(whole, parts);
    markGaps(whole, parts, std::move(misfits), steps);
    return whole;
}

} // namespace

Array stackedArray(const std::string& name, std::vector<ArrayPtr> parts,
                   const std::shared_ptr<const StepAxis>& steps,
                   const std::function<void(size_t, const Error&)>& leaveOut) {
    Result<Array> whole = attempt([&] { return stackOfFitting(parts, steps, leaveOut); });
    if (!whole)
        return {.name = name, .layout = Unreadable{whole.error(), "unknown"}};
    whole->name = name;
    if (std::ranges::any_of(parts, [](const ArrayPtr& part) { return part && part->raw; })) {
        for (ArrayPtr& part : parts)
            part = part && part->raw ? part->raw : part;
        if (auto raw = attempt([&] { return stackOfFitting(parts, steps, [](size_t, const Error&) {}); }))
            whole->raw = std::make_shared<const Array>(std::move(*raw));
    }
    return std::move(*whole);
}

} // namespace tg
