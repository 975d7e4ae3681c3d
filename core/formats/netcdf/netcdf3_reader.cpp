#include "core/formats/netcdf/conventions.h"
#include "core/formats/netcdf/netcdf.h"
#include "core/formats/support/cut_short.h"
#include "core/formats/support/header_cursor.h"
#include "core/formats/support/lone_array.h"
#include "core/formats/support/python_loader.h"
#include "core/source/text_budget.h"
#include "core/work/job.h"

#include <algorithm>

// A header names the dimensions and variables. The variables without the unlimited dimension follow it, and
// then the records, each of which holds one step of all the others. Numbers are big-endian.
namespace tg {
namespace {

struct Dimension {
    std::string name;
    int64_t length = 0; ///< 0 for the unlimited one.
};

struct StoredVariable {
    cf::Variable variable;
    int64_t offset = 0;
    bool isInRecords = false;

    int64_t itemSize() const { return std::max<int64_t>(1, dtypeSize(variable.array.dtype)); }
    /// Of the whole variable, or of its part of one record.
    int64_t bytes() const {
        const Shape& shape = variable.array.shape;
        return elementCount({shape.begin() + (isInRecords ? 1 : 0), shape.end()}) * itemSize();
    }
};

class Netcdf3Header {
public:
    Netcdf3Header(const ByteSourcePtr& file, Job& job)
        : m_cursor(file, "the NetCDF header", job), m_job(job) {
        version = static_cast<uint8_t>(m_cursor.take(4).back());
        const uint64_t stated = version == 5 ? big<uint64_t>() : big<uint32_t>();
        if (stated != (version == 5 ? UINT64_MAX : UINT32_MAX))
            records = checked(stated);
        for (int64_t left = listLength(0x0a, "dimensions"); left > 0; --left)
            m_dimensions.push_back({text(), count()});
        attributes = readAttributes();
        for (int64_t left = listLength(0x0b, "variables"); left > 0; --left)
            variables.push_back(readVariable());
    }

    int64_t end() const { return m_cursor.position(); }

    int version = 1;
    /// A file that was written as a stream does not say.
    std::optional<int64_t> records;
    Attributes attributes;
    std::vector<StoredVariable> variables;

private:
    template <typename T> T big() { return m_cursor.number<T>(std::endian::big); }

    static int64_t checked(uint64_t number) {
        if (number > INT64_MAX)
            fail(ErrorKind::Damaged, "the NetCDF header is damaged: a length or an offset is negative");
        return static_cast<int64_t>(number);
    }
    int64_t count() { return checked(version == 5 ? big<uint64_t>() : big<uint32_t>()); }

    std::string_view padded(int64_t bytes) {
        const std::string_view content = m_cursor.take(bytes);
        m_cursor.take(-bytes & 3);
        return content;
    }
    std::string text() {
        m_job.checkCancelled();
        // Early writers counted the terminator.
        const std::string_view name = padded(count());
        return std::string(name.substr(0, name.find('\0')));
    }

    int64_t listLength(uint32_t tag, std::string_view what) {
        constexpr int64_t longestList = 1'000'000;
        const auto given = big<uint32_t>();
        const int64_t length = count();
        if (given != tag && (given != 0 || length != 0))
            fail(ErrorKind::Damaged, "the NetCDF header is damaged: a list of {} should end at offset {}",
                 what, end());
        if ((m_listed += std::min(length, longestList + 1)) > longestList)
            fail(ErrorKind::OverLimit,
                 "the NetCDF header has more than the limit of {} dimensions, variables and attributes",
                 formatCount(longestList));
        return length;
    }

    DType type() {
        using enum DType;
        constexpr std::array types{Int8,  String, Int16,  Int32, Float32, Float64,
                                   UInt8, UInt16, UInt32, Int64, UInt64};
        const auto code = big<uint32_t>();
        if (code < 1 || code > types.size())
            fail(ErrorKind::Damaged, "the NetCDF header is damaged: there is no type {}", code);
        return types[code - 1];
    }

    Attributes readAttributes() {
        Attributes all;
        for (int64_t left = listLength(0x0c, "attributes"); left > 0; --left) {
            const std::string name = text();
            const DType dtype = type();
            const int64_t length = count();
            const std::string_view bytes =
                padded(checkedMultiply(length, std::max<int64_t>(1, dtypeSize(dtype))));
            if (dtype == DType::String) {
                all.emplace_back(name, bytes.substr(0, bytes.find_last_not_of('\0') + 1));
                continue;
            }
            Block values = Block::allocate(dtype, length == 1 ? Shape{} : Shape{length});
            std::ranges::copy(bytes, values.data.writable().begin());
            swapByteOrder(dtype, values.data.writable());
            all.emplace_back(name, std::move(values));
        }
        return all;
    }

    StoredVariable readVariable() {
        StoredVariable stored{{{.name = text()}}};
        Array& array = stored.variable.array;
        for (int64_t left = count(); left > 0; --left) {
            const int64_t id = count();
            if (id >= std::ssize(m_dimensions) || (m_dimensions[id].length == 0 && !array.shape.empty()))
                fail(ErrorKind::Damaged, "the NetCDF header is damaged: {} cannot have dimension {} there",
                     array.place(), id);
            stored.isInRecords = stored.isInRecords || m_dimensions[id].length == 0;
            array.shape.push_back(m_dimensions[id].length);
            m_axisNames.spend(m_dimensions[id].name.size() + sizeof(Axis));
            array.axes.push_back({m_dimensions[id].name});
        }
        array.attributes = readAttributes();
        array.dtype = type();
        stored.variable.isCharacters = array.dtype == DType::String;
        within(array.place(), [&] { validateShape(array.shape, 8); });
        m_cursor.take(version == 5 ? 8 : 4); // Its size, which overflows for a large variable.
        stored.offset = checked(version == 1 ? big<uint32_t>() : big<uint64_t>());
        return stored;
    }

    HeaderCursor m_cursor;
    Job& m_job;
    std::vector<Dimension> m_dimensions;
    int64_t m_listed = 0;
    TextBudget m_axisNames{"the names of its axes"};
};

/// A variable's part is padded to four bytes, unless it is all that a record holds.
int64_t recordBytesOf(const std::vector<StoredVariable>& variables) {
    const bool isAlone = std::ranges::count(variables, true, &StoredVariable::isInRecords) == 1;
    int64_t bytes = 0;
    for (const StoredVariable& one : variables) {
        if (one.isInRecords)
            bytes = checkedAdd(bytes, checkedAdd(one.bytes(), isAlone ? 0 : -one.bytes() & 3));
    }
    return bytes;
}

int64_t countRecords(const Netcdf3Header& header, int64_t recordBytes, const ByteSource& file, Job& job) {
    if (header.records || recordBytes == 0)
        return header.records.value_or(0);
    const auto first = std::ranges::find(header.variables, true, &StoredVariable::isInRecords);
    return std::max<int64_t>(0, file.size(job) - first->offset) / recordBytes;
}

/// What a writer repeats to pad a variable of one or two bytes: its fill value, or else the usual one.
std::string paddingOf(const Array& array) {
    const std::optional<AttributeValue> fill = array.attributes.find("_FillValue");
    if (const Block* own = fill ? fill->block() : nullptr)
        return {own->data.text().rbegin(), own->data.text().rend()};
    return array.dtype == DType::Int8 ? "\x81" : array.dtype == DType::Int16 ? "\x80\x01" : "\xff\xff";
}

/// Writers pad the last values to four bytes, and some the file with zeros. Neither may hide a record.
bool isOnlyPadding(const std::vector<StoredVariable>& variables, const ByteSource& file, int64_t end,
                   Job& job) {
    constexpr int64_t longest = 64 * KiB;
    const std::string rest = file.peek(end, longest + 1, job);
    const int64_t recordBytes = recordBytesOf(variables);
    const int64_t padding = std::min(-end & 3, std::ssize(rest));
    if (std::ssize(rest) > longest || rest.find_first_not_of('\0', padding) != rest.npos)
        return false;
    if (recordBytes == 0 || std::ssize(rest) < recordBytes)
        return true;
    const std::string fill =
        paddingOf(std::ranges::find(variables, true, &StoredVariable::isInRecords)->variable.array);
    return std::ssize(rest) == padding &&
           (rest == std::string(padding, '\0') || (fill + fill + fill).starts_with(rest));
}

bool loadWithNetcdf4(PythonLoader& loader) {
    loader.script.import("netCDF4");
    loader.script.import("numpy as np");
    loader.script.add(fmt::format("dataset = netCDF4.Dataset({})\ndataset.set_auto_maskandscale(False)",
                                  loader.file().open(loader.script, PythonFile::Need::Path)));
    return loader.finish(fmt::format("np.asarray(dataset.variables[{}]", loader.quotedKey()), {}, ")",
                         "[...]");
}

SourcePtr openNetcdf3(const Input& input, Job& job) {
    const ByteSourcePtr& file = input.file.bytes;
    Netcdf3Header header(file, job);
    const int64_t recordBytes = recordBytesOf(header.variables);
    const int64_t records = countRecords(header, recordBytes, *file, job);
    int64_t end = header.end();
    for (StoredVariable& one : header.variables) {
        Array& array = one.variable.array;
        if (one.isInRecords)
            array.shape[0] = records;
        within(array.place(), [&] { validateShape(array.shape, 8); });
        if (elementCount(array.shape) == 0)
            continue;
        if (one.offset < header.end())
            fail(ErrorKind::Damaged, "the NetCDF header is damaged: {} begins inside it", array.place());
        const int64_t last =
            checkedAdd(one.offset, one.isInRecords ? checkedMultiply(records - 1, recordBytes) : 0);
        end = std::max(end, checkedAdd(last, one.bytes()));
    }
    requireFileSize(*file, end);
    const PackedValues values = locateValues({}, file, 0, end, job);
    const bool goesOn = values.rest && !isOnlyPadding(header.variables, *file, end, job);

    cf::Group group{.xarrayArguments = [](PythonLoader& loader) {
        return loader.file().open(loader.script, PythonFile::Need::Path) + R"(, engine="netcdf4")";
    }};
    for (StoredVariable& one : header.variables) {
        Array& array = one.variable.array;
        const bool isText = one.variable.isCharacters;
        Shape strides = rowMajorStrides(array.shape, one.itemSize());
        if (one.isInRecords)
            strides[0] = recordBytes;
        array.layout = Strided{values.file, one.offset, strides, one.itemSize(),
                               isText ? Encoding::PaddedBytes : Encoding::BigEndian};
        array.storage = input.file.storage;
        array.header = {{"data offset", one.offset}};
        array.origin = {.recipe = isText ? PythonRecipe() : loadWithNetcdf4, .key = array.name};
        group.variables.push_back(std::move(one.variable));
    }
    Listing listing{"netcdf", cf::decoded(std::move(group), job), header.attributes};
    if (goesOn)
        listing.problems.emplace_back(
            ErrorKind::Unsupported,
            fmt::format("the file goes on after offset {}, where its variables and its {} end, as when a "
                        "writer stops before it has counted its records",
                        end, formatCount(records, "record")));
    return listedSource(std::move(listing));
}

bool isNetcdf3(const Input& input, Job&) {
    return std::ranges::any_of(std::array{"CDF\x01", "CDF\x02", "CDF\x05"},
                               [&](const char* magic) { return input.head.starts_with(magic); });
}

} // namespace

const Format netcdf3Format{isNetcdf3, openNetcdf3};

} // namespace tg
