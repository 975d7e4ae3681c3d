#include "ui/features/sources/source_tree.h"

#include "ui/features/sources/tree_cells.h"
#include "ui/features/sources/tree_menu.h"

#include <QHeaderView>
#include <QKeyEvent>
#include <QResizeEvent>
#include <QScrollBar>

namespace tg::ui {

SourceTree::SourceTree(SourceTreeModel& model) : m_model(model) {
    setObjectName("tree");
    setAccessibleName(tr("Sources and their arrays"));
    // Connected before the selection model is, which forgets a row that is about to go.
    connect(&model, &QAbstractItemModel::rowsAboutToBeRemoved, this,
            [this](const QModelIndex& parent, int first) {
                const QModelIndex row = m_model.index(first, 0, parent);
                if (m_model.nodeOf(row).kind == TreeNode::Kind::Note && selectionModel()->isSelected(row) &&
                    row != currentIndex())
                    m_selectedToEnd = parent;
                // Qt would keep the span of a row that has gone for ever.
                if (!parent.isValid())
                    setFirstColumnSpanned(first, parent, false);
            });
    setModel(&model);
    setItemDelegate(new TreeDelegate(this));
    setUniformRowHeights(true);
    setIndentation(12);
    setTextElideMode(Qt::ElideMiddle);
    setSelectionMode(ExtendedSelection);
    offerTreeMenu(*this, model);
    header()->setStretchLastSection(false);
    header()->setSectionsMovable(false);
    header()->setResizeContentsPrecision(0);

    m_tidyTimer.setSingleShot(true);
    const auto tidySoon = [this] { m_tidyTimer.start(0); };
    connect(&m_tidyTimer, &QTimer::timeout, this, &SourceTree::tidy);
    connect(verticalScrollBar(), &QScrollBar::valueChanged, this, tidySoon);
    connect(this, &QTreeView::expanded, this, tidySoon);
    connect(this, &QTreeView::collapsed, this, tidySoon);
    connect(&model, &QAbstractItemModel::dataChanged, this, tidySoon);
}

void SourceTree::expandBelow(const QModelIndex& group) {
    if (group.isValid()) {
        m_model.fetchBelow(group, [this, top = QPersistentModelIndex(group)] {
            scheduleDelayedItemsLayout(); // While a layout is pending, expanding does not lay out again.
            expandFetched(top);
        });
        return;
    }
    for (int source = 0; source < m_model.rowCount(); ++source)
        expandBelow(m_model.index(source, 0));
}

void SourceTree::expandFetched(const QModelIndex& group) {
    const int rows = m_model.rowCount(group);
    if (rows > 0)
        expand(group);
    for (int row = 0; row < rows; ++row)
        expandFetched(m_model.index(row, 0, group));
}

void SourceTree::collapseGroups() {
    collapseAll();
    for (int source = 0; source < m_model.rowCount(); ++source)
        expand(m_model.index(source, 0));
}

void SourceTree::expandPathTo(const QModelIndex& index) {
    for (QModelIndex group = index; group.isValid(); group = group.parent())
        expand(group);
}

void SourceTree::keyPressEvent(QKeyEvent* event) {
    // Qt's own answer to this key reaches only the rows that have been fetched.
    if (event->key() == Qt::Key_Asterisk)
        expandBelow(currentIndex().siblingAtColumn(0));
    else
        QTreeView::keyPressEvent(event);
}

void SourceTree::resizeEvent(QResizeEvent* event) {
    const bool wasInSight = QRect({}, event->oldSize()).intersects(visualRect(currentIndex()));
    QTreeView::resizeEvent(event);
    if (wasInSight && event->size().height() < event->oldSize().height())
        scrollTo(currentIndex());
    m_tidyTimer.start(0);
}

void SourceTree::rowsInserted(const QModelIndex& parent, int first, int last) {
    QTreeView::rowsInserted(parent, first, last);
    if (!parent.isValid())
        setFirstColumnSpanned(first, parent, true);
    else if (!parent.parent().isValid() && first == 0)
        expand(parent);
    if (parent.isValid() && parent == m_selectedToEnd)
        selectionModel()->select({m_model.index(first, 0, parent), m_model.index(last, 0, parent)},
                                 QItemSelectionModel::Select | QItemSelectionModel::Rows);
    m_tidyTimer.start(0);
}

void SourceTree::tidy() {
    m_selectedToEnd = QModelIndex();
    Q_EMIT aboutToTidy();
    for (QModelIndex row = indexAt({0, 0}); row.isValid() && visualRect(row).top() < viewport()->height();
         row = indexBelow(row))
        m_model.fetchWhatIsLacking(row);
    fitColumns();
}

/// The other columns fit what is in sight, and names get the rest. Where that is too little, the size,
/// the dtype and then the shape give way.
void SourceTree::fitColumns() {
    using enum SourceTreeModel::Column;
    const int width = viewport()->width();
    const int line = fontMetrics().height();
    std::array<int, ColumnCount> wanted{sizeHintForColumn(NameColumn)};
    int rest = width;
    for (int column = ShapeColumn; column < ColumnCount; ++column) {
        wanted[column] =
            std::clamp(sizeHintForColumn(column) + 4, 7 * line / 2, std::max(width / 3, 10 * line));
        rest -= wanted[column];
    }
    const int lacking = wanted[NameColumn] - rest;
    for (const auto& [column, leastName] : {std::pair(SizeColumn, 11 * line), std::pair(TypeColumn, 9 * line),
                                            std::pair(ShapeColumn, 8 * line)}) {
        setColumnHidden(column, rest < std::min(wanted[NameColumn], leastName));
        rest += isColumnHidden(column) ? wanted[column] : 0;
    }
    for (int column = NameColumn; column < ColumnCount; ++column)
        setColumnWidth(column, column == NameColumn ? std::max(rest, 5 * line) : wanted[column]);
    Q_EMIT widthLacking(lacking);
}

} // namespace tg::ui
