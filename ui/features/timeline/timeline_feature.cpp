#include "ui/features/feature.h"
#include "ui/features/timeline/timeline_panel.h"
#include "ui/support/text.h"

#include <QCommandLineParser>

namespace tg::ui {
namespace {

/// In the order of Measure.
const QStringList measureNames{"norm", "change", "relative", "nan"};

class TimelineFeature final : public Feature {
public:
    void declareFlags(QCommandLineParser& parser) const override {
        parser.addOption(
            {"timeline", "With --stack, open the Timeline on norm, change, relative or nan.", "MEASURE"});
    }

    void readFlags(const QCommandLineParser& parser) override {
        const QStringList given = parser.optionNames();
        m_isForPicture = given.contains("screenshot") || given.contains("link-offscreen");
        if (!parser.isSet("timeline"))
            return;
        if (!measureNames.contains(parser.value("timeline")))
            fail(ErrorKind::Usage, "--timeline must be norm, change, relative or nan");
        if (!given.contains("stack") || parser.positionalArguments().isEmpty())
            fail(ErrorKind::Usage, "--timeline needs --stack and a folder");
        m_requested = {OpenSources::normalised(toLocation(parser.positionalArguments().first())),
                       static_cast<Measure>(measureNames.indexOf(parser.value("timeline")))};
    }

    void install(Workbench& workbench) override {
        m_panel = new TimelinePanel(workbench);
        workbench.addBottomPanel(m_panel);
        if (m_isForPicture)
            m_panel->reader().holdUpScreen();
    }

    void start(const ShowAs&) override {
        if (const auto requested = std::exchange(m_requested, std::nullopt))
            m_panel->openFor(requested->first, requested->second);
    }

    void writeFlags(CommandLine& command) const override {
        if (m_panel->reader().frame())
            command.add("timeline", measureNames[static_cast<int>(m_panel->measure())].toStdString());
    }

private:
    bool m_isForPicture = false;
    std::optional<std::pair<Location, Measure>> m_requested;
    TimelinePanel* m_panel = nullptr;
};

} // namespace

std::unique_ptr<Feature> makeTimelineFeature() {
    return std::make_unique<TimelineFeature>();
}

} // namespace tg::ui
