#include "ui/views/table/cell_grid.h"

#include "ui/views/table/column_header.h"
#include "ui/views/table/long_scroll_bar.h"

#include <QApplication>
#include <QGridLayout>
#include <QMouseEvent>
#include <QPainter>
#include <QScopedValueRollback>
#include <QStyledItemDelegate>

namespace tg::ui {
namespace {

constexpr int narrowestColumn = 48;

/// It has the width that it is given, where Qt would measure every section.
class RowHeader : public QHeaderView {
public:
    RowHeader() : QHeaderView(Qt::Vertical) {
        setSectionsClickable(true);
        setSectionResizeMode(Fixed);
    }
    QSize sizeHint() const override { return {minimumWidth(), 0}; }
};

QPixmap pixmapOf(const QImage& image, bool isFaded) {
    if (!isFaded)
        return QPixmap::fromImage(image);
    QPixmap faded(image.size());
    faded.setDevicePixelRatio(image.devicePixelRatio());
    faded.fill(Qt::transparent);
    QPainter painter(&faded);
    painter.setOpacity(0.3);
    painter.drawImage(0, 0, image);
    painter.end();
    return faded;
}

class CellDelegate : public QStyledItemDelegate {
public:
    CellDelegate(const CellModel& model, CellGrid& grid)
        : QStyledItemDelegate(&grid), m_model(model), m_grid(grid) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        QStyleOptionViewItem marked = option;
        const bool isSelected = m_model.marksAt(m_model.window().row + index.row()).isSelected;
        // What looks selected is what would be copied, so the rest of a selected row is only tinted.
        if (isSelected && m_grid.selectedCells().isEmpty()) {
            marked.state |= QStyle::State_Selected;
        } else if (isSelected) {
            QColor tint = option.palette.color(QPalette::Highlight);
            tint.setAlpha(60);
            painter->fillRect(option.rect, tint);
        }
        QStyledItemDelegate::paint(painter, marked, index);
    }

protected:
    void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override {
        QStyledItemDelegate::initStyleOption(option, index);
        const int64_t row = m_model.window().row + index.row();
        const int64_t column = m_model.window().column + index.column();
        int room = option->rect.width() - 8;
        if (!option->icon.isNull()) {
            const QPixmap picture =
                pixmapOf(m_model.thumbnailAt(row, column)->image, m_model.marksAt(row).isExcluded);
            option->icon = QIcon(picture);
            option->icon.addPixmap(picture, QIcon::Selected); // Qt would tint it.
            room -= option->decorationSize.width() + 6;
        }
        if (!option->icon.isNull() && m_model.holdsPixels(column))
            option->text.clear(); // The header has their size.
        else if (const CellPreview* value = m_model.valueAt(row, column))
            option->text =
                elidedTextOfCell(*value, m_model.thumbnailAt(row, column), option->fontMetrics, room);
    }

private:
    const CellModel& m_model;
    const CellGrid& m_grid;
};

/// The first position and the length, from one position to another.
std::pair<int64_t, int64_t> spanOf(int64_t from, int64_t to) {
    return {std::min(from, to), std::abs(to - from) + 1};
}

} // namespace

CellGrid::CellGrid(CellModel& model)
    : m_model(model), m_header(new ColumnHeader(model)),
      m_rowBar(new LongScrollBar(Qt::Vertical, [this](int64_t row) { scrollToFirst(Qt::Vertical, row); })),
      m_columnBar(new LongScrollBar(Qt::Horizontal,
                                    [this](int64_t column) { scrollToFirst(Qt::Horizontal, column); })) {
    setHorizontalHeader(m_header);
    setVerticalHeader(new RowHeader);
    setModel(&model);
    setItemDelegate(new CellDelegate(model, *this));
    setSelectionMode(ContiguousSelection);
    setAlternatingRowColors(true);
    setTabKeyNavigation(false);
    setWordWrap(false);
    setAutoScroll(false);
    // Qt's own bars run over the window. They stay at work, out of sight.
    setVerticalScrollMode(ScrollPerItem);
    setHorizontalScrollMode(ScrollPerItem);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_rowBar->setObjectName("rowBar");
    m_rowBar->setAccessibleName(tr("Rows"));
    m_columnBar->setObjectName("columnBar");
    m_columnBar->setAccessibleName(tr("Columns"));
    m_header->setMinimumSectionSize(narrowestColumn);
    connectHeaders();
    connect(m_header, &QHeaderView::sectionResized, this, [this](int section, int, int pixels) {
        if (m_isAdjusting)
            return;
        m_widths[m_model.window().column + section] = {pixels, true};
        m_keepsCurrentInSight = false;
    });
    for (const QScrollBar* bar : {verticalScrollBar(), horizontalScrollBar()})
        connect(bar, &QScrollBar::valueChanged, this, &CellGrid::followScroll);
    m_dragScroll.setInterval(30);
    connect(&m_dragScroll, &QTimer::timeout, this, [this] {
        const QPoint point = m_dragPoint.value_or(QPoint());
        // The further out the pointer is, the faster it goes.
        const auto beyond = [](int at, int extent) {
            return at < 0 ? at - 8 : at >= extent ? at - extent + 8 : 0;
        };
        scrollToFirst(Qt::Vertical, firstInSight(Qt::Vertical) + beyond(point.y(), viewport()->height()) / 8);
        scrollToFirst(Qt::Horizontal, firstInSight(Qt::Horizontal) +
                                          std::clamp(beyond(point.x(), viewport()->width()), -1, 1));
        dragTo(point);
    });
}

void CellGrid::connectHeaders() {
    // Above samples, a plain click sorts, and one with Ctrl or Shift selects the column.
    const auto sorts = [this](const QHeaderView* header) {
        return header == m_header && m_model.listsSamples() &&
               !QApplication::keyboardModifiers().testAnyFlags(Qt::ShiftModifier | Qt::ControlModifier);
    };
    for (QHeaderView* header : {horizontalHeader(), verticalHeader()}) {
        // To embolden a header, Qt would ask about every cell of each selected row and column.
        header->setHighlightSections(false);
        disconnect(header, &QHeaderView::sectionPressed, this, nullptr);
        disconnect(header, &QHeaderView::sectionEntered, this, nullptr);
        connect(header, &QHeaderView::sectionPressed, this, [this, header, sorts](int section) {
            const Qt::KeyboardModifiers modifiers = QApplication::keyboardModifiers();
            if (section < 0 || sorts(header))
                return;
            beginGesture(m_model.window().row + section, header == m_header ? Qt::NoModifier : modifiers);
            selectSection(header->orientation(), section, modifiers.testFlag(Qt::ShiftModifier));
        });
        connect(header, &QHeaderView::sectionEntered, this, [this, header, sorts](int section) {
            if (!sorts(header))
                selectSection(header->orientation(), section, true);
        });
    }
    // Qt does not count the second of two quick clicks as one.
    for (const auto click : {&QHeaderView::sectionClicked, &QHeaderView::sectionDoubleClicked}) {
        connect(m_header, click, this, [this, sorts](int section) {
            if (section >= 0 && sorts(m_header))
                Q_EMIT headingClicked(m_model.window().column + section);
        });
    }
}

QWidget* CellGrid::withScrollBars() {
    auto* whole = new QWidget;
    auto* layout = new QGridLayout(whole);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(this, 0, 0);
    layout->addWidget(m_rowBar, 0, 1);
    layout->addWidget(m_columnBar, 1, 0);
    return whole;
}

void CellGrid::showPlane(const ArrayPtr& array, const PlaneSpec& spec, RowListing listing, bool keepsValues) {
    bool isSameGrid = false;
    {
        const QScopedValueRollback adjusting(m_isAdjusting, true);
        isSameGrid = m_model.setPlane(array, spec, std::move(listing), keepsValues);
        if (!isSameGrid) {
            verticalScrollBar()->setValue(0);
            horizontalScrollBar()->setValue(0);
        }
    }
    if (!isSameGrid) {
        const Range columns = spec.along(spec.columnAxis);
        const std::array<int64_t, 3> measured{spec.columnAxis, columns.start, columns.step};
        if (array && std::exchange(m_measured, measured) != measured)
            m_widths.clear();
        m_anchor = {};
        m_keepsCurrentInSight = false;
        setCells({}, {});
        widenAll(0);
    }
    updateGeometries();
}

int64_t CellGrid::firstInSight(Qt::Orientation orientation) const {
    return orientation == Qt::Vertical ? m_model.window().row + verticalScrollBar()->value()
                                       : m_model.window().column + horizontalScrollBar()->value();
}

CellRect CellGrid::inSight() const {
    const auto along = [](const QHeaderView& header, int pixels) {
        const int first = std::max(0, header.logicalIndexAt(0));
        const int last = header.logicalIndexAt(std::max(0, pixels - 1));
        return std::pair(first, (last < 0 ? header.count() : last + 1) - first);
    };
    const auto [row, rows] = along(*verticalHeader(), viewport()->height());
    const auto [column, columns] = along(*m_header, viewport()->width());
    return {m_model.window().row + row, m_model.window().column + column, rows, columns};
}

void CellGrid::scrollToFirst(Qt::Orientation orientation, int64_t first) {
    const bool isRow = orientation == Qt::Vertical;
    const CellRect all = m_model.spec().allCells();
    const CellRect window = m_model.window();
    const int64_t length = isRow ? window.rows : window.columns;
    int64_t start = isRow ? window.row : window.column;
    QScrollBar& bar = isRow ? *verticalScrollBar() : *horizontalScrollBar();
    // How many columns fit at the end is known only once the window is there.
    const bool isEnd = first > 0 && first >= (isRow ? all.rows : all.columns) - length + bar.maximum();
    // What is in sight keeps clear of the window's ends, so that Qt can always scroll on.
    if (first < start + length / 8 || first > start + length / 2)
        start =
            std::clamp<int64_t>((first - length / 4) / 2 * 2, 0, (isRow ? all.rows : all.columns) - length);
    {
        const QScopedValueRollback adjusting(m_isAdjusting, true);
        if (start != (isRow ? window.row : window.column)) {
            m_model.moveWindow(isRow ? start : window.row, isRow ? window.column : start);
            if (!isRow)
                widenAll(0);
            showCells();
        }
        bar.setValue(isEnd ? bar.maximum() : static_cast<int>(std::clamp<int64_t>(first - start, 0, length)));
    }
    m_keepsCurrentInSight = false;
    showBars();
}

void CellGrid::followScroll() {
    if (m_isAdjusting)
        return;
    for (const Qt::Orientation orientation : {Qt::Vertical, Qt::Horizontal})
        scrollToFirst(orientation, firstInSight(orientation));
}

void CellGrid::showBars() {
    const CellRect window = m_model.window();
    const CellRect all = window.isEmpty() ? window : m_model.spec().allCells();
    m_rowBar->setPosition(firstInSight(Qt::Vertical), all.rows - window.rows + verticalScrollBar()->maximum(),
                          verticalScrollBar()->pageStep());
    m_columnBar->setPosition(firstInSight(Qt::Horizontal),
                             all.columns - window.columns + horizontalScrollBar()->maximum(),
                             horizontalScrollBar()->pageStep());
    Q_EMIT sightChanged();
}

void CellGrid::updateGeometries() {
    {
        const QScopedValueRollback adjusting(m_isAdjusting, true);
        QTableView::updateGeometries();
    }
    // Qt keeps the offset in pixels, though the sections before it may have grown.
    for (const auto& [header, bar] : {std::pair(horizontalHeader(), horizontalScrollBar()),
                                      std::pair(verticalHeader(), verticalScrollBar())}) {
        const int offset = header->offset();
        if (bar->value() > 0 && bar->value() == bar->maximum())
            header->setOffsetToLastSection();
        else
            header->setOffsetToSectionPosition(bar->value());
        if (header->offset() != offset)
            viewport()->update();
    }
    if (parentWidget()) // Before that, showing a bar would make a window of it.
        showBars();
}

void CellGrid::resetWidths() {
    m_widths.clear();
    applyWidths([this] { m_header->setDefaultSectionSize(narrowestColumn); });
}

void CellGrid::widen(int64_t column, int width) {
    Width& known = m_widths[column];
    if (known.isChosen || width <= std::max(known.pixels, m_header->defaultSectionSize()))
        return;
    known.pixels = width;
    if (const int64_t section = column - m_model.window().column; section >= 0 && section < m_header->count())
        applyWidths([&] { m_header->resizeSection(static_cast<int>(section), width); });
}

void CellGrid::widenAll(int width) {
    if (width > 0 && width <= m_header->defaultSectionSize())
        return;
    applyWidths([&] {
        const int usual = std::max(width, m_header->defaultSectionSize());
        m_header->setDefaultSectionSize(usual); // Which resizes them all.
        const CellRect& window = m_model.window();
        for (const auto& [column, known] : std::ranges::subrange(
                 m_widths.lower_bound(window.column), m_widths.lower_bound(window.column + window.columns)))
            m_header->resizeSection(static_cast<int>(column - window.column),
                                    known.isChosen ? known.pixels : std::max(usual, known.pixels));
    });
}

void CellGrid::applyWidths(const std::function<void()>& resize) {
    QScrollBar& bar = *horizontalScrollBar();
    const bool wasAtEnd = bar.value() > 0 && bar.value() == bar.maximum();
    const bool wasAdjusting = m_isAdjusting;
    {
        const QScopedValueRollback adjusting(m_isAdjusting, true);
        resize();
        updateGeometries();
    }
    if (wasAdjusting)
        return;
    if (m_keepsCurrentInSight)
        reveal(EnsureVisible);
    else if (wasAtEnd)
        bar.setValue(bar.maximum());
}

void CellGrid::reveal(ScrollHint hint) {
    if (m_current.isEmpty())
        return;
    const CellRect seen = inSight();
    if (std::abs(m_current.row - seen.row) > CellModel::mostRows / 16)
        scrollToFirst(Qt::Vertical, m_current.row - (m_current.row > seen.row ? seen.rows : 0));
    if (std::abs(m_current.column - seen.column) > std::max(seen.columns, CellModel::mostColumns / 16))
        scrollToFirst(Qt::Horizontal, m_current.column - (m_current.column > seen.column ? seen.columns : 0));
    {
        const QScopedValueRollback adjusting(m_isAdjusting, true);
        const int column = horizontalScrollBar()->value();
        scrollTo(currentIndex(), hint);
        if (hint != EnsureVisible) { // Only the row is worth centring.
            horizontalScrollBar()->setValue(column);
            scrollTo(currentIndex());
        }
    }
    followScroll();
    m_keepsCurrentInSight = true;
}

void CellGrid::goTo(int64_t row, int64_t column, ScrollHint hint) {
    beginGesture(row, {});
    moveTo(row, column, false);
    reveal(hint);
}

void CellGrid::placeCells(const CellRect& current, const CellRect& selection) {
    if (selection.isEmpty() || m_anchor.isEmpty())
        m_anchor = selection.isEmpty() ? current : CellRect{selection.row, selection.column, 1, 1};
    setCells(current, selection);
}

void CellGrid::scrollToCorner(int64_t row, int64_t column) {
    scrollToFirst(Qt::Vertical, row);
    scrollToFirst(Qt::Horizontal, column);
}

void CellGrid::revealRow() {
    const CellRect seen = inSight();
    reveal(m_current.row >= seen.row - 1 && m_current.row <= seen.row + seen.rows ? EnsureVisible
                                                                                  : PositionAtCenter);
}

void CellGrid::beginGesture(int64_t row, Qt::KeyboardModifiers modifiers) {
    m_chosen.reset();
    m_isAmending = m_model.listsSamples() && modifiers.testFlag(Qt::ControlModifier);
    if (m_isAmending)
        Q_EMIT amendingBegan(!modifiers.testFlag(Qt::ShiftModifier) && m_model.marksAt(row).isSelected);
}

void CellGrid::choose(const CellRect& current, const CellRect& cells) {
    setCells(current, m_isAmending ? CellRect{} : cells);
    if (std::exchange(m_chosen, cells) != cells)
        Q_EMIT rowsChosen(cells.row, cells.rows, m_isAmending);
}

void CellGrid::moveTo(int64_t row, int64_t column, bool extends) {
    if (m_model.window().isEmpty())
        return;
    const CellRect all = m_model.spec().allCells();
    const CellRect cell{std::clamp<int64_t>(row, 0, all.rows - 1),
                        std::clamp<int64_t>(column, 0, all.columns - 1), 1, 1};
    if (!extends || m_anchor.isEmpty())
        m_anchor = cell;
    const auto [top, rows] = spanOf(m_anchor.row, cell.row);
    const auto [left, columns] = spanOf(m_anchor.column, cell.column);
    choose(cell, {top, left, rows, columns});
}

void CellGrid::selectSection(Qt::Orientation orientation, int section, bool extends) {
    const CellRect seen = inSight();
    const CellRect& window = m_model.window();
    const bool isRow = orientation == Qt::Vertical;
    // A click beyond a header's last section comes as -1.
    if (section < 0 || section >= (isRow ? window.rows : window.columns) || window.isEmpty())
        return;
    const CellRect cell{isRow ? window.row + section : seen.row,
                        isRow ? seen.column : window.column + section, 1, 1};
    if (!extends || m_anchor.isEmpty())
        m_anchor = cell;
    CellRect cells = m_model.spec().allCells();
    if (isRow)
        std::tie(cells.row, cells.rows) = spanOf(m_anchor.row, cell.row);
    else
        std::tie(cells.column, cells.columns) = spanOf(m_anchor.column, cell.column);
    choose(cell, cells);
}

void CellGrid::selectAll() {
    beginGesture(0, {});
    if (!m_model.window().isEmpty())
        choose(m_current, m_model.spec().allCells());
}

void CellGrid::setCells(const CellRect& current, const CellRect& selection) {
    const bool isAnotherCell = std::exchange(m_current, current) != current;
    const bool areOtherCells = std::exchange(m_selection, selection) != selection;
    showCells();
    if (isAnotherCell)
        Q_EMIT currentCellChanged();
    if (areOtherCells && m_model.listsSamples())
        viewport()->update();
    if (areOtherCells)
        Q_EMIT selectedCellsChanged();
}

/// Gives Qt the part of the selection that lies in the window.
void CellGrid::showCells() {
    const QScopedValueRollback adjusting(m_isAdjusting, true);
    const CellRect& window = m_model.window();
    const auto inWindow = [&](const CellRect& cells) {
        const int64_t top = std::max<int64_t>(0, cells.row - window.row);
        const int64_t left = std::max<int64_t>(0, cells.column - window.column);
        const int64_t bottom = std::min(window.rows, cells.row + cells.rows - window.row) - 1;
        const int64_t right = std::min(window.columns, cells.column + cells.columns - window.column) - 1;
        if (top > bottom || left > right)
            return QItemSelection();
        return QItemSelection(m_model.index(static_cast<int>(top), static_cast<int>(left)),
                              m_model.index(static_cast<int>(bottom), static_cast<int>(right)));
    };
    selectionModel()->setCurrentIndex(inWindow(m_current).indexes().value(0), QItemSelectionModel::NoUpdate);
    selectionModel()->select(inWindow(m_selection), QItemSelectionModel::ClearAndSelect);
}

// These two follow those who work Qt's selection directly, as a screen reader does.
void CellGrid::currentChanged(const QModelIndex& current, const QModelIndex& previous) {
    QTableView::currentChanged(current, previous);
    if (m_isAdjusting || !current.isValid())
        return;
    m_anchor =
        m_current = {m_model.window().row + current.row(), m_model.window().column + current.column(), 1, 1};
    Q_EMIT currentCellChanged();
    Q_EMIT rowVisited();
}

void CellGrid::selectionChanged(const QItemSelection& selected, const QItemSelection& deselected) {
    QTableView::selectionChanged(selected, deselected);
    if (m_isAdjusting)
        return;
    QRect bounds;
    for (const QItemSelectionRange& range : selectionModel()->selection())
        bounds |= QRect(range.left(), range.top(), range.width(), range.height());
    const CellRect& window = m_model.window();
    // A whole row or column of the window means that of the plane.
    m_selection = bounds.isEmpty() ? CellRect{} : m_model.spec().allCells();
    if (!bounds.isEmpty() && bounds.height() < window.rows)
        std::tie(m_selection.row, m_selection.rows) = std::pair(window.row + bounds.top(), bounds.height());
    if (!bounds.isEmpty() && bounds.width() < window.columns)
        std::tie(m_selection.column, m_selection.columns) =
            std::pair(window.column + bounds.left(), bounds.width());
    Q_EMIT selectedCellsChanged();
    Q_EMIT rowsChosen(m_selection.row, m_selection.rows, false);
}

void CellGrid::focusInEvent(QFocusEvent* event) {
    {
        // Qt makes the window's first cell current, if ours lies outside it.
        const QScopedValueRollback adjusting(m_isAdjusting, true);
        QTableView::focusInEvent(event);
    }
    const CellRect seen = inSight();
    const bool needsCell = m_current.isEmpty() && !seen.isEmpty() && event->reason() != Qt::MouseFocusReason;
    if (needsCell)
        m_anchor = {seen.row, seen.column, 1, 1};
    setCells(needsCell ? m_anchor : m_current, m_selection);
}

bool CellGrid::takesSampleKey(const QKeyEvent& event) {
    if (!m_model.listsSamples() || m_model.window().isEmpty())
        return false;
    const int key = event.key();
    const CellRect from = m_current.isEmpty() ? inSight() : m_current;
    if (key == Qt::Key_Escape) {
        beginGesture(from.row, {});
        choose(m_current, {});
    } else if (key == Qt::Key_Space) {
        beginGesture(from.row, Qt::ControlModifier);
        moveTo(from.row, from.column, false);
    } else if ((key == Qt::Key_Up || key == Qt::Key_Down) && event.modifiers().testFlag(Qt::AltModifier)) {
        const int64_t row = from.row + (key == Qt::Key_Up ? -1 : 1);
        m_anchor = {std::clamp<int64_t>(row, 0, m_model.spec().allCells().rows - 1), from.column, 1, 1};
        setCells(m_anchor, m_selection);
        reveal(EnsureVisible);
        Q_EMIT rowVisited();
    } else {
        return false;
    }
    return true;
}

void CellGrid::keyPressEvent(QKeyEvent* event) {
    if (takesSampleKey(*event))
        return;
    if (event->matches(QKeySequence::SelectAll))
        return selectAll();
    const int key = event->key();
    if ((key == Qt::Key_Return || key == Qt::Key_Enter) && !m_current.isEmpty()) {
        Q_EMIT currentCellOpened();
        return;
    }
    const bool isFar = event->modifiers().testFlag(Qt::ControlModifier);
    if (key < Qt::Key_Home || key > Qt::Key_PageDown || event->modifiers().testFlag(Qt::AltModifier) ||
        m_model.window().isEmpty())
        return event->ignore();
    const CellRect all = m_model.spec().allCells();
    const CellRect from = m_current.isEmpty() ? inSight() : m_current;
    const auto sign = [key](int back, int on) -> int64_t { return key == back ? -1 : key == on ? 1 : 0; };
    const int64_t pages = sign(Qt::Key_PageUp, Qt::Key_PageDown) * verticalScrollBar()->pageStep();
    const int64_t ends = sign(Qt::Key_Home, Qt::Key_End);
    const int64_t down = sign(Qt::Key_Up, Qt::Key_Down);
    const int64_t right = sign(Qt::Key_Left, Qt::Key_Right);
    if (pages != 0)
        scrollToFirst(Qt::Vertical, firstInSight(Qt::Vertical) + pages);
    beginGesture(from.row, {});
    moveTo(from.row + pages + (isFar ? (down + ends) * all.rows : down),
           from.column + ends * all.columns + right * (isFar ? all.columns : 1),
           event->modifiers().testFlag(Qt::ShiftModifier));
    reveal(EnsureVisible);
}

void CellGrid::pointAt(int64_t row, int64_t column) {
    if (m_model.listsSamples() ? !m_model.marksAt(row).isSelected : !m_selection.contains(row, column)) {
        beginGesture(row, {});
        return moveTo(row, column, false);
    }
    setCells({row, column, 1, 1}, m_selection);
    Q_EMIT rowVisited();
}

void CellGrid::mousePressEvent(QMouseEvent* event) {
    const QModelIndex cell = indexAt(event->position().toPoint());
    const int64_t row = m_model.window().row + cell.row();
    const int64_t column = m_model.window().column + cell.column();
    if (event->button() == Qt::RightButton && cell.isValid())
        pointAt(row, column);
    if (event->button() != Qt::LeftButton)
        return event->ignore();
    beginGesture(row, cell.isValid() ? event->modifiers() : Qt::NoModifier);
    if (!cell.isValid())
        return choose(m_current, {});
    m_dragPoint = event->position().toPoint();
    moveTo(row, column, event->modifiers().testFlag(Qt::ShiftModifier));
}

void CellGrid::mouseDoubleClickEvent(QMouseEvent* event) {
    if (event->button() != Qt::LeftButton || indexAt(event->position().toPoint()) != currentIndex() ||
        m_isAmending)
        return mousePressEvent(event);
    if (currentIndex().isValid())
        Q_EMIT currentCellOpened();
}

void CellGrid::mouseMoveEvent(QMouseEvent* event) {
    if (!m_dragPoint || !event->buttons().testFlag(Qt::LeftButton))
        return;
    m_dragPoint = event->position().toPoint();
    dragTo(*m_dragPoint);
    if (viewport()->rect().contains(*m_dragPoint))
        m_dragScroll.stop();
    else if (!m_dragScroll.isActive())
        m_dragScroll.start();
}

void CellGrid::mouseReleaseEvent(QMouseEvent* event) {
    if (event->button() != Qt::LeftButton)
        return event->ignore();
    m_dragPoint.reset();
    m_dragScroll.stop();
}

void CellGrid::dragTo(QPoint point) {
    const CellRect& window = m_model.window();
    const int row = rowAt(std::min(std::max(point.y(), 0), viewport()->height() - 1));
    const int column = columnAt(std::min(std::max(point.x(), 0), viewport()->width() - 1));
    moveTo(window.row + (row < 0 ? window.rows - 1 : row),
           window.column + (column < 0 ? window.columns - 1 : column), true);
}

} // namespace tg::ui
