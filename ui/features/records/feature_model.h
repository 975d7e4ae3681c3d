#pragma once

#include "core/source/records.h"

#include <QAbstractTableModel>

namespace tg::ui {

/// A row for each feature. Qt::UserRole gives what a column sorts by.
class FeatureModel : public QAbstractTableModel {
public:
    enum Column { Name, Kind, Dtype, Shape, Share, Min, Max, NotFinite, Id, ColumnCount };

    /// Rows stay, with their selection, if `features` only adds to them.
    void setFeatures(std::vector<ColumnSummary> features, int64_t records);
    const ColumnSummary& featureAt(int row) const { return m_features[row]; }

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    std::string textOf(const ColumnSummary& feature, int column) const;

    std::vector<ColumnSummary> m_features;
    int64_t m_records = 0;
};

} // namespace tg::ui
