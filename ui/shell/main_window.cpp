#include "ui/shell/main_window.h"

#include "core/export/export.h"
#include "core/text/text.h"
#include "ui/features/export_choices.h"
#include "ui/features/feature.h"
#include "ui/features/inspector/inspector.h"
#include "ui/features/sources/source_panel.h"
#include "ui/shell/array_page.h"
#include "ui/shell/menus.h"
#include "ui/shell/status_bar.h"
#include "ui/shell/tab_order.h"
#include "ui/shell/welcome_page.h"
#include "ui/state/navigator.h"
#include "ui/support/settings.h"
#include "ui/support/text.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/labels.h"

#include <QApplication>
#include <QBoxLayout>
#include <QDockWidget>
#include <QDropEvent>
#include <QMimeData>
#include <QScreen>
#include <QStackedWidget>

namespace tg::ui {

QStringList sampleLocations() {
    return {":/sample/waves.hpt", ":/sample/fashion-mnist.npz"};
}

QStringList inNaturalOrder(QStringList locations) {
    std::ranges::sort(locations, naturallyBefore, &QString::toStdString);
    return locations;
}

MainWindow::MainWindow(const WindowOptions& options)
    : m_jobs(options.resources), m_sources(m_jobs), m_nameFiles(options.nameFiles),
      m_sourcePanel(new SourcePanel(m_sources, m_jobs)), m_inspector(new Inspector(m_sources, m_jobs)),
      m_inspectorColumn(new QVBoxLayout(new QWidget)), m_welcome(new WelcomePage),
      m_page(new ArrayPage(m_jobs)), m_pages(new QStackedWidget), m_banner(new Banner), m_stale(new Banner),
      m_presenter(std::make_unique<Presenter>(m_jobs, m_sources, *m_page)),
      m_menus(new Menus(*this, *m_page, *m_sourcePanel)) {
    m_theme.choose(Settings::theme());
    setWindowIcon(logo(64));
    setAcceptDrops(true);
    new TabOrder(this);
    qApp->installEventFilter(this);
    m_banner->setObjectName("banner");
    m_stale->setObjectName("stale");
    m_pages->addWidget(m_welcome);
    m_pages->addWidget(m_page);
    setCentralWidget(new QWidget);
    auto* middle = new QVBoxLayout(centralWidget());
    middle->setContentsMargins({});
    middle->setSpacing(0);
    middle->addWidget(m_banner);
    middle->addWidget(m_stale);
    middle->addWidget(m_pages, 1);
    addPanel("sourcesPanel", tr("Sources"), m_sourcePanel, Qt::LeftDockWidgetArea);
    m_inspectorColumn->setContentsMargins({});
    m_inspectorColumn->setSpacing(0);
    m_inspectorColumn->addWidget(m_inspector, 1);
    addPanel("inspectorPanel", tr("Inspector"), m_inspectorColumn->parentWidget(), Qt::RightDockWidgetArea);
    auto* status = new StatusBar(m_jobs);
    setStatusBar(status);

    connect(m_page, &ArrayPage::readout, status, &StatusBar::setReadout);
    connectParts();

    for (QAction* action : m_menus->openActions())
        m_welcome->offer(action);
    installFeatures(*this);
    resize(usualSize.boundedTo(screen()->availableSize()));
    Settings::restoreLayout(*this);
    followShown(true);
    m_sourcePanel->setFocus();
}

MainWindow::~MainWindow() {
    // QWidget would delete the children only after the members that they use.
    qApp->removeEventFilter(this);
    while (QWidget* child = findChild<QWidget*>(QString(), Qt::FindDirectChildrenOnly))
        delete child;
}

void MainWindow::connectParts() {
    connect(m_presenter.get(), &Presenter::moved, this, &MainWindow::followShown);
    connect(m_presenter.get(), &Presenter::shownChanged, this, &Workbench::shownChanged);
    connect(m_presenter.get(), &Presenter::news, this, &MainWindow::notify);
    connect(m_presenter.get(), &Presenter::wentStale, this,
            [this](const QString& sentence) { m_stale->showMessage(sentence, true); });
    connect(&m_sources, &OpenSources::settled, this, [this](const QString& location) {
        if (const OpenSource* open = m_sources.find(location);
            open && open->source && !location.startsWith(":/"))
            Settings::addRecentSource(location);
    });
    connect(m_page, &ArrayPage::news, this, &MainWindow::notify);
    connect(m_page, &ArrayPage::viewChanged, this, &Workbench::viewChanged);
    connect(m_page, &ArrayPage::displayChanged, this, &Workbench::displayChanged);
    connect(m_page, &ArrayPage::aboutToMove, this, &Workbench::aboutToMove);
    connect(m_inspector, &Inspector::findWanted, this, &Workbench::findWanted);
    connect(m_welcome, &WelcomePage::recentChosen, this,
            [this](const QString& location) { showSource(location); });
    connect(m_sourcePanel, &SourcePanel::chosen, this, [this](const Shown& shown) {
        if (shown.array)
            m_presenter->display(shown);
        else if (!shown.group.empty())
            m_inspector->inspect(shown);
        else
            showSource(shown.location);
    });
    connect(m_inspector, &Inspector::damageFound, this, [this](const Error& error) {
        if (!m_page->error())
            notify(sentenceOf(error), true);
        m_page->refreshView();
    });
}

void MainWindow::followShown(bool isOtherSource) {
    if (isOtherSource)
        m_banner->hide();
    m_stale->hide();
    const OpenSource* source = m_sources.find(shown().location);
    m_pages->setCurrentIndex(source ? 1 : 0);
    setWindowTitle(source ? plainWindowTitle(source->title()) + " — Tensorglass" : "Tensorglass");
    m_sourcePanel->reveal(shown());
    m_inspector->inspect(shown());
}

void MainWindow::addPanel(const char* name, const QString& title, QWidget* panel, Qt::DockWidgetArea area) {
    auto* dock = new QDockWidget(title);
    dock->setObjectName(name);
    dock->setTitleBarWidget(new QWidget);
    dock->setWidget(panel);
    addDockWidget(area, dock);
    addMenuAction(Menu::View, dock->toggleViewAction());
}

void MainWindow::showSources(const QStringList& locations, const ShowRequest& request) {
    // Also if it is open: dropping a file again is how a user says that it has changed.
    for (const QString& location : locations)
        m_sources.open(OpenSources::normalised(location));
    if (!locations.isEmpty())
        showSource(locations.first(), request);
}

void MainWindow::showSource(const QString& location, const ShowRequest& request) {
    m_presenter->showSource(location, request);
}

std::optional<Error> MainWindow::error() const {
    return m_presenter->error();
}

const Shown& MainWindow::shown() const {
    return m_presenter->shown();
}

const OnScreen& MainWindow::onScreen() const {
    return m_page->onScreen();
}

View* MainWindow::currentView() const {
    return m_page->currentView();
}

ShowRequest MainWindow::currentRequest() const {
    return m_page->currentRequest();
}

Badges& MainWindow::badges() {
    return m_sourcePanel->badges();
}

void MainWindow::addInspectorPanel(QWidget* panel) {
    m_inspectorColumn->addWidget(panel);
}

void MainWindow::showView(const QString& id) {
    m_page->showView(id);
}

void MainWindow::notify(const QString& text, bool isError) {
    m_banner->showMessage(text, isError);
}

std::vector<ExportChoice> MainWindow::exportChoices() const {
    std::vector<ExportChoice> choices = exportChoicesOnScreen(*this);
    if (const std::vector<ArrayPtr> selected = m_sourcePanel->selectedArrays(); selected.size() > 1)
        choices.insert(choices.begin(), exportChoiceOfSeveral(selected));
    return choices;
}

void MainWindow::startExport(const ExportRequest& request, const QString& target) {
    m_banner->hide();
    m_jobs.start(
        {Priority::Background, tr("Exporting")},
        [request, path = target.toStdString()](Job& job) { exportArrays(request, path, job); },
        [this, target](const Result<Done>& outcome) {
            if (outcome)
                notify(tr("Exported to %1.").arg(shownText(target.toStdString())));
            else if (outcome.error().kind() == ErrorKind::Cancelled)
                notify(tr("The export was cancelled, and nothing was written."));
            else
                notify(sentenceOf(outcome.error().within("export failed")), true);
        });
}

void MainWindow::addView(View* view) {
    m_page->addView(view);
    m_menus->addViewAction(view->traits().id, view->traits().title);
}

void MainWindow::addStrip(QWidget* strip) {
    m_page->addStrip(strip);
}

void MainWindow::addMenuAction(Menu menu, QAction* action) {
    m_menus->add(menu, action);
    if (menu == Menu::Open)
        m_welcome->offer(action);
}

bool MainWindow::eventFilter(QObject* watched, QEvent* event) {
    if (event->type() != QEvent::DragEnter && event->type() != QEvent::DragMove &&
        event->type() != QEvent::Drop)
        return false;
    auto* drop = static_cast<QDropEvent*>(event);
    if (!watched->isWidgetType() || static_cast<QWidget*>(watched)->window() != this ||
        !drop->mimeData()->hasUrls())
        return false;
    // Never the proposed action: to the sender, a move means that it may delete the file.
    drop->setDropAction(Qt::CopyAction);
    drop->accept();
    if (event->type() == QEvent::Drop) {
        QStringList locations;
        for (const QUrl& url : drop->mimeData()->urls())
            locations << (url.isLocalFile() ? url.toLocalFile() : url.toString());
        showSources(inNaturalOrder(locations));
    }
    return true;
}

void MainWindow::closeEvent(QCloseEvent*) {
    Settings::saveLayout(*this);
}

} // namespace tg::ui
