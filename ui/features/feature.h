#pragma once

#include "ui/state/view_flags.h"

#include <memory>

namespace tg::ui {

class Workbench;

/// A part of the window, such as comparing, that adds its own views, actions and panels. It knows the
/// Workbench and no other feature. Only a feature with flags of its own needs more than `install`.
class Feature {
public:
    virtual ~Feature() = default;

    /// These two are called before there is a window, or even a display, and again with `start` when a
    /// session is restored. The second throws Usage.
    virtual void declareFlags(QCommandLineParser&) const {}
    virtual void readFlags(const QCommandLineParser&) {}

    /// Called once. The window owns all that is added to it.
    virtual void install(Workbench& workbench) = 0;

    /// Whether its flags call for work that must be done before the first view can be shown.
    virtual bool defersFirstView() const { return false; }
    /// Acts on its flags, once the window is on screen. If it has deferred `firstView`, it shows that too.
    virtual void start(const ShowAs& /*firstView*/) {}

    /// Adds the flags that bring back its part of what is on show.
    virtual void writeFlags(CommandLine&) const {}
    /// Why what it was asked for is not on screen.
    virtual std::optional<Error> error() const { return std::nullopt; }
};

using Features = std::vector<std::unique_ptr<Feature>>;

// Each is in its own folder, and ui/shell/features.cpp lists them.
std::unique_ptr<Feature> makeCompareFeature();
std::unique_ptr<Feature> makeTimelineFeature();
void installPlots(Workbench& workbench);
void installScan(Workbench& workbench);
void installAxisLabels(Workbench& workbench);
void installCompanions(Workbench& workbench);
void installCounts(Workbench& workbench);
void installSharing(Workbench& workbench);
void installNavigation(Workbench& workbench);
void installUrls(Workbench& workbench);
void installDatasets(Workbench& workbench);
void installSamples(Workbench& workbench);
void installRecords(Workbench& workbench);
void installStack(Workbench& workbench);
void installItems(Workbench& workbench);
void installContextMenus(Workbench& workbench);
void installVineyard(Workbench& workbench);

} // namespace tg::ui
