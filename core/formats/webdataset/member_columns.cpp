#include "core/formats/webdataset/member_columns.h"

#include "core/array/block_builder.h"
#include "core/engine/pictures.h"
#include "core/engine/slicer.h"
#include "core/formats/numpy/npy.h"
#include "core/formats/support/sample_columns.h"
#include "core/work/job.h"

#include <algorithm>
#include <charconv>

namespace tg::webdataset {
namespace {

/// Adds the values of one row, given its member. That is empty if there is none.
using AddRow = std::function<void(BlockBuilder&, const std::optional<Bytes>&, Job&)>;

/// A column whose values come from the members' contents.
Array decodedColumn(std::string name, const MembersPtr& members, DType dtype, Shape rowShape, AddRow add) {
    const auto compute = [members, dtype, add = std::move(add)](const Range& rows, Job& job) {
        BlockBuilder values(dtype);
        for (int64_t i = 0; i < rows.count; ++i) {
            const int64_t row = rows.at(i);
            const int64_t most = dtype == DType::String ? limits::cellBytes : limits::chunkBytes;
            const auto added = attempt([&] {
                add(values, members->has(row) ? std::optional(members->read(row, most, job)) : std::nullopt,
                    job);
            });
            if (!added)
                throw added.error().within(printable(members->nameAt(row)));
        }
        return values.finish();
    };
    const int64_t rowBytes = std::clamp<int64_t>(members->largest(), 8, limits::chunkBytes);
    rowShape.insert(rowShape.begin(), members->rows());
    Array column = computedRows(std::move(name), dtype, std::move(rowShape),
                                std::clamp<int64_t>(MiB / rowBytes, 1, members->isRemote() ? 16 : 256),
                                2 * rowBytes, compute);
    std::get<Chunked>(column.layout).remote = members->isRemote();
    return column;
}

Array namesColumn(std::string name, const MembersPtr& members, bool hasSuffix) {
    const auto compute = [members, hasSuffix](const Range& rows, Job&) {
        BlockBuilder names(DType::String);
        for (int64_t i = 0; i < rows.count; ++i)
            names.addString(hasSuffix ? members->nameAt(rows.at(i))
                                      : std::string(members->keyAt(rows.at(i))));
        return names.finish();
    };
    return computedRows(std::move(name), DType::String, {members->rows()}, KiB, 128, compute);
}

Array pictureColumn(const MembersPtr& members) {
    const auto read = [members](std::span<const int64_t> rows, Job& job) {
        std::vector<Result<Bytes>> files;
        for (const int64_t row : rows)
            files.push_back(attempt([&] { return members->read(row, limits::pictureBytes, job); }));
        return files;
    };
    return pictureArray(members->suffix(), members->rows(),
                        {read, std::make_shared<const Array>(namesColumn("paths", members, true)),
                         std::ranges::any_of(wordsIn(members->suffix()), isWordForMasks)});
}

/// As Python's `int` reads it.
int64_t integerIn(std::string_view text) {
    std::string_view digits = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
    digits.remove_prefix(std::min(digits.size(), digits.find_first_not_of(" \t\r\n")));
    if (digits.starts_with('+') && !digits.starts_with("+-"))
        digits.remove_prefix(1);
    int64_t number = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    if (error != std::errc() || end != digits.data() + digits.size())
        fail(ErrorKind::Damaged, "it holds {}, and not an integer of 64 bits", inQuotes(text.substr(0, 40)));
    return number;
}

ArrayPtr npyIn(const Bytes& file, Job& job) {
    const Input input{
        .file = StoredFile{memorySource(file)}, .head = std::string(file.text().substr(0, KiB)), .depth = 1};
    if (!npyFormat.recognises(input, job))
        fail(ErrorKind::Damaged, "it is no .npy file");
    const SourcePtr source = npyFormat.open(input, job);
    const std::vector<ArrayPtr> arrays = source->allArrays(job);
    if (arrays.size() != 1 || !source->problems(job).empty())
        fail(ErrorKind::Unsupported, "it holds more than one plain array");
    requireRegular(*arrays[0]);
    return arrays[0];
}

Block npyValues(const Bytes& file, DType dtype, Job& job) {
    const ArrayPtr array = npyIn(file, job);
    if (array->dtype != dtype)
        fail(ErrorKind::Unsupported, "it holds {}, where the first sample has {}", dtypeName(array->dtype),
             dtypeName(dtype));
    return readBox(*array, wholeBox(array->shape), job);
}

/// One array if all members have one shape, and otherwise items. Nothing if the first is not a plain array.
std::optional<Array> npyColumn(const MembersPtr& members, Job& job) {
    const Result<ArrayPtr> first = attempt([&] {
        return npyIn(
            members->read(members->firstRows(1).at(0), limits::chunkBytes, job, Members::Check::None), job);
    });
    if (!first)
        return std::nullopt;
    const DType dtype = (*first)->dtype;
    const Shape& shape = (*first)->shape;
    if (members->npyHeader().empty() || std::ssize(shape) >= limits::rank || dtype == DType::String) {
        const auto read = [members, dtype](const Range& rows, Job& reader) {
            std::vector<Block> items;
            for (int64_t i = 0; i < rows.count; ++i)
                items.push_back(within(printable(members->nameAt(rows.at(i))), [&] {
                    return npyValues(members->read(rows.at(i), limits::chunkBytes, reader), dtype, reader);
                }));
            return items;
        };
        return Array{
            .name = members->suffix(), .dtype = dtype, .shape = {members->rows()}, .layout = Items{read}};
    }
    const auto add = [dtype, shape](BlockBuilder& values, const std::optional<Bytes>& file, Job& reader) {
        if (!file)
            return values.addPacked(std::string(elementCount(shape) * dtypeSize(dtype), '\0'));
        const Block row = npyValues(*file, dtype, reader);
        if (row.shape != shape)
            fail(ErrorKind::Changed, "it changed while it was open; open it again");
        values.addPacked(row.data.text().substr(0, row.count() * dtypeSize(dtype)));
    };
    return decodedColumn(members->suffix(), members, dtype, shape, add);
}

Array columnOf(const MembersPtr& members, Job& job) {
    const Content content = contentOf(members->suffix());
    if (content == Content::Picture)
        return pictureColumn(members);
    if (content == Content::Integer)
        return decodedColumn(members->suffix(), members, DType::Int64, {},
                             [](BlockBuilder& values, const std::optional<Bytes>& file, Job&) {
                                 values.addNumber<int64_t>(file ? integerIn(file->text()) : 0);
                             });
    if (std::optional<Array> column = content == Content::Npy ? npyColumn(members, job) : std::nullopt)
        return std::move(*column);
    Array column = decodedColumn(members->suffix(), members, DType::String, {},
                                 [](BlockBuilder& values, const std::optional<Bytes>& file, Job&) {
                                     values.addString(file ? file->text() : "");
                                 });
    column.isBinary = content != Content::Text && content != Content::Json;
    return column;
}

/// Nothing for a list, an object or null.
std::optional<DType> typeOfField(const Json& value) {
    static const std::map<Json::Kind, DType> types{{Json::Kind::Bool, DType::Bool},
                                                   {Json::Kind::Integer, DType::Int64},
                                                   {Json::Kind::Real, DType::Float64},
                                                   {Json::Kind::String, DType::String}};
    const auto found = types.find(value.kind());
    return found != types.end() ? std::optional(found->second) : std::nullopt;
}

/// The last of that name, as in Python. Null if there is none.
Json fieldIn(const std::optional<Bytes>& file, const std::string& name) {
    Json found;
    const Json object = file ? Json::parse(file->text(), "the member") : Json();
    for (const Json field : object.items()) {
        if (object.isObject() && field.key() == name)
            found = field;
    }
    return found;
}

void addField(BlockBuilder& values, const Json& value, DType dtype) {
    constexpr int64_t exactInFloat = int64_t{1} << 53;
    const std::optional<DType> own = typeOfField(value);
    const bool widens = dtype == DType::Float64 && own == DType::Int64 && value.integer() >= -exactInFloat &&
                        value.integer() <= exactInFloat;
    if (!value.isNull() && own != dtype && !widens)
        fail(ErrorKind::Unsupported, "its field {} is not {}, as in the first samples", inQuotes(value.key()),
             dtypeName(dtype));
    if (dtype == DType::String)
        values.addString(value.isNull() ? "" : value.string());
    else if (dtype == DType::Bool)
        values.addNumber<uint8_t>(value.text() == "true" ? 1 : 0);
    else if (dtype == DType::Int64)
        values.addNumber<int64_t>(value.isNull() ? 0 : value.integer());
    else
        values.addNumber<double>(value.isNull() ? 0 : value.real());
}

/// The fields that are numbers, strings or bools, and of one kind, in the first samples.
std::vector<std::pair<std::string, DType>> scalarFields(const Members& members, Job& job) {
    constexpr size_t mostFields = 64;
    std::vector<std::pair<std::string, DType>> fields;
    std::set<std::string, std::less<>> mixed;
    for (const int64_t row : members.firstRows(members.isRemote() ? 8 : 128)) {
        const Result<Json> object = attempt([&] {
            return Json::parse(members.read(row, 256 * KiB, job, Members::Check::None).text(), "the member");
        });
        if (!object || !object->isObject())
            continue;
        for (const Json field : object->items()) {
            const std::optional<DType> dtype = typeOfField(field);
            const auto known = std::ranges::find(
                fields, field.key(), [](const auto& one) -> std::string_view { return one.first; });
            const auto isNumber = [](std::optional<DType> one) {
                return one == DType::Int64 || one == DType::Float64;
            };
            if (known == fields.end() && dtype && fields.size() < mostFields)
                fields.emplace_back(field.key(), *dtype);
            else if (known != fields.end() && isNumber(dtype) && isNumber(known->second))
                known->second = dtype == known->second ? known->second : DType::Float64;
            else if (!field.isNull() && (known == fields.end() || dtype != known->second))
                mixed.emplace(field.key());
        }
    }
    std::erase_if(fields, [&](const auto& field) { return mixed.contains(field.first); });
    return fields;
}

void addFieldColumns(std::vector<Array>& columns, const MembersPtr& members, Job& job) {
    for (const auto& field : scalarFields(*members, job)) {
        const std::string name = fmt::format("{}/{}", members->suffix(), field.first);
        Array column = decodedColumn(name, members, field.second, {},
                                     [field](BlockBuilder& values, const std::optional<Bytes>& file, Job&) {
                                         addField(values, fieldIn(file, field.first), field.second);
                                     });
        column.validity = std::make_shared<const Array>(
            decodedColumn(name, members, DType::Bool, {},
                          [field](BlockBuilder& marks, const std::optional<Bytes>& file, Job&) {
                              marks.addNumber<uint8_t>(fieldIn(file, field.first).isNull() ? 0 : 1);
                          }));
        column.isDerived = true;
        columns.push_back(std::move(column));
    }
}

} // namespace

std::vector<Array> columnsOf(std::vector<RunPtr> runs, Job& job) {
    const std::vector<MembersPtr> all = membersOf(std::move(runs));
    std::vector<Array> columns{namesColumn("key", all.at(0), false)};
    for (const MembersPtr& members : all) {
        Array& column = columns.emplace_back(columnOf(members, job));
        if (members->lacksSome())
            setMissingRows(column, [members](int64_t row) { return members->has(row); });
        if (contentOf(members->suffix()) == Content::Json)
            addFieldColumns(columns, members, job);
    }
    return columns;
}

} // namespace tg::webdataset
