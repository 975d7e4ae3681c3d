#include "ui/features/datasets/audit_dialog.h"

#include "core/text/text.h"
#include "ui/features/workbench.h"
#include "ui/support/text.h"
#include "ui/widgets/labels.h"

#include <QBoxLayout>
#include <QDialogButtonBox>
#include <QHeaderView>
#include <QLabel>
#include <QPushButton>
#include <QTreeWidget>

namespace tg::ui {
namespace {

/// Beyond this many rows under a heading, the heading's own row still opens everything.
constexpr size_t mostRows = 1000;

QString membersOf(const std::vector<SampleRef>& group, const Dataset& dataset) {
    constexpr size_t most = 4;
    QStringList members;
    for (const SampleRef& sample : std::span(group).first(std::min(most, group.size())))
        members << shownText(fmt::format("{} {}", dataset.splits[sample.split].split, sample.index));
    return members.join(u", ") + (group.size() > most ? ", …" : "");
}

} // namespace

AuditDialog::AuditDialog(Workbench& workbench, GalleryView& gallery)
    : QDialog(&workbench), m_workbench(workbench), m_gallery(gallery), m_location(workbench.shown().location),
      m_status(noteLabel()), m_findings(new QTreeWidget), m_auditing(workbench.jobs()) {
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(tr("Audit of %1").arg(plainWindowTitle(workbench.sources().find(m_location)->title())));
    m_status->setObjectName("auditStatus");
    m_status->setText(tr("Reading every sample…"));
    m_findings->setObjectName("findings");
    m_findings->setAccessibleName(tr("Findings"));
    m_findings->setColumnCount(2);
    m_findings->setHeaderHidden(true);
    m_findings->setUniformRowHeights(true);
    m_findings->header()->setSectionResizeMode(0, QHeaderView::ResizeToContents);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(m_status);
    layout->addWidget(m_findings, 1);
    layout->addWidget(buttons);
    buttons->button(QDialogButtonBox::Close)->setAutoDefault(false); // Enter opens a finding.
    resize(620, 280);
    // Clear of the top of the gallery, where a finding appears.
    move(workbench.geometry().bottomLeft() + QPoint(20, -height() - 60));
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(m_findings, &QTreeWidget::itemClicked, this, &AuditDialog::openFinding);
    connect(m_findings, &QTreeWidget::itemActivated, this, &AuditDialog::openFinding);
    connect(&workbench.sources(), &OpenSources::closed, this, [this](const Location& location) {
        if (location == m_location)
            close();
    });
    connect(&workbench.sources(), &OpenSources::settled, this, [this](const Location& location) {
        if (location != m_location)
            return;
        m_auditing.cancel();
        m_samples.clear();
        m_findings->clear();
        m_dataset.reset();
        showNote(*m_status, tr("The source has been reloaded, so it needs another audit."), true);
    });

    m_auditing.start(
        {Priority::Background, tr("Auditing")},
        [request = gallery.requestFor(workbench.state().reshapedArray())](Job& job) {
            const Source& source = *request.shown.source;
            source.index(job);
            const std::vector<SamplePair> pairs = request.find(job).pairs;
            std::vector<LeftOut> unread = lossesOf(source, pairs, job);
            std::ranges::move(unpairedImages(source, pairs, job), std::back_inserter(unread));
            return auditDataset(pairs, std::move(unread), job);
        },
        [this](const Result<AuditReport>& report) {
            if (!report) {
                showNote(*m_status, sentenceOf(report.error()), true);
                return;
            }
            m_dataset = std::make_shared<const Dataset>(report->dataset);
            list(*report);
        });
}

void AuditDialog::list(const AuditReport& report) {
    const bool isWhole = report.unread.empty();
    const QString verdict = report.hasFindings() ? tr("Choose a finding to see it in the gallery.")
                            : isWhole            ? tr("No sample is blank, and no two are identical.")
                                                 : tr("The rest has no findings.");
    showNote(*m_status, isWhole ? verdict : tr("Not everything was read. %1").arg(verdict), !isWhole);
    addUnread(report.unread);
    for (size_t place = 0; place < m_dataset->splits.size(); ++place) {
        const Split& split = m_dataset->splits[place];
        auto* heading = new QTreeWidgetItem(
            m_findings, {shownText(split.split + ": " + formatCount(split.count(), "sample")),
                         shownText(describeBalance(*m_dataset, split))});
        for (size_t each = 0; each < std::min(mostRows, m_dataset->classes.size()); ++each) {
            auto* row = new QTreeWidgetItem(heading, {shownText(m_dataset->classes[each].caption()),
                                                      shownText(formatCount(split.classCounts[each]))});
            m_samples[row] = [&split, place, each] {
                std::vector<SampleRef> samples;
                for (int64_t index = 0; index < std::ssize(split.classOf); ++index) {
                    if (std::cmp_equal(split.classOf[index], each))
                        samples.push_back({place, index});
                }
                return samples;
            };
        }
    }
    if (report.hasPictures())
        addBroken(report.broken);
    addFinding(tr("Blank samples"), {report.blank}, false);
    addFinding(tr("Identical samples"), report.groups(), true);
    addFinding(tr("Leaked between splits"), report.groups(&DuplicateGroup::spansSplits), true);
    addFinding(tr("Identical, with different labels"), report.groups(&DuplicateGroup::labelsDiffer), true);
}

void AuditDialog::addFinding(const QString& title, const Groups& groups, bool areGroups) {
    auto* heading = new QTreeWidgetItem(m_findings, {title});
    std::vector<SampleRef> all;
    for (const std::vector<SampleRef>& group : groups) {
        all.insert(all.end(), group.begin(), group.end());
        if (areGroups && std::cmp_less(heading->childCount(), mostRows)) {
            auto* row = new QTreeWidgetItem(
                heading, {membersOf(group, *m_dataset), shownText(formatCount(std::ssize(group), "sample"))});
            m_samples[row] = [group] { return group; };
        }
    }
    const std::string inGroups = areGroups ? " in " + formatCount(std::ssize(groups), "group") : "";
    heading->setText(1,
                     all.empty() ? tr("None") : shownText(formatCount(std::ssize(all), "sample") + inGroups));
    QFont emphasis = font();
    emphasis.setBold(!all.empty());
    heading->setFont(1, emphasis);
    m_samples[heading] = [samples = std::move(all)] { return samples; };
}

void AuditDialog::addBroken(const std::vector<BrokenSample>& broken) {
    std::vector<SampleRef> all;
    std::ranges::transform(broken, std::back_inserter(all), &BrokenSample::sample);
    addFinding(tr("Broken pictures"), {all}, false);
    QTreeWidgetItem* heading = m_findings->topLevelItem(m_findings->topLevelItemCount() - 1);
    for (const BrokenSample& each : std::span(broken).first(std::min(mostRows, broken.size()))) {
        const QString name = each.path.empty() ? membersOf({each.sample}, *m_dataset) : shownText(each.path);
        auto* row = new QTreeWidgetItem(heading, {name, sentenceOf(each.reason)});
        row->setToolTip(1, plainToolTip(row->text(1)));
        m_samples[row] = [sample = each.sample] { return std::vector{sample}; };
    }
}

void AuditDialog::addUnread(const std::vector<LeftOut>& unread) {
    if (unread.empty())
        return;
    auto* heading =
        new QTreeWidgetItem(m_findings, {tr("Not read"), shownText(formatCount(std::ssize(unread)))});
    for (const LeftOut& each : std::span(unread).first(std::min(mostRows, unread.size()))) {
        auto* row = new QTreeWidgetItem(
            heading, {each.array ? shownText(*each.array) : tr("The source"), sentenceOf(each.reason)});
        row->setToolTip(1, plainToolTip(row->text(1)));
    }
    heading->setExpanded(unread.size() <= 3);
}

void AuditDialog::openFinding(const QTreeWidgetItem* item) {
    SampleSet set{m_dataset, m_samples.contains(item) ? m_samples[item]() : std::vector<SampleRef>(),
                  item->text(0)};
    if (set.samples.empty())
        return;
    const ArrayPtr images = m_dataset->splits[set.samples.front().split].images;
    m_gallery.expect(m_location, set);
    m_workbench.showSource(m_location,
                           ShowAs{.array = images->name, .view = "gallery", .shape = images->shape});
}

} // namespace tg::ui
