#include "ui/features/feature.h"
#include "ui/features/samples/bar/join_offer.h"
#include "ui/features/samples/bar/sample_bar.h"
#include "ui/features/samples/filters/class_list.h"
#include "ui/features/samples/filters/role_panel.h"
#include "ui/features/samples/pane/sample_pane.h"
#include "ui/features/samples/sample_menu.h"
#include "ui/features/samples/sample_tools.h"
#include "ui/support/text.h"
#include "ui/views/view.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/menus/context_menu.h"

#include <QAbstractItemView>
#include <QBoxLayout>
#include <QComboBox>
#include <QFileDialog>
#include <QKeyEvent>
#include <QMenu>
#include <QScrollArea>

namespace tg::ui {
namespace {

/// The bar above the views of samples and the pages beside them, in which the other parts have their places.
class SamplePanels final : public QObject, public SampleTools {
public:
    explicit SamplePanels(Workbench& workbench)
        : QObject(&workbench), m_workbench(workbench), m_problem(new Banner),
          m_bar(new SampleBar(workbench.samples(), *m_problem)),
          m_classes(new ClassList(workbench.jobs(), workbench.samples())),
          m_pane(new SamplePane(workbench.jobs(), workbench.samples(), *m_classes)),
          m_filters(new QScrollArea), m_sections(new QVBoxLayout(new QWidget)) {
        m_sections->setContentsMargins(6, 6, 2, 2);
        m_sections->addWidget(new RolePanel(workbench.samples()));
        m_sections->addWidget(m_classes);
        m_sections->addStretch(1);
        m_filters->setAccessibleName(tr("Filters"));
        m_filters->setFrameShape(QFrame::NoFrame);
        m_filters->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
        m_filters->setFocusPolicy(Qt::NoFocus);
        m_filters->setWidgetResizable(true);
        m_filters->setWidget(m_sections->parentWidget());
        workbench.addStrip(m_bar);
        workbench.addStrip(m_problem);
        workbench.addPage(Workbench::Side::Left, m_filters, tr("Filters"));
        workbench.addPage(Workbench::Side::Right, m_pane, tr("Sample"));
        m_bar->hide();

        connect(&workbench.samples(), &SampleSession::activeChanged, this, &SamplePanels::follow);
        connect(m_classes, &ClassList::damageFound, this,
                [this](const Error& error) { m_workbench.navigator().adjust(RecordFailure{error}); });
        connect(m_pane, &SamplePane::readout, this, [this](const QString& text) {
            if (View* view = m_workbench.currentView())
                Q_EMIT view->readout(text);
        });
        connect(m_pane, &SamplePane::pixelValuesShown, this,
                [this](bool isShown) { m_workbench.widenPage(*m_pane, isShown); });
        addToMenu(tr("&Filter the Samples"), "filterSamples", [this] {
            m_bar->focusFilter();
        })->setShortcut(QKeySequence("Ctrl+Shift+K"));
    }

    /// It is enabled only with a view of samples.
    QAction* addToMenu(const QString& text, const char* name, const std::function<void()>& trigger) {
        auto* action = new QAction(text, this);
        action->setObjectName(name);
        action->setEnabled(false);
        connect(action, &QAction::triggered, this, trigger);
        connect(&m_workbench.samples(), &SampleSession::activeChanged, action,
                [this, action] { action->setEnabled(m_workbench.samples().isActive()); });
        m_workbench.addMenuAction(Workbench::Menu::Samples, action);
        return action;
    }

    void addButton(QAction* action) override { m_bar->addButton(action); }

    void addSampleAction(QAction* action) override {
        action->setShortcutContext(Qt::WidgetWithChildrenShortcut);
        m_workbench.addMenuAction(Workbench::Menu::Samples, action);
        m_actions << action;
    }

    void addToSamplePane(QWidget* section) override { m_pane->addSection(section); }
    void addToFilters(QWidget* section) override {
        m_sections->insertWidget(m_sections->count() - 1, section);
    }

    /// Once all views and actions have been added.
    void giveActionsToViews() {
        const auto fillMenu = [this](ContextMenu& menu) { fillSampleMenu(menu, m_workbench, m_actions); };
        for (View* view : m_workbench.findChildren<View*>()) {
            if (!view->traits().isOfSamples)
                continue;
            view->addActions(m_actions);
            for (QComboBox* box : view->findChildren<QComboBox*>()) {
                box->installEventFilter(this);
                box->view()->installEventFilter(this);
            }
            ContextMenu::offer(*view, fillMenu);
        }
        ContextMenu::offer(m_pane->picture(), fillMenu);
    }

protected:
    /// Letters that are typed into a list of choices look for one, and must not edit a sample.
    bool eventFilter(QObject*, QEvent* event) override {
        if (event->type() != QEvent::ShortcutOverride ||
            static_cast<QKeyEvent*>(event)->modifiers().testAnyFlags(Qt::ControlModifier | Qt::AltModifier) ||
            static_cast<QKeyEvent*>(event)->text().isEmpty())
            return false;
        event->accept();
        return true;
    }

private:
    void follow() {
        const bool isActive = m_workbench.samples().isActive();
        if (std::exchange(m_isShown, isActive) == isActive)
            return;
        m_bar->setVisible(isActive);
        m_workbench.showPage(*m_filters, isActive);
        m_workbench.showPage(*m_pane, isActive);
    }

    Workbench& m_workbench;
    Banner* m_problem;
    SampleBar* m_bar;
    ClassList* m_classes;
    SamplePane* m_pane;
    QScrollArea* m_filters;
    QVBoxLayout* m_sections;
    QList<QAction*> m_actions;
    bool m_isShown = false;
};

void installJoining(Workbench& workbench, SamplePanels& panels) {
    auto* offer = new JoinOffer(workbench);
    workbench.addStrip(offer);
    auto* menu = new QMenu(&workbench);
    panels.addToMenu(QObject::tr("&Join Columns From"), "joinFrom", [] {})->setMenu(menu);
    QObject::connect(menu, &QMenu::aboutToShow, menu, [&workbench, offer, menu] {
        menu->clear();
        const SampleSession& session = workbench.samples();
        for (const OpenSource& open : workbench.sources().all()) {
            if (open.location != session.anchor().location &&
                std::ranges::count(session.choice().joins, open.location, &JoinChoice::location) == 0)
                menu->addAction(shortActionText(open.title(), menu->fontMetrics()), offer,
                                [offer, location = open.location] { offer->joinNow(location); });
        }
        menu->addAction(QObject::tr("A &File…"), offer, [&workbench, offer] {
            const QString path = QFileDialog::getOpenFileName(
                &workbench, QObject::tr("Join Columns"), folderOf(workbench.samples().anchor().location));
            if (!path.isEmpty())
                offer->joinNow(toLocation(path));
        });
    });
}

} // namespace

void installSamples(Workbench& workbench) {
    auto* panels = new SamplePanels(workbench);
    installJoining(workbench, *panels);
    // Their order is that of their tabs, buttons and menu entries.
    for (const auto install : {installSampleTable, installMap, installConfusion, installColumns,
                               installSimilar, installAudit, installCuration, installSampleExport})
        install(workbench, *panels);
    panels->giveActionsToViews();
}

} // namespace tg::ui
