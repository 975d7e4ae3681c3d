#pragma once

#include "ui/features/samples/audit/finding_tree.h"

class QLabel;
class QPushButton;
class QToolButton;

namespace tg::ui {

/// Shows an audit beside the view. Choosing a finding lists its samples, and the buttons act on it.
class AuditPage : public QWidget {
public:
    AuditPage(Workbench& workbench, AuditRun& run);

    /// Audits the samples on show, and comes to the front.
    void start();

private:
    QPushButton* addButton(const char* name, const QString& text, const QString& help,
                           void (AuditPage::*act)());
    void showStatus();
    void showChosen();
    void open(const QTreeWidgetItem* item);
    void enterSamples();
    const FindingRow* chosen() const { return m_findings->rowOf(m_findings->currentItem()); }

    void keepOne();
    void excludeChosen();
    void excludeAll();
    void takePredictions();
    /// Says what it did, after `lead`.
    void exclude(std::vector<SampleRef> samples, const QString& lead = {});

    Workbench& m_workbench;
    AuditRun& m_run;
    QLabel* m_title;
    QToolButton* m_cancel;
    QLabel* m_status;
    FindingTree* m_findings;
    QLabel* m_detail;
    QPushButton* m_keepOne;
    QPushButton* m_exclude;
    QPushButton* m_relabel;
    QPushButton* m_excludeAll;
};

} // namespace tg::ui
