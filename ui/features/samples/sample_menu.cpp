#include "ui/features/samples/sample_menu.h"

#include "core/render/plane.h"
#include "ui/state/samples/sample_session.h"
#include "ui/support/text.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/menus/context_menu.h"

namespace tg::ui {
namespace {

void addEntriesFor(const SampleRef& sample, ContextMenu& menu, Workbench& workbench) {
    SampleSession& session = workbench.samples();
    const DatasetPtr& dataset = session.content()->dataset;
    const Split& split = dataset->splits[sample.split];
    if (session.hasImages())
        menu.addAction(QObject::tr("Open Image"), &session, [&session, sample, dataset] {
            if (session.content() && session.content()->dataset == dataset)
                session.openImage(sample);
        });
    if (sample.split == 0 && !split.classOf.empty()) {
        const SampleClass& own = dataset->classes[split.classOf[sample.index]];
        const std::vector only{own.label};
        if (session.choice().rows.classes != only)
            menu.addAction(shortActionText(QObject::tr("Show Only Class %1").arg(shownText(own.caption())),
                                           menu.fontMetrics()),
                           &session, [&session, only] {
                               session.change([&](SampleChoice& choice) { choice.rows.classes = only; });
                           });
    }
    if (const PictureFiles* files = split.images->pictures(); files && files->paths)
        menu.addCopy(QObject::tr("Copy File Name"), workbench.jobs(), files->paths,
                     PlaneSpec{{Range::only(sample.index)}, 0}, {0, 0, 1, 1});
}

} // namespace

void fillSampleMenu(ContextMenu& menu, Workbench& workbench, const QList<QAction*>& actions) {
    SampleSession& session = workbench.samples();
    if (session.content() && session.current())
        addEntriesFor(*session.current(), menu, workbench);
    if (const RowChoice& rows = session.choice().rows; rows != rows.unfiltered())
        menu.addAction(QObject::tr("Clear the Filters"), &session, &SampleSession::showAll);
    menu.addSeparator();
    for (QAction* action : actions) {
        if (action->isEnabled() || action->isSeparator())
            menu.addAction(action);
    }
    menu.addSeparator();
    menu.addCommands({"copyAsPython", "exportSamples"});
}

} // namespace tg::ui
