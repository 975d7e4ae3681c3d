#include "core/formats/hdf5/plain_datasets.h"

#include "core/formats/hdf5/arrays.h"
#include "core/formats/hdf5/netcdf_marks.h"
#include "core/text/text.h"

namespace tg::hdf5 {
namespace {

Array withPlainMeaning(Array like) {
    // Other conventions have a CLASS or a NAME too.
    const bool isScale = stringAttribute(like.attributes, marks::objectClass) == marks::scaleClass;
    foldAttributes(like, [&](std::string_view name) {
        return marks::isReserved(name) &&
               (isScale || (name != marks::objectClass && name != marks::scaleName));
    });
    like.isAuxiliary = isScale;
    // The unit is that of the scaled values.
    if (!like.attributes.find("scale_factor") && !like.attributes.find("add_offset"))
        like.unit = stringAttribute(like.attributes, "units");
    std::vector<std::string_view> unapplied;
    std::ranges::copy_if(packingAttributes, std::back_inserter(unapplied),
                         [&](const char* name) { return like.attributes.find(name).has_value(); });
    if (!unapplied.empty())
        like.header.emplace_back(unappliedField, Block::ofStrings({std::ssize(unapplied)}, unapplied));
    return like;
}

/// It has no coordinates unless the scale has a value for each position.
Axis axisOfScale(const ArrayPtr& scale, int64_t length) {
    const std::string given = stringAttribute(scale->bookkeeping, marks::scaleName);
    const bool hasValues = !given.starts_with(marks::withoutVariable);
    Axis axis{hasValues && !given.empty() ? given : scale->name.substr(scale->name.rfind('/') + 1)};
    if (!hasValues || scale->problem() || !scale->isRegular() || scale->shape != Shape{length})
        return axis;
    axis.coordinates = scale;
    axis.unit = scale->unit;
    // Most such datasets are pictures, whose first row is at the top. A map has north there.
    static const QRegularExpression latitude(u"^degrees?_?(north|N)$"_qs);
    if (QString::fromStdString(axis.unit).contains(latitude))
        axis.rising = Axis::Rising::Upward;
    return axis;
}

} // namespace

ArrayPtr PlainDatasets::scaleAt(const std::string& file, const wire::Scale& scale, Job& job) const {
    const std::pair key(file, scale.address());
    std::unique_lock lock(m_mutex);
    if (const auto found = m_scales.find(key); found != m_scales.end())
        return found->second;
    lock.unlock();
    Array like{.name = scale.path().substr(1)};
    const Result<ArrayPtr> made = attempt([&] {
        wire::Request request = requestTo(wire::Request::DESCRIBE, {});
        request.mutable_place()->set_file(file);
        request.mutable_place()->set_address(scale.address());
        request.add_names(".");
        const wire::Object object = m_files->ask(request, job).objects().at(0);
        if (object.has_failure())
            throw printableError(object.failure());
        if (!object.has_dataset())
            fail(ErrorKind::Damaged, "it is not a dataset");
        like.attributes = toAttributes(object.attributes());
        return arrayOfDataset(m_files, object, withPlainMeaning(like), job);
    });
    if (!made && !made.error().isDamage() && made.error().kind() != ErrorKind::Unsupported)
        throw made.error();
    if (!made)
        like.layout = Unreadable{made.error(), "unknown"};
    lock.lock();
    return m_scales.try_emplace(key, made ? *made : std::make_shared<const Array>(like)).first->second;
}

Axis PlainDatasets::axisOf(const wire::Object& object, int axis, std::vector<std::string>& notes,
                           Job& job) const {
    const wire::Dimension& dimension = object.dataset().dimensions(axis);
    const int64_t length = object.dataset().shape().at(axis);
    Axis result;
    ArrayPtr scale;
    for (int i = 0; i < dimension.scales_size() && !result.coordinates; ++i) {
        scale = scaleAt(object.place().file(), dimension.scales(i), job);
        result = axisOfScale(scale, length);
    }
    if (!dimension.label().empty())
        result.name = dimension.label();
    if (scale && scale->problem())
        notes.push_back(fmt::format("the scale of its axis {} cannot be read, so it shows indices: {}",
                                    inQuotes(result.name), scale->problem()->message()));
    else if (scale && scale->shape != Shape{length})
        notes.push_back(fmt::format("its axis {} has length {}, but a scale of shape {}, so it shows indices",
                                    inQuotes(result.name), length, formatShape(scale->shape)));
    return result;
}

ArrayPtr PlainDatasets::arrayOf(const wire::Object& object, Array like, Job& job) const {
    like = withPlainMeaning(std::move(like));
    for (int axis = 0; axis < object.dataset().dimensions_size(); ++axis)
        like.axes.push_back(axisOf(object, axis, like.notes, job));
    if (std::ranges::all_of(like.axes, &std::string::empty, &Axis::name))
        like.axes.clear();
    ArrayPtr array = arrayOfDataset(m_files, object, std::move(like), job);
    if (!array->isAuxiliary || array->shape.size() != 1 || !array->axes.empty() || array->table())
        return array;
    Array scale = *array;
    scale.axes = {axisOfScale(array, array->shape[0])};
    return std::make_shared<const Array>(std::move(scale));
}

} // namespace tg::hdf5
