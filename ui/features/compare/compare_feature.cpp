#include "core/text/text.h"
#include "ui/features/compare/compare_panel.h"
#include "ui/features/compare/compare_view.h"
#include "ui/features/compare/comparison_export.h"
#include "ui/features/feature.h"
#include "ui/support/text.h"

#include <QAction>
#include <QCommandLineParser>

namespace tg::ui {
namespace {

/// Compares two sources, or two arrays. Its flags compare the first source with another.
class CompareFeature final : public Feature {
public:
    void declareFlags(QCommandLineParser& parser) const override;
    void readFlags(const QCommandLineParser& parser) override;
    void install(Workbench& workbench) override;
    /// The Compare view accepts an array only once the arrays are paired.
    bool defersFirstView() const override { return m_requested.has_value(); }
    void start(const ShowAs& firstView) override;
    void writeFlags(CommandLine& command) const override;
    std::optional<Error> error() const override { return m_comparer->error(); }

private:
    std::optional<CompareRequest> m_requested;
    const Workbench* m_workbench = nullptr;
    Comparer* m_comparer = nullptr;
    CompareView* m_view = nullptr;
    ComparePanel* m_panel = nullptr;
};

void CompareFeature::declareFlags(QCommandLineParser& parser) const {
    parser.addOptions({
        {"compare", "Compare the first source, as A, with this one, as B.", "SOURCE"},
        {"compare-array", "Compare only --array, with this array of B.", "NAME"},
        {"ignore-prefix", "Pair names that are equal without it. It may be repeated.", "TEXT"},
        {"by-name", "Neither pair renamed arrays by their values, nor transpose any."},
        {"atol", "Values differ if |a - b| > atol + rtol * |b| (default: 0).", "X"},
        {"rtol", "See --atol (default: 0).", "X"},
    });
}

void CompareFeature::readFlags(const QCommandLineParser& parser) {
    if (!parser.isSet("compare")) {
        for (const char* option : {"compare-array", "ignore-prefix", "by-name", "atol", "rtol"}) {
            if (parser.isSet(option))
                fail(ErrorKind::Usage, "--{} needs --compare", option);
        }
        return;
    }
    if (parser.positionalArguments().isEmpty())
        fail(ErrorKind::Usage, "--compare needs a source to compare with, as in: A --compare B");
    CompareRequest request;
    auto& [a, b] = request.sides;
    a.location = OpenSources::normalised(toLocation(parser.positionalArguments().first()));
    b.location = OpenSources::normalised(toLocation(parser.value("compare")));
    if (parser.isSet("compare-array"))
        b.array = parser.value("compare-array").toStdString();
    if (b.array && parser.isSet("array"))
        a.array = parser.value("array").toStdString();
    for (const QString& prefix : parser.values("ignore-prefix"))
        request.prefixes.push_back(prefix.toStdString());
    const auto numberOf = [&](const char* option) {
        bool isNumber = true;
        const double value = parser.isSet(option) ? parser.value(option).toDouble(&isNumber) : 0;
        return isNumber ? value : NAN;
    };
    request.tolerance = {numberOf("atol"), numberOf("rtol")};
    validateTolerance(request.tolerance);
    request.isByName = parser.isSet("by-name");
    m_requested = request;
}

QAction* exportAction(Workbench& workbench, const Comparer& comparer, ComparePanel& panel) {
    auto* action = new QAction(QObject::tr("Export the Comp&arison as CSV…"), &panel);
    action->setObjectName("exportComparison");
    action->setIconText(QObject::tr("Export CSV…"));
    action->setToolTip(QObject::tr("Export this table as CSV"));
    action->setEnabled(false);
    QObject::connect(action, &QAction::triggered, &panel,
                     [&] { askToExportComparison(workbench, comparer, panel.rowOrder()); });
    QObject::connect(&comparer, &Comparer::pairingChanged, action,
                     [action, &comparer] { action->setEnabled(!comparer.pairing()->pairs.empty()); });
    return action;
}

void CompareFeature::install(Workbench& workbench) {
    m_workbench = &workbench;
    m_comparer = new Comparer(workbench.jobs(), workbench.sources());
    CompareView* view = m_view = new CompareView(workbench, *m_comparer);
    ComparePanel* panel = m_panel = new ComparePanel(workbench, *m_comparer);
    m_comparer->setParent(panel);
    workbench.addView(view);
    workbench.addBottomPanel(panel);
    QObject::connect(&workbench, &Workbench::compareWanted, panel,
                     [this](const Location& a, const Location& b, const ShowAs& first) {
                         CompareRequest request = m_comparer->request();
                         request.sides = {{{a}, {b}}};
                         m_panel->reopen(request, first);
                     });

    auto* sources = new QAction(QObject::tr("&Compare Sources"), panel);
    auto* array = new QAction(QObject::tr("Compare This A&rray"), panel);
    sources->setObjectName("compareSources");
    sources->setShortcut(QKeySequence("Ctrl+Shift+D"));
    array->setObjectName("compareArray");
    array->setShortcut(QKeySequence("Ctrl+Shift+A"));
    QObject::connect(sources, &QAction::triggered, panel, &ComparePanel::compareSources);
    QObject::connect(array, &QAction::triggered, panel, &ComparePanel::compareArray);
    auto* largest = new QAction(QObject::tr("Go to the Largest &Difference"), panel);
    largest->setIconText(QObject::tr("Largest in Array"));
    largest->setToolTip(QObject::tr("Go to where the two arrays on show differ most (D)"));
    largest->setObjectName("largestDifference");
    largest->setShortcut(QKeySequence("D"));
    QObject::connect(largest, &QAction::triggered, view, &CompareView::goToLargestDifference);
    panel->offer(largest);
    const std::array ofView{view->panes().flickAction(), view->panes().spreadAction(), largest};
    for (QAction* action : {sources, array, ofView[0], ofView[1], largest}) {
        action->setEnabled(false);
        workbench.addMenuAction(Workbench::Menu::Analyse, action);
    }
    QAction* exporting = exportAction(workbench, *m_comparer, *panel);
    workbench.addMenuAction(Workbench::Menu::Export, exporting);
    panel->offer(exporting);
    QObject::connect(&workbench, &Workbench::shownChanged, panel, [=, &workbench] {
        sources->setEnabled(workbench.shown().source != nullptr);
        array->setEnabled(workbench.shown().array != nullptr);
    });
    QObject::connect(&workbench, &Workbench::viewChanged, view, [=, &workbench] {
        for (QAction* action : ofView)
            action->setEnabled(workbench.currentView() == view);
    });
}

void CompareFeature::start(const ShowAs& firstView) {
    if (const auto requested = std::exchange(m_requested, std::nullopt))
        m_panel->reopen(*requested, firstView);
}

void CompareFeature::writeFlags(CommandLine& command) const {
    if (m_workbench->currentView() != m_view)
        return;
    const auto& [sides, prefixes, tolerance, isByName] = m_comparer->request();
    command.addLocation(sides[1].location, "compare");
    // A prefix that has just been typed may have left the array on show without a partner.
    if (const auto& pairs = m_comparer->pairing()->pairs;
        (sides[0].array || sides[1].array) && !pairs.empty() && pairs.front().b)
        command.add("compare-array", pairs.front().b->name);
    for (const std::string& prefix : prefixes)
        command.add("ignore-prefix", prefix);
    if (isByName)
        command.words << "--by-name";
    const auto [absolute, relative] = tolerance;
    if (absolute > 0)
        command.add("atol", formatFloat(absolute));
    if (relative > 0)
        command.add("rtol", formatFloat(relative));
}

} // namespace

std::unique_ptr<Feature> makeCompareFeature() {
    return std::make_unique<CompareFeature>();
}

} // namespace tg::ui
