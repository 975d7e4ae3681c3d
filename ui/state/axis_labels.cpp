#include "ui/state/axis_labels.h"

#include "core/analysis/derive/reshape.h"
#include "core/engine/slicer.h"

#include <filesystem>

namespace tg::ui {
namespace {

/// The only array of a file is called "data", which says less than the file's name.
std::string nameOfLabels(const AxisLabels& labels) {
    if (labels.array == "data")
        return std::filesystem::path(labels.location.text()).stem().string();
    // So does the index of a cell, as in "time/0".
    const std::string path = labels.array.substr(0, labels.array.find_last_not_of("0123456789,/") + 1);
    const size_t begin = path.rfind('/') + 1;
    return labels.array.substr(begin, labels.array.find('/', begin) - begin);
}

} // namespace

bool canLabel(const Array& labels, int64_t length) {
    // MATLAB's vectors have two axes.
    const bool isVector =
        labels.shape == Shape{length} || labels.shape == Shape{1, length} || labels.shape == Shape{length, 1};
    return isVector && labels.isRegular() && !labels.problem();
}

void requireLabels(const Array& labels, const Shape& shape, int axis) {
    if (axis < 0 || axis >= std::ssize(shape))
        fail(ErrorKind::Usage, "the shape {} has no axis {}", formatShape(shape), axis);
    within(labels.place(), [&] { requireRegular(labels); });
    if (!canLabel(labels, shape[axis]))
        fail(ErrorKind::Usage, "{} has the shape {}, and not {}", labels.place(), formatShape(labels.shape),
             formatShape({shape[axis]}));
}

ArrayPtr Labeller::apply(const ArrayPtr& array, const std::vector<FoundLabels>& labels) {
    if (array == m_array && labels == m_labels)
        return m_result;
    m_array = m_result = array;
    m_labels = labels;
    for (const FoundLabels& found : labels) {
        const int number = found.choice.axis;
        if (number >= std::ssize(array->shape) || !canLabel(*found.values, array->shape[number]))
            continue;
        Array labelled = *m_result;
        labelled.axes.resize(labelled.shape.size());
        Axis& axis = labelled.axes[number];
        // Words for the positions of an axis leave it what it was, while numbers are another quantity.
        const bool keepsName =
            !axis.name.empty() && !axis.coordinates && found.values->dtype == DType::String;
        std::string name = keepsName ? axis.name : nameOfLabels(found.choice);
        axis = {.unit = found.values->unit,
                .coordinates = reshaped(found.values, {array->shape[number]}),
                .rising = axis.rising};
        // An export needs a name of its own for each axis.
        while (name == labelled.name || std::ranges::count(labelled.axes, name, &Axis::name) > 0)
            name += fmt::format("_{}", number);
        axis.name = name;
        m_result = std::make_shared<const Array>(std::move(labelled));
    }
    return m_result;
}

} // namespace tg::ui
