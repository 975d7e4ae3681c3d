#pragma once

#include "ui/views/table/cell_model.h"

#include <QHeaderView>

namespace tg::ui {

/// Above a column that has a type of its own, it shows the name, the type, a chart and the missing share.
class ColumnHeader : public QHeaderView {
public:
    explicit ColumnHeader(const CellModel& model);

    /// What the heading of a column of the plane needs.
    int widthFor(int64_t column) const;
    /// That of a typed column with a short name.
    int leastTypedWidth() const;
    QSize sizeHint() const override;

protected:
    void paintSection(QPainter* painter, const QRect& rect, int section) const override;

private:
    QFont nameFont() const;
    QFont smallFont() const;
    int chartHeight() const;
    void paintArrow(QPainter& painter, QPointF centre) const;
    void paintChart(QPainter& painter, const QRect& place, const ColumnFigures& figures, bool isSample) const;

    const CellModel& m_model;
};

} // namespace tg::ui
