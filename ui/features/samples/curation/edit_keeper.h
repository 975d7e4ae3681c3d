#pragma once

#include "core/samples/curation/edit_ledger.h"
#include "ui/support/jobs.h"

#include <QTimer>

namespace tg::ui {

/// Works one source's EditLedger off the GUI thread: it does what is asked in order, saves after each change,
/// and takes the samples' prints meanwhile.
class EditKeeper : public QObject {
public:
    using Task = std::function<void(EditLedger&, Job&)>;
    /// Hears of each new state, and of what could not be done.
    using Listener = std::function<void(const std::optional<Error>& refusal)>;

    EditKeeper(JobRunner& jobs, const Location& location, Listener listener);
    /// Waits until every edit has been made and saved.
    ~EditKeeper() override;

    const EditLedger::State& state() const { return m_state; }
    /// Why the last attempt to save failed. It is tried again every few seconds.
    const std::optional<Error>& saveProblem() const { return m_saveProblem; }
    bool hasPendingEdits() const { return m_pendingEdits > 0; }
    /// Whether some edit is not yet in the file.
    bool hasUnsaved() const { return m_pendingEdits > 0 || m_state.isUnsaved; }
    bool isIdle() const { return !m_running && !m_printing.isRunning() && !m_state.isUnsaved; }

    void attach(const SourcePtr& source);
    /// Unless an edit waits for that.
    void stopChecking();
    void refresh();
    void edit(Task task);

private:
    enum class Kind { Attach, Edit, Upkeep, Save };
    struct Shared;
    struct Batch;

    void enqueue(Kind kind, Task task);
    void startNext();
    void finish(const Batch& batch);
    void startPrinting();
    void finishPrinting(EditLedger& ledger);

    JobRunner& m_jobs;
    Listener m_listener;
    std::shared_ptr<Shared> m_shared;
    EditLedger::State m_state;
    std::optional<Error> m_saveProblem;

    std::deque<std::shared_ptr<Batch>> m_queue;
    std::shared_ptr<Batch> m_running;
    std::shared_ptr<Job> m_job;
    int64_t m_pendingEdits = 0;
    LatestJob m_printing;
    QTimer m_retry;
};

} // namespace tg::ui
