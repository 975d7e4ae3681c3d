#pragma once

#include "ui/features/samples/audit/checks.h"
#include "ui/support/jobs.h"

namespace tg::ui {

class Workbench;

/// The audit of one source: it takes the stages in turn, and keeps their findings for as long as they hold.
class AuditRun : public QObject {
    Q_OBJECT

public:
    explicit AuditRun(Workbench& workbench);

    /// Whether there are samples on show to audit.
    bool canStart() const;
    /// In place of any earlier audit.
    void start();
    /// What has been found stays, and the other checks count as not made.
    void cancel();
    /// Lets go of everything.
    void clear();

    const Location& location() const { return m_location; }
    bool isRunning() const { return m_isWaiting || m_stage.isRunning(); }
    /// Every stage has ended, and none was cancelled.
    bool isFinished() const { return m_basis && !isRunning() && !m_wasCancelled; }
    const QString& activity() const { return m_activity; }
    /// Why there are no findings.
    const std::optional<Error>& failure() const { return m_failure; }

    /// Null until the first stage has ended. Once the last has, it lacks the content.
    const std::shared_ptr<const AuditBasis>& basis() const { return m_basis; }
    /// Every check that it makes. One that is yet to end is null.
    const std::map<Check::Kind, std::shared_ptr<const Check>>& checks() const { return m_checks; }

    /// As the user's edits now have it.
    bool isExcluded(const SampleRef& sample) const;
    /// Whether the user has given it another label since the audit began.
    bool isRelabelled(const SampleRef& sample) const;
    /// In rising order: the samples of every finding, but for one of each group of copies.
    std::vector<SampleRef> leftOut() const;

Q_SIGNALS:
    /// There is another basis, or none.
    void restarted();
    void advanced();
    void sourceClosed();

private:
    struct Stage {
        QString activity;
        std::vector<Check::Kind> kinds;
        std::vector<Check> (*work)(const AuditBasis&, Job&);
    };

    void beginOnceRead();
    void noteSources(const AuditRequest& request);
    void adopt(const FirstStage& first);
    void startNextStage();
    void giveUp(const Stage& stage, const Error& reason);
    void failWith(const Error& reason);
    SampleEdit editOf(const EditsPtr& edits, const SampleRef& sample) const;

    Workbench& m_workbench;
    Location m_location;
    /// Those whose columns or labels it uses.
    std::set<Location> m_others;
    /// While it waits: the array that was on show.
    ArrayRef m_wanted;
    bool m_wantsImages = false;
    bool m_isWaiting = false;
    bool m_wasCancelled = false;
    QString m_activity;
    std::optional<Error> m_failure;
    EditsPtr m_editsAtStart;
    std::shared_ptr<const AuditBasis> m_basis;
    std::map<Check::Kind, std::shared_ptr<const Check>> m_checks;
    /// The one that is running, and those to come.
    std::list<Stage> m_stages;
    LatestJob m_stage;
};

} // namespace tg::ui
