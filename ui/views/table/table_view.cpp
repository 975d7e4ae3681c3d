#include "ui/views/table/table_view.h"

#include "ui/state/samples/sample_runs.h"
#include "ui/support/text.h"
#include "ui/views/table/cell_grid.h"
#include "ui/views/table/row_pane.h"
#include "ui/widgets/plot/profile_panel.h"
#include "ui/widgets/plot/selection_summary.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QLineEdit>
#include <QSplitter>
#include <QToolButton>

namespace tg::ui {
TableView::TableView(JobRunner& jobs, Mode mode)
    : View({"table", tr("Table"), ViewAxes::Table}), m_mode(mode), m_sheet(new CellSheet(jobs)),
      m_model(m_sheet->model()), m_grid(&m_sheet->grid()),
      m_pane(new RowPane(jobs, [this](const CellRect& cell) { m_grid->goTo(cell.row, cell.column); })),
      m_rowToggle(toolButton(tr("Values"), tr("Show all the values of the current row (Ctrl+R)"), true)),
      m_summary(new SelectionSummary(jobs)),
      m_profiles(new ProfilePanel(jobs, [this](const QString& text) { Q_EMIT readout(text); })),
      m_readout(jobs, [this](const QString& text) { Q_EMIT readout(text); }),
      m_caption(new ElidedLabel(QPalette::PlaceholderText)), m_rows(jobs, [this] { showRulers(); }),
      m_columns(jobs, [this] { showRulers(); }) {
    m_caption->setObjectName("tableCaption");
    m_grid->setAccessibleName(tr("Values"));
    m_rowToggle->setObjectName("rowToggle");
    setFocusProxy(m_grid);

    auto* sides = new QSplitter;
    sides->setChildrenCollapsible(false);
    sides->addWidget(m_sheet);
    sides->addWidget(m_pane);
    sides->setSizes({6000, 4000});
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(m_caption);
    layout->addWidget(sides, 2);
    layout->addWidget(m_profiles, 1);
    auto* footer = new QHBoxLayout;
    footer->setContentsMargins(2, 0, 2, 0);
    footer->addWidget(m_summary, 1);
    layout->addLayout(footer);
    for (QWidget* tool :
         std::initializer_list<QWidget*>{m_sheet->countAllButton(), m_sheet->rowBox(), m_rowToggle}) {
        footer->addWidget(tool);
        tool->hide();
    }
    footer->addWidget(m_profiles->toggle());
    m_pane->hide();
    connectParts();
}

void TableView::connectParts() {
    connect(m_sheet, &CellSheet::sightChanged, this, &TableView::readRulers);
    connect(m_sheet, &CellSheet::rowTyped, this, &TableView::goToTypedRow);
    connect(m_sheet, &CellSheet::readout, this, &View::readout);
    connect(m_sheet, &CellSheet::failed, this, &View::failed);
    connect(m_sheet, &CellSheet::itemOpened, this,
            [this](const ArrayPtr& items, int64_t index) { Q_EMIT itemOpened(items->name, index); });
    connect(m_sheet, &CellSheet::rowOpened, this, [this] {
        if (!m_rowToggle->isHidden())
            m_rowToggle->setChecked(true);
    });
    connect(m_grid, &CellGrid::currentCellChanged, this, &TableView::showCurrentCell);
    connect(m_grid, &CellGrid::selectedCellsChanged, this, &View::selectionChanged);
    connect(this, &View::selectionChanged, this, &TableView::showSelection);
    connect(m_rowToggle, &QToolButton::toggled, this, &TableView::showRow);
}

void TableView::present(const ArrayRef& shown, const SliceState& state) {
    using Keeps = CellSheet::Keeps;
    const Array& array = *shown.array;
    const PlaneSpec spec = state.plane();
    const Keeps keeps = shown.array == m_shown.array ? Keeps::Thumbnails
                        : shown.continues(m_shown)   ? Keeps::Widths
                                                     : Keeps::Nothing;
    m_shown = shown;
    m_prefersIndices = state.prefersIndices();
    m_sheet->showPlane(shown, spec, keeps);
    m_sheet->rowBox()->setVisible(m_mode == Mode::Standalone && spec.allCells().rows > 1 &&
                                  !columnAt(array, spec, spec.rowAxis, 0));
    m_rowToggle->setVisible(m_mode == Mode::Standalone && (array.dtype == DType::String || array.items()));
    showCurrentCell();
    showSelection();
}

void TableView::markCell(const CellRect& cell) {
    m_grid->goTo(cell.row, cell.column, QAbstractItemView::PositionAtCenter);
}

void TableView::goToTypedRow(const std::optional<int64_t>& typed) {
    const PlaneSpec& spec = m_model.spec();
    if (!m_shown.array || spec.rowAxis == noAxis)
        return;
    const int64_t length = m_shown.array->shape[spec.rowAxis];
    const int64_t index = !typed ? -1 : *typed < 0 ? *typed + length : *typed;
    const Range rows = spec.along(spec.rowAxis);
    const int64_t row = index >= 0 && index < length ? (index - rows.start) / rows.step : -1;
    if (row < 0 || row >= rows.count || rows.at(row) != index) {
        const QString fault = tr("There is no such row: they run from %1 to %2%3.")
                                  .arg(rows.start)
                                  .arg(rows.at(rows.count - 1))
                                  .arg(std::abs(rows.step) > 1 ? tr(", in steps of %1").arg(rows.step) : "");
        return m_sheet->refuseRow(fault);
    }
    m_sheet->goToRow(row);
}

QToolButton* TableView::profileToggle() const {
    return m_profiles->toggle();
}

void TableView::clear() {
    m_shown = {};
    m_rows.clear();
    m_columns.clear();
    m_sheet->clear();
    m_model.setRulers({}, {});
    showCurrentCell();
    showSelection();
}

void TableView::showRulers() {
    const PlaneSpec& spec = m_model.spec();
    const int64_t rows = spec.allCells().rows;
    m_model.setRulers(m_rows.ruler(), m_columns.ruler());
    int widest = m_rows.ruler().shown() ? fontMetrics().horizontalAdvance(m_rows.ruler().longestLabel()) : 0;
    const auto measure = [&](int64_t row) {
        widest = std::max(
            widest, fontMetrics().horizontalAdvance(headingOf(*m_shown.array, spec, spec.rowAxis, row)));
    };
    measure(0);
    measure(rows - 1);
    if (const CellRect& held = m_model.held(); columnAt(*m_shown.array, spec, spec.rowAxis, 0)) {
        for (int64_t row = held.row; row < held.row + held.rows; ++row)
            measure(row);
    }
    if (const int width = std::min(widest * 9 / 8 + 14, 300);
        width != m_grid->verticalHeader()->minimumWidth())
        m_grid->verticalHeader()->setFixedWidth(width);
    if (m_columns.ruler().shown())
        m_grid->widenAll(
            std::min(fontMetrics().horizontalAdvance(m_columns.ruler().longestLabel()) + 16, 300));
    QStringList parts{scaleTitle(m_shown)};
    if (!m_rows.ruler().name.isEmpty())
        parts << tr("rows: %1").arg(m_rows.ruler().title());
    if (!m_columns.ruler().name.isEmpty())
        parts << tr("columns: %1").arg(m_columns.ruler().title());
    if (const Array& array = *m_shown.array; m_mode == Mode::Standalone && array.table() &&
                                             array.shape.size() == 2 && array.shape[0] > mostSamples)
        parts << tr("Filters and sorting stop at %1 rows; tensorglass-cli samples goes on")
                     .arg(shownText(formatCount(mostSamples)));
    parts.removeAll(QString());
    m_caption->setText(parts.join(" · "));
    m_caption->setVisible(!parts.isEmpty());
}

void TableView::readRulers() {
    const PlaneSpec& spec = m_model.spec();
    const CellRect seen = m_grid->inSight();
    m_rows.request(m_shown.array, spec.rowAxis, spec.along(spec.rowAxis), {seen.row, 1, seen.rows},
                   m_prefersIndices);
    m_columns.request(m_shown.array, spec.columnAxis, spec.along(spec.columnAxis),
                      {seen.column, 1, seen.columns}, m_prefersIndices);
    showRulers();
}

void TableView::showCurrentCell() {
    m_readout.lookUp(m_shown.array, m_model.spec(), m_grid->currentCell());
    m_profiles->follow(m_shown.array, m_model.spec(), m_grid->currentCell(), m_prefersIndices);
    showRow();
}

void TableView::showRow() {
    const bool isShown = m_rowToggle->isChecked() && !m_rowToggle->isHidden();
    const CellRect seen = m_grid->inSight();
    const CellRect& current = m_grid->currentCell();
    m_pane->setVisible(isShown);
    m_pane->follow(isShown ? m_shown.array : nullptr, m_model.spec(),
                   current.isEmpty() ? CellRect{seen.row, seen.column, 1, 1} : current);
}

void TableView::showSelection() {
    const std::optional<CellRect> cells = selection();
    const bool areSeveral = cells && (cells->rows > 1 || cells->columns > 1);
    m_summary->summarise(m_shown.array, m_model.spec(), areSeveral ? cells : std::nullopt);
}

std::shared_ptr<Figure> TableView::figure() {
    const Figure figure{.profiles = m_profiles->panels()};
    return figure.profiles.empty() ? nullptr : std::make_shared<Figure>(figure);
}

void TableView::setDisplay(const DisplaySettings& settings) {
    const CellRect cells = settings.selection.value_or(CellRect());
    if (!cells.isEmpty() && m_sheet->model().spec().allCells().contains(cells.row + cells.rows - 1,
                                                                        cells.column + cells.columns - 1))
        m_grid->placeCells({cells.row, cells.column, 1, 1}, cells);
}

std::optional<CellRect> TableView::selection() const {
    const CellRect& cells = m_grid->selectedCells();
    return cells.isEmpty() ? std::nullopt : std::optional(cells);
}

} // namespace tg::ui
