#include "ui/window/main_window.h"

#include "core/export/export.h"
#include "ui/export/export_choices.h"
#include "ui/features.h"
#include "ui/inspector/inspector.h"
#include "ui/sources/source_panel.h"
#include "ui/support/banner.h"
#include "ui/support/settings.h"
#include "ui/support/text.h"
#include "ui/window/array_page.h"
#include "ui/window/menus.h"
#include "ui/window/refit.h"
#include "ui/window/status_bar.h"
#include "ui/window/welcome_page.h"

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

MainWindow::MainWindow(const WindowOptions& options)
    : m_jobs(options.resources), m_sources(m_jobs), m_nameFiles(options.nameFiles), m_finding(m_jobs),
      m_sourcePanel(new SourcePanel(m_sources, m_jobs)), m_inspector(new Inspector(m_sources, m_jobs)),
      m_inspectorColumn(new QVBoxLayout(new QWidget)), m_welcome(new WelcomePage),
      m_page(new ArrayPage(m_jobs)), m_pages(new QStackedWidget), m_banner(new Banner), m_stale(new Banner),
      m_menus(new Menus(*this, *m_page, *m_sourcePanel)) {
    m_theme.choose(Settings::theme());
    setWindowIcon(logo(64));
    setAcceptDrops(true);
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
    connect(m_page, &ArrayPage::news, this, &MainWindow::notify);
    connect(m_page, &ArrayPage::viewChanged, this, &Workbench::viewChanged);
    connect(m_page, &ArrayPage::lookChanged, this, &Workbench::lookChanged);
    connect(m_page, &ArrayPage::aboutToMove, this, &Workbench::aboutToMove);
    connect(m_page, &ArrayPage::changeNoticed, this, [this] {
        // As with a shard or a URL, which no watcher covers.
        const OpenSource* open = m_sources.find(m_shown.location);
        if (open && open->source == m_shown.source && !open->source->isLive())
            m_sources.reload(m_shown.location);
    });
    connect(m_inspector, &Inspector::findWanted, this, &Workbench::findWanted);
    connect(&m_sources, &OpenSources::settled, &badges(), &Badges::clear);
    connect(&m_sources, &OpenSources::closed, &badges(), &Badges::clear);
    connect(m_welcome, &WelcomePage::recentChosen, this,
            [this](const QString& location) { showSource(location); });
    connect(m_sourcePanel, &SourcePanel::chosen, this, [this](const Shown& shown) {
        if (shown.array)
            display(shown);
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
    connect(&m_sources, &OpenSources::settled, this,
            [this](const QString& location) { sourceChanged(location, true); });
    connect(&m_sources, &OpenSources::changed, this,
            [this](const QString& location) { sourceChanged(location, false); });
    connect(&m_sources, &OpenSources::closed, this, &MainWindow::sourceClosed);

    for (QAction* action : m_menus->openActions())
        m_welcome->offer(action);
    installFeatures(*this);
    resize(usualSize.boundedTo(screen()->availableSize()));
    Settings::restoreLayout(*this);
    announce({});
    m_sourcePanel->setFocus();
}

MainWindow::~MainWindow() {
    // QWidget would delete the children only after the members that they use.
    qApp->removeEventFilter(this);
    while (QWidget* child = findChild<QWidget*>(QString(), Qt::FindDirectChildrenOnly))
        delete child;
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

void MainWindow::showSource(const QString& given, const ShowRequest& request) {
    const QString location = OpenSources::normalised(given);
    if (!m_sources.find(location))
        m_sources.open(location);
    const OpenSource& source = *m_sources.find(location);
    const bool isOtherSource = location != m_shown.location;
    if (source.source && !source.isOpening()) {
        findArray(source, request, false);
    } else if (!source.isOpening()) {
        displayMessage({location}, {}, source.error);
    } else if (isOtherSource || request != ShowRequest{}) {
        displayMessage({location}, tr("Opening %1…").arg(source.title()), std::nullopt);
        m_pending = request;
    }
}

void MainWindow::findArray(const OpenSource& source, const ShowRequest& request, bool isRefresh) {
    const auto find = [opened = source.source, name = request.array](Job& job) {
        return name ? opened->require(*name, job) : opened->firstUseful(job);
    };
    m_finding.start({isRefresh ? Priority::Background : Priority::OnScreen,
                     isRefresh ? QString() : tr("Looking in %1").arg(source.title())},
                    find,
                    [this, request, isRefresh,
                     shown = Shown{source.location, source.source}](const Result<ArrayPtr>& array) {
                        if (!array || !*array) {
                            displayMessage(shown, tr("This source has no arrays."),
                                           array ? std::nullopt : std::optional(array.error()));
                            m_pending = request;
                        } else if (!isRefresh || *array != m_shown.array) {
                            display({shown.location, shown.source, *array}, request);
                        }
                    });
}

void MainWindow::sourceChanged(const QString& location, bool isSettled) {
    const OpenSource* source = m_sources.find(location);
    if (!source)
        return;
    if (isSettled && source->source && !location.startsWith(":/"))
        Settings::addRecentSource(location);
    if (isSettled)
        m_problemsTold.remove(location);
    // Once only, though a live source changes again and again.
    if (location == m_shown.location && !source->problems.empty() && !m_problemsTold.contains(location)) {
        m_problemsTold.insert(location);
        notify(sentenceOf(source->problems.back()), true);
    }
    if (location != m_shown.location || (!isSettled && m_finding.isRunning()))
        return;
    if (source->error) {
        const ShowRequest again = m_pending.value_or(m_page->currentRequest());
        displayMessage({location, source->source}, {}, source->error);
        m_pending = again;
    } else if (source->staleness) {
        markStale(*source->staleness);
    } else if (m_shown.array && m_shown.source != source->source && !m_pending) {
        followReload(*source);
    } else {
        const ShowRequest same =
            m_shown.array ? ShowRequest{.array = m_shown.array->name, .isReturn = true} : ShowRequest{};
        findArray(*source, m_pending.value_or(same), !isSettled);
    }
}

void MainWindow::followReload(const OpenSource& source) {
    const bool isPlain =
        onScreen().shown.array == m_shown.array && m_shown.array->readWarning.empty() && !error();
    const auto find = [opened = source.source, old = m_shown.array,
                       plane = isPlain ? std::optional(onScreen().state.plane()) : std::nullopt](Job& job) {
        ArrayPtr array = opened->require(old->name, job);
        if (const Error* problem = array->problem(); problem && !old->problem())
            throw problem->within(array->place());
        if (plane && array->shape == old->shape && array->dtype == old->dtype &&
            array->dtype != DType::String && elementCount(shapeOf(plane->box)) > 0)
            samplePlane(*array, *plane, plane->allCells(), {64, 64}, job);
        return array;
    };
    m_finding.start(
        {}, find, [this, shown = Shown{source.location, source.source}](const Result<ArrayPtr>& array) {
            if (!array) {
                markStale(array.error());
                return;
            }
            const bool isAlike =
                (*array)->shape == m_shown.array->shape && (*array)->dtype == m_shown.array->dtype;
            ShowRequest same = isAlike ? ShowRequest{.view = currentRequest().view} : currentRequest();
            same.isReturn = true;
            display({shown.location, shown.source, *array}, same);
        });
}

void MainWindow::markStale(const Error& reason) {
    const QString cause =
        shownText(reason.message()).remove(shownText(m_shown.location.toStdString()) + ": ");
    m_stale->showNews(tr("Stale: this is the last good picture, since %1.").arg(cause), true);
}

void MainWindow::sourceClosed(const QString& location) {
    if (location != m_shown.location && m_sources.find(m_shown.location)) {
        m_finding.cancel();
        return;
    }
    displayMessage({}, {}, std::nullopt);
    if (!m_sources.all().empty())
        showSource(m_sources.all().back().location);
}

void MainWindow::display(const Shown& shown, const ShowRequest& request) {
    m_error.reset();
    announce(shown);
    const ShowRequest fitting = request.isReturn ? refitted(request, shown.array->shape) : request;
    m_page->showArray(shown, fitting);
    if (request.shape && !fitting.shape)
        notify(tr("The values no longer fit the shape %1, so the array has its own again.")
                   .arg(shownText(formatShape(*request.shape))),
               false);
    Q_EMIT shownChanged();
}

void MainWindow::displayMessage(const Shown& shown, const QString& text, const std::optional<Error>& error) {
    m_error = error;
    announce(shown);
    m_page->showMessage(error ? sentenceOf(*error) : text, error.has_value());
    Q_EMIT shownChanged();
}

void MainWindow::announce(const Shown& shown) {
    if (shown.location != m_shown.location)
        m_banner->hide();
    m_finding.cancel();
    m_pending.reset();
    m_shown = shown;
    const OpenSource* source = m_sources.find(shown.location);
    m_stale->hide();
    if (source && source->staleness)
        markStale(*source->staleness);
    m_pages->setCurrentIndex(source ? 1 : 0);
    setWindowTitle(source ? source->title().replace("[*]", "[*][*]") + " — Tensorglass" : "Tensorglass");
    m_sourcePanel->reveal(shown);
    m_inspector->inspect(shown);
}

std::optional<Error> MainWindow::error() const {
    return m_error ? m_error : m_page->error();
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
    m_banner->showNews(text, isError);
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
        showSources(locations);
    }
    return true;
}

void MainWindow::closeEvent(QCloseEvent*) {
    Settings::saveLayout(*this);
}

} // namespace tg::ui
