#pragma once

#include "ui/features/samples/audit/audit_run.h"

#include <QTreeWidget>

namespace tg::ui {

/// What one row of the audit stands for.
struct FindingRow {
    QString title;
    /// Null for a class.
    std::shared_ptr<const Check> check;
    /// Which of its groups.
    size_t first = 0;
    size_t count = 0;
    /// For a class: its place, and that of the split.
    size_t classPlace = 0;
    size_t split = 0;

    std::span<const std::vector<SampleRef>> groups() const {
        return std::span(check->groups).subspan(first, count);
    }
    std::vector<SampleRef> samples(const Dataset& dataset) const;
};

/// Lists what was not read, the classes of each split, a heading for each check, and what was not checked. A
/// heading is there before its findings are, so no row moves when they arrive.
class FindingTree : public QTreeWidget {
public:
    explicit FindingTree(const AuditRun& run);

    /// Null unless it has samples.
    const FindingRow* rowOf(const QTreeWidgetItem* item) const;
    /// All that its cells may have no room for.
    static QString explanationOf(const QTreeWidgetItem& item);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void begin();
    void addArrivals();
    void addUnread(const std::vector<LeftOut>& unread);
    void addClasses(size_t split);
    void fill(QTreeWidgetItem& heading, const std::shared_ptr<const Check>& check);

    const AuditRun& m_run;
    std::map<Check::Kind, QTreeWidgetItem*> m_pending;
    QTreeWidgetItem* m_unchecked = nullptr;
    std::map<const QTreeWidgetItem*, FindingRow> m_rows;
};

/// "train 7, test 2, …"
QString membersOf(std::span<const SampleRef> group, const Dataset& dataset);

} // namespace tg::ui
