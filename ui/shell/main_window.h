#pragma once

#include "ui/features/feature.h"
#include "ui/features/workbench.h"
#include "ui/state/samples/sample_session.h"
#include "ui/support/settings.h"
#include "ui/widgets/theme.h"

class QStackedWidget;
class QVBoxLayout;

namespace tg::ui {

class ArrayPage;
class Banner;
class BannerStack;
class Inspector;
class InterpretationBar;
class Menus;
class SidePages;
class SourcePanel;
class WelcomePage;

struct WindowOptions {
    Resources resources;
    QStringList nameFiles;
};

/// The sources that are built into the program.
std::vector<Location> sampleLocations();
/// For files that were picked together, whose order is an accident: step_750 comes before step_1000.
std::vector<Location> inNaturalOrder(const QStringList& locations);
/// Everything that plugs into the window.
Features allFeatures();

/// Puts the panels together, and offers them to the features.
class MainWindow : public Workbench {
    Q_OBJECT

public:
    static constexpr QSize usualSize{1360, 800};

    explicit MainWindow(const WindowOptions& options = {}, Features features = allFeatures());
    ~MainWindow() override;

    /// For a real screen, before the window is shown.
    void fitToScreen();
    /// Opens them all, and shows the first. An `interpretation` is for all, and must fit the first.
    void showSources(const std::vector<Location>& locations, const Destination& destination = ShowArray{},
                     const std::optional<Interpretation>& interpretation = {});
    const Features& features() const { return m_features; }

    /// Whether the picture is fully drawn. Statistics and exports may still be running.
    bool isDrawn() const;
    /// Why what was last asked for is not on screen.
    std::optional<Error> error() const;
    Theme& theme() { return m_theme; }

    JobRunner& jobs() override { return m_jobs; }
    OpenSources& sources() override { return m_sources; }
    Navigator& navigator() override { return m_navigator; }
    const ViewState& state() const override { return m_navigator.state(); }
    SampleSession& samples() override { return m_samples; }
    View* currentView() const override;

    Badges& badges() override;
    QStringList nameFiles() const override;
    CommandLine commandLine() const override;
    void notify(const QString& text, bool isError = false) override;
    std::vector<ArrayRef> selectedRows() const override;
    std::vector<ExportChoice> exportChoices() const override;
    void startExport(const ExportChoice& choice, const Location& target) override;
    void addView(View* view) override;
    void addBottomPanel(QDockWidget* panel) override;
    void addStrip(QWidget* strip) override;
    void addInspectorPanel(QWidget* panel) override;
    void addPage(Side side, QWidget* page, const QString& title) override;
    void showPage(QWidget& page, bool isShown) override;
    void widenPage(QWidget& page, bool isWide) override;
    void addMenuAction(Menu menu, QAction* action) override;
    void raisePanel(QDockWidget& panel) override;
    void widenView(int width) override;
    void restoreSidePanels() override;

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void closeEvent(QCloseEvent* event) override;

private:
    QDockWidget* addSidePanel(const char* name, const QString& title, QWidget* panel,
                              Qt::DockWidgetArea area);
    void widenSources(int lacking);
    void connectParts();
    void followShown(bool isOtherSource);

    Settings::Session m_settings;
    JobRunner m_jobs; // Early, since everything below has jobs.
    OpenSources m_sources;
    Theme m_theme;
    QStringList m_nameFiles;
    Features m_features;

    SourcePanel* m_sourcePanel;
    Inspector* m_inspector;
    Navigator m_navigator; // After the tree, which must hear of a source before it is asked to reveal one.
    SampleSession m_samples;
    SidePages* m_leftPages;
    SidePages* m_rightPages;
    InterpretationBar* m_interpretation;
    QVBoxLayout* m_inspectorColumn;
    WelcomePage* m_welcome;
    ArrayPage* m_page;
    QStackedWidget* m_pages;
    Banner* m_banner;
    Banner* m_stale;
    BannerStack* m_banners = nullptr;

    Menus* m_menus;
    /// The inspector, and then the sources: the order in which they give way to the view.
    std::vector<QDockWidget*> m_sidePanels;
    std::vector<QDockWidget*> m_bottomPanels;
    /// The side panels that `widenView` has hidden.
    std::vector<QDockWidget*> m_displaced;
    /// From the opening of a source to the user's next move, after which nothing may shift under the pointer.
    bool m_fitsSources = false;
    int m_widestSourcesWanted = 0;
    /// The width of the panel that `widenPage` has widened.
    std::optional<int> m_usualPageWidth;
};

} // namespace tg::ui
