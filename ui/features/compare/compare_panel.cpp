#include "ui/features/compare/compare_panel.h"

#include "core/text/text.h"
#include "ui/features/compare/compare_options.h"
#include "ui/features/compare/diff_table.h"
#include "ui/features/compare/side_chooser.h"
#include "ui/support/text.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/look/icons.h"

#include <QBoxLayout>
#include <QLabel>
#include <QToolButton>

namespace tg::ui {

ComparePanel::ComparePanel(Workbench& workbench, Comparer& comparer)
    : QDockWidget(tr("Comparison")), m_workbench(workbench), m_comparer(comparer),
      m_options(new CompareOptions(comparer)), m_table(new DiffTable(workbench, comparer)),
      m_summaryRow(new QHBoxLayout), m_summary(new ElidedLabel) {
    setObjectName("comparePanel");
    setTitleBarWidget(new QWidget);
    setWidget(new QWidget);
    auto* layout = new QVBoxLayout(widget());
    layout->setContentsMargins(4, 2, 4, 0);
    layout->setSpacing(3);
    layout->addLayout(sidesRow());
    layout->addLayout(m_summaryRow);
    layout->addWidget(m_table, 1);
    m_summary->setObjectName("diffSummary");
    m_summaryRow->addWidget(m_summary, 1);
    m_summaryRow->addWidget(m_options);

    connect(m_options, &CompareOptions::edited, this, &ComparePanel::takeOptions);
    connect(m_options, &CompareOptions::suggestionTaken, this, [this](const CompareRequest& request) {
        m_table->setFocus();
        begin(request);
    });
    connect(&comparer, &Comparer::progressed, this, &ComparePanel::showProgress);
    connect(&workbench.sources(), &OpenSources::changed, this, &ComparePanel::showProgress);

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
    QToolButton* swap = iconButton(Icon::Compare, tr("Swap A and B"));
    swap->setObjectName("swapSides");
    row->insertWidget(1, swap);
    connect(swap, &QToolButton::clicked, this, [this] {
        CompareRequest request = m_comparer.request();
        std::swap(request.sides[0], request.sides[1]);
        begin(request);
    });
    QToolButton* end = iconButton(Icon::Close, tr("End the comparison"));
    end->setObjectName("endComparison");
    row->addWidget(end);
    connect(end, &QToolButton::clicked, this, [this] {
        CompareRequest request = m_comparer.request();
        request.sides = {};
        m_comparer.start(request);
        hide();
        m_workbench.restoreSidePanels();
        Q_EMIT m_workbench.compareEnded();
    });
    return row;
}

void ComparePanel::takeOptions(const CompareRequest& request) {
    if (const auto valid = attempt([&] { validateTolerance(request.tolerance); }); !valid)
        m_summary->setText(shownText(valid.error().message()));
    else if (request != m_comparer.request())
        m_comparer.start(request);
    else
        showProgress();
}

Location ComparePanel::otherLocation() const {
    // Versions of one model mostly begin alike, or have one format. Otherwise the last that was opened will
    // do.
    const ArrayRef& shown = m_workbench.shown();
    const auto nameOf = [](const Location& location) {
        return location.text().substr(location.text().rfind('/') + 1);
    };
    const std::string own = nameOf(shown.location);
    Location other;
    std::pair<int64_t, bool> best;
    for (const OpenSource& open : m_workbench.sources().all()) {
        const std::string name = nameOf(open.location);
        const int64_t shared = std::ranges::mismatch(name, own).in1 - name.begin();
        const std::pair<int64_t, bool> likeness(shared < 4 ? 0 : shared,
                                                open.source && shown.source &&
                                                    open.source->format() == shown.source->format());
        if (open.location != shown.location && likeness >= best)
            std::tie(other, best) = std::pair(open.location, likeness);
    }
    return other;
}

void ComparePanel::begin(const CompareRequest& request, const std::optional<ShowAs>& view) {
    if (isHidden()) {
        m_workbench.widenView(3 * 22 * fontMetrics().height()); // Room for three pictures.
        show();
        m_workbench.raisePanel(*this);
        m_workbench.resizeDocks({this}, {m_workbench.height() * 3 / 10}, Qt::Vertical);
    }
    m_table->awaitPairs(view);
    m_comparer.start(request);
}

void ComparePanel::reopen(const CompareRequest& request, const ShowAs& view) {
    m_options->showOptions(request);
    begin(request, view != ShowAs{} ? std::optional(view) : std::nullopt);
}

void ComparePanel::offer(QAction* action) {
    QToolButton* button = toolButton(action->iconText(), action->toolTip());
    button->setDefaultAction(action);
    m_summaryRow->insertWidget(1, button);
}

const std::vector<int>& ComparePanel::rowOrder() const {
    return m_table->rowOrder();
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
    const ArrayRef shown = m_workbench.shown();
    CompareRequest request = m_comparer.request();
    request.sides = {{{shown.location, shown.array->name},
                      {otherLocation().isEmpty() ? shown.location : otherLocation()}}};
    begin(request);
    m_sides[1]->offerArrays();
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
    if (const Coverage& coverage = m_comparer.pairing()->coverage; !coverage.isWhole())
        parts << shownText("not read: " + describeUnread(coverage.unread));
    if (const std::optional<Error>& error = m_comparer.error())
        parts << sentenceOf(*error);
    if (parts.isEmpty() && (a.location.isEmpty() || b.location.isEmpty()))
        parts << tr("Choose A and B.");
    m_summary->setText(parts.join(" · "));
}

} // namespace tg::ui
