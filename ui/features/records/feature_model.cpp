#include "ui/features/records/feature_model.h"

#include "core/text/text.h"
#include "ui/support/text.h"

#include <array>

namespace tg::ui {
namespace {

QVariant alignmentOf(int column) {
    return QVariant((column >= FeatureModel::Share ? Qt::AlignRight : Qt::AlignLeft) | Qt::AlignVCenter);
}

} // namespace

void FeatureModel::setFeatures(std::vector<ColumnSummary> features, int64_t records) {
    const int before = rowCount();
    const auto after = static_cast<int>(features.size());
    const bool isReset = after < before;
    if (isReset)
        beginResetModel();
    else if (after > before)
        beginInsertRows({}, before, after - 1);
    m_features = std::move(features);
    m_records = records;
    if (isReset)
        return endResetModel();
    if (after > before)
        endInsertRows();
    if (before > 0)
        Q_EMIT dataChanged(index(0, 0), index(before - 1, ColumnCount - 1));
}

int FeatureModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_features.size());
}

int FeatureModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : ColumnCount;
}

std::string FeatureModel::textOf(const ColumnSummary& feature, int column) const {
    if (column == Share)
        return formatShare(feature.rows, m_records);
    if (column == NotFinite)
        return feature.notFinite > 0 ? formatCount(feature.notFinite) : "";
    const std::array<const std::string*, ColumnCount> texts{&feature.name,  &feature.kind, &feature.dtype,
                                                            &feature.shape, nullptr,       &feature.min,
                                                            &feature.max,   nullptr,       &feature.id};
    return *texts[column];
}

QVariant FeatureModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const ColumnSummary& feature = m_features[index.row()];
    const int column = index.column();
    if (role == Qt::TextAlignmentRole)
        return alignmentOf(column);
    if (role == Qt::ToolTipRole && column == Share)
        return shownText(formatCount(feature.rows) + " of " + formatCount(m_records, "record"));
    if (role == Qt::ToolTipRole)
        return plainToolTip(shownText(textOf(feature, column)));
    if (role == Qt::UserRole && (column == Share || column == NotFinite))
        return qint64{column == Share ? feature.rows : feature.notFinite};
    if (role == Qt::UserRole && column > Share)
        return textOf(feature, column).empty() ? QVariant() : shownText(textOf(feature, column)).toDouble();
    return role == Qt::DisplayRole || role == Qt::UserRole ? shownText(textOf(feature, column)) : QVariant();
}

QVariant FeatureModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (role == Qt::TextAlignmentRole)
        return alignmentOf(section);
    if (role != Qt::DisplayRole || orientation != Qt::Horizontal)
        return {};
    return QStringList{tr("Feature"), tr("Kind"), tr("Dtype"),    tr("Shape"), tr("Records"),
                       tr("Min"),     tr("Max"),  tr("NaN, Inf"), tr("Id")}
        .value(section);
}

} // namespace tg::ui
