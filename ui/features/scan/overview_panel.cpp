#include "ui/features/scan/overview_panel.h"

#include "core/io/output/output_file.h"
#include "core/io/output/protected_files.h"
#include "core/text/text.h"
#include "ui/features/name_filter.h"
#include "ui/features/scan/histogram_plot.h"
#include "ui/support/text.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/look/icons.h"
#include "ui/widgets/menus/context_menu.h"
#include "ui/widgets/plot/read_offer.h"
#include "ui/widgets/row_table.h"
#include "ui/widgets/target_file.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QLabel>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QStyledItemDelegate>
#include <QTableView>
#include <QToolButton>

namespace tg::ui {
namespace {

class HistogramCell final : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        QStyledItemDelegate::paint(painter, option, index);
        const Findings* findings =
            static_cast<const OverviewModel*>(index.model())->rowAt(index.row()).findings;
        if (!findings || findings->isConstant())
            return;
        QRect area = option.rect.adjusted(4, 2, -4, -2);
        area.setWidth(std::min<int>(area.width(), 5 * SourceScan::histogramBins));
        const bool isSelected = option.state.testFlag(QStyle::State_Selected);
        paintBars(*painter, area, findings->histogram, false,
                  option.palette.color(isSelected ? QPalette::HighlightedText : QPalette::Link));
    }
};

struct ValueToFind {
    OverviewColumn column;
    FindTarget target;
    QString text;
};

std::vector<ValueToFind> valuesToFindIn(const OverviewRow& row) {
    std::vector<ValueToFind> values{{OverviewColumn::Min, FindTarget::Min, QObject::tr("Go to the Minimum")},
                                    {OverviewColumn::Max, FindTarget::Max, QObject::tr("Go to the Maximum")},
                                    {OverviewColumn::Nan, FindTarget::Nan, QObject::tr("Go to a NaN")},
                                    {OverviewColumn::Inf, FindTarget::Inf, QObject::tr("Go to an Inf")}};
    std::erase_if(values, [&](const ValueToFind& value) {
        const std::optional<WideFloat> figure = row.number(value.column);
        return !figure || (value.column >= OverviewColumn::Nan && *figure == 0);
    });
    return values;
}

/// "300 arrays", or "12 of 300 arrays match 'attn'".
std::string arraysText(const OverviewModel& model, bool isCutShort) {
    const std::string all = formatCount(std::ssize(model.scan()->arrays()), "array");
    if (model.filter().empty())
        return (isCutShort ? "The first " : "") + all;
    return fmt::format("{} of {}{} match {}", formatCount(model.tally().totals.arrays),
                       isCutShort ? "the first " : "", all, inQuotes(model.filter()));
}

/// It finishes the scan of its rows, so that the file is whole however early it is asked for.
void writeCsv(const Scans::State& state, const FilesRead& files, const std::vector<size_t>& order,
              const std::string& path, Job& job) {
    SourceScan& scan = *state.scan;
    OutputFile out(path);
    requireUnprotected(path, job);
    job.expect(scan.valuesToRead(true));
    out.write(overviewCsvHeader() + '\n');
    for (const size_t row : order) {
        const Array& array = *scan.arrays()[row];
        out.write(overviewCsvLine(array, array.shape, scan.findingsOf(row, job, true).get()) + '\n');
    }
    for (const Unread& problem : state.coverage.unread)
        out.write(overviewCsvLine(problem.error) + '\n');
    files.requireCurrent(job);
    job.checkCancelled();
    out.commit();
}

} // namespace

OverviewPanel::OverviewPanel(Workbench& workbench, Scans& scans)
    : QDockWidget(tr("Overview")), m_workbench(workbench), m_scans(scans), m_model(new OverviewModel),
      m_table(rowTable(m_model, "overviewTable", tr("Overview of all arrays"))), m_summary(new ElidedLabel),
      m_resume(toolButton(tr("Read the Rest"), tr("Read the arrays that the scan has left out"))),
      m_export(new QAction(tr("Export the Overvie&w as CSV…"), this)) {
    setObjectName("overviewPanel");
    m_model->setParent(this);
    m_summary->setObjectName("overviewSummary");
    m_resume->setObjectName("overviewResume");
    QToolButton* exporting = toolButton(tr("Export CSV…"), tr("Export this table as CSV"));
    exporting->setObjectName("overviewExport");
    QToolButton* close = iconButton(Icon::Close, tr("Close the overview (F4)"));
    auto* bar = new QHBoxLayout(new QWidget);
    bar->setContentsMargins(6, 0, 2, 2);
    bar->addWidget(m_summary, 1);
    for (QToolButton* button : {m_resume, exporting, close})
        bar->addWidget(button);
    setTitleBarWidget(bar->parentWidget());
    setWidget(m_table);
    m_table->verticalHeader()->hide();
    m_table->setTextElideMode(Qt::ElideMiddle);
    m_table->setItemDelegateForColumn(static_cast<int>(OverviewColumn::Histogram), new HistogramCell(this));
    m_table->horizontalHeader()->setStretchLastSection(true);
    sortByHeader(*m_table);
    connectRows();

    QAction* toggle = toggleViewAction();
    toggle->setObjectName("overview");
    toggle->setText(tr("&Overview"));
    toggle->setShortcut(Qt::Key_F4);
    workbench.addMenuAction(Workbench::Menu::Analyse, toggle);
    workbench.addMenuAction(Workbench::Menu::Export, m_export);
    connect(toggle, &QAction::triggered, this, &OverviewPanel::comeForward);
    connect(this, &QDockWidget::visibilityChanged, this, &OverviewPanel::follow);
    connect(close, &QToolButton::clicked, this, &QWidget::close);
    connect(exporting, &QToolButton::clicked, m_export, &QAction::trigger);
    connect(m_export, &QAction::triggered, this, &OverviewPanel::askToExport);
    connect(m_export, &QAction::enabledChanged, exporting, &QWidget::setEnabled);
    connect(m_resume, &QToolButton::clicked, this, [this] {
        const Location location = m_workbench.shown().location;
        m_scans.current().stop ? m_scans.resume(location) : m_scans.allowCostlyReads(location);
    });
    const auto* filter = workbench.findChild<NameFilter*>();
    connect(filter, &NameFilter::changed, this, [this, filter] {
        m_model->setFilter(filter->text());
        markShown();
        widenNumbersInSight();
        summarise();
    });
    connect(&scans, &Scans::changed, this, &OverviewPanel::follow);
    connect(&scans, &Scans::progressed, this, [this] {
        m_model->catchUp();
        widenNumbersInSight();
        summarise();
    });
    connect(m_model, &OverviewModel::layoutChanged, this, &OverviewPanel::widenNumbersInSight);
    connect(m_table->verticalScrollBar(), &QScrollBar::valueChanged, this,
            &OverviewPanel::widenNumbersInSight);
    hide();
    follow();
}

void OverviewPanel::connectRows() {
    // Not on a change of the current row, which taking the focus alone would make.
    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this] { choose(m_table->selectionModel()->selectedRows().value(0)); });
    connect(&m_workbench, &Workbench::shownChanged, this, [this] {
        markShown();
        if (const auto sought = std::exchange(m_sought, std::nullopt); sought && isOnShow(sought->first))
            Q_EMIT m_workbench.findWanted(sought->second);
    });
    connect(m_table, &QTableView::doubleClicked, this, [this](const QModelIndex& cell) {
        const OverviewRow row = m_model->rowAt(cell.row());
        for (const auto& [column, target, text] : valuesToFindIn(row)) {
            if (column == static_cast<OverviewColumn>(cell.column()))
                goTo(row.array.name, target);
        }
    });
    ContextMenu::offerForRows(*m_table, [this](ContextMenu& menu, const QModelIndex& cell) {
        m_table->setCurrentIndex(cell);
        const OverviewRow row = m_model->rowAt(cell.row());
        for (const ValueToFind& value : valuesToFindIn(row))
            menu.addAction(value.text, this,
                           [this, name = row.array.name, target = value.target] { goTo(name, target); });
        menu.addSeparator();
        if (cell.column() > 0)
            menu.addCopy(tr("Copy Name"), QString::fromStdString(row.array.name));
        menu.addCopies(cell);
        menu.addSeparator();
        menu.addCommands({"copyAsPython", "export", "compareArray"});
        menu.addAction(m_export);
    });
}

bool OverviewPanel::isOnShow(const std::string& array) const {
    return m_workbench.shown().array && m_workbench.shown().array->name == array;
}

void OverviewPanel::goTo(const std::string& array, FindTarget target) {
    if (isOnShow(array)) {
        Q_EMIT m_workbench.findWanted(target);
        return;
    }
    m_sought = {array, target};
    m_workbench.showSource(m_workbench.shown().location, ShowArray{array});
}

void OverviewPanel::comeForward() {
    if (isHidden())
        return;
    // Side by side, neither of two tables would have room for its columns.
    m_workbench.raisePanel(*this);
    m_table->setFocus();
}

void OverviewPanel::follow() {
    if (!isHidden())
        m_scans.want(m_workbench.shown().location, true);
    m_export->setEnabled(m_scans.current().scan != nullptr);
    // The table keeps its place through a reload that turns out to change no array.
    const bool isKept =
        !isHidden() && m_scans.isRelisting() && m_fittedLocation == m_workbench.shown().location;
    if (const ScanPtr scan = isHidden() ? nullptr : m_scans.current().scan;
        !isKept && scan != m_model->scan()) {
        m_model->setScan(scan);
        if (scan &&
            std::exchange(m_fittedLocation, m_workbench.shown().location) != m_workbench.shown().location)
            fitColumns();
        markShown();
        widenNumbersInSight();
    }
    summarise();
}

void OverviewPanel::fitColumns() {
    // Numbers get their room at once, so that the columns do not jump as the scan fills them.
    const int padding = fontMetrics().height();
    for (int section = 0; section + 1 < overviewColumns; ++section) {
        const auto column = static_cast<OverviewColumn>(section);
        int width =
            fontMetrics().horizontalAdvance(column >= OverviewColumn::Zeros ? "000,000" : "-0.000e-00");
        for (int row = 0; column < OverviewColumn::Size && row < m_model->rowCount();
             row += 1 + m_model->rowCount() / 300)
            width = std::max(width,
                             fontMetrics().horizontalAdvance(m_model->index(row, section).data().toString()));
        m_table->setColumnWidth(section, std::min(width, fontMetrics().averageCharWidth() * 48) + padding);
    }
}

/// A long integer or a date needs more than its column was given.
void OverviewPanel::widenNumbersInSight() {
    const int first = std::max(0, m_table->rowAt(0));
    const int rows = m_workbench.height() / m_table->verticalHeader()->defaultSectionSize();
    for (int row = first; row < std::min(first + rows, m_model->rowCount()); ++row) {
        for (auto section = static_cast<int>(OverviewColumn::Min); section + 1 < overviewColumns; ++section) {
            const QString text = m_model->index(row, section).data().toString();
            const int width = fontMetrics().horizontalAdvance(text) + fontMetrics().height();
            m_table->setColumnWidth(section, std::max(width, m_table->columnWidth(section)));
        }
    }
}

void OverviewPanel::summarise() {
    const Scans::State& state = m_scans.current();
    const auto& [totals, read, notFinite, failed] = m_model->tally();
    const QString withheld = m_model->scan() ? withheldText(*m_model->scan()) : QString();
    QStringList parts;
    // Checkpoints look alike, and a clean one must not pass for them all.
    const OpenSource* source = m_workbench.sources().find(m_workbench.shown().location);
    if (source && m_workbench.sources().all().size() > 1)
        parts << tr("%1 alone").arg(source->title());
    if (m_model->scan() && !state.scan)
        parts << tr("As it was before the reload");
    if (m_model->scan())
        parts << shownText(arraysText(*m_model, state.isCutShort))
              << shownText(formatCount(totals.values, "value")) << shownText(formatBytes(totals.bytes));
    else if (!state.stop)
        parts << (m_workbench.shown().source ? tr("Listing the arrays…")
                                             : tr("Open a source to see all its arrays here"));
    if (read < totals.arrays)
        parts << tr("%1 scanned").arg(shownText(formatCount(read)));
    if (notFinite > 0)
        parts << tr("%1 with NaN or Inf").arg(shownText(formatCount(notFinite)));
    if (failed > 0)
        parts << tr("%1 could not be read").arg(shownText(formatCount(failed)));
    if (!state.coverage.isWhole())
        parts << shownText("not read: " + describeUnread(state.coverage.unread));
    if (!state.coverage.passedOver.empty())
        parts << shownText("skipped " + describeFiles(state.coverage.passedOver));
    if (state.stop)
        parts << (state.stop->kind() == ErrorKind::Cancelled ? tr("Stopped") : sentenceOf(*state.stop));
    else if (!withheld.isEmpty())
        parts << withheld;
    m_summary->setText(parts.join(" · "));
    const int64_t bytes = state.stop || withheld.isEmpty() ? 0 : m_model->scan()->withheldBytes();
    m_resume->setText(bytes > 0 ? readAllText(bytes) : tr("Read the Rest"));
    m_resume->setVisible(state.stop || !withheld.isEmpty());
}

void OverviewPanel::markShown() {
    const ArrayPtr& array = m_workbench.shown().array;
    const QModelIndex row = array ? m_model->indexOf(array->name) : QModelIndex();
    const QScopedValueRollback marking(m_isMarking, true);
    if (!row.isValid())
        m_table->clearSelection();
    else if (!m_table->selectionModel()->isRowSelected(row.row()))
        m_table->setCurrentIndex(row);
}

void OverviewPanel::choose(const QModelIndex& row) {
    if (!m_isMarking && row.isValid())
        m_workbench.showSource(m_workbench.shown().location, ShowArray{m_model->rowAt(row.row()).array.name});
}

void OverviewPanel::askToExport() {
    const Scans::State state = m_scans.current();
    const ScanPtr& scan = state.scan;
    const auto files = m_workbench.sources().find(m_workbench.shown().location)->files;
    const std::vector<size_t> order = scan == m_model->scan() ? m_model->order() : scan->byName();
    const auto save = [this, state, files, order](const QString& path) {
        m_workbench.jobs().start(
            {Priority::Background, tr("Exporting")},
            [state, files, order, path](Job& job) {
                writeCsv(state, *files, order, path.toStdString(), job);
            },
            [&workbench = m_workbench, path](const Result<Done>& done) {
                workbench.notify(done ? tr("Exported %1.").arg(shownText(path.toStdString()))
                                      : sentenceOf(done.error().within("export failed")),
                                 !done);
            });
    };
    askWhereToSave(m_workbench, tr("Export the Overview"), "overview.csv",
                   tr("Comma-separated values (*.csv)"), save);
}

} // namespace tg::ui
