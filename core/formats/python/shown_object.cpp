#include "core/formats/python/shown_object.h"

#include "core/engine/missing_values.h"
#include "core/engine/pictures.h"
#include "core/engine/sparse_reader.h"
#include "core/formats/format.h"
#include "core/formats/netcdf/conventions.h"
#include "core/formats/support/sample_columns.h"
#include "core/work/job.h"

namespace tg {
namespace {

class ShownObjectReader {
public:
    ShownObjectReader(Bytes memory, Job& job)
        : m_memory(std::move(memory)), m_source(memorySource(m_memory)), m_job(job) {}

    SourcePtr read() {
        const int64_t end = m_memory.size() - 8;
        const int64_t length = qFromLittleEndian<int64_t>(part(end, 8).data());
        const Json all = Json::parse(part(checkedAdd(end, -std::max<int64_t>(length, 0)), length).text(),
                                     "its description");
        Listing listing{.format = "python"};
        for (const Json& group : all.at("attributes").items())
            (group.key().empty() ? listing.attributes : listing.groupAttributes[std::string(group.key())]) =
                Attributes::ofMembers(group);
        for (const Json& entry : all.at("arrays").list())
            listing.arrays.push_back(arrayFrom(entry));
        for (const Json& table : all.at("tables").list()) {
            const std::string name(table.textAt("name"));
            std::vector<Array> columns;
            if (const std::optional<Json> file = table.find("file")) {
                SourcePtr source =
                    openStoredFile(StoredFile{memorySource(bytesAt(*file))}, nullptr, {}, 0, m_job);
                if (name.empty())
                    return source;
                for (const ArrayPtr& column : source->allArrays(m_job))
                    columns.push_back(*column);
            }
            for (const Json& column : table.at("columns").list())
                columns.push_back(arrayFrom(column));
            addSampleGroup(listing, name, table.at("rows").size(), std::move(columns), true);
        }
        return listedSource(std::move(listing));
    }

private:
    Bytes part(int64_t offset, int64_t size) const {
        if (offset < 0 || size < 0 || offset > m_memory.size() || size > m_memory.size() - offset)
            fail(ErrorKind::Damaged, "its description points outside its memory");
        return m_memory.part(offset, size);
    }

    Bytes bytesAt(const Json& extent) const { return part(extent.list()[0].size(), extent.list()[1].size()); }

    Strided numbersOf(const Array& array, const Json& entry) const {
        Strided layout{m_source, entry.at("offset").size(), entry.at("strides").sizes(),
                       dtypeSize(array.dtype)};
        if (layout.strides.size() != array.shape.size() || layout.itemSize == 0)
            fail(ErrorKind::Damaged, "its strides do not fit {}", array.place());
        int64_t extent = layout.itemSize;
        for (size_t axis = 0; axis < array.shape.size(); ++axis)
            extent = checkedAdd(
                extent, checkedMultiply(std::max<int64_t>(array.shape[axis] - 1, 0), layout.strides[axis]));
        part(layout.offset, elementCount(array.shape) > 0 ? extent : 0);
        return layout;
    }

    /// Where each of `count` runs begins among `total` things, and where the last ends.
    Block offsetsOf(const Json& entry, int64_t count, int64_t total) const {
        Block offsets = wholeOf(entry.at("offsets"));
        const std::span<const int64_t> places = offsets.values<int64_t>();
        if (offsets.dtype != DType::Int64 || offsets.count() != count + 1 || places.front() != 0 ||
            places.back() != total || !std::ranges::is_sorted(places))
            fail(ErrorKind::Damaged, "its offsets do not fit its values");
        return offsets;
    }

    Block wholeOf(const Json& entry) const {
        const Array array = arrayFrom(entry);
        return readBox(array, wholeBox(array.shape), m_job);
    }

    Items listsOf(const Array& array, const Json& entry) const {
        const Array values = arrayFrom(entry.at("items"));
        if (array.shape.size() != 1 || values.shape.empty() || values.dtype != array.dtype)
            fail(ErrorKind::Damaged, "its items do not fit {}", array.place());
        return {[values, offsets = offsetsOf(entry, array.shape[0], values.shape[0])](const Range& rows,
                                                                                      Job& job) {
            std::vector<Block> items;
            for (int64_t i = 0; i < rows.count; ++i) {
                const std::span<const int64_t> ends = offsets.values<int64_t>().subspan(rows.at(i), 2);
                Box box = wholeBox(values.shape);
                box[0] = {ends[0], 1, ends[1] - ends[0]};
                items.push_back(readWithValidity(values, box, job));
            }
            return items;
        }};
    }

    Sparse entriesOf(const Array& array, const Json& entry) const {
        const SparseEntries entries{wholeOf(entry.at("indices")), wholeOf(entry.at("entries"))};
        const Shape expected{entries.values.count(), std::ssize(array.shape)};
        if (entries.indices.dtype != DType::Int64 || entries.indices.shape != expected ||
            entries.values.dtype != array.dtype)
            fail(ErrorKind::Damaged, "its entries do not fit {}", array.place());
        for (size_t position = 0; const int64_t index : entries.indices.values<int64_t>()) {
            if (index < 0 || index >= array.shape[position++ % array.shape.size()])
                fail(ErrorKind::Damaged, "{} has an entry outside its shape", array.place());
        }
        return sparseLayout(entries);
    }

    void readLayout(Array& array, const Json& entry) const {
        if (const std::optional<Json> text = entry.find("text")) {
            Block strings{DType::String, array.shape, bytesAt(*text)};
            strings.offsets = offsetsOf(entry, strings.count(), strings.data.size()).data;
            array.layout = arrayOf(array.name, strings)->layout;
            array.dtype = DType::String;
        } else if (entry.find("items")) {
            array.layout = listsOf(array, entry);
        } else if (entry.find("indices")) {
            array.layout = entriesOf(array, entry);
        } else if (const std::optional<Json> reason = entry.find("error")) {
            array.layout = Unreadable{Error(ErrorKind::Unsupported, std::string(reason->string()))};
        } else {
            array.layout = numbersOf(array, entry);
        }
    }

    void readMeaning(Array& array, const Json& entry) const {
        if (const std::optional<Json> validity = entry.find("validity")) {
            array.validity = std::make_shared<const Array>(arrayFrom(*validity));
            if (array.validity->shape != array.shape || array.validity->dtype != DType::Bool)
                fail(ErrorKind::Damaged, "its mask does not fit {}", array.place());
        }
        if (const std::optional<Json> classes = entry.find("classes")) {
            Categories names;
            for (const Json& name : classes->list())
                names.emplace(std::ssize(names), name.string());
            array.categories = std::make_shared<const Categories>(std::move(names));
        }
        for (const Json& described : entry.find("axes").value_or(Json()).items()) {
            Axis& axis = array.axes.emplace_back(Axis{std::string(described.textAt("name"))});
            if (const std::optional<Json> coordinates = described.find("coordinates")) {
                axis.coordinates = std::make_shared<const Array>(arrayFrom(*coordinates));
                axis.unit = axis.coordinates->unit;
                axis.rising = cf::risingOf(*axis.coordinates);
            }
        }
        for (size_t axis = 0; axis < array.axes.size(); ++axis) {
            const ArrayPtr& coordinates = array.axes[axis].coordinates;
            if (array.axes.size() != array.shape.size() ||
                (coordinates && coordinates->shape != Shape{array.shape[axis]}))
                fail(ErrorKind::Damaged, "its axes do not fit {}", array.place());
        }
        array.attributes = Attributes::ofMembers(entry.find("attributes").value_or(Json()));
        array.unit = entry.textAt("unit");
        array.timeZone = entry.textAt("zone");
        array.isBinary = entry.boolAt("binary").value_or(false);
        array.isAuxiliary = entry.boolAt("auxiliary").value_or(false);
    }

    Array arrayFrom(const Json& entry) const {
        m_job.checkCancelled();
        const std::optional<DType> dtype = dtypeNamed(entry.textAt("dtype"));
        if (!dtype)
            fail(ErrorKind::Unsupported, "the dtype {} is not supported", inQuotes(entry.textAt("dtype")));
        Array array{
            .name = std::string(entry.textAt("name")), .dtype = *dtype, .shape = entry.at("shape").sizes()};
        validateShape(array.shape, std::max<int64_t>(1, dtypeSize(array.dtype)));
        readLayout(array, entry);
        readMeaning(array, entry);
        if (!entry.boolAt("pictures").value_or(false) || array.dtype != DType::String ||
            array.shape.size() != 1)
            return array;
        return picturesIn(std::make_shared<const Array>(std::move(array)));
    }

    Bytes m_memory;
    ByteSourcePtr m_source;
    Job& m_job;
};

} // namespace

SourcePtr openShownObject(const Bytes& memory, Job& job) {
    return ShownObjectReader(memory, job).read();
}

} // namespace tg
