#include "ui/features/stack/step_comparison.h"

#include "core/formats/open_stack.h"
#include "ui/state/steps.h"
#include "ui/support/text.h"
#include "ui/widgets/labels.h"

#include <QAction>
#include <QBoxLayout>
#include <QComboBox>
#include <QToolButton>

namespace tg::ui {

StepComparison::StepComparison(Workbench& workbench)
    : m_workbench(workbench), m_other(new QComboBox), m_comparing(new QAction(tr("Compare Two Steps"), this)),
      m_locating(workbench.jobs()) {
    setObjectName("stepComparison");
    m_other->setObjectName("otherStep");
    m_other->setAccessibleName(tr("The step to compare with"));
    m_other->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_other->setMinimumContentsLength(11);
    m_comparing->setObjectName("compareSteps");
    m_comparing->setShortcut(QKeySequence("Ctrl+Alt+D"));
    connect(m_comparing, &QAction::triggered, this, &StepComparison::compare);
    workbench.addMenuAction(Workbench::Menu::Analyse, m_comparing);
    QToolButton* button = toolButton(tr("Compare with"), tr("Compare the step on show with another"));
    button->setObjectName("compareWithStep");
    connect(button, &QToolButton::clicked, m_comparing, &QAction::trigger);

    auto* row = new QHBoxLayout(this);
    row->setContentsMargins({});
    row->setSpacing(3);
    row->addWidget(button);
    row->addWidget(m_other);
    connect(&workbench, &Workbench::viewChanged, this, &StepComparison::follow);
    connect(&workbench, &Workbench::compareEnded, this, &StepComparison::end);
    connect(&workbench.sources(), &OpenSources::closed, this,
            [this](const Location& location) { std::erase(m_opened, location); });
    follow();
}

std::optional<int64_t> StepComparison::step() const {
    const ViewState& state = m_workbench.state();
    const auto steps = state.usesSlice() ? state.shown().source->steps() : nullptr;
    return steps && steps->size() > 1 ? stepOnShow(*state.reshapedArray().array, state.slicing())
                                      : std::nullopt;
}

void StepComparison::follow() {
    const bool isOnStep = step().has_value();
    m_comparing->setEnabled(isOnStep);
    setVisible(isOnStep);
    const auto steps = isOnStep ? m_workbench.shown().source->steps() : nullptr;
    if (!steps || m_listed.lock() == steps)
        return;
    m_listed = steps;
    QStringList names{tr("the step before")};
    for (const Step& each : *steps)
        names << shownText(each.name);
    const qsizetype chosen = std::max<qsizetype>(0, names.indexOf(m_other->currentText()));
    m_other->clear();
    m_other->addItems(names);
    m_other->setCurrentIndex(static_cast<int>(chosen));
}

void StepComparison::compare() {
    const int64_t own = step().value_or(0);
    // The first step has none before it.
    const int64_t other = m_other->currentIndex() > 0 ? m_other->currentIndex() - 1 : own > 0 ? own - 1 : 1;
    if (other == own)
        return m_workbench.notify(tr("That is the step on show. Choose another to compare it with."));
    const auto locate = [shown = m_workbench.shown(), own, other](Job& job) {
        const auto steps = shown.source->steps();
        const auto placeAt = [&](int64_t position) {
            return placeInStep(shown.location, (*steps)[position], shown.array->name, job);
        };
        // So A − B is the change, and relative to the earlier step, as in the Timeline.
        return std::array{placeAt(std::max(own, other)), placeAt(std::min(own, other))};
    };
    Interpretation ofValues = m_workbench.shown().source->traits().interpretation;
    ofValues.isStacked = false;
    m_locating.start({}, locate, [this, ofValues](const Result<std::array<PlaceInStep, 2>>& places) {
        if (!places)
            return m_workbench.notify(sentenceOf(places.error()), true);
        const auto& [a, b] = *places;
        m_left = m_workbench.state().saved();
        for (const Location& location : {a.location, b.location}) {
            if (!m_workbench.sources().find(location))
                m_opened.push_back(location);
            m_workbench.sources().interpret(location, ofValues);
        }
        const ShowAs view = a.array && b.array ? ShowAs{.array = a.array, .view = "compare"} : ShowAs{};
        Q_EMIT m_workbench.compareWanted(a.location, b.location, view);
    });
}

void StepComparison::end() {
    OpenSources& sources = m_workbench.sources();
    const std::vector<Location> opened = std::exchange(m_opened, {});
    const std::optional<SavedView> left = std::exchange(m_left, std::nullopt);
    const OpenSource* stack = left ? sources.find(left->location) : nullptr;
    if (!stack)
        return;
    const bool isOnStep = std::ranges::count(opened, m_workbench.shown().location) > 0;
    for (const Location& location : opened)
        sources.close(location);
    if (isOnStep)
        m_workbench.showSource(left->location, Restore{*left});
}

} // namespace tg::ui
