#include "ui/compare/compare_panel.h"

#include "core/array/text.h"
#include "ui/compare/side_chooser.h"
#include "ui/support/row_table.h"
#include "ui/support/text.h"

#include <QBoxLayout>
#include <QEvent>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QScopedValueRollback>
#include <QTableView>
#include <QToolButton>
#include <fmt/format.h>

#include <algorithm>

namespace tg::ui {

ComparePanel::ComparePanel(Workbench& workbench, Comparer& comparer)
    : QDockWidget(tr("Comparison")), m_workbench(workbench), m_comparer(comparer), m_model(comparer),
      m_table(rowTable(&m_model, "diffTable", tr("How the arrays differ"))), m_summary(plainLabel()),
      m_suggestion(new QPushButton), m_prefixes(new QLineEdit), m_absolute(new QLineEdit),
      m_relative(new QLineEdit) {
    setObjectName("comparePanel");
    setTitleBarWidget(new QWidget);
    setWidget(new QWidget);
    auto* layout = new QVBoxLayout(widget());
    layout->setContentsMargins(4, 2, 4, 0);
    layout->setSpacing(3);
    layout->addLayout(sidesRow());
    m_options = optionsRow();
    layout->addLayout(m_options);
    layout->addWidget(m_table);

    m_table->verticalHeader()->hide();
    QHeaderView* header = m_table->horizontalHeader();
    header->setStretchLastSection(true);
    header->setResizeContentsPrecision(100);
    header->setSortIndicator(DiffModel::Status, Qt::AscendingOrder);
    header->setDefaultSectionSize(fontMetrics().horizontalAdvance("Max relative") +
                                  2 * fontMetrics().height());
    m_table->setSortingEnabled(true);
    connect(header, &QHeaderView::sortIndicatorChanged, m_table, &QTableView::scrollToTop,
            Qt::QueuedConnection);

    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this](const QItemSelection& rows) {
                if (!rows.isEmpty() && !m_isMarking)
                    showPair(m_model.pairAt(rows.first().top()));
            });
    for (const auto signal : {&QTableView::activated, &QTableView::clicked})
        connect(m_table, signal, this,
                [this](const QModelIndex& row) { showPair(m_model.pairAt(row.row())); });
    connect(&comparer, &Comparer::pairingChanged, this, &ComparePanel::showPairing);
    connect(&comparer, &Comparer::progressed, this, &ComparePanel::showProgress);
    connect(&workbench.sources(), &OpenSources::changed, this, &ComparePanel::showProgress);
    connect(&workbench, &Workbench::shownChanged, this, &ComparePanel::markShown);
    connect(&workbench, &Workbench::shownChanged, this, &ComparePanel::showFirstChange);
    connect(&comparer, &Comparer::progressed, this, &ComparePanel::showFirstChange);
    workbench.installEventFilter(this);
    // Once the window has restored its layout, in which the panel may have been in sight.
    QTimer::singleShot(0, this, [this] { setVisible(!m_comparer.request().sides[0].location.isEmpty()); });
    hide();
}

QBoxLayout* ComparePanel::sidesRow() {
    auto* row = new QHBoxLayout;
    for (size_t side = 0; side < 2; ++side) {
        m_sides[side] = new SideChooser(side, m_comparer, m_workbench.sources());
        row->addWidget(m_sides[side], 1);
        connect(m_sides[side], &SideChooser::chosen, this, [this, side](const CompareRequest::Side& chosen) {
            CompareRequest request = m_comparer.request();
            request.sides[side] = chosen;
            begin(request);
        });
    }
    QToolButton* swap = toolButton("⇄", tr("Swap A and B"));
    swap->setObjectName("swapSides");
    row->insertWidget(1, swap);
    connect(swap, &QToolButton::clicked, this, [this] {
        CompareRequest request = m_comparer.request();
        std::swap(request.sides[0], request.sides[1]);
        begin(request);
    });
    QToolButton* end = toolButton("✕", tr("End the comparison"));
    end->setObjectName("endComparison");
    row->addWidget(end);
    connect(end, &QToolButton::clicked, this, [this] {
        m_comparer.start(
            {.prefixes = m_comparer.request().prefixes, .tolerance = m_comparer.request().tolerance});
        hide();
        giveRoomBack();
    });
    return row;
}

QBoxLayout* ComparePanel::optionsRow() {
    auto* row = new QHBoxLayout;
    m_summary->setObjectName("diffSummary");
    m_summary->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_suggestion->setObjectName("suggestedPrefix");
    m_suggestion->hide();
    row->addWidget(m_summary, 1);
    row->addWidget(m_suggestion);
    const QString rule = tr("Values differ if |A − B| > atol + rtol × |B|");
    for (const auto& [box, name, title, help] :
         {std::tuple(m_prefixes, "prefixes", tr("Ignore prefix"),
                     tr("Names pair up without it. Put commas between several")),
          std::tuple(m_absolute, "atol", tr("atol"), rule),
          std::tuple(m_relative, "rtol", tr("rtol"), rule)}) {
        box->setObjectName(name);
        box->setAccessibleName(title);
        box->setToolTip(help);
        box->setPlaceholderText(box == m_prefixes ? tr("none") : "0");
        box->setFixedWidth(fontMetrics().averageCharWidth() * (box == m_prefixes ? 18 : 9));
        row->addWidget(plainLabel(title));
        row->addWidget(box);
        connect(box, &QLineEdit::editingFinished, this, &ComparePanel::readOptions);
    }
    connect(m_suggestion, &QPushButton::clicked, this, [this] {
        CompareRequest request = m_comparer.request();
        std::ranges::copy(m_comparer.pairing()->suggestion.prefixes, std::back_inserter(request.prefixes));
        m_prefixes->setText(shownText(fmt::format("{}", fmt::join(request.prefixes, ", "))));
        m_table->setFocus();
        begin(request);
    });
    return row;
}

void ComparePanel::readOptions() {
    CompareRequest request = m_comparer.request();
    if (m_prefixes->isModified()) {
        request.prefixes.clear();
        for (const QString& prefix : m_prefixes->text().split(u',', Qt::SkipEmptyParts))
            request.prefixes.push_back(prefix.trimmed().toStdString());
    }
    const auto numberIn = [](const QLineEdit* box) {
        bool isNumber = true;
        const double value = box->text().trimmed().isEmpty() ? 0 : box->text().toDouble(&isNumber);
        return isNumber ? value : NAN;
    };
    request.tolerance = {numberIn(m_absolute), numberIn(m_relative)};
    if (const auto valid = attempt([&] { validateTolerance(request.tolerance); }); !valid)
        m_summary->setText(shownText(valid.error().message()));
    else if (request != m_comparer.request())
        m_comparer.start(request);
    else
        showProgress();
}

QString ComparePanel::otherLocation() const {
    QString other;
    for (const OpenSource& open : m_workbench.sources().all())
        other = open.location != m_workbench.shown().location ? open.location : other;
    return other;
}

void ComparePanel::begin(const CompareRequest& request) {
    if (isHidden()) {
        makeRoom();
        show();
        m_workbench.resizeDocks({this}, {m_workbench.height() * 3 / 10}, Qt::Vertical);
    }
    m_wantsPair = true;
    m_wantedView.reset();
    m_comparer.start(request);
}

void ComparePanel::reopen(const CompareRequest& request, const ShowRequest& view) {
    const auto& [absolute, relative] = request.tolerance;
    m_prefixes->setText(shownText(fmt::format("{}", fmt::join(request.prefixes, ", "))));
    m_absolute->setText(absolute > 0 ? shownText(formatFloat(absolute)) : QString());
    m_relative->setText(relative > 0 ? shownText(formatFloat(relative)) : QString());
    begin(request);
    if (view != ShowRequest{})
        m_wantedView = view;
}

void ComparePanel::offer(QAction* action) {
    QToolButton* button = toolButton(action->iconText(), action->toolTip());
    button->setDefaultAction(action);
    m_options->insertWidget(1, button);
}

void ComparePanel::makeRoom() {
    int room = m_workbench.centralWidget()->width();
    for (const char* name : {"inspectorPanel", "sourcesPanel"}) {
        auto* panel = m_workbench.findChild<QDockWidget*>(name);
        if (room >= 3 * 22 * fontMetrics().height() || !panel->isVisible() || panel->isFloating())
            continue;
        room += panel->width();
        panel->hide();
        m_displaced.push_back(panel);
    }
}

void ComparePanel::giveRoomBack() {
    for (QWidget* panel : std::exchange(m_displaced, {}))
        panel->show();
}

bool ComparePanel::eventFilter(QObject* watched, QEvent* event) {
    if (event->type() == QEvent::Close) // Before the window saves its layout.
        giveRoomBack();
    return QDockWidget::eventFilter(watched, event);
}

void ComparePanel::compareSources() {
    CompareRequest request = m_comparer.request();
    request.sides = {{{m_workbench.shown().location}, {otherLocation()}}};
    // Usually the earlier checkpoint was opened first, and the later one is on show.
    if (!request.sides[1].location.isEmpty() &&
        m_workbench.sources().all().back().location == request.sides[0].location)
        std::swap(request.sides[0], request.sides[1]);
    begin(request);
    m_table->setFocus();
    if (request.sides[1].location.isEmpty())
        m_sides[1]->askForFile();
}

void ComparePanel::compareArray() {
    const Shown shown = m_workbench.shown();
    CompareRequest request = m_comparer.request();
    request.sides = {{{shown.location, shown.array->name},
                      {otherLocation().isEmpty() ? shown.location : otherLocation()}}};
    begin(request);
    m_sides[1]->offerArrays();
}

void ComparePanel::showPairing() {
    const Pairing& pairing = *m_comparer.pairing();
    QStringList prefixes;
    for (const std::string& prefix : pairing.suggestion.prefixes)
        prefixes << shownText(inQuotes(prefix));
    m_suggestion->setVisible(!prefixes.isEmpty());
    m_suggestion->setText(tr("&Ignore %1 to pair %2 more")
                              .arg(plainActionText(prefixes.join(tr(" and "))),
                                   shownText(formatCount(pairing.suggestion.gain))));
    m_table->resizeColumnToContents(DiffModel::Name);
    m_table->setColumnWidth(DiffModel::Name,
                            std::clamp(m_table->columnWidth(DiffModel::Name) + fontMetrics().height(), 120,
                                       std::max(120, width() / 3)));
    if (!pairing.pairs.empty() && m_wantedView) {
        m_wantsPair = false;
        m_workbench.showSource(m_comparer.request().sides[0].location,
                               *std::exchange(m_wantedView, std::nullopt));
    } else if (!pairing.pairs.empty() && std::exchange(m_wantsPair, false)) {
        const Shown& shown = m_workbench.shown();
        const auto isPaired = [](const ArrayPair& pair) { return pair.a && pair.b; };
        auto pair = std::ranges::find_if(pairing.pairs, [&](const ArrayPair& each) {
            return isPaired(each) && (each.a == shown.array || each.b == shown.array);
        });
        if (pair == pairing.pairs.end())
            pair = std::ranges::find_if(pairing.pairs, isPaired);
        if (pair != pairing.pairs.end()) {
            showPair(*pair);
            m_provisional = pair->a;
        }
    }
    markShown();
}

void ComparePanel::showProgress() {
    const auto& [a, b] = m_comparer.request().sides;
    const auto left = std::ssize(m_comparer.pairing()->pairs) - std::ssize(m_comparer.results());
    QStringList parts;
    for (const auto& [letter, side] : {std::pair("A", &a), std::pair("B", &b)}) {
        if (const OpenSource* open = m_workbench.sources().find(side->location); open && open->staleness)
            parts << tr("%1 is stale, as its file cannot be read now").arg(letter);
    }
    if (!m_comparer.results().empty())
        parts << shownText(m_comparer.tally().text());
    if (left > 0)
        parts << (m_comparer.isRunning() ? tr("%1 to go") : tr("%1 not compared"))
                     .arg(shownText(formatCount(left)));
    if (const std::optional<Error>& error = m_comparer.error())
        parts << sentenceOf(*error);
    if (parts.isEmpty() && (a.location.isEmpty() || b.location.isEmpty()))
        parts << tr("Choose A and B.");
    m_summary->setText(parts.join(" · "));
    m_summary->setToolTip(plainToolTip(m_summary->text()));
}

void ComparePanel::showFirstChange() {
    const std::vector<Comparison>& results = m_comparer.results();
    const auto shown = m_provisional ? m_comparer.pairOf(*m_provisional) : std::nullopt;
    if (!shown || *shown >= results.size() || m_workbench.shown().array != m_provisional ||
        results[*shown].status != DiffStatus::Same)
        return;
    if (const auto changed = std::ranges::find(results, DiffStatus::Changed, &Comparison::status);
        changed != results.end())
        showPair(m_comparer.pairing()->pairs[changed - results.begin()]);
}

void ComparePanel::markShown() {
    const Shown& shown = m_workbench.shown();
    const QModelIndex current = m_table->currentIndex();
    if (!shown.array || shown.location != m_comparer.request().sides[0].location ||
        (current.isValid() && m_model.pairAt(current.row()).a == shown.array))
        return;
    const QScopedValueRollback marking(m_isMarking, true);
    if (const auto pair = m_comparer.pairOf(*shown.array))
        m_table->setCurrentIndex(m_model.index(m_model.rowOf(*pair), 0));
}

void ComparePanel::showPair(const ArrayPair& pair) {
    m_provisional.reset();
    const auto& [a, b] = m_comparer.request().sides;
    m_workbench.showSource(pair.a ? a.location : b.location, {.array = (pair.a ? pair.a : pair.b)->name,
                                                              .view = pair.a && pair.b ? "compare" : ""});
}

} // namespace tg::ui
