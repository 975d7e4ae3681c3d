#include "ui/features/records/feature_panel.h"

#include "ui/widgets/menus/context_menu.h"
#include "ui/widgets/row_table.h"

#include <QHeaderView>
#include <QScopedValueRollback>
#include <QTableView>
#include <QTimer>

namespace tg::ui {

FeaturePanel::FeaturePanel(Workbench& workbench)
    : QDockWidget(tr("Features")), m_workbench(workbench),
      m_table(rowTable(&m_sorted, "featureTable", tr("Features"))),
      m_toggle(new QAction(tr("&Features"), this)), m_listing(workbench.jobs()) {
    setObjectName("featurePanel");
    setTitleBarWidget(new QWidget);
    setWidget(m_table);
    m_toggle->setCheckable(true);
    m_toggle->setChecked(true);
    m_toggle->setToolTip(tr("Show each feature's kind, shape, share of the records and range"));
    m_sorted.setSourceModel(&m_model);
    m_sorted.setSortRole(Qt::UserRole);
    m_table->verticalHeader()->hide();
    m_table->horizontalHeader()->setMaximumSectionSize(fontMetrics().averageCharWidth() * 80);
    m_table->horizontalHeader()->setSortIndicator(-1, Qt::AscendingOrder);
    m_table->setSortingEnabled(true);

    // Not on a change of the current row, which taking the focus alone would make.
    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this](const QItemSelection& rows) {
                if (!rows.isEmpty())
                    choose(rows.first().topLeft());
            });
    connect(m_table, &QTableView::activated, this, &FeaturePanel::choose);
    connect(m_table, &QTableView::clicked, this, &FeaturePanel::choose);
    ContextMenu::offerForRows(*m_table, [this](ContextMenu& menu, const QModelIndex& cell) {
        m_table->setCurrentIndex(cell);
        menu.addCopy(tr("Copy Name"),
                     QString::fromStdString(m_model.featureAt(m_sorted.mapToSource(cell).row()).name));
        menu.addCommands({"copyAsPython", "export"});
    });
    connect(m_toggle, &QAction::toggled, this, &FeaturePanel::refresh);
    for (const auto signal : {&OpenSources::changed, &OpenSources::settled})
        connect(&workbench.sources(), signal, this, &FeaturePanel::refresh);
    connect(&workbench, &Workbench::shownChanged, this, [this] {
        if (m_workbench.shown().source && m_workbench.shown().source == m_listed.lock())
            markShown();
        else
            refresh();
    });
    // Once the window has restored its layout, in which the table may have been in sight.
    QTimer::singleShot(0, this, &FeaturePanel::refresh);
    hide();
}

void FeaturePanel::refresh() {
    const SourcePtr source = m_workbench.shown().source;
    m_toggle->setEnabled(source && source->traits().hasRowGroups);
    setVisible(m_toggle->isEnabled() && m_toggle->isChecked());
    if (isHidden() || source != m_listed.lock()) {
        m_listing.cancel();
        m_listed.reset();
        m_model.setFeatures({}, 0);
    }
    if (isHidden())
        return;
    m_listed = source;
    const auto list = [source](Job&) {
        // Counted afterwards, so that no share exceeds the whole while the index grows.
        std::vector<ColumnSummary> features = source->columnSummaries();
        return std::pair(std::move(features), source->rowCount().rows);
    };
    m_listing.start({}, list, [this](Result<std::pair<std::vector<ColumnSummary>, int64_t>> listed) {
        if (!listed)
            return;
        m_model.setFeatures(std::move(listed->first), listed->second);
        m_table->resizeColumnsToContents();
        for (int column = 0; column < FeatureModel::ColumnCount; ++column)
            m_table->setColumnWidth(column, m_table->columnWidth(column) + fontMetrics().height());
        markShown();
    });
}

void FeaturePanel::markShown() {
    const ArrayPtr& array = m_workbench.shown().array;
    const std::string feature = array ? featureIn(array->name) : "";
    const QScopedValueRollback marking(m_isMarking, true);
    for (int row = 0; row < m_model.rowCount(); ++row) {
        if (m_model.featureAt(row).name == feature)
            return m_table->setCurrentIndex(m_sorted.mapFromSource(m_model.index(row, 0)));
    }
    m_table->clearSelection();
}

void FeaturePanel::choose(const QModelIndex& row) {
    if (!m_isMarking && row.isValid())
        Q_EMIT chosen(m_model.featureAt(m_sorted.mapToSource(row).row()));
}

} // namespace tg::ui
