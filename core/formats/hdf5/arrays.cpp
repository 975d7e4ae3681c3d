#include "core/formats/hdf5/arrays.h"

#include "core/formats/hdf5/column.h"
#include "core/formats/hdf5/stored_chunks.h"
#include "core/text/text.h"
#include "core/work/job.h"

namespace tg::hdf5 {
namespace {

/// A plugin's name for itself often goes on with an address.
std::string nameOf(const wire::Filter& filter) {
    const std::string ours = filterName(filter.id());
    const std::string name = ours.empty() ? filter.name().substr(0, filter.name().find(';')) : ours;
    return name.empty() ? fmt::format("filter {}", filter.id()) : name;
}

std::string layoutName(wire::Dataset::Layout layout) {
    return std::array{"not yet written", "compact", "contiguous", "chunked",
                      "external files",  "virtual", "attribute"}
        .at(layout);
}

/// Keras stores bfloat16 as opaque pairs of bytes, and names the type in an attribute.
void applyKerasType(wire::Dataset& facts, Array& like) {
    wire::Field& field = facts.mutable_fields()->at(0);
    if (!field.untyped() || !field.name().empty() || toShape(field.shape()) != Shape{2} ||
        stringAttribute(like.attributes, "dtype") != "bfloat16")
        return;
    field.set_dtype("bfloat16");
    field.set_size(2);
    field.set_untyped(false);
    field.clear_shape();
    field.clear_strides();
    foldAttributes(like, [](std::string_view name) { return name == "dtype"; });
}

/// Makes the arrays of one dataset.
class ArrayMaker {
public:
    ArrayMaker(std::shared_ptr<const Dataset> dataset, Array like, Job& job)
        : m_dataset(std::move(dataset)), m_facts(m_dataset->facts), m_like(std::move(like)), m_job(job) {
        validateShape(m_dataset->shape, m_facts.item_size());
        m_bytes = elementCount(m_dataset->shape) * m_facts.item_size();
        if (m_like.shape.empty())
            m_like.shape = m_dataset->shape;
        if (m_like.origin.key.empty())
            m_like.origin.key = m_like.name;
        if (isPadded())
            m_like.header.emplace_back("stored shape", formatShape(m_dataset->shape));
        m_like.header.emplace_back("layout", layoutName(m_facts.layout()));
        m_like.header.append(toAttributes(m_facts.header()));
        if (m_facts.layout() == wire::Dataset::CHUNKED)
            describeChunks();
    }

    ArrayPtr make() const {
        if (m_facts.fields().at(0).name().empty())
            return arrayOfField(0);
        std::vector<ArrayPtr> fields;
        for (int number = 0; number < m_facts.fields_size(); ++number)
            fields.push_back(arrayOfField(number));
        return std::make_shared<const Array>(tableOf(m_like, fields));
    }

private:
    bool isPadded() const { return m_like.shape != m_dataset->shape; }

    void describeChunks() {
        m_chunks = std::make_shared<const StoredChunks>(m_dataset);
        m_like.survey = [chunks = m_chunks](Job& job) { return chunks->survey(job); };
        m_like.storage.chunks = formatShape(toShape(m_facts.chunk()));
        for (const wire::Filter& filter : m_facts.filters())
            m_like.storage.codec += (m_like.storage.codec.empty() ? "" : ", ") + nameOf(filter);
    }

    ArrayPtr arrayOfField(int number) const {
        const wire::Field& field = m_facts.fields(number);
        const std::optional<DType> dtype = dtypeNamed(field.dtype());
        const Column column{m_dataset, number, dtype.value_or(DType::UInt8)};
        Array array = m_like;
        array.name += field.name();
        array.dtype = column.dtype;
        array.shape = column.shapeFor(m_like.shape);
        array.isUntyped = field.untyped();
        validateShape(array.shape, field.size());
        array.axes.resize(array.axes.empty() ? 0 : array.shape.size());
        if (!field.classes().empty()) {
            Categories names;
            for (const wire::Class& each : field.classes())
                names.emplace(each.code(), each.name());
            array.categories = std::make_shared<const Categories>(std::move(names));
        }
        array.header.append(toAttributes(field.header()));
        if (!isPadded())
            array.origin.recipe = h5pyRecipe(m_facts, field, m_dataset->files->isSwmr());

        const auto outcome = attempt([&] {
            if (!field.unsupported().empty())
                throw Error(ErrorKind::Unsupported, field.unsupported());
            if (!dtype)
                fail(ErrorKind::Unsupported, "the type {} is not supported", inQuotes(field.dtype()));
            array.layout = layoutOf(column);
            if (field.ragged())
                flattenLists(array);
            else if (isPadded())
                pad(array, column);
        });
        m_job.checkCancelled();
        if (!outcome)
            array.layout = Unreadable{outcome.error(), field.dtype()};
        return std::make_shared<const Array>(std::move(array));
    }

    /// Items have one axis.
    void flattenLists(Array& array) const {
        if (array.shape.size() == 1)
            return;
        if (array.name != m_like.name)
            fail(ErrorKind::Unsupported, "lists of varying length are supported only in a table of one axis");
        if (!array.shape.empty())
            array.notes.push_back(fmt::format("its lists are stored in the shape {}, and numbered row by row",
                                              formatShape(array.shape)));
        array.shape = {elementCount(array.shape)};
        array.axes.clear();
    }

    void pad(Array& array, const Column& column) const {
        Array stored = array;
        stored.shape = column.shapeFor(m_dataset->shape);
        if (array.name != m_like.name) // The fill value is a whole record, which we have only as text.
            stored.header = stored.attributes = {};
        array.layout = paddedLayout(stored, array.shape);
    }

    decltype(Array::layout) layoutOf(const Column& column) const {
        for (const wire::Filter& filter : m_facts.filters()) {
            if (!filter.available())
                fail(ErrorKind::Unsupported, "its filter {} (number {}) is not supported",
                     inQuotes(nameOf(filter)), filter.id());
        }
        const wire::Dataset::Layout layout = m_facts.layout();
        const bool isPlain = column.field().plain();
        if (layout == wire::Dataset::EXTERNAL && !isPlain)
            fail(ErrorKind::Unsupported, "its type is not supported in external storage");
        if (layout == wire::Dataset::CONTIGUOUS)
            m_dataset->file.bytes->require(m_facts.extents().at(0).offset(), m_facts.extents(0).size(),
                                           "the data");
        if (column.field().ragged())
            return listsThroughLibrary(column, m_like.shape);
        if (!isPlain)
            return layoutThroughLibrary(column);

        const Shape& shape = m_dataset->shape;
        const Shape strides = rowMajorStrides(shape, m_facts.item_size());
        if (layout == wire::Dataset::CONTIGUOUS)
            return column.layoutIn(m_dataset->file.bytes, m_facts.extents(0).offset(), strides);
        if (m_bytes > 0 && std::ssize(m_facts.items()) == m_bytes)
            return column.layoutIn(memorySource(Bytes::from(m_facts.items())), 0, strides);
        if (layout == wire::Dataset::EXTERNAL)
            return column.layoutIn(externalBytes(*m_dataset, m_bytes, m_job), 0, strides);
        if (layout == wire::Dataset::UNALLOCATED)
            return Chunked{column.gridOf(shape),
                           [fill = column.fill(shape)](const Index&, Job&) { return fill; }};
        return m_chunks && m_chunks->areDecodable() ? m_chunks->layoutOf(column)
                                                    : layoutThroughLibrary(column);
    }

    std::shared_ptr<const Dataset> m_dataset;
    const wire::Dataset& m_facts;
    Array m_like;
    Job& m_job;
    int64_t m_bytes = 0;
    std::shared_ptr<const StoredChunks> m_chunks;
};

} // namespace

void foldAttributes(Array& array, const std::function<bool(std::string_view)>& isBookkeeping) {
    for (const Attribute& attribute : std::exchange(array.attributes, {}))
        (isBookkeeping(attribute.name) ? array.bookkeeping : array.attributes).push_back(attribute);
}

std::string stringAttribute(const Attributes& attributes, std::string_view name) {
    return std::string(attributes.find(name).value_or(AttributeValue()).string().value_or(""));
}

ArrayPtr arrayOfDataset(const FilesPtr& files, const wire::Object& object, Array like, Job& job) {
    const auto made = attempt([&] {
        Dataset dataset{files,
                        files->named(object.place().file(), job),
                        object.place(),
                        object.dataset(),
                        toShape(object.dataset().shape()),
                        like.name};
        applyKerasType(dataset.facts, like);
        return ArrayMaker(std::make_shared<const Dataset>(dataset), like, job).make();
    });
    job.checkCancelled();
    if (made)
        return *made;
    like.layout = Unreadable{made.error(), "unknown"};
    like.shape.clear();
    like.axes.clear();
    return std::make_shared<const Array>(std::move(like));
}

} // namespace tg::hdf5
