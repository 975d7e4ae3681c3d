#include "ui/views/table/table_view.h"

#include "core/engine/slicer.h"
#include "ui/support/text.h"
#include "ui/widgets/plot/profile_panel.h"
#include "ui/widgets/plot/selection_summary.h"

#include <QBoxLayout>
#include <QEvent>
#include <QHeaderView>
#include <QScrollBar>
#include <QSpinBox>
#include <QTableView>
#include <QToolButton>

namespace tg::ui {
namespace {

constexpr int64_t rowsPerPage = 100'000;
constexpr int64_t columnsPerPage = 10'000;
constexpr int narrowestColumn = 48;

/// Sets a pager's range, and gives the first position and the length of its page.
std::pair<int64_t, int64_t> pageOf(QSpinBox* pager, int64_t count, int64_t perPage) {
    const QSignalBlocker blocker(pager);
    pager->setRange(1, static_cast<int>(std::min<int64_t>(divideUp(count, perPage), INT32_MAX)));
    pager->setSuffix(QObject::tr(" of %1").arg(pager->maximum()));
    pager->setVisible(pager->maximum() > 1);
    const int64_t first = (pager->value() - 1) * perPage;
    return {first, std::min(perPage, count - first)};
}

} // namespace

TableView::TableView(JobRunner& jobs)
    : View({"table", tr("Table"), ViewAxes::Table}), m_table(new QTableView), m_rowPage(new QSpinBox),
      m_columnPage(new QSpinBox), m_summary(new SelectionSummary(jobs)),
      m_profiles(new ProfilePanel(jobs, [this](const QString& text) { Q_EMIT readout(text); })),
      m_reading(jobs), m_readout(jobs, [this](const QString& text) { Q_EMIT readout(text); }),
      m_caption(new ElidedLabel(QPalette::PlaceholderText)), m_rows(jobs, [this] { showRulers(); }),
      m_columns(jobs, [this] { showRulers(); }) {
    m_caption->setObjectName("tableCaption");
    m_table->setObjectName("table");
    m_table->setAccessibleName(tr("Values"));
    m_table->setModel(&m_model);
    m_table->setSelectionMode(QAbstractItemView::ContiguousSelection);
    m_table->setAlternatingRowColors(true);
    m_table->setTabKeyNavigation(false);
    m_table->setWordWrap(false);
    m_table->setTextElideMode(Qt::ElideMiddle);
    m_table->verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    m_table->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 7);
    m_table->viewport()->installEventFilter(this);
    // To embolden a header, Qt would ask about every cell of each selected row and column.
    m_table->horizontalHeader()->setHighlightSections(false);
    m_table->verticalHeader()->setHighlightSections(false);
    m_table->horizontalHeader()->setMinimumSectionSize(narrowestColumn);
    m_rowPage->setObjectName("rowPage");
    m_rowPage->setPrefix(tr("Rows: page "));
    m_columnPage->setPrefix(tr("Columns: page "));
    setFocusProxy(m_table);

    auto* pagers = new QHBoxLayout;
    for (QSpinBox* pager : {m_rowPage, m_columnPage}) {
        pager->setKeyboardTracking(false);
        pager->setAccessibleName(pager->prefix());
        pagers->addWidget(pager);
        connect(pager, &QSpinBox::valueChanged, this, [this] { showPage(PlaneSpec(m_model.spec())); });
    }
    pagers->addStretch();
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addLayout(pagers);
    layout->addWidget(m_caption);
    layout->addWidget(m_table, 2);
    layout->addWidget(m_profiles, 1);
    auto* footer = new QHBoxLayout;
    footer->setContentsMargins(2, 0, 2, 0);
    footer->addWidget(m_summary, 1);
    footer->addWidget(m_profiles->toggle());
    layout->addLayout(footer);

    m_readSoon.setSingleShot(true);
    connect(&m_readSoon, &QTimer::timeout, this, &TableView::readVisible);
    for (const QScrollBar* bar : {m_table->verticalScrollBar(), m_table->horizontalScrollBar()})
        connect(bar, &QScrollBar::valueChanged, this, [this] { m_readSoon.start(0); });
    connect(m_table->horizontalHeader(), &QHeaderView::sectionResized, this, [this] { m_readSoon.start(0); });
    connect(m_table->selectionModel(), &QItemSelectionModel::currentChanged, this,
            &TableView::showCurrentCell);
    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this, &View::selectionChanged);
    connect(this, &View::selectionChanged, this, &TableView::showSelection);
}

void TableView::present(const ArrayRef& shown, const SliceState& state) {
    if (!shown.continues(m_shown)) {
        m_table->horizontalHeader()->setDefaultSectionSize(narrowestColumn); // Which resizes them all.
        pageOf(m_rowPage, 1, 1);
        pageOf(m_columnPage, 1, 1);
    }
    m_shown = shown;
    m_prefersIndices = state.prefersIndices();
    showPage(state.plane());
}

void TableView::markCell(const CellRect& cell) {
    m_rowPage->setValue(static_cast<int>(cell.row / rowsPerPage + 1));
    m_columnPage->setValue(static_cast<int>(cell.column / columnsPerPage + 1));
    const QModelIndex index = m_model.index(static_cast<int>(cell.row % rowsPerPage),
                                            static_cast<int>(cell.column % columnsPerPage));
    m_table->selectionModel()->setCurrentIndex(index, QItemSelectionModel::ClearAndSelect);
    m_table->scrollTo(index, QAbstractItemView::PositionAtCenter);
}

QToolButton* TableView::profileToggle() const {
    return m_profiles->toggle();
}

void TableView::clear() {
    m_shown = {};
    m_reading.cancel();
    m_rows.clear();
    m_columns.clear();
    m_model.setPage(nullptr, {}, {});
    m_model.setRulers({}, {});
    showCurrentCell();
    showSelection();
}

void TableView::showPage(const PlaneSpec& spec) {
    const auto [row, rows] = pageOf(m_rowPage, spec.allCells().rows, rowsPerPage);
    const auto [column, columns] = pageOf(m_columnPage, spec.allCells().columns, columnsPerPage);
    m_model.setPage(m_shown.array, spec, {row, column, rows, columns});
    readVisible();
    showCurrentCell();
    showSelection();
}

void TableView::showRulers() {
    const PlaneSpec& spec = m_model.spec();
    const int64_t row = m_model.page().row;
    const int64_t rows = m_model.page().rows;
    m_model.setRulers(m_rows.ruler(), m_columns.ruler());
    const bool namesFields = columnAt(*m_shown.array, spec, spec.rowAxis, row) != nullptr;
    int widest = m_rows.ruler().shown() ? fontMetrics().horizontalAdvance(m_rows.ruler().longestLabel()) : 0;
    for (int64_t at = 0; at < rows; at += namesFields ? 1 : std::max<int64_t>(1, rows - 1))
        widest = std::max(
            widest, fontMetrics().horizontalAdvance(headingOf(*m_shown.array, spec, spec.rowAxis, row + at)));
    m_table->verticalHeader()->setFixedWidth(std::min(widest * 5 / 4 + 14, 300));
    if (QHeaderView& header = *m_table->horizontalHeader(); m_columns.ruler().shown()) {
        const int width =
            std::min(fontMetrics().horizontalAdvance(m_columns.ruler().longestLabel()) + 16, 300);
        if (width > header.defaultSectionSize())
            header.setDefaultSectionSize(width);
    }
    QStringList parts{scaleTitle(m_shown)};
    if (!m_rows.ruler().name.isEmpty())
        parts << tr("rows: %1").arg(m_rows.ruler().title());
    if (!m_columns.ruler().name.isEmpty())
        parts << tr("columns: %1").arg(m_columns.ruler().title());
    parts.removeAll(QString());
    m_caption->setText(parts.join(" · "));
    m_caption->setVisible(!parts.isEmpty());
}

void TableView::readVisible() {
    if (!m_shown.array)
        return;
    const CellRect& page = m_model.page();
    const auto inSight = [](const QHeaderView* header, int pixels, int64_t margin, int64_t count) {
        const int64_t first = std::max<int64_t>(0, header->logicalIndexAt(0) - margin);
        const int64_t end =
            std::max(0, header->logicalIndexAt(0)) + pixels / header->minimumSectionSize() + 1 + margin;
        return std::pair(first, std::min(end, count) - first);
    };
    const auto around = [&](int64_t rowMargin, int64_t columnMargin) {
        const auto [row, rows] =
            inSight(m_table->verticalHeader(), m_table->viewport()->height(), rowMargin, page.rows);
        const auto [column, columns] =
            inSight(m_table->horizontalHeader(), m_table->viewport()->width(), columnMargin, page.columns);
        return CellRect{page.row + row, page.column + column, rows, columns};
    };
    const PlaneSpec& spec = m_model.spec();
    const CellRect seen = around(0, 0);
    m_rows.request(m_shown.array, spec.rowAxis, spec.along(spec.rowAxis), {seen.row, 1, seen.rows},
                   m_prefersIndices);
    m_columns.request(m_shown.array, spec.columnAxis, spec.along(spec.columnAxis),
                      {seen.column, 1, seen.columns}, m_prefersIndices);
    showRulers();
    if (m_model.holds(seen)) {
        m_reading.cancel();
        return;
    }
    const CellRect cells = around(50, 10);
    m_reading.start(
        {Priority::OnScreen, tr("Reading")},
        [array = m_shown.array, box = m_model.spec().boxOf(cells)](Job& job) {
            return Cells(*array, box, job);
        },
        [this, cells](Result<Cells> values) {
            if (!values) {
                Q_EMIT failed(values.error());
                return;
            }
            widenColumns(cells, *values);
            m_model.setValues(cells, std::move(*values));
        });
}

/// A number cut short would read as another number.
void TableView::widenColumns(const CellRect& cells, const Cells& values) {
    const PlaneSpec& spec = m_model.spec();
    QHeaderView& header = *m_table->horizontalHeader();
    // Each field has a width of its own, while plain numbers share one.
    const bool areFields = columnAt(*m_shown.array, spec, spec.columnAxis, cells.column) != nullptr;
    for (int64_t column = 0; column < cells.columns; ++column) {
        auto longest = static_cast<size_t>(
            headingOf(*m_shown.array, spec, spec.columnAxis, cells.column + column).size());
        for (int64_t row = 0; row < cells.rows; ++row)
            longest = std::max(longest, values.textAt(spec.positionIn(values.shape(), row, column)).size());
        const int width =
            fontMetrics().horizontalAdvance(u'0') * static_cast<int>(std::min<size_t>(longest, 60) + 1) + 12;
        const auto section = static_cast<int>(cells.column - m_model.page().column + column);
        if (areFields)
            header.resizeSection(section, std::max(width, header.sectionSize(section)));
        else if (width > header.defaultSectionSize())
            header.setDefaultSectionSize(width);
    }
}

void TableView::showCurrentCell() {
    const QModelIndex current = m_table->currentIndex();
    const CellRect cell{m_model.page().row + current.row(), m_model.page().column + current.column(), 1, 1};
    m_readout.lookUp(m_shown.array, m_model.spec(), current.isValid() ? cell : CellRect{});
    m_profiles->follow(m_shown.array, m_model.spec(), current.isValid() ? cell : CellRect{},
                       m_prefersIndices);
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

std::optional<CellRect> TableView::selection() const {
    QRect bounds;
    for (const QItemSelectionRange& range : m_table->selectionModel()->selection())
        bounds |= QRect(range.left(), range.top(), range.width(), range.height());
    if (bounds.isEmpty())
        return std::nullopt;
    // Select All, or a click on a header, means the other pages too.
    const CellRect& page = m_model.page();
    CellRect cells = m_model.spec().allCells();
    if (bounds.height() < page.rows)
        std::tie(cells.row, cells.rows) = std::pair(page.row + bounds.top(), bounds.height());
    if (bounds.width() < page.columns)
        std::tie(cells.column, cells.columns) = std::pair(page.column + bounds.left(), bounds.width());
    return cells;
}

bool TableView::eventFilter(QObject*, QEvent* event) {
    if (event->type() == QEvent::Resize)
        m_readSoon.start(0);
    return false;
}

} // namespace tg::ui
