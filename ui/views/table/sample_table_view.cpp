#include "ui/views/table/sample_table_view.h"

#include "core/engine/computed_layout.h"
#include "core/samples/curation/applying.h"
#include "ui/state/samples/sample_runs.h"
#include "ui/support/text.h"
#include "ui/views/table/cell_grid.h"
#include "ui/views/table/cell_sheet.h"
#include "ui/widgets/plot/selection_summary.h"
#include "ui/widgets/qimage.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QLineEdit>
#include <QMenu>
#include <QScopedValueRollback>
#include <QToolButton>

namespace tg::ui {
namespace {

const std::vector<Table::Column>& columnsOf(const ArrayPtr& table) {
    return table->table()->columns;
}

bool isSameColumn(const Table::Column& one, const Table::Column& other) {
    return one.name == other.name && one.values == other.values;
}

ArrayPtr notesOf(const Finding& finding, const SampleContent& content) {
    const auto write = [note = finding.note, split = content.own().split](const Box& box, Job&) {
        std::vector<std::string> texts;
        for (int64_t row = 0; row < box[0].count; ++row)
            texts.push_back(note(split, box[0].at(row)).toStdString());
        return Block::ofStrings(shapeOf(box), std::vector<std::string_view>(texts.begin(), texts.end()));
    };
    Array notes{.name = "finding", .dtype = DType::String, .shape = {content.table.count}};
    notes.layout = computedLayout(sampleGrid(notes.shape, 64), {{}, 64, write});
    return std::make_shared<const Array>(std::move(notes));
}

/// Loose arrays have no order of their own, so the likeliest to be read come first, and wide lists late.
void putInReadingOrder(std::vector<SampleTable::Column>& columns, const SampleContent& content,
                       bool hasImages) {
    const ModelColumns none;
    const ModelColumns& model = content.model ? *content.model : none;
    const std::array first{content.labelColumn, model.predicted, model.confidence};
    std::ranges::stable_sort(columns, {}, [&](const SampleTable::Column& column) -> int64_t {
        if (hasImages && column.values == content.own().images)
            return -1;
        // These come and go, which must not move the others.
        if (column.name == content.excludedColumn || column.name == content.tagsColumn)
            return std::ssize(first) + 2;
        const bool isList =
            column.values->items() ? !column.values->pictures() : !hasOneCellEach(*column.values);
        const int64_t place = std::ranges::find(first, column.name) - first.begin();
        return isList && place == std::ssize(first) ? place + 1 : place;
    });
}

ArrayPtr tableOfContent(const SampleContent& content, const ArrayPtr& notes, bool hasImages) {
    const Array& anchor = *content.anchor.array;
    std::vector<SampleTable::Column> columns = content.listedColumns();
    if (!anchor.table() && !(anchor.pictures() && content.joins.empty()))
        putInReadingOrder(columns, content, hasImages);
    Table table;
    if (notes)
        table.columns.push_back({notes->name, notes});
    while (notes && content.table.find(table.columns[0].name))
        table.columns[0].name += '_';
    for (auto& [name, values] : columns)
        table.columns.push_back({std::move(name), std::move(values)});
    if (anchor.table() && std::ranges::equal(table.columns, anchor.table()->columns, isSameColumn))
        return content.anchor.array;
    Array listed{.name = anchor.table() ? anchor.name : "table",
                 .dtype = DType::String,
                 .shape = {content.table.count, std::ssize(table.columns)}};
    listed.layout = std::move(table);
    listed.isDerived = !anchor.table() || anchor.isDerived;
    return std::make_shared<const Array>(std::move(listed));
}

PlaneSpec planeOfRows(int64_t rows, int64_t columns) {
    return {{Range::all(rows), Range::all(columns)}, 0, 1};
}

bool hasCorrections(const SampleContent& content) {
    return std::ranges::any_of(editsOf(*content.edits, content.own()), [&](const auto& each) {
        return correctionIn(each.second, content.own()) != nullptr;
    });
}

} // namespace

SampleTableView::SampleTableView(JobRunner& jobs, SampleSession& session, Navigator& navigator)
    : SampleView("samples", tr("Samples"), session), m_runtime(jobs.runtime()), m_navigator(navigator),
      m_sheet(new CellSheet(jobs)), m_summary(new SelectionSummary(jobs)), m_unlisted(quietLabel()),
      m_readout(jobs, [this](const QString& text) { Q_EMIT readout(text); }), m_scales(jobs) {
    setWhatsThis(
        tr("Needs a table, images or a matrix, of up to %1 rows").arg(shownText(formatCount(mostSamples))));
    m_sheet->grid().setAccessibleName(tr("Samples"));
    m_unlisted->setObjectName("unlistedSamples");
    setFocusProxy(&m_sheet->grid());
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(m_sheet, 1);
    auto* footer = new QHBoxLayout;
    footer->setContentsMargins(2, 0, 2, 0);
    layout->addLayout(footer);
    footer->addWidget(m_unlisted);
    footer->addWidget(m_summary, 1);
    footer->addWidget(m_sheet->countAllButton());
    footer->addWidget(m_sheet->rowBox());
    m_sheet->rowBox()->show();
    m_unlisted->hide();

    connectGrid();
    connect(m_sheet, &CellSheet::rowTyped, this, &SampleTableView::goToIndex);
    connect(m_sheet, &CellSheet::itemOpened, this, &SampleTableView::openItem);
    connect(m_sheet, &CellSheet::rowOpened, this, [this] {
        if (const std::optional<SampleRef> sample = sampleAtCursor())
            this->session().openImage(*sample);
    });
    connect(m_sheet, &CellSheet::headerMenuOpening, this, &SampleTableView::offerSorting);
    connect(m_sheet, &CellSheet::readout, this, &View::readout);
    connect(m_sheet, &CellSheet::failed, this, &View::failed);
    connect(&m_scales, &SampleScales::changed, this, &SampleTableView::showPixels);
    connect(&m_scales, &SampleScales::failed, this, &View::failed);
}

void SampleTableView::connectGrid() {
    const CellGrid* grid = &m_sheet->grid();
    connect(grid, &CellGrid::headingClicked, this, &SampleTableView::sortBy);
    connect(grid, &CellGrid::currentCellChanged, this, &SampleTableView::showCurrentCell);
    connect(grid, &CellGrid::selectedCellsChanged, this, &SampleTableView::summarise);
    connect(grid, &CellGrid::rowsChosen, this, &SampleTableView::tellSelection);
    connect(grid, &CellGrid::amendingBegan, this, [this](bool removes) {
        m_amendment = {session().selected(), removes};
    });
    connect(grid, &CellGrid::rowVisited, this, [this] {
        const QScopedValueRollback telling(m_isTelling, true);
        if (const std::optional<SampleRef> sample = sampleAtCursor())
            session().goTo(*sample);
    });
}

bool SampleTableView::isListed(const ArrayRef& shown) const {
    return SampleSession::isDataset(shown) || (session().isActive() && accepts(shown));
}

int SampleTableView::suitability(const ArrayRef& shown, const Slice& slice) const {
    // One row has nothing to filter or sort.
    const Array& array = *shown.array;
    return array.table() && array.shape[0] > 1 && slice == Slice::all(array.shape) ? basic + 5 : -1;
}

bool SampleTableView::isBusy() const {
    return SampleView::isBusy() || m_sheet->isReading() || m_scales.isBusy();
}

void SampleTableView::followFinding() {
    // While the session is busy, its rows may be those of another finding.
    const bool hasNotes =
        content() && !session().isBusy() && session().finding() && session().finding()->note;
    const std::shared_ptr<const Finding> finding = hasNotes ? session().choice().finding : nullptr;
    if (!finding || finding != m_noted.lock() || m_notes->shape[0] != content()->table.count)
        m_notes = finding ? notesOf(*finding, *content()) : nullptr;
    m_noted = finding;
}

ArrayPtr SampleTableView::tableToList() const {
    if (content()) {
        const ArrayPtr table = tableOfContent(*content(), m_notes, session().hasImages());
        const bool isSame = m_table && std::ranges::equal(columnsOf(table), columnsOf(m_table), isSameColumn);
        return isSame ? m_table : table;
    }
    // A table that is to be seen as it is stored need not wait for its labels.
    const ViewState& state = m_navigator.state();
    const ArrayRef& anchor = session().anchor();
    if (state.view() != this || !session().isActive() || session().content() || !anchor.array ||
        session().choice().rows != RowChoice())
        return nullptr;
    const ArrayRef shown = state.reshapedArray();
    const bool isTheirs = shown.array->table() && shown.source == anchor.source &&
                          shown.array->shape[0] == anchor.array->shape[0];
    return isTheirs ? shown.array : nullptr;
}

RowOrder SampleTableView::orderToList() const {
    return !content() || rows()->isPlain ? RowOrder()
                                         : RowOrder(rows()->ownIndices(), content()->table.count);
}

void SampleTableView::showRows(bool) {
    followFinding();
    const ArrayPtr table = tableToList();
    if (m_table)
        m_place.corner = m_sheet->grid().inSight();
    if (!table)
        return letGo();
    const bool hasOtherContent = std::exchange(m_content, content()) != content();
    if (const RowOrder order = orderToList(); table != m_table || order != m_order || hasOtherContent)
        list(table, order);
    // Otherwise the rows are still those of an earlier choice.
    if (!content() || !session().isBusy())
        m_place.rows = session().choice().rows;
    const int64_t unlisted =
        m_content ? std::ssize(rows()->samples) - m_sheet->model().spec().allCells().rows : 0;
    m_unlisted->setText(
        unlisted == 1
            ? tr("1 sample of another split is not listed")
            : tr("%1 samples of other splits are not listed").arg(shownText(formatCount(unlisted))));
    m_unlisted->setVisible(unlisted > 0);
    showSorting();
}

void SampleTableView::list(const ArrayPtr& table, const RowOrder& order) {
    using Keeps = CellSheet::Keeps;
    const ArrayRef& anchor = m_content ? m_content->anchor : session().anchor();
    if (const std::pair set(anchor.location, anchor.array->name); set != m_place.set) {
        m_place = {.set = set};
        m_hasUntoldSelection = false;
    }
    std::vector<std::string> names;
    std::ranges::transform(columnsOf(table), std::back_inserter(names), &Table::Column::name);
    const bool hasOldColumns = !m_place.columns.empty() &&
                               std::ranges::mismatch(m_place.columns, names).in1 == m_place.columns.end();
    const bool hasOldValues = m_table && hasOldColumns && m_sheet->shown().source == anchor.source;
    const bool hasOldRows = m_table && order == m_order && table->shape[0] == m_table->shape[0];
    m_place.columns = std::move(names);

    RowListing listing{.order = order, .marksOf = [this, known = m_content](int64_t index) {
                           const SampleEdit* edit = known ? known->editOf({0, index}) : nullptr;
                           return RowMarks{isSelected(index), edit && edit->isExcluded,
                                           known && known->predictions &&
                                               known->predictions->isMistake(index)};
                       }};
    if (m_content && session().hasImages() && !anchor.array->pictures() && m_content->own().uprightLayout())
        listing.pixels = m_content->own().images;
    if (m_content && m_content->model)
        listing.predicted = m_content->table.require(m_content->model->predicted).values;
    const std::vector<ArrayPtr> scaled(listing.pixels ? 1 : 0, listing.pixels);

    CellGrid& grid = m_sheet->grid();
    const CellRect cursor = grid.currentCell();
    const CellRect cells = grid.selectedCells();
    if (!hasOldRows || !hasOldColumns)
        grid.placeCells({}, {});
    m_table = table;
    m_order = order;
    const int64_t count = order.listed() ? std::ssize(order.listed()->list()) : table->shape[0];
    m_sheet->showPlane({anchor.location, anchor.source, table}, planeOfRows(count, table->shape[1]),
                       !hasOldValues ? (hasOldColumns ? Keeps::Widths : Keeps::Nothing)
                       : hasOldRows  ? Keeps::ValuesUntilRead
                                     : Keeps::Thumbnails,
                       std::move(listing));
    grid.verticalHeader()->setFixedWidth(
        fontMetrics().horizontalAdvance(QString::number(table->shape[0])) * 9 / 8 + 14);
    const bool isSameChoice = m_place.rows == session().choice().rows;
    grid.scrollToCorner(isSameChoice ? m_place.corner.row : 0, hasOldColumns ? m_place.corner.column : 0);
    if (hasOldRows && hasOldColumns)
        grid.placeCells(cursor, cells);
    showCurrentCell();
    summarise();
    if (!isSameChoice)
        m_place.current.reset();
    m_scales.setLimits(session().choice().limits);
    m_scales.follow(scaled);
}

void SampleTableView::letGo() {
    m_table = nullptr;
    m_content = nullptr;
    m_order = {};
    m_isSelected = {};
    m_amendment = {};
    m_hasUntoldSelection = false;
    if (m_navigator.state().view() != this)
        m_marked.reset();
    m_sheet->clear();
    m_scales.follow({});
    m_unlisted->hide();
}

void SampleTableView::showPixels() {
    const ArrayPtr images = m_content ? m_sheet->model().listing().pixels : nullptr;
    const std::optional<SampleScale> scale = images ? m_scales.of(images) : std::nullopt;
    if (!scale)
        return m_sheet->setPainter(nullptr);
    m_sheet->setPainter(
        [images, scale, layout = *m_content->own().uprightLayout()](int64_t index, QSize room, Job& job) {
            const Block values = readSamples(*images, std::array{index}, job);
            return Thumbnail{toQImage(paintSample(values, 0, layout, *scale, room)),
                             QString("%1 × %2").arg(layout.width).arg(layout.height)};
        });
}

void SampleTableView::showChoice() {
    if (content())
        return m_scales.setLimits(session().choice().limits);
    showRows(true);
}

/// It follows the rows and not the choice, so that it never claims an order that is yet to come.
void SampleTableView::showSorting() {
    const RowChoice& rows = m_place.rows;
    const SampleTable::Column* sorted =
        m_content && rows.sortBy && !rows.shuffleSeed ? m_content->table.find(*rows.sortBy) : nullptr;
    const auto own = sorted ? std::ranges::find(m_place.columns, sorted->name) : m_place.columns.end();
    m_sheet->model().setSorting(
        {own != m_place.columns.end() ? own - m_place.columns.begin() : -1, rows.isDescending});
    m_sheet->grid().horizontalHeader()->viewport()->update();
}

void SampleTableView::sortBy(int64_t column) {
    const Table::Column clicked = columnsOf(m_table)[column];
    if (!givesOrder(*clicked.values) || clicked.values == m_notes) {
        Q_EMIT readout(tr("The column %1 gives no order.").arg(shownText(inQuotes(clicked.name))));
        return;
    }
    session().change([&](SampleChoice& choice) {
        RowChoice& rows = choice.rows;
        const SampleTable::Column* sorted =
            m_content && rows.sortBy ? m_content->table.find(*rows.sortBy) : nullptr;
        const bool isAgain = !rows.shuffleSeed && (sorted ? sorted->name : rows.sortBy) == clicked.name;
        rows.sortBy = isAgain && rows.isDescending ? std::nullopt : std::optional(clicked.name);
        rows.isDescending = isAgain && !rows.isDescending;
        rows.shuffleSeed.reset();
    });
}

void SampleTableView::offerSorting(QMenu* menu, int64_t column) {
    const auto offer = [&](const QString& text, const std::optional<std::string>& name, bool isDescending) {
        menu->addAction(text, this, [=, this] {
            session().change([&](SampleChoice& choice) {
                choice.rows.sortBy = name;
                choice.rows.isDescending = isDescending;
                choice.rows.shuffleSeed.reset();
            });
        });
    };
    if (const Table::Column& own = columnsOf(m_table)[column];
        givesOrder(*own.values) && own.values != m_notes) {
        offer(tr("Sort Ascending"), own.name, false);
        offer(tr("Sort Descending"), own.name, true);
    }
    if (session().choice().rows.sortBy || session().choice().rows.shuffleSeed)
        offer(tr("Original Order"), std::nullopt, false);
    menu->addSeparator();
}

std::optional<SampleRef> SampleTableView::sampleAtCursor() const {
    const CellRect& cursor = m_sheet->grid().currentCell();
    return cursor.isEmpty() ? std::nullopt : std::optional(SampleRef{0, m_order.indexAt(cursor.row)});
}

void SampleTableView::tellSelection(int64_t first, int64_t count, bool amends) {
    m_hasUntoldSelection = !m_content;
    if (!m_content)
        return;
    std::vector<SampleRef> samples;
    samples.reserve(count);
    for (const int64_t index : inRisingOrder(m_order.indicesAt(first, count), m_table->shape[0]))
        samples.push_back({0, index});
    if (amends) {
        const std::vector<SampleRef> dragged = std::exchange(samples, {});
        if (m_amendment.removes)
            std::ranges::set_difference(m_amendment.before, dragged, std::back_inserter(samples));
        else
            std::ranges::set_union(m_amendment.before, dragged, std::back_inserter(samples));
    }
    const QScopedValueRollback telling(m_isTelling, true);
    session().select(std::move(samples), sampleAtCursor());
}

void SampleTableView::showSelection() {
    if (!m_content)
        return m_isSelected.clear();
    CellGrid& grid = m_sheet->grid();
    const CellRect cells = grid.selectedCells();
    if (std::exchange(m_hasUntoldSelection, false) && !cells.isEmpty())
        return tellSelection(cells.row, cells.rows, false);
    m_isSelected.assign(m_table->shape[0], false);
    for (const SampleRef& sample : session().selected()) {
        if (sample.split == 0)
            m_isSelected[sample.index] = true;
    }
    grid.viewport()->update();
    if (m_isTelling) {
        m_place.current = session().current() ? std::optional(session().current()->index) : std::nullopt;
        return;
    }
    // Cells stay selected only while their rows are the selection.
    if (std::ssize(session().selected()) != cells.rows ||
        !std::ranges::all_of(m_order.indicesAt(cells.row, cells.rows),
                             [this](int64_t index) { return isSelected(index); }))
        grid.placeCells(grid.currentCell(), {});
    followCurrent();
}

void SampleTableView::followCurrent() {
    if (m_marked && !session().isBusy()) {
        const int64_t marked = *std::exchange(m_marked, std::nullopt);
        m_place.current.reset();
        if (marked < m_table->shape[0])
            session().goTo({0, marked});
    }
    const std::optional<SampleRef> current = session().current();
    if (!current || current->split != 0)
        return;
    CellGrid& grid = m_sheet->grid();
    const std::optional<int64_t> row = m_order.positionOf(current->index);
    const CellRect cursor = grid.currentCell();
    if (row && current != sampleAtCursor())
        grid.placeCells({*row, cursor.isEmpty() ? grid.inSight().column : cursor.column, 1, 1},
                        grid.selectedCells());
    // Only a sample that the user has gone to elsewhere is worth a scroll.
    if (std::exchange(m_place.current, current->index) != current->index)
        grid.revealRow();
}

void SampleTableView::markCell(const CellRect& cell) {
    m_marked = cell.row;
    if (m_content)
        followCurrent();
}

void SampleTableView::goToIndex(const std::optional<int64_t>& typed) {
    if (!m_table)
        return;
    const int64_t count = m_table->shape[0];
    if (!typed || *typed < -count || *typed >= count)
        return m_sheet->refuseRow(tr("There is no such row: they run from 0 to %1.").arg(count - 1));
    const int64_t index = *typed < 0 ? *typed + count : *typed;
    if (const std::optional<int64_t> row = m_order.positionOf(index))
        m_sheet->goToRow(*row);
    else
        m_sheet->refuseRow(tr("Row %1 does not pass the filter.").arg(index));
}

const SampleContent::Join* SampleTableView::joinOf(const ArrayPtr& column) const {
    if (!m_content)
        return nullptr;
    const std::string& name = std::ranges::find(columnsOf(m_table), column, &Table::Column::values)->name;
    const auto join = std::ranges::find_if(m_content->joins, [&](const SampleContent::Join& each) {
        return each.report && std::ranges::count(each.report->added, name) > 0;
    });
    return join != m_content->joins.end() ? &*join : nullptr;
}

void SampleTableView::openItem(const ArrayPtr& items, int64_t index) {
    const SampleContent::Join* join = joinOf(items);
    if (join && join->report->key) {
        Q_EMIT readout(tr("This column is joined by key. Open it in %1.").arg(join->title));
        return;
    }
    m_navigator.showSource(join ? join->choice.location : session().anchor().location,
                           ShowAs{.array = ItemName{items->name, index}.text()});
}

void SampleTableView::showCurrentCell() {
    CellRect cell = m_sheet->grid().currentCell();
    if (!m_table || cell.isEmpty())
        return m_readout.lookUp(nullptr, {}, {});
    cell.row = m_order.indexAt(cell.row);
    m_readout.lookUp(m_table, planeOfRows(m_table->shape[0], m_table->shape[1]), cell);
}

void SampleTableView::summarise() {
    const CellRect& cells = m_sheet->grid().selectedCells();
    if (!m_table || cells.rows < 2 || cells.columns != 1)
        return m_summary->summarise(nullptr, {}, std::nullopt);
    if (!m_order.listed())
        return m_summary->summarise(m_table, m_sheet->model().spec(), cells);
    const SharedSamples rising(inRisingOrder(m_order.indicesAt(cells.row, cells.rows), m_table->shape[0]));
    m_summary->summarise(partOfTable(*m_table, rising, Range::only(cells.column), m_runtime),
                         planeOfRows(cells.rows, 1), CellRect{0, 0, cells.rows, 1});
}

ArrayPtr SampleTableView::selectedCells() const {
    if (!m_table)
        return nullptr;
    const CellRect all = m_sheet->model().spec().allCells();
    const CellRect& cells = m_sheet->grid().selectedCells();
    SampleList indices = m_order.indicesAt(cells.row, cells.rows);
    for (int64_t row = 0; cells.isEmpty() && row < all.rows; ++row) {
        if (isSelected(m_order.indexAt(row)))
            indices.push_back(m_order.indexAt(row));
    }
    if (indices.empty())
        return nullptr;
    const bool isEveryRow = std::ssize(indices) == all.rows;
    return partOfTable(*m_table, isEveryRow ? m_order.listed() : SharedSamples(std::move(indices)),
                       cells.isEmpty() ? Range::all(all.columns) : Range{cells.column, 1, cells.columns},
                       m_runtime);
}

ArrayPtr SampleTableView::shownCells() const {
    if (!m_table || m_sheet->model().spec().allCells().isEmpty())
        return nullptr;
    return m_order.listed()
               ? partOfTable(*m_table, m_order.listed(), Range::all(m_table->shape[1]), m_runtime)
               : m_table;
}

std::optional<ChosenSamples> SampleTableView::chosenSamples() const {
    std::optional<ChosenSamples> chosen = SampleView::chosenSamples();
    const CellRect& cells = m_sheet->grid().selectedCells();
    if (chosen->images != m_content->own().images)
        fail(ErrorKind::Usage, "the samples are of another split, and are not listed");
    if (cells.columns != 1) {
        if (chosen->images->table() && chosen->images->isDerived)
            fail(ErrorKind::Usage, "a script loads one array, so select cells of one column");
        return chosen;
    }
    const auto& [name, values] = columnsOf(m_table)[cells.column];
    const bool isStored = values != m_notes && m_content->table.find(name) <
                                                   m_content->table.columns.data() + m_content->storedColumns;
    const bool areLabels = name == m_content->labelColumn;
    if (!isStored || joinOf(values) ||
        (areLabels &&
         (hasCorrections(*m_content) || !m_content->labelChoices[m_content->labelsInUse].location.isEmpty())))
        fail(ErrorKind::Usage,
             "the samples' file does not hold the column {} as it is shown; export it instead",
             inQuotes(name));
    chosen->images = values;
    return chosen;
}

} // namespace tg::ui
