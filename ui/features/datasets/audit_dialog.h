#pragma once

#include "ui/views/gallery/gallery_view.h"

#include <QDialog>

class QLabel;
class QTreeWidget;
class QTreeWidgetItem;

namespace tg::ui {

class Workbench;

/// Audits the dataset on show. Choosing a finding opens it in the gallery.
class AuditDialog : public QDialog {
public:
    AuditDialog(Workbench& workbench, GalleryView& gallery);

private:
    using Groups = std::vector<std::vector<SampleRef>>;
    void list(const AuditReport& report);
    void addFinding(const QString& title, const Groups& groups, bool areGroups);
    void addBroken(const std::vector<BrokenSample>& broken);
    void addUnread(const std::vector<LeftOut>& unread);
    void openFinding(const QTreeWidgetItem* item);

    Workbench& m_workbench;
    GalleryView& m_gallery;
    Location m_location;
    DatasetPtr m_dataset;
    /// What choosing each item shows.
    std::map<const QTreeWidgetItem*, std::function<std::vector<SampleRef>()>> m_samples;
    QLabel* m_status;
    QTreeWidget* m_findings;
    LatestJob m_auditing;
};

} // namespace tg::ui
