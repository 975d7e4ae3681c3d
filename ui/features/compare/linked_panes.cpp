#include "ui/features/compare/linked_panes.h"

#include "ui/widgets/labels.h"
#include "ui/widgets/plot/scale_controls.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QScopedValueRollback>
#include <QStackedWidget>
#include <QToolButton>

namespace tg::ui {

LinkedPanes::LinkedPanes(JobRunner& jobs)
    : m_panes{new Pane("paneA", jobs), new Pane("paneB", jobs), new Pane("paneDifference", jobs)},
      m_grid(new QGridLayout), m_flick(new QAction(tr("F&lick Between A and B"), this)),
      m_spread(new QAction(tr("A and B &Side by Side"), this)),
      m_profile(
          toolButton(tr("Profile"), tr("Plot the row and the column of the cell that is clicked"), true)),
      m_shared(new ScaleControls(ColourMap::Viridis)), m_own(new ScaleControls(ColourMap::BlueRed)) {
    m_flick->setShortcut(QKeySequence("F"));
    m_spread->setShortcut(QKeySequence("Shift+F"));
    m_spread->setCheckable(true);
    m_own->setChoice({.map = ColourMap::BlueRed, .centredOnZero = true, .clipsOutliers = true});
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(4);
    layout->addLayout(controlsRow());
    layout->addLayout(m_grid, 1);
    m_grid->setSpacing(2);
    arrange(nullptr);

    connect(m_flick, &QAction::triggered, this, [this] { arrange(m_top == &b() ? &a() : &b()); });
    connect(m_spread, &QAction::triggered, this, [this] { arrange(m_top ? nullptr : &a()); });
    for (const Pane* pane : m_panes)
        connect(pane, &Pane::displayChanged, this, [this, pane] { follow(*pane); });
    // A picture that arrives under a locked range changes no settings, but may widen the shared range.
    connect(&jobs, &JobRunner::jobEnded, this, &LinkedPanes::shareColours);
}

QBoxLayout* LinkedPanes::controlsRow() {
    auto* row = new QHBoxLayout;
    row->setSpacing(3);
    for (const auto& [action, text, help] :
         {std::tuple(m_flick, tr("Flick"), tr("Flick between A and B in one place (F)")),
          std::tuple(m_spread, tr("Both"), tr("A and B side by side (Shift+F)"))}) {
        QToolButton* button = toolButton(text, help);
        action->setIconText(text);
        action->setToolTip(help);
        button->setDefaultAction(action);
        row->addWidget(button);
    }
    m_profile->setObjectName("profile");
    row->addWidget(m_profile);
    for (const Pane* pane : m_panes)
        connect(m_profile, &QToolButton::toggled, pane, &Pane::showProfiles);
    auto* subject = new QComboBox;
    subject->setObjectName("scaleSubject");
    subject->setAccessibleName(tr("Whose colours and range to set"));
    subject->setToolTip(subject->accessibleName());
    subject->addItems({tr("A, B"), tr("A − B")});
    auto* bars = new QStackedWidget;
    bars->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    row->addWidget(subject);
    row->addWidget(bars, 1);
    connect(subject, &QComboBox::currentIndexChanged, bars, &QStackedWidget::setCurrentIndex);
    for (ScaleControls* bar : {m_shared, m_own}) {
        bars->addWidget(bar);
        connect(bar, &ScaleControls::choiceChanged, this, [this, bar] {
            // One click clips, or shows the whole range of, all three panes.
            (bar == m_own ? m_shared : m_own)->setClipsOutliers(bar->choice().clipsOutliers);
            link();
        });
        connect(bar, &ScaleControls::partChanged, this, [this, bar] { setDisplay({.part = bar->part()}); });
        connect(bar, &ScaleControls::fitWanted, this, [this] { setDisplay({.zoom = Zoom{}}); });
        for (const Pane* pane : m_panes)
            connect(bar, &ScaleControls::selectingChanged, pane, &Pane::setSelecting);
    }
    return row;
}

void LinkedPanes::arrange(Pane* top) {
    const bool hadFocus =
        a().isAncestorOf(window()->focusWidget()) || b().isAncestorOf(window()->focusWidget());
    m_top = top;
    m_spread->setChecked(!top);
    // The one beneath stays drawn and at full size, so that a flick is instant.
    for (int column = 0; Pane * pane : m_panes) {
        m_grid->removeWidget(pane);
        m_grid->addWidget(pane, 0, top && pane == &b() ? 0 : column);
        m_grid->setColumnStretch(column++, top && pane == &b() ? 0 : 1);
    }
    if (top)
        top->raise();
    if (top && hadFocus)
        top->setFocus();
    setFocusProxy(top ? top : &a());
}

void LinkedPanes::resizeEvent(QResizeEvent*) {
    // With one pixel more, a pane may pool other cells together, and equal arrays would look different.
    m_grid->setContentsMargins(0, 0, (width() - 2 * m_grid->spacing()) % 3, 0);
}

void LinkedPanes::startPair(DType dtype, bool isComplex) {
    for (ScaleControls* bar : {m_shared, m_own})
        bar->startArray(isComplex ? DType::Complex128 : dtype);
}

void LinkedPanes::link() {
    m_profile->setVisible(a().hasProfiles());
    for (ScaleControls* bar : {m_shared, m_own})
        bar->setOffersMap(a().hasColours());
    if (std::exchange(m_wasImage, a().isImage()) != a().isImage())
        m_shared->setUsualMap(m_wasImage ? ColourMap::Grey : ColourMap::Viridis);
    shareColours();
    follow(a());
}

void LinkedPanes::follow(const Pane& leader) {
    if (m_isLinking || !leader.view())
        return;
    {
        const QScopedValueRollback linking(m_isLinking, true);
        for (const Pane* pane : m_panes) {
            if (pane->view() && pane->state().plane().allCells() == leader.state().plane().allCells())
                pane->view()->setDisplay({.zoom = leader.view()->display().zoom});
        }
    }
    // The leader may be in the midst of drawing, and would end with the range that it began with.
    QMetaObject::invokeMethod(this, &LinkedPanes::shareColours, Qt::QueuedConnection);
    Q_EMIT displayChanged();
}

void LinkedPanes::shareColours() {
    if (m_isLinking || !a().view())
        return;
    const QScopedValueRollback linking(m_isLinking, true);
    // A scale counts in its array's own unit, so days and seconds cannot share one.
    const DType dtypeA = a().shown().array->dtype;
    const DType dtypeB = b().view() ? b().shown().array->dtype : dtypeA;
    const bool shareUnit =
        dtypeA == dtypeB || (dtypeKind(dtypeA) != DTypeKind::Time && dtypeKind(dtypeB) != DTypeKind::Time);
    ValueRange range;
    LabelTally tally;
    for (const Pane* pane : {&a(), shareUnit ? &b() : &a()}) {
        if (const Plane* plane = pane->overview()) {
            range.merge(plane->range);
            tally.merge(plane->tally);
        }
    }
    if (!a().hasColours())
        tally.ruleOut();
    const ColourChoice earlier = m_shared->choice();
    ColourChoice shared = m_shared->suit(tally, range);
    if (a().isImage())
        range = shownRange(DType::UInt8, a().state().plane(), range);
    const ColourScale scale = scaleFor(shared, range);
    const bool differsByOutliers = difference().overview() && difference().overview()->range.hasOutliers();
    m_shared->setHasOutliers(range.hasOutliers() || differsByOutliers);
    m_own->setHasOutliers(differsByOutliers);
    // Or each pane would decide for itself whether its values are labels, or signed.
    shared.isMapChosen = true;
    shared.isAutomatic = false;
    if (shared.map != ColourMap::Labels)
        shared.lockedRange = {scale.low, scale.high};
    m_shared->showScale(scale);
    const auto before = a().view()->scale();
    for (Pane* pane : m_panes) {
        ColourChoice colours = pane == &difference() ? m_own->choice() : shared;
        if (pane == &b() && !shareUnit)
            colours.lockedRange.reset();
        if (pane->view())
            pane->view()->setDisplay({.colours = colours, .part = m_shared->part()});
        pane->showTitle();
    }
    if (const auto own = difference().view() ? difference().view()->scale() : std::nullopt)
        m_own->showScale(*own);
    if (a().view()->scale() != before || m_shared->choice() != earlier)
        Q_EMIT displayChanged();
}

DisplaySettings LinkedPanes::display() const {
    return {a().view() ? a().view()->display().zoom : std::nullopt, m_shared->choice(), m_shared->part()};
}

void LinkedPanes::setDisplay(const DisplaySettings& settings) {
    for (ScaleControls* bar : {m_shared, m_own})
        bar->setPart(settings.part.value_or(bar->part()));
    if (settings.colours)
        m_shared->setChoice(*settings.colours);
    for (const Pane* pane : m_panes) {
        if (pane->view())
            pane->view()->setDisplay({.zoom = settings.zoom});
    }
    shareColours();
    follow(a());
}

} // namespace tg::ui
