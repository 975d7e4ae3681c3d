#include "ui/state/weights.h"

#include "core/render/named_axes.h"

#include <QRegularExpression>

#include <algorithm>

namespace tg::ui {
namespace {

/// Attention's "weights" are activations, so the plural counts only as all of the name's last part.
bool isNamedAsWeights(const QString& name) {
    static const QRegularExpression usual(
        QStringLiteral(R"(((^|[/._])(weight|kernel|filters?)(_\w+)?|(^|/)weights|/vars/\d+|)"
                       R"(exp_avg(_sq)?|momentum_buffer|^onnx::(Conv|MatMul)_\d+)(:0)?$)"),
        QRegularExpression::CaseInsensitiveOption);
    return name.contains(usual);
}

bool isKernel(int64_t rows, int64_t columns, bool isNamed) {
    if (rows != columns)
        return isNamed && std::min(rows, columns) > 1 && std::max(rows, columns) <= 7;
    // The patches of a vision transformer are the largest. Even sizes are as likely to be small pictures.
    return isNamed ? rows >= 2 && rows <= 32 : rows == 3 || rows == 5 || rows == 7 || rows == 11;
}

std::optional<FilterAxes> layoutOfFilters(const Shape& shape, const QString& name) {
    const bool isNamed = isNamedAsWeights(name);
    const bool isOutFirst = isKernel(shape[2], shape[3], isNamed) && shape[0] >= (isNamed ? 2 : 8);
    // A depthwise kernel has a filter for each input.
    const FilterAxes outLast = shape[3] > 1 ? FilterAxes{3, 2, 0, 1} : FilterAxes{2, 3, 0, 1};
    const bool isOutLast = isKernel(shape[0], shape[1], isNamed) && shape[outLast.out] > 1;
    // Many shapes fit both, such as (16, 16, 3, 3), so the library's own word for it decides.
    if (isNamed && (name.endsWith(u"kernel") || name.contains(u"/vars/") || name.endsWith(u":0")))
        return isOutLast ? std::optional(outLast) : std::nullopt;
    if (isOutFirst && !(shape[3] == 3 && shape[2] > 3 && shape[2] == shape[1]))
        return FilterAxes{};
    // Without a name, only a first layer differs from a few pictures.
    if (!isNamed)
        return isOutLast && (shape[2] == 1 || shape[2] == 3) && shape[3] >= 8 ? std::optional(outLast)
                                                                              : std::nullopt;
    const bool isInLast = shape[0] > 1 && shape[1] == shape[2] && shape[1] > 1 && shape[1] <= 16;
    return isInLast ? std::optional(FilterAxes{0, 3, 1, 2}) : std::nullopt;
}

} // namespace

bool FilterAxes::areKeptBy(const Slice& slice) const {
    return slice.box[out].count > 1 && slice.box[rows].count > 1 && slice.box[columns].count > 1;
}

Shape shapeOfStep(const Array& array) {
    return {array.shape.begin() + (array.gapAt && !array.shape.empty() ? 1 : 0), array.shape.end()};
}

std::optional<FilterAxes> filterAxesOf(const Array& array) {
    const Shape shape = shapeOfStep(array);
    if (shape.size() != 4 || array.items() || array.table() || array.problem() || elementCount(shape) == 0)
        return std::nullopt;
    const QString name = QString::fromStdString(array.name);
    const bool isQuantised = array.dtype == DType::Int8 || array.dtype == DType::UInt8;
    const std::vector<AxisKind> kinds = axisKindsOf(array);
    const bool hasMeanings =
        !kinds.empty() && std::count(kinds.end() - 4, kinds.end(), AxisKind::Unknown) < 4;
    if (hasMeanings ||
        (dtypeKind(array.dtype) != DTypeKind::Float && !(isQuantised && isNamedAsWeights(name))))
        return std::nullopt;
    std::optional<FilterAxes> axes = layoutOfFilters(shape, name);
    if (axes && array.gapAt)
        axes = FilterAxes{axes->out + 1, axes->in + 1, axes->rows + 1, axes->columns + 1};
    return axes;
}

bool holdsWeights(const Array& array) {
    return isNamedAsWeights(QString::fromStdString(array.name));
}

bool isNamedAsEmbedding(const Array& array) {
    static const QRegularExpression usual(QStringLiteral("emb|wte|wpe|lm_head|codebook"),
                                          QRegularExpression::CaseInsensitiveOption);
    return QString::fromStdString(array.name).contains(usual);
}

} // namespace tg::ui
