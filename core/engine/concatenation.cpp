#include "core/engine/concatenation.h"

#include "core/array/block_builder.h"
#include "core/array/convert.h"
#include "core/engine/computed_layout.h"
#include "core/engine/pictures.h"
#include "core/engine/region.h"
#include "core/work/job.h"

#include <algorithm>
#include <unordered_map>

namespace tg {
namespace {

/// Parts that are not empty, and where each begins.
struct JoinedParts {
    explicit JoinedParts(const std::vector<ArrayPtr>& given) : arrays(given) {
        std::vector<int64_t> bounds{0};
        for (const ArrayPtr& part : given)
            bounds.push_back(checkedAdd(bounds.back(), part->shape[0]));
        rows = bounds.back();
        cuts = AxisCuts::at(std::move(bounds));
    }

    std::vector<ArrayPtr> arrays;
    AxisCuts cuts;
    int64_t rows = 0;
};
using JoinedPartsPtr = std::shared_ptr<const JoinedParts>;

ArrayPtr filledWith(const Block& fill, const Shape& shape) {
    Chunked layout{rowMajorGrid(shape, INT64_MAX),
                   [fill](const Index&, Job&) -> Chunk { return AbsentChunk{fill}; }};
    return std::make_shared<const Array>(
        Array{.dtype = fill.dtype, .shape = shape, .layout = std::move(layout)});
}

ArrayPtr withoutValidity(const ArrayPtr& array) {
    if (!array->validity)
        return array;
    Array stored = *array;
    stored.validity = nullptr;
    return std::make_shared<const Array>(std::move(stored));
}

/// Joins what each part has beside its values, if any has. `standIn` serves for the others.
ArrayPtr joinedCompanions(const std::string& name, const std::vector<ArrayPtr>& parts,
                          const std::function<ArrayPtr(const Array&)>& companionOf,
                          const std::function<ArrayPtr(const ArrayPtr&)>& standIn) {
    if (std::ranges::none_of(parts, [&](const ArrayPtr& part) { return companionOf(*part) != nullptr; }))
        return nullptr;
    std::vector<ArrayPtr> companions;
    for (const ArrayPtr& part : parts) {
        const ArrayPtr own = companionOf(*part);
        companions.push_back(own ? own : standIn(part));
    }
    const auto fits = [&](const ArrayPtr& one) {
        return obstacleToConcatenating(*companions[0], *one).empty();
    };
    return std::ranges::all_of(companions, fits)
               ? std::make_shared<const Array>(concatenated(name, companions))
               : nullptr;
}

ArrayPtr allPresent(const ArrayPtr& part) {
    Block yes = Block::allocate(DType::Bool, {1});
    yes.writable<uint8_t>()[0] = 1;
    return filledWith(yes, part->shape);
}

ArrayPtr spelledOut(const ArrayPtr& part) {
    const ArrayPtr stored = withoutValidity(part);
    return std::make_shared<const Array>(mapped(stored, DType::String, [stored](const Box& box, Job& job) {
        const Block values = readBox(*stored, box, job);
        BlockBuilder texts(DType::String);
        for (int64_t i = 0, count = values.count(); i < count; ++i)
            texts.addString(values.textAt(i));
        Block block = texts.finish();
        block.shape = values.shape;
        return block;
    }));
}

Chunked joinedValues(const std::vector<ArrayPtr>& parts) {
    std::vector<ArrayPtr> stored;
    std::ranges::transform(parts, std::back_inserter(stored), withoutValidity);
    const auto joined = std::make_shared<const JoinedParts>(stored);
    Chunked layout{rowMajorGrid(parts[0]->shape, INT64_MAX)};
    layout.grid[0] = joined->cuts;
    layout.remote = std::ranges::any_of(stored, [](const ArrayPtr& part) { return isRemote(*part); });
    layout.chunkAt = [joined](const Index& at, Job& job) -> Chunk {
        const ArrayPtr& part = joined->arrays[at[0]];
        // No tile need hold all of a part, so none would reach its checksum. A picture does not wait for it.
        if (job.priority() == Priority::Background)
            verifyAfterReading(*part, wholeBox(part->shape), job);
        return part;
    };
    return layout;
}

Items joinedItems(const JoinedPartsPtr& joined) {
    return {[joined](const Range& range, Job& job) {
        std::vector<Block> items;
        const AxisCuts runs = joined->cuts.seenThrough(range);
        for (int64_t run = 0; range.count > 0 && run < runs.parts(); ++run) {
            Range inside = range.part(runs.begin(run), runs.end(run) - runs.begin(run));
            const int64_t part = joined->cuts.partOf(inside.start);
            inside.start -= joined->cuts.begin(part);
            std::ranges::move(joined->arrays[part]->items()->read(inside, job), std::back_inserter(items));
        }
        return items;
    }};
}

/// Each part is asked once, however the indices are mixed.
std::vector<Result<Bytes>> joinedFiles(const JoinedParts& joined, std::span<const int64_t> indices,
                                       Job& job) {
    std::map<int64_t, std::vector<size_t>> positionsByPart;
    for (size_t position = 0; position < indices.size(); ++position)
        positionsByPart[joined.cuts.partOf(indices[position])].push_back(position);
    std::vector<Result<Bytes>> files(indices.size(), Bytes());
    for (const auto& [part, positions] : positionsByPart) {
        std::vector<int64_t> inside;
        for (const size_t position : positions)
            inside.push_back(indices[position] - joined.cuts.begin(part));
        std::vector<Result<Bytes>> read = joined.arrays[part]->pictures()->read(inside, job);
        for (size_t i = 0; i < positions.size(); ++i)
            files[positions[i]] = std::move(read.at(i));
    }
    return files;
}

Items joinedPictures(const std::string& name, const JoinedPartsPtr& joined, bool mayBeMissing) {
    PictureFiles files{
        [joined](std::span<const int64_t> indices, Job& job) { return joinedFiles(*joined, indices, job); }};
    files.paths = joinedCompanions(
        name, joined->arrays, [](const Array& part) { return part.pictures()->paths; },
        [](const ArrayPtr& part) {
            return filledWith(Block::ofStrings({1}, std::array{std::string_view()}), part->shape);
        });
    files.areMasks = joined->arrays[0]->pictures()->areMasks;
    Items items = *pictureArray(name, joined->rows, std::move(files)).items();
    if (mayBeMissing) // Only the parts know which of their items not to decode.
        items.read = joinedItems(joined).read;
    return items;
}

/// Null if the parts give one code different names, or one name different codes.
std::shared_ptr<const Categories> agreedCategories(const std::vector<ArrayPtr>& parts) {
    std::shared_ptr<Categories> all;
    std::unordered_map<std::string_view, const Categories*> firstToName;
    for (const ArrayPtr& part : parts) {
        if (!part->categories)
            continue;
        all = all ? all : std::make_shared<Categories>();
        for (const auto& [code, name] : *part->categories) {
            const auto [known, isNew] = all->try_emplace(code, name);
            const Categories* namer = firstToName.try_emplace(name, part->categories.get()).first->second;
            if (isNew ? namer != part->categories.get() : known->second != name)
                return nullptr;
        }
    }
    return all;
}

/// A code without a name would pass for another class, unless it is negative.
Block recodedBlock(const Block& block, const std::unordered_map<int64_t, int64_t>& codes, DType dtype) {
    Block result = Block::allocate(dtype, block.shape);
    result.validity = block.validity;
    const Block given = widened(block, DType::Int64);
    visitNumeric(dtype, [&]<typename To>(To) {
        if constexpr (std::is_integral_v<To>) {
            for (To* next = result.writable<To>().data(); const int64_t code : given.values<int64_t>()) {
                const auto found = codes.find(code);
                *next++ = static_cast<To>(found != codes.end() ? found->second : std::min<int64_t>(code, -1));
            }
        }
    });
    return result;
}

/// Numbers the classes in the order in which they first appear, as Arrow does when it unifies dictionaries.
std::vector<ArrayPtr> withCommonCodes(const std::vector<ArrayPtr>& parts) {
    const auto all = std::make_shared<Categories>();
    std::unordered_map<std::string_view, int64_t> byName;
    std::vector<std::unordered_map<int64_t, int64_t>> codes(parts.size());
    for (size_t i = 0; i < parts.size(); ++i) {
        if (!parts[i]->categories)
            continue;
        for (const auto& [code, name] : *parts[i]->categories) {
            codes[i][code] = byName.try_emplace(name, std::ssize(byName)).first->second;
            all->try_emplace(codes[i][code], name);
        }
    }
    DType dtype = parts[0]->dtype;
    if (dtypeKind(dtype) != DTypeKind::Signed ||
        (dtypeSize(dtype) < 4 && std::ssize(*all) > int64_t{1} << (8 * dtypeSize(dtype) - 1)))
        dtype = DType::Int32;
    std::vector<ArrayPtr> recoded;
    for (size_t i = 0; i < parts.size(); ++i) {
        const auto recode =
            [table = std::make_shared<const std::unordered_map<int64_t, int64_t>>(std::move(codes[i])),
             dtype](const Block& block) { return recodedBlock(block, *table, dtype); };
        Array part = parts[i]->items() ? *parts[i] : converted(withoutValidity(parts[i]), dtype, recode);
        if (auto* items = std::get_if<Items>(&part.layout)) {
            items->read = [read = items->read, recode](const Range& range, Job& job) {
                std::vector<Block> blocks = read(range, job);
                std::ranges::transform(blocks, blocks.begin(), recode);
                return blocks;
            };
        }
        part.dtype = dtype;
        part.validity = parts[i]->validity;
        part.categories = all;
        recoded.push_back(std::make_shared<const Array>(std::move(part)));
    }
    return recoded;
}

/// What the parts say of themselves, as far as it holds for all.
Array describedAsWhole(std::string name, const std::vector<ArrayPtr>& parts) {
    Array whole = *parts[0];
    whole.name = std::move(name);
    whole.origin = {};
    if (parts.size() == 1)
        return whole;
    whole.survey = nullptr;
    whole.storage.chunks = formatCount(std::ssize(parts), "part");
    if (!whole.axes.empty())
        whole.axes[0] = {.name = whole.axes[0].name};
    for (const ArrayPtr& part : std::span(parts).subspan(1)) {
        whole.shape[0] = checkedAdd(whole.shape[0], part->shape[0]);
        if (whole.storage.storedBytes && part->storage.storedBytes)
            whole.storage.storedBytes = checkedAdd(*whole.storage.storedBytes, *part->storage.storedBytes);
        else
            whole.storage.storedBytes.reset();
        if (whole.storage.codec != part->storage.codec)
            whole.storage.codec = "mixed";
        if (!std::ranges::equal(whole.header, part->header)) {
            Attributes common;
            for (const Attribute& field : whole.header) {
                if (part->header.find(field.name) == field.value)
                    common.push_back(field);
            }
            whole.header = std::move(common);
        }
        for (const std::string& note : part->notes) {
            if (whole.notes.size() < 16 && std::ranges::find(whole.notes, note) == whole.notes.end())
                whole.notes.push_back(note);
        }
        whole.readWarning = whole.readWarning.empty() ? part->readWarning : whole.readWarning;
        whole.omission = whole.omission.empty() ? part->omission : whole.omission;
    }
    return whole;
}

std::string kindOfPart(const Array& part) {
    std::string text = part.isBinary && part.dtype == DType::String ? "bytes" : part.typeName();
    if (part.shape.size() > 1)
        text += " " + formatShape({part.shape.begin() + 1, part.shape.end()});
    if (!part.unit.empty())
        text += " in " + printable(part.unit);
    if (!part.timeZone.empty())
        text += " in the zone " + printable(part.timeZone);
    return text;
}

} // namespace

std::string obstacleToConcatenating(const Array& first, const Array& part) {
    if (first.shape.empty() || part.shape.empty() || first.table() || part.table())
        return "it is no column";
    if (first.problem() || part.problem() || kindOfPart(first) == kindOfPart(part))
        return {};
    return fmt::format("{} against {}", kindOfPart(part), kindOfPart(first));
}

Array concatenated(std::string name, const std::vector<ArrayPtr>& given) {
    if (const auto bad = std::ranges::find_if(given, &Array::problem); bad != given.end()) {
        Array whole = **bad;
        whole.name = std::move(name);
        if (std::ranges::none_of(given, [](const ArrayPtr& part) { return part->shape.empty(); })) {
            whole.shape[0] = 0;
            for (const ArrayPtr& part : given)
                whole.shape[0] = checkedAdd(whole.shape[0], part->shape[0]);
        }
        return whole;
    }
    std::vector<ArrayPtr> parts;
    for (const ArrayPtr& part : given) {
        if (const std::string obstacle = obstacleToConcatenating(*given[0], *part); !obstacle.empty())
            fail(ErrorKind::Damaged, "the parts of {} disagree: {}", inQuotes(name), obstacle);
        if (part->shape[0] > 0)
            parts.push_back(part);
    }
    if (parts.size() < 2)
        return describedAsWhole(std::move(name), {parts.empty() ? given[0] : parts[0]});
    std::shared_ptr<const Categories> categories = agreedCategories(parts);
    if (!categories && std::ranges::any_of(parts, [](const ArrayPtr& part) { return !!part->categories; })) {
        if (const DTypeKind kind = dtypeKind(parts[0]->dtype); kind > DTypeKind::Unsigned)
            fail(ErrorKind::Damaged, "the parts of {} disagree on the names of its classes", inQuotes(name));
        parts = withCommonCodes(parts);
        categories = parts[0]->categories;
    }
    Array whole = describedAsWhole(name, parts);
    validateShape(whole.shape, std::max<int64_t>(1, dtypeSize(whole.dtype)));
    whole.categories = categories;
    whole.validity = joinedCompanions(name, parts, &Array::validity, allPresent);
    whole.exactText = whole.items() ? nullptr : joinedCompanions(name, parts, &Array::exactText, spelledOut);
    whole.raw = joinedCompanions(name, parts, &Array::raw, std::identity());
    if (!whole.items())
        whole.layout = joinedValues(parts);
    else if (const auto joined = std::make_shared<const JoinedParts>(parts); whole.pictures())
        whole.layout = joinedPictures(name, joined, whole.validity != nullptr);
    else
        whole.layout = joinedItems(joined);
    return whole;
}

} // namespace tg
