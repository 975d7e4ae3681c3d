#include "ui/features/samples/audit/audit_page.h"
#include "ui/features/samples/audit/duplicate_excluder.h"
#include "ui/features/samples/audit/findings.h"
#include "ui/features/samples/sample_tools.h"

#include <QAction>

namespace tg::ui {

bool hasFinishedAudit(Workbench& workbench) {
    const auto* run = workbench.findChild<AuditRun*>({}, Qt::FindDirectChildrenOnly);
    const ArrayRef& anchor = workbench.samples().anchor();
    if (!run || !run->isFinished() || !anchor.array || anchor.source != run->basis()->anchor.source)
        return false;
    return std::ranges::any_of(run->basis()->dataset->splits, [&](const Split& split) {
        return keyOf(*split.images) == keyOf(*anchor.array);
    });
}

std::optional<SamplesByArray> auditFindings(Workbench& workbench) {
    if (!hasFinishedAudit(workbench))
        return std::nullopt;
    const AuditRun& run = *workbench.findChild<AuditRun*>({}, Qt::FindDirectChildrenOnly);
    SamplesByArray samples;
    for (const SampleRef& sample : run.leftOut())
        samples[run.basis()->dataset->splits[sample.split].images->name].push_back(sample.index);
    return samples;
}

void installAudit(Workbench& workbench, SampleTools& tools) {
    auto* run = new AuditRun(workbench);
    auto* page = new AuditPage(workbench, *run);
    workbench.addPage(Workbench::Side::Left, page, QObject::tr("Audit"));

    auto* audit = new QAction(QObject::tr("&Audit"), &workbench);
    audit->setObjectName("audit");
    QObject::connect(audit, &QAction::triggered, page, &AuditPage::start);
    workbench.addMenuAction(Workbench::Menu::Analyse, audit);

    auto* exclude = new QAction(QObject::tr("Exclude &Duplicates"), &workbench);
    exclude->setObjectName("excludeDuplicates");
    QObject::connect(exclude, &QAction::triggered, new DuplicateExcluder(workbench),
                     &DuplicateExcluder::start);
    tools.addSampleAction(exclude);

    const auto follow = [&workbench, run, audit, exclude] {
        audit->setEnabled(run->canStart());
        exclude->setEnabled(workbench.samples().isActive());
    };
    follow();
    QObject::connect(&workbench, &Workbench::viewChanged, audit, follow);
    QObject::connect(&workbench, &Workbench::shownChanged, audit, follow);
    QObject::connect(&workbench.samples(), &SampleSession::activeChanged, audit, follow);
}

} // namespace tg::ui
