#include "ui/views/table/cell_sheet.h"

#include "core/engine/region.h"
#include "ui/views/table/cell_grid.h"
#include "ui/views/table/column_header.h"
#include "ui/widgets/cell_text.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/menus/context_menu.h"

#include <QBoxLayout>
#include <QLineEdit>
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

CellSheet::CellSheet(JobRunner& jobs)
    : m_runtime(jobs.runtime()), m_thumbnails(jobs, thumbnailRoom, [this] { m_model.announceValues(); }),
      m_figures(jobs,
                [this] {
                    m_grid->horizontalHeader()->viewport()->update();
                    m_countAll->setVisible(m_figures.lacksRows());
                }),
      m_model(m_thumbnails, m_figures, m_runtime), m_grid(new CellGrid(m_model)), m_rowNumber(new QLineEdit),
      m_countAll(toolButton(tr("Count All"), tr("Read every row for the figures of the columns in sight"))),
      m_reading(jobs) {
    m_grid->setObjectName("table");
    m_rowNumber->setObjectName("rowNumber");
    m_rowNumber->setAccessibleName(tr("Go to row"));
    m_rowNumber->setPlaceholderText(tr("Go to row"));
    m_rowNumber->setToolTip(tr("The index of a row. A negative one counts from the end (Ctrl+G)"));
    m_rowNumber->setMaximumWidth(fontMetrics().horizontalAdvance("0000000000000"));
    m_rowNumber->hide();
    m_countAll->setObjectName("countAll");
    m_countAll->hide();
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(m_grid->withScrollBars());
    connectParts();
    ContextMenu::offerForRows(*m_grid, [this, &jobs](ContextMenu& menu, const QModelIndex& cell) {
        fillCellMenu(menu, jobs,
                     {m_model.window().row + cell.row(), m_model.window().column + cell.column(), 1, 1});
    });
    ContextMenu::offer(*m_grid->horizontalHeader(), [this](ContextMenu& menu) { fillHeaderMenu(menu); });
}

/// The grid refers to the model, which would otherwise go first.
CellSheet::~CellSheet() {
    delete m_grid;
}

void CellSheet::connectParts() {
    m_readSoon.setSingleShot(true);
    connect(&m_readSoon, &QTimer::timeout, this, &CellSheet::readVisible);
    connect(m_grid, &CellGrid::sightChanged, this, [this] { m_readSoon.start(0); });
    connect(m_grid, &CellGrid::currentCellOpened, this, &CellSheet::openCurrentCell);
    connect(m_rowNumber, &QLineEdit::returnPressed, this, [this] {
        bool isNumber = false;
        const int64_t index =
            m_rowNumber->text().remove(u',').remove(u'_').remove(u' ').toLongLong(&isNumber);
        Q_EMIT rowTyped(isNumber ? std::optional(index) : std::nullopt);
    });
    connect(m_countAll, &QToolButton::clicked, this, [this] { m_figures.countAllRows(); });
}

bool CellSheet::holdsItem(const CellRect& cell) const {
    const CellPreview* value = m_model.valueAt(cell.row, cell.column);
    return value && value->kind != CellPreview::Kind::Missing &&
           m_model.placeOf(cell.row, cell.column).column->items();
}

void CellSheet::openCurrentCell() {
    const CellRect cell = m_grid->currentCell();
    if (cell.isEmpty())
        return;
    const ColumnRows place = m_model.placeOf(cell.row, cell.column);
    if (holdsItem(cell))
        Q_EMIT itemOpened(place.column, place.rows[0].start);
    else if (!place.column->items())
        Q_EMIT rowOpened();
}

void CellSheet::fillCellMenu(ContextMenu& menu, JobRunner& jobs, CellRect cell) {
    m_grid->pointAt(cell.row, cell.column);
    if (holdsItem(cell))
        menu.addAction(tr("Open as Array"), this, &CellSheet::openCurrentCell);
    PlaneSpec plane = m_model.spec();
    if (const RowOrder& order = m_model.listing().order; order.listed()) {
        plane.box[0] = Range::all(m_shown.array->shape[0]);
        cell.row = order.indexAt(cell.row);
    }
    menu.addCopy(tr("Copy Value"), jobs, m_shown.array, plane, cell)->setObjectName("copyValue");
    if (!m_model.listsSamples())
        return;
    const CellRect& cells = m_grid->selectedCells();
    if (cells.rows * cells.columns == 1)
        menu.addCopy(tr("Copy Row"), jobs, m_shown.array, plane, {cell.row, 0, 1, plane.allCells().columns});
    else
        menu.addAction(tr("Copy Selected Values"), menu.command("copyCells"), &QAction::trigger);
}

void CellSheet::fillHeaderMenu(ContextMenu& menu) {
    menu.finish();
    const int section = m_grid->horizontalHeader()->logicalIndexAt(menu.point().value_or(QPoint(-1, -1)));
    if (section < 0 || !m_shown.array)
        return;
    const int64_t column = m_model.window().column + section;
    Q_EMIT headerMenuOpening(&menu, column);
    menu.addCopy(tr("Copy Column Name"), m_model.heading(Qt::Horizontal, column));
}

void CellSheet::showPlane(const ArrayRef& shown, const PlaneSpec& spec, Keeps keeps, RowListing listing) {
    const bool keepsValues = keeps == Keeps::ValuesUntilRead;
    m_areValuesOld = keepsValues && (m_areValuesOld || shown.array != m_shown.array ||
                                     listing.pixels != m_model.listing().pixels);
    // Otherwise most columns are the same, and their reading and counting may go on.
    if (!keepsValues) {
        m_reading.cancel();
        m_figures.want({});
        m_countAll->hide();
    }
    if (keeps < Keeps::Thumbnails)
        m_thumbnails.clear();
    m_shown = shown;
    const int height = listing.pixels || hasPictures(*shown.array, spec) ? thumbnailRoom.height() + 5
                                                                         : fontMetrics().height() + 7;
    if (height != m_grid->verticalHeader()->defaultSectionSize())
        m_grid->verticalHeader()->setDefaultSectionSize(height);
    m_grid->showPlane(shown.array, spec, std::move(listing), keepsValues);
    if (keeps == Keeps::Nothing)
        m_grid->resetWidths();
    if (m_model.hasTypedColumns())
        m_grid->widenAll(m_grid->columnHeader().leastTypedWidth());
    readVisible();
}

void CellSheet::clear() {
    m_shown = {};
    m_reading.cancel();
    m_figures.want({});
    m_thumbnails.clear();
    m_countAll->hide();
    m_grid->showPlane(nullptr, {}, {}, false);
}

void CellSheet::setPainter(ThumbnailCache::Painter painter) {
    m_thumbnails.setPainter(std::move(painter));
    m_model.announceValues();
    loadThumbnails();
}

void CellSheet::askForRow() {
    if (m_rowNumber->isHidden())
        return;
    m_rowNumber->setFocus();
    m_rowNumber->selectAll();
}

void CellSheet::goToRow(int64_t row) {
    const CellRect& current = m_grid->currentCell();
    m_grid->goTo(row, current.isEmpty() ? m_grid->inSight().column : current.column,
                 QAbstractItemView::PositionAtCenter);
    m_grid->setFocus();
}

void CellSheet::refuseRow(const QString& reason) {
    QToolTip::showText(m_rowNumber->mapToGlobal(QPoint()), reason, m_rowNumber);
    Q_EMIT readout(reason);
}

void CellSheet::readVisible() {
    if (!m_shown.array)
        return;
    Q_EMIT sightChanged();
    const PlaneSpec& spec = m_model.spec();
    const CellRect seen = m_grid->inSight();
    if (spec.allCells().isEmpty())
        return;
    if (!m_areValuesOld && covers(m_model.held(), seen)) {
        m_reading.cancel();
        loadThumbnails();
        return loadFigures();
    }
    if (m_reading.isRunning() && covers(m_beingRead, seen))
        return;
    const auto around = [](int64_t first, int64_t count, int64_t margin, int64_t all) {
        const int64_t start = std::max<int64_t>(0, first - margin);
        return std::pair(start, std::min(all, first + count + margin) - start);
    };
    // Each column of a table is a read of its own, and so may each of its listed rows be.
    const bool isListed = m_model.listing().order.listed().has_value();
    const auto marginOf = [&](int axis, int64_t usual) {
        return columnAt(*m_shown.array, spec, axis, 0) ? 2 : isListed ? 4 : usual;
    };
    const auto [row, rows] = around(seen.row, seen.rows, marginOf(spec.rowAxis, 50), spec.allCells().rows);
    const auto [column, columns] =
        around(seen.column, seen.columns, marginOf(spec.columnAxis, 10), spec.allCells().columns);
    m_beingRead = {row, column, rows, columns};
    m_readFrom = m_shown.array;
    if (isListed)
        return readListed(m_beingRead);
    m_reading.start(
        {Priority::OnScreen, tr("Reading")},
        [array = m_shown.array, box = spec.boxOf(m_beingRead)](Job& job) {
            return previewCells(*array, box, {}, job);
        },
        [this](Result<std::vector<CellPreview>> values) { takeValues(std::move(values)); });
}

/// A screen of scattered rows may take more chunks than the cache holds, so none is read twice.
void CellSheet::readListed(const CellRect& cells) {
    std::vector<CellPreview> known(cells.rows * cells.columns);
    SampleList places;
    SampleList indices;
    for (int64_t row = 0; row < cells.rows; ++row) {
        if (m_areValuesOld || !covers(m_model.held(), {cells.row + row, cells.column, 1, cells.columns})) {
            places.push_back(row);
            indices.push_back(m_model.listing().order.indexAt(cells.row + row));
            continue;
        }
        for (int64_t column = 0; column < cells.columns; ++column)
            known[row * cells.columns + column] = *m_model.valueAt(cells.row + row, cells.column + column);
    }
    const auto read = [table = m_shown.array, cells, known = std::move(known), places, indices](Job& job) {
        std::vector<CellPreview> all = known;
        std::vector<CellPreview> fresh = previewRows(*table, indices, {cells.column, 1, cells.columns}, job);
        for (int64_t i = 0; i < std::ssize(fresh); ++i)
            all[places[i / cells.columns] * cells.columns + i % cells.columns] = std::move(fresh[i]);
        return all;
    };
    m_reading.start({Priority::OnScreen, tr("Reading")}, read,
                    [this](Result<std::vector<CellPreview>> values) { takeValues(std::move(values)); });
}

void CellSheet::takeValues(Result<std::vector<CellPreview>> values) {
    if (!values) {
        Q_EMIT failed(values.error());
        return;
    }
    m_areValuesOld = m_readFrom.lock() != m_shown.array;
    m_model.setValues(m_beingRead, std::move(*values));
    widenColumns(m_beingRead);
    readVisible();
}

void CellSheet::loadThumbnails() {
    const CellRect seen = m_grid->inSight();
    std::vector<PictureRef> pictures;
    for (int64_t row = seen.row; row < seen.row + seen.rows; ++row) {
        for (int64_t column = seen.column; column < seen.column + seen.columns; ++column) {
            if (const std::optional<PictureRef> picture = m_model.pictureAt(row, column))
                pictures.push_back(*picture);
        }
    }
    m_thumbnails.want(pictures, devicePixelRatioF());
}

void CellSheet::loadFigures() {
    const CellRect seen = m_grid->inSight();
    const CellRect& held = m_model.held();
    const Array& array = *m_shown.array;
    const RowOrder& order = m_model.listing().order;
    const int rowAxis = m_model.spec().rowAxis;
    std::vector<FigureLoader::Request> requests;
    for (int64_t at = seen.column; at < seen.column + seen.columns && m_model.hasTypedColumns(); ++at) {
        const ColumnRows subject = m_model.typedColumnAt(at);
        const ArrayPtr stored = m_model.placeOf(seen.row, at).column;
        const int64_t width = array.table() ? array.shape.back() : 1;
        const bool isCostly =
            !m_shown.location.scheme().empty() || isRemote(*stored) || !stored->readWarning.empty();
        FigureLoader::Request request{subject, RowSample{{subject.rows}}};
        // Of such a one, only the rows that have been fetched for the screen.
        if (isCostly && order.listed() && !stored->problem()) {
            request.part = gatheredSamples(stored, SharedSamples(order.indicesAt(held.row, held.rows)),
                                           m_runtime, {.checksums = Checksums::OnlyIfQuick});
            request.sample.parts[0][rowAxis] = Range::all(held.rows);
        } else if (isCostly) {
            request.sample.parts[0][rowAxis] = subject.rows[rowAxis].part(held.row, held.rows);
        } else if (!stored->problem()) {
            request.sample = quickSample(*subject.column, subject.rows, width);
            // A few listed rows may lie in all the chunks.
            const int64_t rows = order.listed() ? array.shape[0] : subject.count();
            request.isQuick = rows <= 2'000'000 / width && !stored->pictures();
        }
        requests.push_back(std::move(request));
    }
    m_figures.want(std::move(requests));
    m_countAll->setVisible(m_figures.lacksRows());
}

/// A number cut short would read as another number.
void CellSheet::widenColumns(const CellRect& cells) {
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
            const int picture = thumbnailRoom.width() +
                                (m_model.holdsPixels(column) ? 0 : std::clamp(text, 14 * digit, 20 * digit));
            width = std::max(width, (value.kind == Kind::Picture ? picture : text) + 12);
        }
        if (areFields)
            m_grid->widen(column, width);
        else
            m_grid->widenAll(width);
    }
}

} // namespace tg::ui
