#include "ui/shell/main_window.h"

#include "core/export/export.h"
#include "core/source/growing_source.h"
#include "core/text/text.h"
#include "ui/features/export_choices.h"
#include "ui/features/inspector/inspector.h"
#include "ui/features/sources/source_panel.h"
#include "ui/shell/array_page.h"
#include "ui/shell/banner_stack.h"
#include "ui/shell/drop_target.h"
#include "ui/shell/menus.h"
#include "ui/shell/next_steps.h"
#include "ui/shell/session/last_session.h"
#include "ui/shell/side_pages.h"
#include "ui/shell/status_bar.h"
#include "ui/shell/tab_order.h"
#include "ui/shell/tool_bar.h"
#include "ui/shell/welcome_page.h"
#include "ui/support/settings.h"
#include "ui/support/text.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/interpretation_bar.h"
#include "ui/widgets/labels.h"

#include <QApplication>
#include <QBoxLayout>
#include <QDockWidget>
#include <QPointer>
#include <QScreen>
#include <QSplitter>
#include <QStackedWidget>
#include <QTabBar>

namespace tg::ui {
namespace {

/// All of an array that is still being listed means all that it comes to have.
ExportRequest whenListed(const ExportChoice& choice, Job& job) {
    ExportRequest request = choice.request;
    for (size_t place = 0; place < choice.sources.size(); ++place) {
        ExportItem& item = request.items[place];
        if (!choice.sources[place] || item.array->omission.empty())
            continue;
        item.array = wholeArray(*choice.sources[place], item.array, job);
        item.slice = Slice::all(item.array->shape);
    }
    return request;
}

} // namespace

std::vector<Location> sampleLocations() {
    return {":/sample/fashion-mnist.npz", ":/sample/waves.hpt"};
}

std::vector<Location> inNaturalOrder(const QStringList& locations) {
    std::vector<Location> sorted;
    std::ranges::transform(locations, std::back_inserter(sorted), toLocation);
    std::ranges::sort(sorted, naturallyBefore, &Location::text);
    return sorted;
}

MainWindow::MainWindow(const WindowOptions& options, Features features)
    : m_jobs(options.resources), m_sources(m_jobs), m_nameFiles(options.nameFiles),
      m_features(std::move(features)), m_sourcePanel(new SourcePanel(m_sources, m_jobs)),
      m_inspector(new Inspector(m_sources, m_jobs)), m_navigator(m_jobs, m_sources),
      m_samples(m_jobs, m_sources, m_navigator), m_leftPages(new SidePages), m_rightPages(new SidePages),
      m_interpretation(new InterpretationBar(m_sources)), m_inspectorColumn(new QVBoxLayout(new QWidget)),
      m_welcome(new WelcomePage), m_page(new ArrayPage(m_navigator, m_sources, m_jobs)),
      m_pages(new QStackedWidget), m_banner(new Banner), m_stale(new Banner),
      m_menus(new Menus(*this, *m_page, *m_sourcePanel)) {
    m_theme.choose(Settings::theme());
    setWindowIcon(logo(64));
    new TabOrder(this);
    qApp->installEventFilter(this);
    m_banner->setObjectName("banner");
    m_stale->setObjectName("stale");
    m_pages->addWidget(m_welcome);
    m_pages->addWidget(m_page);
    setCentralWidget(new QWidget);
    auto* middle = new QVBoxLayout(centralWidget());
    middle->setContentsMargins({});
    middle->addWidget(m_pages);
    m_banners = new BannerStack(*centralWidget(), *m_page);
    m_banners->add(m_banner);
    m_banners->add(m_stale);
    m_page->addRemedy(new NextSteps(*this));
    auto* left = new QSplitter(Qt::Vertical);
    left->setChildrenCollapsible(false);
    left->addWidget(m_sourcePanel);
    left->addWidget(m_leftPages);
    left->setSizes({2800, 7200});
    m_leftPages->hide();
    addSidePanel("sourcesPanel", tr("Sources"), left, Qt::LeftDockWidgetArea)
        ->toggleViewAction()
        ->setObjectName("showSources");
    m_inspectorColumn->setContentsMargins({});
    m_inspectorColumn->setSpacing(0);
    m_inspectorColumn->addWidget(m_interpretation);
    m_inspectorColumn->addWidget(m_inspector, 1);
    m_rightPages->setObjectName("inspectorPages");
    m_rightPages->add(m_inspectorColumn->parentWidget(), tr("Array"));
    m_rightPages->setShown(*m_inspectorColumn->parentWidget(), true);
    addSidePanel("inspectorPanel", tr("Inspector"), m_rightPages, Qt::RightDockWidgetArea)
        ->toggleViewAction()
        ->setObjectName("showInspector");
    auto* status = new StatusBar(m_jobs);
    setStatusBar(status);

    connect(m_page, &ArrayPage::readout, status, &StatusBar::setReadout);
    connectParts();

    for (QAction* action : m_menus->openActions())
        m_welcome->offer(action);
    for (const auto& feature : m_features) {
        m_menus->endGroup();
        feature->install(*this);
    }
    new LastSession(*this);
    new ToolBar(*this, m_menus->otherWaysToOpen());
    resize(usualSize.boundedTo(screen()->availableSize()));
    restoreGeometry(Settings::layout().geometry);
    // No panel may be moved after this: until a maximised window is shown, Qt keeps pointers into the layout.
    restoreState(Settings::layout().panels);
    followShown(true);
    m_sourcePanel->setFocus();
}

MainWindow::~MainWindow() {
    // QWidget would delete the children only after the members that they use.
    qApp->removeEventFilter(this);
    // The layout owns the tab bars of panels, and uses them as each panel goes.
    QList<QPointer<QWidget>> children;
    for (QWidget* child : findChildren<QWidget*>(Qt::FindDirectChildrenOnly)) {
        if (!qobject_cast<QTabBar*>(child))
            children << child;
    }
    for (const QPointer<QWidget>& child : children)
        delete child.data();
}

void MainWindow::fitToScreen() {
    const QSize room = screen()->availableSize();
    // Three columns would leave the view half of so narrow a screen.
    if (Settings::layout().panels.isEmpty() && room.width() < 1100)
        m_sidePanels.front()->hide();
    // A window as large as the screen would have its status bar pushed off it by the title bar.
    constexpr int titleBar = 40;
    if (size() != usualSize.boundedTo(room) || height() + titleBar <= room.height())
        return;
    resize(size().boundedTo(room * 0.9));
    setWindowState(Qt::WindowMaximized);
}

void MainWindow::connectParts() {
    connect(new DropTarget(*this), &DropTarget::dropped, this,
            [this](const QStringList& locations) { showSources(inNaturalOrder(locations)); });
    connect(&m_sources, &OpenSources::added, this, [this] { m_fitsSources = true; });
    connect(&m_navigator, &Navigator::moved, this, &MainWindow::followShown);
    connect(&m_navigator, &Navigator::shownChanged, this, &Workbench::shownChanged);
    connect(&m_navigator, &Navigator::notice, this, &MainWindow::notify);
    connect(&m_navigator, &Navigator::wentStale, this,
            [this](const QString& sentence) { m_stale->showMessage(sentence, true); });
    connect(&m_sources, &OpenSources::settled, this, [this](const Location& location) {
        const auto holdsIt = [&](const OpenSource& other) {
            return other.source && other.source->steps() &&
                   location.text().starts_with(other.location.text() + '/');
        };
        // The steps of a stack would crowd the others out.
        if (const OpenSource* open = m_sources.find(location);
            open && open->source && !location.isBuiltIn() && std::ranges::none_of(m_sources.all(), holdsIt))
            Settings::addRecentSource(location, open->source->traits().interpretation.isStacked);
    });
    connect(m_page, &ArrayPage::following, &m_samples, &SampleSession::follow);
    connect(&m_samples, &SampleSession::activeChanged, m_page, &ArrayPage::offerViews);
    connect(&m_samples, &SampleSession::contentChanged, m_page, &ArrayPage::offerViews);
    connect(m_page, &ArrayPage::notice, this, &MainWindow::notify);
    connect(m_page, &ArrayPage::viewChanged, this, &Workbench::viewChanged);
    connect(m_page, &ArrayPage::displayChanged, this, &Workbench::displayChanged);

    connect(&m_navigator, &Navigator::wentStale, m_inspector, &Inspector::markStale);
    connect(this, &Workbench::recentCleared, m_welcome, &WelcomePage::listRecent);
    connect(m_inspector, &Inspector::findWanted, this, &Workbench::findWanted);
    connect(m_welcome, &WelcomePage::recentChosen, this, [this](const Location& location) {
        m_sources.interpret(location, {.isStacked = Settings::wasStacked(location)});
        showSource(location);
    });
    connect(m_sourcePanel, &SourcePanel::widthLacking, this, &MainWindow::widenSources);
    connect(m_sourcePanel, &SourcePanel::chosen, this, [this](const TreeItem& item) {
        if (item.array)
            m_navigator.showArray(item);
        else if (!item.group.empty())
            m_inspector->inspect(item);
        else
            showSource(item.location);
    });
    connect(m_inspector, &Inspector::damageFound, this, [this](const Error& error) {
        if (!state().error())
            notify(sentenceOf(error), true);
        m_navigator.adjust(ReadAgain{});
    });
}

void MainWindow::followShown(bool isOtherSource) {
    if (isOtherSource)
        m_banner->hide();
    m_stale->hide();
    const OpenSource* source = m_sources.find(shown().location);
    m_pages->setCurrentIndex(source ? 1 : 0);
    setWindowTitle(source ? plainWindowTitle(source->title()) + " — Tensorglass" : "Tensorglass");
    // An item has no row of its own.
    m_sourcePanel->reveal(
        {shown().items ? ArrayRef{shown().location, shown().source, shown().items} : shown()});
    m_inspector->inspect({shown()});
    m_interpretation->follow(shown());
}

QDockWidget* MainWindow::addSidePanel(const char* name, const QString& title, QWidget* panel,
                                      Qt::DockWidgetArea area) {
    auto* dock = new QDockWidget(title);
    dock->setObjectName(name);
    dock->setTitleBarWidget(new QWidget);
    dock->setWidget(panel);
    addDockWidget(area, dock);
    m_sidePanels.insert(m_sidePanels.begin(), dock);
    addMenuAction(Menu::View, dock->toggleViewAction());
    return dock;
}

void MainWindow::widenSources(int lacking) {
    if (!m_fitsSources || !m_sourcePanel->isVisible() || m_sidePanels.back()->isFloating())
        return;
    QDockWidget* dock = m_sidePanels.back();
    const int wanted = std::min(dock->width() + lacking + 6, width() / 4);
    // Only for rows wider than any before, so that it does not undo a user's narrowing.
    if (lacking > 0 && wanted > std::max(m_widestSourcesWanted, dock->width()))
        resizeDocks({dock}, {wanted}, Qt::Horizontal);
    m_widestSourcesWanted = std::max(m_widestSourcesWanted, wanted);
}

void MainWindow::addBottomPanel(QDockWidget* panel) {
    addDockWidget(Qt::BottomDockWidgetArea, panel);
    // Two that stood side by side, even for a moment, would make the window wider than a small screen.
    if (!m_bottomPanels.empty())
        tabifyDockWidget(m_bottomPanels.front(), panel);
    m_bottomPanels.push_back(panel);
    // It first takes little more than a third of the height, whatever it asks for.
    connect(panel, &QDockWidget::visibilityChanged, this, [this, panel, isNew = true](bool isShown) mutable {
        const int most = height() * 35 / 100;
        if (isShown && std::exchange(isNew, false) && panel->sizeHint().height() > most)
            resizeDocks({panel}, {most}, Qt::Vertical);
    });
}

void MainWindow::raisePanel(QDockWidget& panel) {
    for (const auto* panels : {&m_sidePanels, &m_bottomPanels}) {
        for (QDockWidget* other : *panels) {
            if (other != &panel && other->isVisible() && dockWidgetArea(other) == dockWidgetArea(&panel) &&
                !tabifiedDockWidgets(other).contains(&panel))
                tabifyDockWidget(other, &panel);
        }
    }
    panel.raise();
}

void MainWindow::widenView(int width) {
    int room = centralWidget()->width();
    for (QDockWidget* panel : m_sidePanels) {
        if (room >= width || !panel->isVisible() || panel->isFloating())
            continue;
        room += panel->width();
        panel->hide();
        m_displaced.push_back(panel);
    }
}

void MainWindow::restoreSidePanels() {
    for (QDockWidget* panel : std::exchange(m_displaced, {}))
        panel->show();
}

void MainWindow::showSources(const std::vector<Location>& locations, const Destination& destination,
                             const std::optional<Interpretation>& interpretation) {
    // Also if it is open: dropping a file again is how a user says that it has changed.
    for (const Location& location : locations) {
        if (interpretation && location != locations.front())
            m_sources.interpret(OpenSources::normalised(location), *interpretation);
        else
            m_sources.open(OpenSources::normalised(location), interpretation);
    }
    if (!locations.empty())
        showSource(locations.front(), destination);
}

bool MainWindow::isDrawn() const {
    return !m_jobs.isDrawing() && !m_samples.isBusy() && !m_navigator.awaitsListing() &&
           !(currentView() && currentView()->hasWorkQueued());
}

std::optional<Error> MainWindow::error() const {
    std::optional<Error> first = state().error();
    for (const auto& feature : m_features)
        first = first ? first : feature->error();
    return first;
}

QStringList MainWindow::nameFiles() const {
    QStringList files = m_nameFiles;
    if (const OpenSource* open = m_sources.find(shown().location)) {
        for (const Location& file : open->nameFiles)
            files << QString::fromStdString(file.text());
    }
    return files;
}

CommandLine MainWindow::commandLine() const {
    CommandLine command{{"tensorglass"}};
    command.addLocation(shown().location);
    for (const QString& file : nameFiles())
        command.addLocation(OpenSources::normalised(toLocation(file)), "names");
    for (const auto& feature : m_features)
        feature->writeFlags(command);
    writeViewFlags(state(), command);
    return command;
}

View* MainWindow::currentView() const {
    return m_page->currentView();
}

Badges& MainWindow::badges() {
    return m_sourcePanel->badges();
}

void MainWindow::addInspectorPanel(QWidget* panel) {
    m_inspector->addPanel(panel);
}

void MainWindow::addPage(Side side, QWidget* page, const QString& title) {
    (side == Side::Left ? m_leftPages : m_rightPages)->add(page, title);
}

void MainWindow::showPage(QWidget& page, bool isShown) {
    (m_leftPages->has(page) ? m_leftPages : m_rightPages)->setShown(page, isShown);
}

void MainWindow::widenPage(QWidget& page, bool isWide) {
    QDockWidget* dock = m_leftPages->has(page) ? m_sidePanels.back() : m_sidePanels.front();
    if (isWide == m_usualPageWidth.has_value())
        return;
    const int usual = m_usualPageWidth.value_or(dock->width());
    m_usualPageWidth = isWide ? std::optional(usual) : std::nullopt;
    resizeDocks({dock}, {isWide ? width() / 2 : usual}, Qt::Horizontal);
}

void MainWindow::notify(const QString& text, bool isError) {
    m_banner->showMessage(text, isError);
}

std::vector<ArrayRef> MainWindow::selectedRows() const {
    return m_sourcePanel->selectedRows();
}

std::vector<ExportChoice> MainWindow::exportChoices() const {
    std::vector<ExportChoice> choices = exportChoicesOnScreen(*this);
    if (const std::vector<SourcedArray> selected = m_sourcePanel->selectedArrays(); selected.size() > 1)
        choices.insert(choices.begin(), exportChoiceOfSeveral(selected));
    return choices;
}

void MainWindow::startExport(const ExportChoice& choice, const Location& target) {
    m_banner->hide();
    m_jobs.start(
        {Priority::Background, tr("Exporting")},
        [choice, target](Job& job) { exportArrays(whenListed(choice, job), target, job); },
        [this, target](const Result<Done>& outcome) {
            if (outcome)
                notify(tr("Exported to %1.").arg(shownText(target.text())));
            else if (outcome.error().kind() == ErrorKind::Cancelled)
                notify(tr("The export was cancelled, and nothing was written."));
            else
                notify(sentenceOf(outcome.error().within("export failed")), true);
        });
}

void MainWindow::addView(View* view) {
    m_page->addView(view);
    m_menus->addViewAction(*view);
}

void MainWindow::addStrip(QWidget* strip) {
    if (auto* banner = dynamic_cast<Banner*>(strip))
        m_banners->add(banner);
    else
        m_page->addStrip(strip);
}

void MainWindow::addMenuAction(Menu menu, QAction* action) {
    m_menus->add(menu, action);
    if (menu == Menu::Open)
        m_welcome->offer(action);
}

bool MainWindow::eventFilter(QObject* watched, QEvent* event) {
    // Qt goes on dragging the tab of a panel that has closed meanwhile, and paints it into a null pixmap.
    if (event->type() == QEvent::Show && watched->parent() == this) {
        if (auto* panelTabs = qobject_cast<QTabBar*>(watched))
            panelTabs->setMovable(false);
    }
    if (event->type() == QEvent::MouseButtonPress || event->type() == QEvent::KeyPress ||
        event->type() == QEvent::Wheel)
        m_fitsSources = false;
    if (event->type() == QEvent::MouseButtonPress)
        m_banner->dismissIfRead();
    return false;
}

void MainWindow::closeEvent(QCloseEvent*) {
    restoreSidePanels();
    widenPage(*m_rightPages, false);
    Settings::setLayout({saveGeometry(), saveState()});
}

} // namespace tg::ui
