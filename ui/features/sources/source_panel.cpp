#include "ui/features/sources/source_panel.h"

#include "ui/features/name_filter.h"
#include "ui/features/sources/source_tree.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/look/icons.h"

#include <QBoxLayout>
#include <QKeyEvent>
#include <QLineEdit>
#include <QScopedValueRollback>
#include <QToolButton>

namespace tg::ui {
namespace {

bool isSameRow(const TreeItem& a, const TreeItem& b) {
    return a.location == b.location && a.group == b.group && !a.array == !b.array &&
           (!a.array || a.array->name == b.array->name);
}

} // namespace

SourcePanel::SourcePanel(OpenSources& sources, JobRunner& jobs)
    : m_model(sources, m_badges, jobs), m_filter(new QLineEdit) {
    m_filter->setObjectName("filter");
    m_filter->setPlaceholderText(tr("Filter by name (Ctrl+F)"));
    m_filter->setAccessibleName(tr("Filter arrays by name"));
    m_filter->setClearButtonEnabled(true);
    m_filter->installEventFilter(this);

    // Connected before the view is, which moves its selection when rows go.
    connect(&m_model, &QAbstractItemModel::rowsAboutToBeRemoved, this, [this] { m_ignoresSelection = true; });
    connect(&m_model, &QAbstractItemModel::rowsRemoved, this, [this] { m_ignoresSelection = false; });
    m_tree = new SourceTree(m_model);
    m_selection.emplace(m_model, *m_tree->selectionModel(), jobs);

    auto* top = new QHBoxLayout;
    top->setSpacing(2);
    top->addWidget(m_filter);
    const auto offer = [&](const char* name, Icon icon, const QString& text, auto perform) {
        QToolButton* button = iconButton(icon, text);
        button->setObjectName(name);
        top->addWidget(button);
        connect(button, &QToolButton::clicked, m_tree, perform);
    };
    offer("expandAll", Icon::Expand, tr("Expand All"), [this] { m_tree->expandBelow(); });
    offer("collapseAll", Icon::Collapse, tr("Collapse All"), [this] { m_tree->collapseGroups(); });
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(6, 5, 2, 4);
    layout->setSpacing(5);
    layout->addLayout(top);
    layout->addWidget(m_tree);
    setFocusProxy(m_tree);

    // The model tells only of the source's own row, and any row beneath it may have changed.
    connect(&m_badges, &Badges::changed, m_tree->viewport(), qOverload<>(&QWidget::update));
    connect(m_tree, &SourceTree::aboutToTidy, this, &SourcePanel::continueReveal);
    connect(m_tree, &SourceTree::widthLacking, this, &SourcePanel::widthLacking);
    auto* shared = new NameFilter(this);
    connect(m_filter, &QLineEdit::textChanged, this, [this, shared](const QString& text) {
        m_model.setFilter(text);
        shared->setText(m_model.filter());
        m_isRevealing = true;
    });
    connect(m_tree->selectionModel(), &QItemSelectionModel::currentRowChanged, this, &SourcePanel::choose);
    connect(m_tree, &QTreeView::clicked, this, &SourcePanel::choose);
}

QSize SourcePanel::sizeHint() const {
    return {fontMetrics().averageCharWidth() * 46, 400};
}

void SourcePanel::focusFilter() {
    m_filter->setFocus();
    m_filter->selectAll();
}

void SourcePanel::choose(const QModelIndex& index) {
    if (m_ignoresSelection || !index.isValid())
        return;
    m_isRevealing = false;
    const TreeItem row = m_model.shownAt(index);
    const bool isOtherSource = !index.parent().isValid() && row.location != m_shown.location;
    const bool isOtherGroup = !row.group.empty() && !isSameRow(row, m_shown);
    if (!(row.array ? row.array != m_shown.array : isOtherSource || isOtherGroup))
        return;
    // A group leaves the picture as it is, so no `reveal` follows. Its array can then be chosen again.
    if (isOtherGroup)
        m_shown = m_shown.location == row.location ? row : TreeItem{{m_shown.location}};
    Q_EMIT chosen(row);
}

void SourcePanel::reveal(const TreeItem& shown) {
    m_shown = shown;
    m_isRevealing =
        (!shown.array && shown.group.empty()) || !isSameRow(m_model.shownAt(m_tree->currentIndex()), shown);
    if (m_isRevealing)
        m_tree->clearSelection();
    continueReveal();
}

void SourcePanel::continueReveal() {
    if (!m_isRevealing)
        return;
    m_model.pinRecordOf(m_shown);
    const QModelIndex index = m_model.nearest(m_shown);
    const QScopedValueRollback ignoring(m_ignoresSelection, true);
    if (isSameRow(m_model.shownAt(index), m_shown)) {
        m_isRevealing = false;
        m_tree->selectionModel()->setCurrentIndex(index, QItemSelectionModel::ClearAndSelect |
                                                             QItemSelectionModel::Rows);
        m_tree->scrollTo(index);
        return;
    }
    m_tree->expandPathTo(index);
    if (index.isValid())
        m_model.fetchFurther(index);
}

std::vector<SourcedArray> SourcePanel::selectedArrays() const {
    return m_selection->arrays();
}

std::vector<ArrayRef> SourcePanel::selectedRows() const {
    std::vector<ArrayRef> rows;
    for (const QItemSelectionRange& range : m_tree->selectionModel()->selection()) {
        for (int row = range.top(); range.left() == 0 && row <= range.bottom(); ++row) {
            if (const TreeItem item = m_model.shownAt(m_model.index(row, 0, range.parent())); item.array)
                rows.push_back({item.location, item.source, item.array});
        }
    }
    return rows;
}

bool SourcePanel::eventFilter(QObject* watched, QEvent* event) {
    if (watched == m_filter && event->type() == QEvent::KeyPress) {
        const int key = static_cast<QKeyEvent*>(event)->key();
        if (key == Qt::Key_Escape)
            m_filter->clear();
        if (key == Qt::Key_Down || key == Qt::Key_Return || key == Qt::Key_Enter) {
            QModelIndex row = m_model.index(0, 0);
            while (row.isValid() && !m_model.shownAt(row).array)
                row = m_tree->indexBelow(row);
            // The row may have become current unchosen, as the filter took others away.
            if (row.isValid()) {
                m_tree->setCurrentIndex(row);
                choose(row);
            }
            m_tree->setFocus();
            return true;
        }
    }
    return false;
}

} // namespace tg::ui
