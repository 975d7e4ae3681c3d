#include "ui/features/datasets/export_menu.h"

#include "core/text/text.h"
#include "ui/features/workbench.h"
#include "ui/support/text.h"
#include "ui/widgets/target_file.h"

#include <QMenu>

namespace tg::ui {
namespace {

void exportSet(const SampleSet& set, SampleFormat format, const std::optional<Limits>& limits,
               const std::string& path, Job& job) {
    const auto [split, samples] = set.inOneSplit();
    exportSamples({{split}, set.dataset->classes}, samples, format, path, job, limits);
}

void askWhere(Workbench& workbench, const GalleryView& gallery, SampleSet set, SampleFormat format,
              const QString& title) {
    if (set.samples.empty())
        return;
    const std::optional<Limits> limits =
        gallery.limitsFor(workbench.shown().location, *set.dataset->splits[set.samples.front().split].images);
    const auto save = [&workbench, set = std::move(set), format, limits](const QString& path) {
        workbench.jobs().start(
            {Priority::Background, QObject::tr("Exporting samples")},
            [=](Job& job) { exportSet(set, format, limits, path.toStdString(), job); },
            [&workbench, what = shownText(formatCount(std::ssize(set.samples), "sample")),
             target = format == SampleFormat::IdxPair ? path + "-*" : path](const Result<Done>& outcome) {
                reportWriting(workbench, outcome, what, target);
            });
    };
    askWhereToSave(workbench, title, format == SampleFormat::Npz ? "samples.npz" : "samples", {}, save);
}

} // namespace

void reportWriting(Workbench& workbench, const Result<Done>& outcome, const QString& what,
                   const QString& target) {
    if (outcome)
        workbench.notify(QObject::tr("Wrote %1 to %2.").arg(what, shownText(target.toStdString())));
    else
        workbench.notify(sentenceOf(outcome.error().within("writing stopped")),
                         outcome.error().kind() != ErrorKind::Cancelled);
}

QMenu* sampleExportMenu(Workbench& workbench, const GalleryView& gallery) {
    auto* menu = new QMenu(QObject::tr("Export Samples"), &workbench);
    menu->setObjectName("exportSamples");
    menu->menuAction()->setIconText(QObject::tr("Export"));
    QObject::connect(menu, &QMenu::aboutToShow, menu, [menu, &workbench, &gallery] {
        menu->clear();
        const ArrayPtr& shown = workbench.shown().array;
        const QString asFolders = shown && shown->pictures()
                                      ? QObject::tr("%1, as the original files in a folder per class…")
                                      : QObject::tr("%1, as PNGs in a folder per class…");
        for (const bool onlySelected : {true, false}) {
            const auto count = std::ssize(gallery.samples(onlySelected).samples);
            const QString what = (onlySelected ? QObject::tr("The %1 selected") : QObject::tr("All %1 shown"))
                                     .arg(shownText(formatCount(count)));
            for (const auto& [format, form] :
                 {std::pair(SampleFormat::Npz, QObject::tr("%1, as .npz…")),
                  std::pair(SampleFormat::IdxPair, QObject::tr("%1, as an IDX pair…")),
                  std::pair(SampleFormat::ClassFolders, asFolders)}) {
                if (count == 0 && onlySelected)
                    continue;
                const auto choose = [&workbench, &gallery, onlySelected, chosen = format,
                                     title = form.arg(what)] {
                    askWhere(workbench, gallery, gallery.samples(onlySelected), chosen, title.chopped(1));
                };
                menu->addAction(form.arg(what), choose)->setEnabled(count > 0);
            }
            menu->addSeparator();
        }
    });
    return menu;
}

} // namespace tg::ui
