#pragma once

#include <QLayout>

namespace tg::ui {

/// Lays its items out like words, in as many lines as they need. An item that is aligned to the right takes
/// those after it on its line to that edge. It has no margins.
class FlowLayout : public QLayout {
public:
    FlowLayout(int gap, int lineGap) : m_gap(gap), m_lineGap(lineGap) {}
    ~FlowLayout() override { qDeleteAll(m_items); }

    /// It goes before the items that are aligned to the right, unless it is one of them.
    void add(QWidget* widget, Qt::Alignment side = Qt::AlignLeft);

    void addItem(QLayoutItem* item) override { m_items << item; }
    int count() const override { return static_cast<int>(m_items.size()); }
    QLayoutItem* itemAt(int place) const override { return m_items.value(place); }
    QLayoutItem* takeAt(int place) override { return itemAt(place) ? m_items.takeAt(place) : nullptr; }
    Qt::Orientations expandingDirections() const override { return {}; }
    bool hasHeightForWidth() const override { return true; }
    int heightForWidth(int width) const override;
    QSize minimumSize() const override;
    QSize sizeHint() const override { return minimumSize(); }
    void setGeometry(const QRect& rect) override;

private:
    /// A place for each item, which is null if that is hidden.
    QList<QRect> placesWithin(int width) const;

    int m_gap;
    int m_lineGap;
    QList<QLayoutItem*> m_items;
    /// How many of the last items keep to the right.
    qsizetype m_trailing = 0;
};

} // namespace tg::ui
