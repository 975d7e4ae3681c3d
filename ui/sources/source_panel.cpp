#include "ui/sources/source_panel.h"

#include <QBoxLayout>
#include <QDockWidget>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLineEdit>
#include <QMainWindow>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QStyledItemDelegate>
#include <QTreeView>

namespace tg::ui {
namespace {

class RoomyRows : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;
    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        return QStyledItemDelegate::sizeHint(option, index) + QSize(0, 6);
    }
};

} // namespace

SourcePanel::SourcePanel(OpenSources& sources, JobRunner& jobs)
    : m_model(sources, jobs), m_filter(new QLineEdit), m_tree(new QTreeView) {
    m_filter->setObjectName("filter");
    m_filter->setPlaceholderText(tr("Filter by name (Ctrl+F)"));
    m_filter->setAccessibleName(tr("Filter arrays by name"));
    m_filter->setClearButtonEnabled(true);
    m_filter->installEventFilter(this);

    // Connected before the view is, which moves its selection when rows go.
    connect(&m_model, &QAbstractItemModel::rowsAboutToBeRemoved, this, [this] { m_ignoresSelection = true; });
    connect(&m_model, &QAbstractItemModel::rowsRemoved, this, [this] { m_ignoresSelection = false; });
    m_tree->setObjectName("tree");
    m_tree->setAccessibleName(tr("Sources and their arrays"));
    m_tree->setModel(&m_model);
    m_tree->setItemDelegate(new RoomyRows(m_tree));
    m_tree->setUniformRowHeights(true);
    m_tree->setIndentation(12);
    m_tree->setTextElideMode(Qt::ElideMiddle);
    m_tree->setSelectionMode(QAbstractItemView::ExtendedSelection);
    m_tree->setContextMenuPolicy(Qt::ActionsContextMenu);
    m_tree->header()->setStretchLastSection(false);
    m_tree->header()->setSectionsMovable(false);
    m_tree->header()->setResizeContentsPrecision(0);
    m_tree->viewport()->installEventFilter(this);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(6, 6, 0, 0);
    layout->addWidget(m_filter);
    layout->addWidget(m_tree);

    setFocusProxy(m_tree);

    m_tidyTimer.setSingleShot(true);
    const auto tidySoon = [this] { m_tidyTimer.start(0); };
    connect(&m_tidyTimer, &QTimer::timeout, this, &SourcePanel::tidyVisibleRows);
    connect(m_tree->verticalScrollBar(), &QScrollBar::valueChanged, this, tidySoon);
    connect(m_tree, &QTreeView::expanded, this, tidySoon);
    connect(&m_model, &QAbstractItemModel::dataChanged, this, tidySoon);
    connect(&m_model, &QAbstractItemModel::rowsInserted, this,
            [this, tidySoon](const QModelIndex& parent, int first) {
                if (!parent.isValid())
                    m_tree->setFirstColumnSpanned(first, parent, true);
                else if (!parent.parent().isValid() && first == 0)
                    m_tree->expand(parent);
                tidySoon();
            });
    connect(m_filter, &QLineEdit::textChanged, this, [this](const QString& text) {
        m_model.setFilter(text);
        m_isRevealing = true;
    });
    connect(m_tree->selectionModel(), &QItemSelectionModel::currentRowChanged, this, &SourcePanel::choose);
    connect(m_tree, &QTreeView::clicked, this, &SourcePanel::choose);
}

QSize SourcePanel::sizeHint() const {
    return {fontMetrics().averageCharWidth() * 63, 400};
}

void SourcePanel::focusFilter() {
    m_filter->setFocus();
    m_filter->selectAll();
}

void SourcePanel::addTreeActions(const QList<QAction*>& actions) {
    m_tree->addActions(actions);
}

void SourcePanel::choose(const QModelIndex& index) {
    if (m_ignoresSelection || !index.isValid())
        return;
    m_isRevealing = false;
    const Shown row = m_model.shownAt(index);
    const bool isOtherSource = !index.parent().isValid() && row.location != m_shown.location;
    if (row.array ? row.array != m_shown.array : isOtherSource)
        Q_EMIT chosen(row);
}

void SourcePanel::reveal(const Shown& shown) {
    m_shown = shown;
    const Shown current = m_model.shownAt(m_tree->currentIndex());
    m_isRevealing = !shown.array || !current.array || current.location != shown.location ||
                    current.array->name != shown.array->name;
    continueReveal();
}

void SourcePanel::continueReveal() {
    if (!m_isRevealing)
        return;
    const QModelIndex index = m_model.nearest(m_shown.location, m_shown.array ? m_shown.array->name : "");
    const QScopedValueRollback ignoring(m_ignoresSelection, true);
    if (!m_shown.array || m_model.shownAt(index).array) {
        m_isRevealing = false;
        m_tree->selectionModel()->setCurrentIndex(index, QItemSelectionModel::ClearAndSelect |
                                                             QItemSelectionModel::Rows);
        m_tree->scrollTo(index);
    } else {
        m_tree->clearSelection();
        for (QModelIndex group = index; group.isValid(); group = group.parent())
            m_tree->expand(group);
    }
}

/// Fetches what has scrolled into view, and fits the columns to it. Names get the rest.
void SourcePanel::tidyVisibleRows() {
    continueReveal();
    const int height = m_tree->viewport()->height();
    for (QModelIndex row = m_tree->indexAt({0, 0}); row.isValid() && m_tree->visualRect(row).top() < height;
         row = m_tree->indexBelow(row))
        m_model.fetchIfPlaceholder(row);
    const int width = m_tree->viewport()->width();
    int rest = width;
    for (int column = SourceTreeModel::ShapeColumn; column < SourceTreeModel::ColumnCount; ++column) {
        m_tree->resizeColumnToContents(column);
        m_tree->setColumnWidth(column, std::min(m_tree->columnWidth(column) + 4, std::max(width / 3, 150)));
        rest -= m_tree->columnWidth(column);
    }
    m_tree->resizeColumnToContents(SourceTreeModel::NameColumn);
    const int lacking = m_tree->columnWidth(SourceTreeModel::NameColumn) - rest;
    m_tree->setColumnWidth(SourceTreeModel::NameColumn, std::max(rest, 100));
    widenBy(lacking);
}

/// Only for rows wider than any before, so that it does not undo a user's narrowing.
void SourcePanel::widenBy(int lacking) {
    auto* dock = qobject_cast<QDockWidget*>(parentWidget());
    auto* main = qobject_cast<QMainWindow*>(window());
    if (!dock || !main || !isVisible())
        return;
    const int wanted = std::min(dock->width() + lacking + 6, main->width() * 36 / 100);
    if (lacking > 0 && wanted > std::max(m_widestWanted, dock->width()))
        main->resizeDocks({dock}, {wanted}, Qt::Horizontal);
    m_widestWanted = std::max(m_widestWanted, wanted);
}

std::vector<ArrayPtr> SourcePanel::selectedArrays() const {
    std::vector<ArrayPtr> arrays;
    for (const QModelIndex& row : m_tree->selectionModel()->selectedRows()) {
        if (const ArrayPtr array = m_model.shownAt(row).array)
            arrays.push_back(array);
    }
    return arrays;
}

bool SourcePanel::eventFilter(QObject* watched, QEvent* event) {
    if (watched != m_filter && event->type() == QEvent::Resize)
        m_tidyTimer.start(0);
    if (watched == m_filter && event->type() == QEvent::KeyPress) {
        const int key = static_cast<QKeyEvent*>(event)->key();
        if (key == Qt::Key_Escape)
            m_filter->clear();
        if (key == Qt::Key_Down || key == Qt::Key_Return || key == Qt::Key_Enter) {
            QModelIndex row = m_model.index(0, 0);
            while (row.isValid() && !m_model.shownAt(row).array)
                row = m_tree->indexBelow(row);
            if (row.isValid())
                m_tree->setCurrentIndex(row);
            m_tree->setFocus();
            return true;
        }
    }
    return false;
}

} // namespace tg::ui
