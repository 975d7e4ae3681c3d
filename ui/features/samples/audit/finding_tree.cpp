#include "ui/features/samples/audit/finding_tree.h"

#include "core/samples/audit.h"
#include "ui/support/text.h"

#include <QHeaderView>

namespace tg::ui {
namespace {

/// Beyond this many rows under a heading, the heading's own row still opens everything.
constexpr size_t mostRows = 1000;
constexpr int explanationRole = Qt::UserRole;

/// Its title, and what it means.
std::pair<QString, QString> wordsFor(Check::Kind kind, bool isOfImages) {
    using enum Check::Kind;
    switch (kind) {
    case Broken:
        return {QObject::tr("Broken pictures"), QObject::tr("They are missing, or do not decode.")};
    case Blank:
        return {QObject::tr("Blank samples"), QObject::tr("They have one value or colour throughout.")};
    case Identical:
        if (!isOfImages)
            return {QObject::tr("Identical rows"),
                    QObject::tr("They are equal in every column of their source.")};
        return {QObject::tr("Identical samples"), QObject::tr("They hold the same image.")};
    case Leaked:
        return {QObject::tr("Leaked between splits"), QObject::tr("The same image lies in several splits.")};
    case Conflicts:
        return {QObject::tr("Conflicting labels"), QObject::tr("The same image has different labels.")};
    case Near:
        return {QObject::tr("Near duplicates"),
                QObject::tr("Copies but for compression, size, noise or brightness.")};
    case NearLeaked:
        return {QObject::tr("Near, between splits"),
                QObject::tr("Near duplicates that lie in several splits.")};
    case Outliers:
        return {QObject::tr("Outliers"),
                QObject::tr("They lie so many times as far from their neighbours as usual.")};
    case Labels:
        break;
    }
    return {QObject::tr("Likely wrong labels"),
            QObject::tr("The model is sure of another class. p is its probability for the label.")};
}

void describeRow(QTreeWidgetItem& item, const QString& name, const QString& detail,
                 const QString& explanation = {}) {
    const QString whole = !explanation.isEmpty() ? explanation
                          : detail.isEmpty()     ? name
                                                 : name + ": " + detail;
    item.setText(0, name);
    item.setText(1, detail);
    item.setData(0, explanationRole, whole);
    item.setToolTip(0, plainToolTip(whole));
    item.setToolTip(1, plainToolTip(whole));
}

QTreeWidgetItem* addRowTo(QTreeWidgetItem* parent, const QString& name, const QString& detail) {
    auto* item = new QTreeWidgetItem(parent);
    describeRow(*item, name, detail);
    return item;
}

QString tallyOf(const Check& check) {
    int64_t samples = 0;
    for (const std::vector<SampleRef>& group : check.groups)
        samples += std::ssize(group);
    if (!check.wasMade)
        return QObject::tr("Not checked");
    if (samples == 0)
        return check.gaps.empty() ? QObject::tr("None") : QObject::tr("None in the rest");
    return shownText(check.areCopies()
                         ? formatCount(samples) + " in " + formatCount(std::ssize(check.groups), "group")
                         : formatCount(samples, "sample"));
}

} // namespace

QString membersOf(std::span<const SampleRef> group, const Dataset& dataset) {
    constexpr size_t most = 4;
    QStringList members;
    for (const SampleRef& sample : group.first(std::min(most, group.size())))
        members << (dataset.splits.size() > 1 ? shownText(dataset.splits[sample.split].split) + u' '
                                              : QString()) +
                       QString::number(sample.index);
    return members.join(u", ") + (group.size() > most ? ", …" : "");
}

std::vector<SampleRef> FindingRow::samples(const Dataset& dataset) const {
    std::vector<SampleRef> all;
    if (check) {
        for (const std::vector<SampleRef>& group : groups())
            all.insert(all.end(), group.begin(), group.end());
        return all;
    }
    const std::vector<int32_t>& classes = dataset.splits[split].classOf;
    for (int64_t index = 0; index < std::ssize(classes); ++index) {
        if (std::cmp_equal(classes[index], classPlace))
            all.push_back({split, index});
    }
    return all;
}

FindingTree::FindingTree(const AuditRun& run) : m_run(run) {
    setObjectName("findings");
    setAccessibleName(tr("Findings"));
    setColumnCount(2);
    setHeaderHidden(true);
    setUniformRowHeights(true);
    setIndentation(14);
    header()->setSectionResizeMode(0, QHeaderView::Stretch);
    header()->setStretchLastSection(false);
    connect(&run, &AuditRun::restarted, this, &FindingTree::begin);
    connect(&run, &AuditRun::advanced, this, &FindingTree::addArrivals);
}

void FindingTree::resizeEvent(QResizeEvent* event) {
    QTreeWidget::resizeEvent(event);
    QFont emphasis = font();
    emphasis.setBold(true);
    const int counts = QFontMetrics(emphasis).horizontalAdvance(u"0,000 in 0,000 groups"_qs);
    // In a narrow panel, the counts leave room for the names of the checks.
    const int names = fontMetrics().horizontalAdvance(u"Leaked between splits"_qs) + 2 * indentation();
    header()->resizeSection(1, std::clamp(viewport()->width() - names, counts / 2, counts));
}

const FindingRow* FindingTree::rowOf(const QTreeWidgetItem* item) const {
    const auto row = m_rows.find(item);
    return row != m_rows.end() ? &row->second : nullptr;
}

QString FindingTree::explanationOf(const QTreeWidgetItem& item) {
    return item.data(0, explanationRole).toString();
}

void FindingTree::begin() {
    m_rows.clear();
    m_pending.clear();
    m_unchecked = nullptr;
    clear();
    if (!m_run.basis())
        return;
    addUnread(m_run.basis()->unread);
    for (size_t split = 0; split < m_run.basis()->dataset->splits.size(); ++split)
        addClasses(split);
    for (const auto& [kind, check] : m_run.checks())
        m_pending[kind] =
            addRowTo(invisibleRootItem(), wordsFor(kind, m_run.basis()->isOfImages).first, tr("Checking…"));
}

void FindingTree::addArrivals() {
    for (const auto& [kind, check] : m_run.checks()) {
        if (check && m_pending.contains(kind))
            fill(*m_pending.extract(kind).mapped(), check);
    }
}

void FindingTree::addUnread(const std::vector<LeftOut>& unread) {
    if (unread.empty())
        return;
    QTreeWidgetItem* heading =
        addRowTo(invisibleRootItem(), tr("Not read"), shownText(formatCount(std::ssize(unread))));
    for (const LeftOut& each : std::span(unread).first(std::min(mostRows, unread.size())))
        addRowTo(heading, each.array ? shownText(*each.array) : tr("The source"), sentenceOf(each.reason));
    heading->setExpanded(unread.size() <= 3);
}

void FindingTree::addClasses(size_t split) {
    const Dataset& dataset = *m_run.basis()->dataset;
    const Split& own = dataset.splits[split];
    QTreeWidgetItem* heading =
        addRowTo(invisibleRootItem(), shownText(own.split + ": " + formatCount(own.count(), "sample")),
                 shownText(describeBalance(dataset, own)));
    for (size_t place = 0; place < std::min(mostRows, dataset.classes.size()); ++place) {
        const QString caption = shownText(dataset.classes[place].caption());
        const QTreeWidgetItem* item =
            addRowTo(heading, caption, shownText(formatCount(own.classCounts[place])));
        if (own.classCounts[place] > 0)
            m_rows[item] = {.title = caption, .classPlace = place, .split = split};
    }
}

void FindingTree::fill(QTreeWidgetItem& heading, const std::shared_ptr<const Check>& check) {
    const auto [title, meaning] = wordsFor(check->kind, m_run.basis()->isOfImages);
    describeRow(heading, title, tallyOf(*check), check->wasMade ? meaning : sentenceOf(check->gaps.at(0)));
    QFont emphasis = font();
    emphasis.setBold(!check->groups.empty());
    heading.setFont(1, emphasis);
    if (!check->groups.empty())
        m_rows[&heading] = {title, check, 0, check->groups.size()};
    for (size_t place = 0; place < std::min(mostRows, check->groups.size()); ++place) {
        const std::vector<SampleRef>& group = check->groups[place];
        const Check::Remark remark = check->remarks.empty() ? Check::Remark() : check->remarks[place];
        const QString name = remark.name.isEmpty() ? membersOf(group, *m_run.basis()->dataset) : remark.name;
        const QString detail =
            check->areCopies() ? tr("group %1, of %2").arg(place + 1).arg(group.size()) : remark.detail;
        m_rows[addRowTo(&heading, name, detail)] = {title, check, place, 1};
    }
    for (const Error& gap : std::span(check->gaps).first(std::min(mostRows, check->gaps.size()))) {
        if (!m_unchecked)
            m_unchecked = new QTreeWidgetItem(this);
        addRowTo(m_unchecked, title, sentenceOf(gap));
        describeRow(*m_unchecked, tr("Not checked"), QString::number(m_unchecked->childCount()));
        m_unchecked->setExpanded(true);
    }
}

} // namespace tg::ui
