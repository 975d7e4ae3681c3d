#include "ui/features/samples/audit/audit_page.h"

#include "core/samples/curation/applying.h"
#include "ui/features/samples/curation/curator.h"
#include "ui/features/workbench.h"
#include "ui/state/samples/sample_session.h"
#include "ui/support/text.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/look/flow_layout.h"
#include "ui/widgets/look/icons.h"
#include "ui/widgets/menus/context_menu.h"

#include <QBoxLayout>
#include <QPushButton>
#include <QToolButton>

namespace tg::ui {
namespace {

Finding findingFor(const FindingRow& row, const Dataset& dataset) {
    if (!row.check || (!row.check->areCopies() && row.check->remarks.empty()))
        return {row.title};
    auto places = std::make_shared<std::map<std::string, std::map<int64_t, size_t>>>();
    for (size_t place = row.first; place < row.first + row.count; ++place) {
        for (const SampleRef& sample : row.check->groups[place])
            (*places)[dataset.splits[sample.split].split][sample.index] = place;
    }
    return {row.title, [places, check = row.check](const std::string& split, int64_t index) {
                const auto own = places->find(split);
                if (own == places->end() || !own->second.contains(index))
                    return QString();
                const size_t place = own->second.at(index);
                return check->areCopies() ? QObject::tr("group %1").arg(place + 1)
                                          : check->remarks[place].note;
            }};
}

} // namespace

AuditPage::AuditPage(Workbench& workbench, AuditRun& run)
    : m_workbench(workbench), m_run(run), m_title(new ElidedLabel(QPalette::WindowText, Qt::ElideMiddle)),
      m_cancel(toolButton(tr("Cancel"), tr("Cancel the audit"))), m_status(noteLabel(2)),
      m_findings(new FindingTree(run)), m_detail(noteLabel(2)),
      m_keepOne(addButton(
          "keepOne", tr("Keep one of each group"),
          tr("Keep the first of each group that is not excluded, and exclude the others. A held-out "
             "copy comes before a training one."),
          &AuditPage::keepOne)),
      m_exclude(addButton("excludeFinding", tr("Exclude these"), tr("Exclude every sample of this finding"),
                          &AuditPage::excludeChosen)),
      m_relabel(addButton("takePredicted", tr("Take the predicted label"),
                          tr("Give these samples the class that the model predicts"),
                          &AuditPage::takePredictions)),
      m_excludeAll(
          addButton("excludeFindings", tr("Exclude all findings"),
                    tr("Exclude the samples of every finding, but keep one of each group of duplicates"),
                    &AuditPage::excludeAll)) {
    setObjectName("auditPage");
    setAccessibleName(tr("Audit"));
    QToolButton* close = iconButton(Icon::Close, tr("Close the audit"));
    close->setObjectName("closeAudit");
    m_cancel->setObjectName("cancelAudit");
    m_status->setObjectName("auditStatus");
    m_detail->setObjectName("auditDetail");
    // Longer words must not move the findings or the buttons.
    for (QLabel* label : {m_status, m_detail})
        label->setFixedHeight(label->minimumHeight());
    auto* top = new QHBoxLayout;
    top->addWidget(m_title, 1);
    top->addWidget(m_cancel);
    top->addWidget(close);
    auto* buttons = new FlowLayout(3, 3);
    for (QPushButton* button : {m_keepOne, m_exclude, m_relabel, m_excludeAll})
        buttons->add(button);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(6, 2, 2, 2);
    column->setSpacing(3);
    column->addLayout(top);
    column->addWidget(m_status);
    column->addWidget(m_findings, 1);
    column->addWidget(m_detail);
    column->addLayout(buttons);

    connect(m_findings, &QTreeWidget::itemClicked, this, &AuditPage::open);
    connect(m_findings, &QTreeWidget::itemActivated, this, &AuditPage::open);
    connect(m_findings, &QTreeWidget::currentItemChanged, this, &AuditPage::showChosen);
    ContextMenu::offerForRows(*m_findings, [this](ContextMenu& menu, const QModelIndex& row) {
        m_findings->setCurrentIndex(row);
        if (chosen())
            menu.addAction(tr("Show Samples"), this, [this] { open(m_findings->currentItem()); });
        menu.addSeparator();
        for (QPushButton* button : {m_keepOne, m_exclude, m_relabel}) {
            if (button->isEnabled())
                menu.addAction(button->text(), button, &QPushButton::click);
        }
        menu.addSeparator();
        menu.addCopies(row);
    });
    connect(m_cancel, &QToolButton::clicked, &run, &AuditRun::cancel);
    connect(&run, &AuditRun::advanced, this, &AuditPage::showStatus);
    connect(&run, &AuditRun::sourceClosed, this, [this] { m_workbench.showPage(*this, false); });
    connect(close, &QToolButton::clicked, this, [this] {
        m_run.clear();
        m_workbench.showPage(*this, false);
    });
}

QPushButton* AuditPage::addButton(const char* name, const QString& text, const QString& help,
                                  void (AuditPage::*act)()) {
    auto* button = new QPushButton(text);
    button->setObjectName(name);
    button->setToolTip(help);
    connect(button, &QPushButton::clicked, this, act);
    return button;
}

void AuditPage::start() {
    m_run.start();
    m_title->setText(tr("Audit of %1").arg(m_workbench.sources().find(m_run.location())->title()));
    m_workbench.showPage(*this, true);
    m_findings->setFocus();
}

void AuditPage::showStatus() {
    bool hasFindings = false;
    bool hasFailures = false;
    for (const auto& [kind, check] : m_run.checks()) {
        hasFindings |= check && !check->groups.empty();
        hasFailures |= check && check->applies && !check->gaps.empty();
    }
    const bool hasUnread = m_run.basis() && !m_run.basis()->unread.empty();
    const QString lack = hasUnread     ? tr("Not everything was read. ")
                         : hasFailures ? tr("Not everything was checked. ")
                                       : QString();
    const QString verdict = m_run.isRunning() ? m_run.activity()
                            : hasFindings     ? tr("Choose a finding to see its samples.")
                            : lack.isEmpty()  ? tr("The checks that apply have no findings.")
                                              : tr("The rest has no findings.");
    const std::optional<Error>& failure = m_run.failure();
    showNote(*m_status, failure ? sentenceOf(*failure) : lack + verdict, failure || hasUnread);
    m_status->setToolTip(plainToolTip(m_status->text()));
    m_cancel->setVisible(m_run.isRunning());
    m_excludeAll->setEnabled(m_run.isFinished() && hasFindings);
    showChosen();
}

void AuditPage::showChosen() {
    const QTreeWidgetItem* item = m_run.basis() ? m_findings->currentItem() : nullptr;
    const Check* check = item && chosen() ? chosen()->check.get() : nullptr;
    m_detail->setText(item ? FindingTree::explanationOf(*item) : QString());
    m_keepOne->setEnabled(check && check->areCopies());
    m_exclude->setEnabled(check != nullptr);
    m_relabel->setEnabled(check && check->kind == Check::Kind::Labels);
}

/// The user may have gone to another view, array or source since the audit began.
void AuditPage::enterSamples() {
    const SampleSession& session = m_workbench.samples();
    const std::shared_ptr<const AuditBasis> basis = m_run.basis();
    const auto isOnShow = [&](const Split& split) {
        return keyOf(*split.images) == keyOf(*session.anchor().array);
    };
    if (session.isActive() && session.anchor().source == basis->anchor.source &&
        std::ranges::any_of(basis->dataset->splits, isOnShow))
        return;
    const Array& anchor = *basis->anchor.array;
    const bool hadFocus = m_findings->hasFocus();
    m_workbench.navigator().showArray(
        {basis->anchor.location, basis->anchor.source, basis->stored ? basis->stored : basis->anchor.array},
        ShowAs{.array = anchor.name,
               .view = basis->isOfImages ? "gallery" : "samples",
               .shape = anchor.pictures() ? std::nullopt : std::optional(anchor.shape)});
    // The filters have come to the front.
    m_workbench.showPage(*this, true);
    if (hadFocus)
        m_findings->setFocus();
}

void AuditPage::open(const QTreeWidgetItem* item) {
    if (!m_findings->rowOf(item))
        return;
    const FindingRow row = *m_findings->rowOf(item);
    const DatasetPtr dataset = m_run.basis()->dataset;
    enterSamples();
    if (SampleSession& session = m_workbench.samples(); session.anchor().location == m_run.location())
        session.showFinding(*dataset, row.samples(*dataset), findingFor(row, *dataset));
}

void AuditPage::exclude(std::vector<SampleRef> samples, const QString& lead) {
    std::erase_if(samples, [&](const SampleRef& sample) { return m_run.isExcluded(sample); });
    const QString count = shownText(formatCount(std::ssize(samples), "sample"));
    m_detail->setText(samples.empty() ? tr("There is nothing left to exclude.")
                                      : lead + tr("Excluded %1.").arg(count));
    if (samples.empty())
        return;
    Curator::of(m_workbench)
        .edit(tr("Exclude %1").arg(count), m_run.basis()->anchor, *m_run.basis()->dataset, std::move(samples),
              [](const SampleRef&, SampleEdit& edit) { edit.isExcluded = true; });
}

void AuditPage::keepOne() {
    const auto isGone = [&](const SampleRef& sample) { return m_run.isExcluded(sample); };
    const SampleGroups groups(chosen()->groups().begin(), chosen()->groups().end());
    const auto kept = std::ranges::find_if_not(groups[0], isGone);
    exclude(surplusCopies(groups, isGone),
            groups.size() == 1 && kept != groups[0].end()
                ? tr("Kept %1. ").arg(membersOf({kept, 1}, *m_run.basis()->dataset))
                : tr("Kept the first of each group: the held-out copy, or else the earliest. "));
}

void AuditPage::excludeChosen() {
    exclude(chosen()->samples(*m_run.basis()->dataset));
}

void AuditPage::excludeAll() {
    exclude(m_run.leftOut(), tr("Kept one of each group of duplicates. "));
}

void AuditPage::takePredictions() {
    const FindingRow& row = *chosen();
    const AuditBasis& basis = *m_run.basis();
    std::vector<SampleRef> samples;
    auto labels = std::make_shared<std::map<int64_t, std::string>>();
    for (size_t place = row.first; place < row.first + row.count; ++place) {
        // What the user has decided meanwhile counts for more than the model's guess.
        if (const SampleRef& sample = row.check->groups[place][0]; !m_run.isRelabelled(sample)) {
            samples.push_back(sample);
            labels->emplace(sample.index, row.check->remarks[place].predictedLabel);
        }
    }
    const QString count = shownText(formatCount(std::ssize(samples), "sample"));
    m_detail->setText(samples.empty() ? tr("These have been relabelled already.")
                                      : tr("Relabelled %1.").arg(count));
    if (samples.empty())
        return;
    Curator::of(m_workbench)
        .edit(tr("Relabel %1").arg(count), basis.anchor, *basis.dataset, std::move(samples),
              [labels, array = labelsNameOf(basis.dataset->splits[basis.ownSplit])](const SampleRef& sample,
                                                                                    SampleEdit& edit) {
                  edit.labels[array] = labels->at(sample.index);
              });
}

} // namespace tg::ui
