#include "core/formats/table_shards/common_type.h"

#include "core/array/block_builder.h"
#include "core/array/clock_units.h"
#include "core/array/convert.h"
#include "core/array/time_text.h"
#include "core/engine/computed_layout.h"
#include "core/engine/concatenation.h"
#include "core/engine/missing_values.h"
#include "core/engine/pictures.h"
#include "core/work/job.h"

#include <algorithm>
#include <cmath>

namespace tg::table_shards {
namespace {

ArrayPtr shared(Array array) {
    return std::make_shared<const Array>(std::move(array));
}

Block zeroOf(DType dtype) {
    if (dtype == DType::String)
        return Block::ofStrings({1}, std::array{std::string_view()});
    Block zero = Block::allocate(dtype, {1});
    std::ranges::fill(zero.data.writable(), 0);
    return zero;
}

ArrayPtr allMissingLike(const Array& like, int64_t rows) {
    Array blank{.name = like.name, .dtype = like.dtype, .shape = like.shape};
    blank.shape[0] = rows;
    blank.axes = like.axes;
    blank.unit = like.unit;
    blank.isBinary = like.isBinary;
    blank.timeZone = like.timeZone;
    blank.validity = constantArray(zeroOf(DType::Bool), blank.shape);
    if (!like.items()) {
        blank.layout = constantArray(zeroOf(like.dtype), blank.shape)->layout;
        return shared(std::move(blank));
    }
    Items none{[dtype = like.dtype](const Range& range, Job&) {
        return std::vector<Block>(range.count, BlockBuilder(dtype).finish());
    }};
    if (like.pictures()) {
        const auto read = [](std::span<const int64_t> indices, Job&) {
            return std::vector<Result<Bytes>>(indices.size(), Error(ErrorKind::Usage, "it is missing"));
        };
        none.pictures =
            std::make_shared<const PictureFiles>(PictureFiles{read, nullptr, like.pictures()->areMasks});
    }
    blank.layout = std::move(none);
    return shared(std::move(blank));
}

/// A reader has to guess the type of such a column.
bool isAllMissing(const Array& part, Job& job) {
    if (!part.validity)
        return false;
    const int64_t rows = part.shape[0];
    const int64_t most = std::max<int64_t>(1, MiB / std::max<int64_t>(1, elementCount(part.shape) / rows));
    Box box = wholeBox(part.validity->shape);
    for (int64_t first = 0, count = 1; first < rows;
         first += box[0].count, count = std::min(16 * count, most)) {
        box[0] = {first, 1, std::min(count, rows - first)};
        if (readBox(*part.validity, box, job).data.text().find_first_not_of('\0') != std::string::npos)
            return false;
    }
    return true;
}

/// `a` if there is none.
DType commonDType(DType a, DType b) {
    using enum DTypeKind;
    const DTypeKind first = dtypeKind(a);
    const DTypeKind second = dtypeKind(b);
    if (a != b && first == Time && second == Time) {
        const bool areAlike = (a < DType::TimeDelta) == (b < DType::TimeDelta);
        return areAlike && nanosecondsPerTick(b) > 0 && nanosecondsPerTick(b) < nanosecondsPerTick(a) ? b : a;
    }
    const auto isReal = [](DTypeKind kind) { return kind == Signed || kind == Unsigned || kind == Float; };
    if (a == b || !isReal(first) || !isReal(second))
        return a;
    if (first == Float || second == Float)
        return DType::Float64;
    return first != second ? DType::Int64 : dtypeSize(a) > dtypeSize(b) ? a : b;
}

bool convertsTo(DType from, DType to) {
    return from != to && commonDType(from, to) == to && commonDType(to, from) == to;
}

Block exactlyAs(const Block& block, DType dtype) {
    const auto refuse = [&](int64_t position) {
        if (!block.isMissing(position))
            fail(ErrorKind::Unsupported,
                 "other shards make it {}, which cannot hold {}; open that shard by itself", dtypeName(dtype),
                 block.textAt(position));
    };
    Block result = Block::allocate(dtype, block.shape);
    result.validity = block.validity;
    visitNumeric(block.dtype, [&]<typename T>(T) {
        const std::span<const T> values = block.values<T>();
        if constexpr (std::is_same_v<T, Ticks>) {
            const int64_t factor = nanosecondsPerTick(block.dtype) / nanosecondsPerTick(dtype);
            for (int64_t i = 0; i < std::ssize(values); ++i) {
                Ticks& finer = result.writable<Ticks>()[i] = values[i];
                if (!finer.isNaT() && __builtin_mul_overflow(values[i].count, factor, &finer.count))
                    refuse(i);
            }
        } else {
            if constexpr (std::is_integral_v<T> && sizeof(T) == 8) {
                for (int64_t i = 0; i < std::ssize(values); ++i) {
                    const auto exact = static_cast<long double>(values[i]);
                    if (dtype == DType::Float64 ? static_cast<double>(values[i]) != exact : exact > INT64_MAX)
                        refuse(i);
                }
            }
            // Widening passes through doubles, which would round these.
            const bool hasSameBits = block.dtype == DType::UInt64 && dtype == DType::Int64;
            result.data = hasSameBits ? block.data : widened(block, dtype).data;
        }
    });
    return result;
}

/// `change` gets each block with its validity.
ArrayPtr withValuesChanged(const ArrayPtr& part, DType dtype,
                           const std::function<Block(const Block&)>& change) {
    if (!part->items()) {
        return shared(mapped(part, dtype, [part, change](const Box& box, Job& job) {
            Block block = change(readWithValidity(*part, box, job));
            block.validity = {};
            return block;
        }));
    }
    Array lists = *part;
    lists.dtype = dtype;
    lists.layout = Items{[part, change](const Range& range, Job& job) {
        std::vector<Block> items = part->items()->read(range, job);
        std::ranges::transform(items, items.begin(), change);
        return items;
    }};
    return shared(std::move(lists));
}

/// For a column that only some shards have as a dictionary.
ArrayPtr withNamesForCodes(const ArrayPtr& part) {
    Array named = *withValuesChanged(part, DType::String, [classes = part->categories](const Block& block) {
        const Block codes = widened(block, DType::Int64);
        BlockBuilder names(DType::String);
        for (const int64_t code : codes.values<int64_t>())
            names.addString(classes->contains(code) ? classes->at(code) : std::to_string(code));
        Block result = names.finish();
        result.shape = block.shape;
        result.validity = block.validity;
        return result;
    });
    named.categories = nullptr;
    return shared(std::move(named));
}

std::vector<Block> rowsOf(const Block& block) {
    const Shape shape(block.shape.begin() + 1, block.shape.end());
    const int64_t length = elementCount(shape);
    const int64_t size = dtypeSize(block.dtype);
    std::vector<Block> rows;
    for (int64_t first = 0; std::ssize(rows) < block.shape[0]; first += length) {
        BlockBuilder values(block.dtype);
        if (size > 0)
            values.addPacked(block.data.text().substr(first * size, length * size));
        for (int64_t i = 0; size == 0 && i < length; ++i)
            values.add(block, first + i);
        Block& row = rows.emplace_back(values.finish());
        row.shape = shape;
        if (block.validity.size() > 0)
            row.validity = block.validity.part(first, length);
    }
    return rows;
}

/// For lists of one length, where other shards have another.
ArrayPtr asItems(const ArrayPtr& part) {
    const auto rowsIn = [part](const Array& array, const Range& range, Job& job) {
        Box box = wholeBox(part->shape);
        box[0] = range;
        return rowsOf(readWithValidity(array, box, job));
    };
    Array lists = *part;
    lists.shape.resize(1);
    lists.axes.resize(std::min<size_t>(1, lists.axes.size()));
    lists.layout = Items{[part, rowsIn](const Range& range, Job& job) { return rowsIn(*part, range, job); }};
    lists.raw = lists.exactText = nullptr;
    if (!part->validity)
        return shared(std::move(lists));
    const auto hasAnyValue = [part, rowsIn](const Box& box, Job& job) {
        Block marks = Block::allocate(DType::Bool, {box[0].count});
        std::ranges::transform(rowsIn(*part->validity, box[0], job), marks.writable<uint8_t>().begin(),
                               [](const Block& row) {
                                   return row.count() == 0 || row.data.text().find('\1') != std::string::npos;
                               });
        return marks;
    };
    lists.validity = shared({.name = part->name,
                             .dtype = DType::Bool,
                             .shape = lists.shape,
                             .layout = computedLayout(rowMajorGrid(lists.shape, KiB), {{}, 1, hasAnyValue})});
    return shared(std::move(lists));
}

/// Brings parts that are not null as near to one type as they come.
void unify(std::vector<ArrayPtr>& parts) {
    const auto any = [&](const auto& holds) {
        return std::ranges::any_of(parts, [&](const ArrayPtr& part) { return part && holds(*part); });
    };
    const auto change = [&](const auto& holds, const auto& changed) {
        for (ArrayPtr& part : parts)
            part = part && holds(*part) ? changed(part) : part;
    };
    if (any([](const Array& part) { return part.pictures(); })) {
        change([](const Array& part) { return part.isBinary && !part.items() && part.shape.size() == 1; },
               [](const ArrayPtr& part) { return shared(picturesIn(part)); });
        return;
    }
    if (any([](const Array& part) { return part.dtype == DType::String; }))
        change(
            [](const Array& part) { return part.categories && dtypeKind(part.dtype) <= DTypeKind::Unsigned; },
            withNamesForCodes);
    const ArrayPtr first = *std::ranges::find_if(parts, [](const ArrayPtr& part) { return part != nullptr; });
    DType dtype = first->dtype;
    for (const ArrayPtr& part : parts)
        dtype = part ? commonDType(dtype, part->dtype) : dtype;
    change([&](const Array& part) { return convertsTo(part.dtype, dtype); },
           [&](const ArrayPtr& part) {
               return withValuesChanged(part, dtype,
                                        [dtype](const Block& block) { return exactlyAs(block, dtype); });
           });
    if (any([&](const Array& part) {
            return part.items() ||
                   !std::ranges::equal(std::span(part.shape).subspan(1), std::span(first->shape).subspan(1));
        }))
        change([](const Array& part) { return part.shape.size() > 1; }, asItems);
}

} // namespace

ArrayPtr constantArray(const Block& fill, const Shape& shape) {
    Chunked layout{rowMajorGrid(shape, INT64_MAX),
                   [fill](const Index&, Job&) -> Chunk { return AbsentChunk{fill}; }};
    return shared({.dtype = fill.dtype, .shape = shape, .layout = std::move(layout)});
}

std::vector<ArrayPtr> inCommonType(const std::vector<ColumnPart>& given, Job& job) {
    std::vector<ArrayPtr> parts;
    std::ranges::transform(given, std::back_inserter(parts), &ColumnPart::values);
    const auto firstPresent = [&] {
        return std::ranges::find_if(parts, [](const ArrayPtr& part) { return part != nullptr; }) -
               parts.begin();
    };
    const auto differs = [&](const ArrayPtr& part) {
        return part && !obstacleToConcatenating(*parts[firstPresent()], *part).empty();
    };
    for (size_t i = 0; i < parts.size(); ++i) {
        if (parts[i] && parts[i]->problem())
            throw parts[i]->problem()->within(printable(given[i].key));
    }
    if (std::ranges::any_of(parts, differs)) {
        const auto kept = firstPresent();
        for (ArrayPtr& part : parts)
            part = part && isAllMissing(*part, job) ? nullptr : part;
        if (firstPresent() == std::ssize(parts))
            parts[kept] = given[kept].values;
        unify(parts);
    }
    const auto model = firstPresent();
    for (size_t i = 0; i < parts.size(); ++i) {
        if (!parts[i])
            parts[i] = allMissingLike(*parts[model], given[i].rows);
        if (!obstacleToConcatenating(*parts[model], *parts[i]).empty())
            fail(ErrorKind::Damaged, "the shards {} and {} disagree on the column {}: {}",
                 inQuotes(given[i].key), inQuotes(given[model].key), inQuotes(parts[i]->name),
                 obstacleToConcatenating(*given[model].values, *given[i].values));
    }
    return parts;
}

} // namespace tg::table_shards
