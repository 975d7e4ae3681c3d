#include "ui/features/memory/memory_release.h"
#include "ui/features/records/record_view.h"
#include "ui/shell/main_window.h"

namespace tg::ui {
namespace {

/// A feature without flags.
class PlainFeature final : public Feature {
public:
    explicit PlainFeature(void (*installer)(Workbench&)) : m_installer(installer) {}
    void install(Workbench& workbench) override { m_installer(workbench); }

private:
    void (*m_installer)(Workbench&);
};

} // namespace

Features allFeatures() {
    // Their order is that of their tabs and menu entries.
    Features features;
    for (const auto installer : {installPlots, installScan})
        features.push_back(std::make_unique<PlainFeature>(installer));
    features.push_back(makeTimelineFeature());
    features.push_back(makeCompareFeature());
    for (const auto installer :
         {installAxisLabels, installSharing, installNavigation, installUrls, installDatasets, installRecords,
          installItems, installStack, installVineyard, installCompanions, installSamples, installCounts,
          installRecordPage, installContextMenus})
        features.push_back(std::make_unique<PlainFeature>(installer));
    features.push_back(std::make_unique<PlainFeature>(installMemoryRelease));
    return features;
}

} // namespace tg::ui
