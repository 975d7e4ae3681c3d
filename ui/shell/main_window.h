#pragma once

#include "ui/features/workbench.h"
#include "ui/support/settings.h"
#include "ui/widgets/theme.h"

class QStackedWidget;
class QVBoxLayout;

namespace tg::ui {

class ArrayPage;
class Banner;
class Inspector;
class Menus;
class Presenter;
class SourcePanel;
class WelcomePage;

struct WindowOptions {
    Resources resources;
    QStringList nameFiles;
};

/// The sources that are built into the program.
QStringList sampleLocations();
/// For files that were picked together, whose order is an accident: step_750 comes before step_1000.
QStringList inNaturalOrder(QStringList locations);

/// Puts the panels together, and offers them to the features.
class MainWindow : public Workbench {
    Q_OBJECT

public:
    static constexpr QSize usualSize{1360, 800};

    explicit MainWindow(const WindowOptions& options = {});
    ~MainWindow() override;

    /// Opens them all, and shows the first.
    void showSources(const QStringList& locations, const ShowRequest& request = {});

    /// Whether the picture is fully drawn. Statistics and exports may still be running.
    bool isDrawn() const { return !m_jobs.isDrawing(); }
    /// Why what was last asked for is not on screen.
    std::optional<Error> error() const;
    Theme& theme() { return m_theme; }

    JobRunner& jobs() override { return m_jobs; }
    OpenSources& sources() override { return m_sources; }
    const Shown& shown() const override;
    const OnScreen& onScreen() const override;
    View* currentView() const override;
    ShowRequest currentRequest() const override;
    Badges& badges() override;
    const QStringList& nameFiles() const override { return m_nameFiles; }
    void showSource(const QString& location, const ShowRequest& request = {}) override;
    void showView(const QString& id) override;
    void notify(const QString& text, bool isError = false) override;
    std::vector<ExportChoice> exportChoices() const override;
    void startExport(const ExportRequest& request, const QString& target) override;
    void addView(View* view) override;
    void addStrip(QWidget* strip) override;
    void addInspectorPanel(QWidget* panel) override;
    void addMenuAction(Menu menu, QAction* action) override;

protected:
    /// Takes drops before a text box inside the window can.
    bool eventFilter(QObject* watched, QEvent* event) override;
    void closeEvent(QCloseEvent* event) override;

private:
    void addPanel(const char* name, const QString& title, QWidget* panel, Qt::DockWidgetArea area);
    void connectParts();
    void followShown(bool isOtherSource);

    Settings::Session m_settings;
    JobRunner m_jobs; // Early, since everything below has jobs.
    OpenSources m_sources;
    Theme m_theme;
    QStringList m_nameFiles;

    SourcePanel* m_sourcePanel;
    Inspector* m_inspector;
    QVBoxLayout* m_inspectorColumn;
    WelcomePage* m_welcome;
    ArrayPage* m_page;
    QStackedWidget* m_pages;
    Banner* m_banner;
    Banner* m_stale;
    std::unique_ptr<Presenter> m_presenter;
    Menus* m_menus;
};

} // namespace tg::ui
