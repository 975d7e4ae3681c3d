#include "ui/features/samples/sample_tools.h"
#include "ui/features/samples/similar/similar_strip.h"

#include <QAction>

namespace tg::ui {

void installSimilar(Workbench& workbench, SampleTools& tools) {
    SampleSession& session = workbench.samples();
    auto* finder = new SimilarFinder(workbench);
    tools.addToSamplePane(new SimilarStrip(workbench.jobs(), session, *finder));

    auto* samples = new QAction(QObject::tr("Show &Similar"), &workbench);
    samples->setObjectName("showSimilar");
    samples->setShortcut(QKeySequence("S"));
    samples->setEnabled(false);
    QObject::connect(samples, &QAction::triggered, finder,
                     [finder, &session] { finder->show(*session.subject()); });
    tools.addSampleAction(samples);
    const auto follow = [&session, samples] {
        samples->setEnabled(session.subject() && session.content()->embeddingFor(session.choice().map));
    };
    for (const auto signal :
         {&SampleSession::activeChanged, &SampleSession::choiceChanged, &SampleSession::selectionChanged})
        QObject::connect(&session, signal, samples, follow);

    auto* rows = new QAction(QObject::tr("Show Si&milar Rows"), &workbench);
    rows->setObjectName("showSimilarRows");
    rows->setEnabled(false);
    QObject::connect(rows, &QAction::triggered, finder, &SimilarFinder::showSelectedRow);
    workbench.addMenuAction(Workbench::Menu::Analyse, rows);
    for (const auto signal : {&Workbench::viewChanged, &Workbench::shownChanged})
        QObject::connect(&workbench, signal, rows, [finder, rows] { rows->setEnabled(finder->hasRows()); });
}

} // namespace tg::ui
