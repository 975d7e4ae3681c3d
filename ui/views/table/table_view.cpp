#include "ui/views/table/table_view.h"

#include "core/engine/region.h"
#include "ui/support/text.h"
#include "ui/views/table/cell_grid.h"
#include "ui/views/table/column_header.h"
#include "ui/views/table/row_pane.h"
#include "ui/widgets/plot/profile_panel.h"
#include "ui/widgets/plot/selection_summary.h"

#include <QBoxLayout>
#include <QLineEdit>
#include <QSplitter>
#include <QToolButton>
#include <QToolTip>

namespace tg::ui {
namespace {

constexpr QSize thumbnailRoom(84, 56);

bool hasPictures(const Array& array, const PlaneSpec& spec) {
    for (int64_t column = 0; array.table() && column < spec.box.back().count; ++column) {
        if (array.table()->columns[spec.box.back().at(column)].values->pictures())
            return true;
    }
    return array.pictures() != nullptr;
}

} // namespace

TableView::TableView(JobRunner& jobs, Mode mode)
    : View({"table", tr("Table"), ViewAxes::Table}), m_mode(mode),
      m_thumbnails(jobs, thumbnailRoom, [this] { m_model.announceValues(); }),
      m_figures(jobs,
                [this] {
                    m_grid->horizontalHeader()->viewport()->update();
                    m_countAll->setVisible(m_figures.lacksRows());
                }),
      m_model(m_thumbnails, m_figures), m_grid(new CellGrid(m_model)),
      m_pane(new RowPane(jobs, [this](const CellRect& cell) { m_grid->goTo(cell.row, cell.column); })),
      m_rowNumber(new QLineEdit),
      m_countAll(toolButton(tr("Count All"), tr("Read every row for the figures of the columns in sight"))),
      m_rowToggle(toolButton(tr("Values"), tr("Show all the values of the current row (Ctrl+R)"), true)),
      m_summary(new SelectionSummary(jobs)),
      m_profiles(new ProfilePanel(jobs, [this](const QString& text) { Q_EMIT readout(text); })),
      m_reading(jobs), m_readout(jobs, [this](const QString& text) { Q_EMIT readout(text); }),
      m_caption(new ElidedLabel(QPalette::PlaceholderText)), m_rows(jobs, [this] { showRulers(); }),
      m_columns(jobs, [this] { showRulers(); }) {
    m_caption->setObjectName("tableCaption");
    m_grid->setObjectName("table");
    m_grid->setAccessibleName(tr("Values"));
    m_rowNumber->setObjectName("rowNumber");
    m_rowNumber->setAccessibleName(tr("Go to row"));
    m_rowNumber->setPlaceholderText(tr("Go to row"));
    m_rowNumber->setToolTip(tr("The index of a row. A negative one counts from the end (Ctrl+G)"));
    m_rowNumber->setMaximumWidth(fontMetrics().horizontalAdvance("0000000000000"));
    m_countAll->setObjectName("countAll");
    m_rowToggle->setObjectName("rowToggle");
    setFocusProxy(m_grid);

    auto* sides = new QSplitter;
    sides->setChildrenCollapsible(false);
    sides->addWidget(m_grid->withScrollBars());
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
    for (QWidget* tool : std::initializer_list<QWidget*>{m_countAll, m_rowNumber, m_rowToggle}) {
        footer->addWidget(tool);
        tool->hide();
    }
    footer->addWidget(m_profiles->toggle());
    m_pane->hide();
    connectParts();
}

/// The grid refers to the model, which would otherwise go first.
TableView::~TableView() {
    delete m_grid;
}

void TableView::connectParts() {
    m_readSoon.setSingleShot(true);
    connect(&m_readSoon, &QTimer::timeout, this, &TableView::readVisible);
    connect(m_grid, &CellGrid::sightChanged, this, [this] { m_readSoon.start(0); });
    connect(m_grid, &CellGrid::currentCellChanged, this, &TableView::showCurrentCell);
    connect(m_grid, &CellGrid::selectedCellsChanged, this, &View::selectionChanged);
    connect(m_grid, &CellGrid::currentCellOpened, this, [this] {
        const CellRect cell = m_grid->currentCell();
        const CellPreview* value = m_model.valueAt(cell.row, cell.column);
        const ColumnRows place = m_model.placeOf(cell.row, cell.column);
        if (place.column->items() && value && value->kind != CellPreview::Kind::Missing)
            Q_EMIT itemOpened(place.column->name, place.rows[0].start);
    });
    connect(this, &View::selectionChanged, this, &TableView::showSelection);
    connect(m_rowNumber, &QLineEdit::returnPressed, this, &TableView::goToTypedRow);
    connect(m_rowToggle, &QToolButton::toggled, this, &TableView::showRow);
    connect(m_countAll, &QToolButton::clicked, this, [this] { m_figures.countAllRows(); });
}

void TableView::present(const ArrayRef& shown, const SliceState& state) {
    const Array& array = *shown.array;
    const PlaneSpec spec = state.plane();
    const bool isAnother = !shown.continues(m_shown);
    m_reading.cancel();
    m_figures.want({});
    if (shown.array != m_shown.array)
        m_thumbnails.clear();
    m_shown = shown;
    m_prefersIndices = state.prefersIndices();
    const int height = hasPictures(array, spec) ? thumbnailRoom.height() + 5 : fontMetrics().height() + 7;
    if (height != m_grid->verticalHeader()->defaultSectionSize())
        m_grid->verticalHeader()->setDefaultSectionSize(height);
    m_grid->showPlane(shown.array, spec);
    if (isAnother)
        m_grid->resetWidths();
    if (m_model.hasTypedColumns())
        m_grid->widenAll(m_grid->columnHeader().leastTypedWidth());
    m_rowNumber->setVisible(m_mode == Mode::Standalone && spec.allCells().rows > 1 &&
                            !columnAt(array, spec, spec.rowAxis, 0));
    m_rowToggle->setVisible(m_mode == Mode::Standalone && (array.dtype == DType::String || array.items()));
    m_countAll->hide();
    readVisible();
    showCurrentCell();
    showSelection();
}

void TableView::markCell(const CellRect& cell) {
    m_grid->goTo(cell.row, cell.column, QAbstractItemView::PositionAtCenter);
}

void TableView::askForRow() {
    if (m_rowNumber->isHidden())
        return;
    m_rowNumber->setFocus();
    m_rowNumber->selectAll();
}

void TableView::goToTypedRow() {
    const PlaneSpec& spec = m_model.spec();
    if (!m_shown.array || spec.rowAxis == noAxis)
        return;
    bool isNumber = false;
    int64_t index = m_rowNumber->text().remove(u',').remove(u'_').remove(u' ').toLongLong(&isNumber);
    const int64_t length = m_shown.array->shape[spec.rowAxis];
    index += index < 0 ? length : 0;
    const Range rows = spec.along(spec.rowAxis);
    const int64_t row = isNumber && index >= 0 && index < length ? (index - rows.start) / rows.step : -1;
    if (row < 0 || row >= rows.count || rows.at(row) != index) {
        const QString fault = tr("There is no such row: they run from %1 to %2%3.")
                                  .arg(rows.start)
                                  .arg(rows.at(rows.count - 1))
                                  .arg(std::abs(rows.step) > 1 ? tr(", in steps of %1").arg(rows.step) : "");
        QToolTip::showText(m_rowNumber->mapToGlobal(QPoint()), fault, m_rowNumber);
        Q_EMIT readout(fault);
        return;
    }
    const CellRect& current = m_grid->currentCell();
    markCell({row, current.isEmpty() ? m_grid->inSight().column : current.column, 1, 1});
    m_grid->setFocus();
}

QToolButton* TableView::profileToggle() const {
    return m_profiles->toggle();
}

void TableView::clear() {
    m_shown = {};
    m_reading.cancel();
    m_figures.want({});
    m_thumbnails.clear();
    m_rows.clear();
    m_columns.clear();
    m_grid->showPlane(nullptr, {});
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
    parts.removeAll(QString());
    m_caption->setText(parts.join(" · "));
    m_caption->setVisible(!parts.isEmpty());
}

void TableView::readVisible() {
    if (!m_shown.array)
        return;
    const PlaneSpec& spec = m_model.spec();
    const CellRect seen = m_grid->inSight();
    m_rows.request(m_shown.array, spec.rowAxis, spec.along(spec.rowAxis), {seen.row, 1, seen.rows},
                   m_prefersIndices);
    m_columns.request(m_shown.array, spec.columnAxis, spec.along(spec.columnAxis),
                      {seen.column, 1, seen.columns}, m_prefersIndices);
    showRulers();
    if (covers(m_model.held(), seen)) {
        m_reading.cancel();
        return loadExtras();
    }
    if (m_reading.isRunning() && covers(m_beingRead, seen))
        return;
    const auto around = [](int64_t first, int64_t count, int64_t margin, int64_t all) {
        const int64_t start = std::max<int64_t>(0, first - margin);
        return std::pair(start, std::min(all, first + count + margin) - start);
    };
    // Each column of a table is a read of its own.
    const auto marginOf = [&](int axis, int64_t usual) {
        return columnAt(*m_shown.array, spec, axis, 0) ? 2 : usual;
    };
    const auto [row, rows] = around(seen.row, seen.rows, marginOf(spec.rowAxis, 50), spec.allCells().rows);
    const auto [column, columns] =
        around(seen.column, seen.columns, marginOf(spec.columnAxis, 10), spec.allCells().columns);
    m_beingRead = {row, column, rows, columns};
    m_reading.start(
        {Priority::OnScreen, tr("Reading")},
        [array = m_shown.array, box = spec.boxOf(m_beingRead)](Job& job) {
            return previewCells(*array, box, {}, job);
        },
        [this, cells = m_beingRead](Result<std::vector<CellPreview>> values) {
            if (!values) {
                Q_EMIT failed(values.error());
                return;
            }
            m_model.setValues(cells, std::move(*values));
            widenColumns(cells);
            readVisible();
        });
}

void TableView::loadExtras() {
    const CellRect seen = m_grid->inSight();
    const CellRect& held = m_model.held();
    std::vector<PictureRef> pictures;
    for (int64_t row = seen.row; row < seen.row + seen.rows; ++row) {
        for (int64_t column = seen.column; column < seen.column + seen.columns; ++column) {
            if (const std::optional<PictureRef> picture = m_model.pictureAt(row, column))
                pictures.push_back(*picture);
        }
    }
    m_thumbnails.want(pictures, devicePixelRatioF());

    std::vector<FigureLoader::Request> requests;
    const Array& array = *m_shown.array;
    const int rowAxis = m_model.spec().rowAxis;
    for (int64_t at = seen.column; at < seen.column + seen.columns && m_model.hasTypedColumns(); ++at) {
        const ColumnRows subject = m_model.typedColumnAt(at);
        const int64_t width = array.table() ? array.shape.back() : 1;
        FigureLoader::Request request{subject, RowSample{{subject.rows}}};
        if (!m_shown.location.scheme().empty() || isRemote(*subject.column) ||
            !subject.column->readWarning.empty()) {
            // Only the rows that have been fetched for the screen.
            request.sample.parts[0][rowAxis] = subject.rows[rowAxis].part(held.row, held.rows);
        } else if (!subject.column->problem()) {
            request.sample = quickSample(*subject.column, subject.rows, width);
            request.isQuick = subject.count() <= 2'000'000 / width && !subject.column->pictures();
        }
        requests.push_back(std::move(request));
    }
    m_figures.want(std::move(requests));
    m_countAll->setVisible(m_figures.lacksRows());
}

/// A number cut short would read as another number.
void TableView::widenColumns(const CellRect& cells) {
    using Kind = CellPreview::Kind;
    const PlaneSpec& spec = m_model.spec();
    const QFontMetrics metrics = m_grid->fontMetrics();
    const int digit = metrics.horizontalAdvance(u'0');
    // Each field has a width of its own, while plain values share one.
    const bool areFields = columnAt(*m_shown.array, spec, spec.columnAxis, 0) != nullptr;
    const int widestText = spec.allCells().columns > 1 ? 34 * digit : 80 * digit;
    for (int64_t column = cells.column; column < cells.column + cells.columns; ++column) {
        int width = m_grid->columnHeader().widthFor(column);
        size_t longest = 0;
        for (int64_t row = cells.row; row < cells.row + cells.rows; ++row) {
            const CellPreview& value = *m_model.valueAt(row, column);
            const bool isNumber = value.kind <= Kind::Masked;
            // Measuring is slow, and a text that is much shorter than another is no wider.
            if (isNumber ? value.text.size() <= longest : value.text.size() < longest * 3 / 4)
                continue;
            longest = std::max(longest, value.text.size());
            const int text =
                isNumber
                    ? digit * static_cast<int>(value.text.size() + 1)
                    : std::min(widestText, metrics.horizontalAdvance(textOfCell(value, nullptr).left(120)));
            const int picture = thumbnailRoom.width() + std::clamp(text, 14 * digit, 20 * digit);
            width = std::max(width, (value.kind == Kind::Picture ? picture : text) + 12);
        }
        if (areFields)
            m_grid->widen(column, width);
        else
            m_grid->widenAll(width);
    }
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

std::optional<CellRect> TableView::selection() const {
    const CellRect& cells = m_grid->selectedCells();
    return cells.isEmpty() ? std::nullopt : std::optional(cells);
}

} // namespace tg::ui
