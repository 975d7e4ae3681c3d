#include "ui/shell/menus.h"

#include "ui/features/export/export_dialog.h"
#include "ui/features/export_choices.h"
#include "ui/features/sources/source_panel.h"
#include "ui/shell/array_page.h"
#include "ui/shell/main_window.h"
#include "ui/support/settings.h"
#include "ui/support/text.h"
#include "ui/views/view.h"
#include "ui/widgets/axis_controls.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/slice_editor.h"

#include <QActionGroup>
#include <QApplication>
#include <QFileDialog>
#include <QMenuBar>
#include <QMessageBox>

namespace tg::ui {
namespace {

/// Content decides the format, so the first hides nothing.
QString openFilters() {
    return QStringList{
        QObject::tr("All files (*)"),
        QObject::tr("Arrays (*.npy *.npz *.h5 *.hdf5 *.nc *.mat *.nii *.nii.gz *.hpt *ubyte*)"),
        QObject::tr("Models (*.safetensors *.pt *.pth *.ckpt *.bin *.gguf *.onnx)"),
        QObject::tr("Pictures (*.jpg *.jpeg *.png *.webp *.tif *.tiff *.bmp *.gif)"),
        QObject::tr("Tables and records (*.parquet *.arrow *.feather *.csv *.tsv *.jsonl *.tfrecord*)"),
        QObject::tr("Pickles (*.pkl *.pickle *.joblib)"),
        QObject::tr("Archives (*.zip *.tar *.tgz *.gz *.xz *.bz2 *.zst)")}
        .join(";;");
}

} // namespace

Menus::Menus(MainWindow& window, ArrayPage& page, SourcePanel& sourcePanel)
    : QObject(&window), m_window(window), m_page(page), m_file(window.menuBar()->addMenu(tr("&File"))),
      m_view(window.menuBar()->addMenu(tr("&View"))), m_go(window.menuBar()->addMenu(tr("&Go"))),
      m_samples(window.menuBar()->addMenu(tr("&Samples"))),
      m_analyse(window.menuBar()->addMenu(tr("&Analyse"))), m_help(window.menuBar()->addMenu(tr("&Help"))) {
    fillFile();
    fillView(sourcePanel);
    m_help->addAction(tr("&About Tensorglass"), this, &Menus::showAbout);

    QAction* copy = page.addAction(tr("Copy Cells"), QKeySequence::Copy, &page, &ArrayPage::copyCells);
    copy->setObjectName("copyCells");
    copy->setShortcutContext(Qt::WidgetWithChildrenShortcut); // Elsewhere it copies text.
    m_file->insertAction(m_endOfExport, copy);
    enableWhile(copy, [this] { return m_page.hasCells(); });
}

void Menus::fillFile() {
    const auto lastFolder = [] {
        const std::vector<Location> recent = Settings::recentSources();
        return folderOf(recent.empty() ? Location() : recent.front());
    };
    m_openActions << m_file->addAction(tr("&Open…"), QKeySequence::Open, this, [this, lastFolder] {
        m_window.showSources(inNaturalOrder(
            QFileDialog::getOpenFileNames(&m_window, tr("Open"), lastFolder(), openFilters())));
    });
    m_openActions << m_file->addAction(
        tr("Open &Folder…"), QKeySequence("Ctrl+Shift+O"), this, [this, lastFolder] {
            if (const QString folder =
                    QFileDialog::getExistingDirectory(&m_window, tr("Open Folder"), lastFolder());
                !folder.isEmpty())
                m_window.showSources({toLocation(folder)});
        });
    m_openActions << m_file->addAction(tr("Open the &Sample"), this,
                                       [this] { m_window.showSources(sampleLocations()); });
    m_openActions[0]->setObjectName("open");
    QMenu* recent = m_file->addMenu(tr("Open &Recent"));
    recent->setObjectName("recent");
    connect(recent, &QMenu::aboutToShow, this, [this, recent] { fillRecent(*recent); });
    m_endOfOpen = recent->menuAction();

    m_file->addSeparator();
    QAction* exportAction = m_file->addAction(tr("&Export…"), QKeySequence("Ctrl+E"), this,
                                              [this] { askWhatToExport<ExportDialog>(m_window); });
    m_endOfExport = m_file->addSeparator();
    QAction* reload = m_file->addAction(tr("Re&load Source"), QKeySequence("F5"), this,
                                        [this] { m_window.sources().open(m_window.shown().location); });
    QAction* close = m_file->addAction(tr("&Close Source"), QKeySequence("Ctrl+W"), this,
                                       [this] { m_window.sources().close(m_window.shown().location); });
    m_file->addAction(tr("&Quit"), QKeySequence("Ctrl+Q"), &m_window, &QWidget::close);
    exportAction->setObjectName("export");
    reload->setObjectName("reloadSource");
    close->setObjectName("closeSource");

    const auto enable = [=](const ArrayRef& shown) {
        exportAction->setEnabled(shown.array != nullptr);
        reload->setEnabled(!shown.location.isEmpty());
        close->setEnabled(!shown.location.isEmpty());
    };
    enable({});
    connect(&m_window, &Workbench::shownChanged, this, [this, enable] { enable(m_window.shown()); });
}

QList<QAction*> Menus::otherWaysToOpen() const {
    const QList<QAction*> actions = m_file->actions();
    return actions.mid(1, actions.indexOf(m_endOfOpen));
}

void Menus::fillRecent(QMenu& menu) {
    menu.clear();
    const std::vector<Location> recent = Settings::recentSources();
    for (const Location& location : recent)
        menu.addAction(
            shortActionText(shownText(location.text()), menu.fontMetrics()), this, [this, location] {
                if (!m_window.sources().find(location) && Settings::wasStacked(location))
                    return m_window.showSources({location}, ShowArray{}, Interpretation{.isStacked = true});
                m_window.showSources({location});
            });
    menu.addSeparator();
    const auto clear = [this] {
        Settings::clearRecentSources();
        Q_EMIT m_window.recentCleared();
    };
    menu.addAction(tr("Clear the List"), this, clear)->setEnabled(!recent.empty());
}

void Menus::fillView(SourcePanel& sourcePanel) {
    m_endOfViews = m_view->addSeparator();
    m_endOfGo = m_go->addSeparator();
    m_go->addAction(tr("F&ilter Arrays"), QKeySequence::Find, &sourcePanel, &SourcePanel::focusFilter);
    QAction* edit = m_view->addAction(tr("Edit the &Slice"), QKeySequence("Ctrl+L"), &m_page.sliceEditor(),
                                      &SliceEditor::focusText);
    QAction* reshape = m_view->addAction(tr("Res&hape"), QKeySequence("Ctrl+Shift+L"), &m_page.sliceEditor(),
                                         &SliceEditor::toggleShape);
    QAction* indices =
        m_view->addAction(tr("Show &Indices"), QKeySequence("Ctrl+I"), &m_page, &ArrayPage::showIndices);
    indices->setCheckable(true);
    connect(&m_window, &Workbench::viewChanged, indices,
            [this, indices] { indices->setChecked(m_window.state().showsIndices()); });
    QAction* focus =
        m_go->addAction(tr("&Go to the View"), QKeySequence("F6"), this, [this] { m_page.setFocus(); });
    AxisControls& axes = m_page.axisControls();
    const auto step = [this, &axes](int by) {
        // A sample that was opened from a filtered list keeps to it.
        if (m_window.samples().opened())
            m_window.findChild<QAbstractButton*>(by > 0 ? "nextItem" : "previousItem")->click();
        else
            axes.step(by);
    };
    QAction* next = m_go->addAction(tr("&Next Frame"), QKeySequence("]"), this, [step] { step(1); });
    QAction* previous = m_go->addAction(tr("P&revious Frame"), QKeySequence("["), this, [step] { step(-1); });
    QAction* play =
        m_go->addAction(tr("&Play or Stop"), QKeySequence("Ctrl+Space"), &axes, &AxisControls::togglePlaying);
    for (QAction* action : {edit, reshape, indices, next, previous, play})
        enableWhile(action, [this] { return m_window.state().usesSlice(); });
    enableWhile(focus, [this] { return m_window.currentView() != nullptr; });
    m_view->addSeparator();

    QMenu* themes = m_view->addMenu(tr("&Theme"));
    auto* group = new QActionGroup(this);
    for (const auto& [name, title] : {std::pair("system", tr("&System")), std::pair("light", tr("&Light")),
                                      std::pair("dark", tr("&Dark"))}) {
        QAction* action = themes->addAction(title, this, [this, chosen = QString(name)] {
            m_window.theme().choose(chosen);
            Settings::setTheme(chosen);
        });
        action->setCheckable(true);
        connect(themes, &QMenu::aboutToShow, action, [this, action, chosen = QString(name)] {
            action->setChecked(m_window.theme().chosen() == chosen);
        });
        group->addAction(action);
    }
}

void Menus::add(Workbench::Menu menu, QAction* action) {
    switch (menu) {
    case Workbench::Menu::Open:
        m_file->insertAction(m_endOfOpen, action);
        break;
    case Workbench::Menu::Export:
        m_file->insertAction(m_endOfExport, action);
        break;
    case Workbench::Menu::View:
        m_view->addAction(action);
        break;
    case Workbench::Menu::Samples:
        m_samples->addAction(action);
        break;
    case Workbench::Menu::Analyse:
        m_analyse->addAction(action);
        break;
    case Workbench::Menu::Go:
        m_go->insertAction(m_endOfGo, action);
        break;
    case Workbench::Menu::Help:
        m_help->insertAction(m_help->actions().last(), action);
        break;
    }
}

void Menus::endGroup() {
    if (!m_analyse->isEmpty() && !m_analyse->actions().last()->isSeparator())
        m_analyse->addSeparator();
}

void Menus::addViewAction(const View& view) {
    auto* action = new QAction(view.traits().title, this);
    if (++m_viewCount <= 10)
        action->setShortcut(QKeySequence(QString("Ctrl+%1").arg(m_viewCount % 10)));
    connect(action, &QAction::triggered, this, [this, &view] { m_page.chooseView(view.traits().id); });
    m_view->insertAction(m_endOfViews, action);
    enableWhile(action, [this, &view] { return m_page.offers(view); });
    connect(&m_window, &Workbench::viewChanged, action,
            [this, action, &view] { action->setText(m_page.titleOf(view)); });
}

void Menus::enableWhile(QAction* action, const std::function<bool()>& condition) {
    action->setEnabled(false);
    connect(&m_window, &Workbench::viewChanged, action,
            [action, condition] { action->setEnabled(condition()); });
}

void Menus::showAbout() {
    QMessageBox::about(
        &m_window, tr("About Tensorglass"),
        tr("<h3>Tensorglass %1</h3><p>An explorer for tensors and datasets.</p>"
           "<p>Free software under the GNU General Public License, version 3 or later, with no warranty.</p>"
           "<p>The sample holds images from Fashion-MNIST, © 2017 Zalando SE, under the MIT licence.</p>")
            .arg(TENSORGLASS_VERSION));
}

} // namespace tg::ui
