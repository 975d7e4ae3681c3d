#include "ui/features/compare/diff_table.h"

#include "core/text/text.h"
#include "ui/support/text.h"
#include "ui/widgets/menus/context_menu.h"
#include "ui/widgets/row_table.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QScopedValueRollback>
#include <QTableView>

#include <algorithm>

namespace tg::ui {

DiffTable::DiffTable(Workbench& workbench, Comparer& comparer)
    : m_workbench(workbench), m_comparer(comparer), m_model(comparer),
      m_table(rowTable(&m_model, "diffTable", tr("How the arrays differ"))) {
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(m_table);
    setFocusProxy(m_table);
    m_table->verticalHeader()->hide();
    QHeaderView* header = m_table->horizontalHeader();
    header->setStretchLastSection(true);
    header->setResizeContentsPrecision(100);
    header->setSortIndicator(DiffModel::Status, Qt::AscendingOrder);
    // No wider than they need be, which leaves the notes some room.
    const auto widthOf = [&](const char* text) {
        return fontMetrics().horizontalAdvance(text) + fontMetrics().height();
    };
    header->setDefaultSectionSize(widthOf("0.00012345"));
    header->resizeSection(DiffModel::Share, widthOf("> 99.9 %"));
    header->resizeSection(DiffModel::Cosine, widthOf("1 − 1.2e-07"));
    for (const int column : {DiffModel::MaxAbsolute, DiffModel::MaxRelative, DiffModel::RelativeL2})
        header->resizeSection(column, widthOf("Max |A − B|") + fontMetrics().height() / 2);
    m_table->setSortingEnabled(true);
    connect(header, &QHeaderView::sortIndicatorChanged, m_table, &QTableView::scrollToTop,
            Qt::QueuedConnection);

    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this](const QItemSelection& rows) {
                if (!rows.isEmpty() && !m_isMarking)
                    showPair(m_model.pairAt(rows.first().top()));
            });
    connect(m_table, &QTableView::clicked, this,
            [this](const QModelIndex& row) { showPair(m_model.pairAt(row.row())); });
    connect(m_table, &QTableView::activated, this, [this](const QModelIndex& row) {
        const ArrayPair& pair = m_model.pairAt(row.row());
        // The first click of a double click has shown the pair.
        auto* largest = m_workbench.findChild<QAction*>("largestDifference");
        const bool isOnShow = pair.a && pair.b && m_workbench.shown().array == pair.a && largest->isEnabled();
        isOnShow ? largest->trigger() : showPair(pair);
    });
    ContextMenu::offerForRows(*m_table, [this](ContextMenu& menu, const QModelIndex& cell) {
        m_table->setCurrentIndex(cell);
        const ArrayPair& pair = m_model.pairAt(cell.row());
        if (pair.a && pair.b)
            menu.addAction(menu.command("largestDifference"));
        menu.addSeparator();
        if (cell.column() != DiffModel::Name)
            menu.addCopy(tr("Copy Name"), QString::fromStdString(pair.name));
        menu.addCopies(cell);
        menu.addSeparator();
        menu.addCommands({"exportComparison"});
    });
    connect(&comparer, &Comparer::pairingChanged, this, &DiffTable::showPairing);
    connect(&comparer, &Comparer::progressed, this, &DiffTable::widenForIntegers);
    connect(&workbench, &Workbench::shownChanged, this, &DiffTable::markShown);
    connect(&workbench, &Workbench::shownChanged, this, &DiffTable::showFirstChange);
    connect(&comparer, &Comparer::progressed, this, &DiffTable::showFirstChange);
}

void DiffTable::awaitPairs(const std::optional<ShowAs>& view) {
    m_wantsPair = true;
    m_wantedView = view;
}

void DiffTable::showPairing() {
    const Pairing& pairing = *m_comparer.pairing();
    m_measured = 0;
    if (pairing.pairs.empty())
        m_firstShown.reset(); // It would keep a closed file open.
    m_table->resizeColumnToContents(DiffModel::Name);
    m_table->setColumnWidth(DiffModel::Name,
                            std::clamp(m_table->columnWidth(DiffModel::Name) + fontMetrics().height(), 120,
                                       std::max(120, width() / 3)));
    if (!pairing.pairs.empty() && m_wantedView) {
        m_wantsPair = false;
        m_workbench.showSource(m_comparer.request().sides[0].location,
                               *std::exchange(m_wantedView, std::nullopt));
    } else if (!pairing.pairs.empty() && std::exchange(m_wantsPair, false)) {
        const ArrayRef& shown = m_workbench.shown();
        const auto isPaired = [](const ArrayPair& pair) { return pair.a && pair.b; };
        auto pair = std::ranges::find_if(pairing.pairs, [&](const ArrayPair& each) {
            return isPaired(each) && (each.a == shown.array || each.b == shown.array);
        });
        if (pair == pairing.pairs.end())
            pair = std::ranges::find_if(pairing.pairs, isPaired);
        if (pair != pairing.pairs.end()) {
            showPair(*pair);
            m_firstShown = pair->a;
        }
    }
    markShown();
}

/// Counts and the differences of integers are written in full, and would mislead if they were cut short.
void DiffTable::widenForIntegers() {
    WideInteger mostSteps = 0;
    int64_t mostDiffering = 0;
    for (const std::vector<Comparison>& results = m_comparer.results(); m_measured < results.size();
         ++m_measured) {
        if (const auto& difference = results[m_measured].difference) {
            mostSteps = std::max(mostSteps, difference->maxSteps);
            mostDiffering = std::max(mostDiffering, difference->differing);
        }
    }
    for (const auto& [column, text] :
         {std::pair(DiffModel::MaxAbsolute, shownText(fmt::format("{}", mostSteps))),
          std::pair(DiffModel::Differing, shownText(formatCount(mostDiffering)))}) {
        const int needed = fontMetrics().horizontalAdvance(text) + fontMetrics().height();
        m_table->setColumnWidth(column, std::max(m_table->columnWidth(column), needed));
    }
}

void DiffTable::showFirstChange() {
    const std::vector<Comparison>& results = m_comparer.results();
    const auto shown = m_firstShown ? m_comparer.pairOf(*m_firstShown) : std::nullopt;
    if (!shown || *shown >= results.size() || m_workbench.shown().array != m_firstShown ||
        results[*shown].status != DiffStatus::Same)
        return;
    if (const auto changed = std::ranges::find(results, DiffStatus::Changed, &Comparison::status);
        changed != results.end())
        showPair(m_comparer.pairing()->pairs[changed - results.begin()]);
}

void DiffTable::markShown() {
    const ArrayRef& shown = m_workbench.shown();
    const QModelIndex current = m_table->currentIndex();
    if (!shown.array || shown.location != m_comparer.request().sides[0].location ||
        (current.isValid() && m_model.pairAt(current.row()).a == shown.array))
        return;
    const QScopedValueRollback marking(m_isMarking, true);
    if (const auto pair = m_comparer.pairOf(*shown.array))
        m_table->setCurrentIndex(m_model.index(m_model.rowOf(*pair), 0));
}

void DiffTable::showPair(const ArrayPair& pair) {
    m_firstShown.reset();
    m_comparer.choose(pair);
    const auto& [a, b] = m_comparer.request().sides;
    m_workbench.showSource(
        pair.a ? a.location : b.location,
        ShowArray{.array = (pair.a ? pair.a : pair.b)->name, .view = pair.a && pair.b ? "compare" : ""});
}

} // namespace tg::ui
