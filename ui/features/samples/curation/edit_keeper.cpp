#include "ui/features/samples/curation/edit_keeper.h"

#include "core/work/handover.h"
#include "ui/support/disposal.h"

#include <QPointer>

namespace tg::ui {

struct EditKeeper::Shared {
    explicit Shared(Location at) : location(std::move(at)) {}

    /// Made on a worker, since finding its file may wait for a disk. The mutex must be held.
    EditLedger& ledger() { return made ? *made : made.emplace(location); }

    Location location;
    std::mutex mutex;
    std::optional<EditLedger> made;
};

/// Tasks of one kind that a job does together. Whoever comes first does them.
struct EditKeeper::Batch {
    void run(Shared& shared, Job& job) {
        const std::scoped_lock lock(shared.mutex);
        for (Task& task : tasks) {
            if (!task)
                continue;
            const Result<Done> done = capture([&] { std::exchange(task, nullptr)(shared.ledger(), job); });
            failure = done ? failure : done.error();
        }
        state = shared.ledger().state();
    }

    Kind kind;
    std::vector<Task> tasks;
    std::optional<Error> failure;
    std::optional<EditLedger::State> state;
    bool isDropped = false;
};

EditKeeper::EditKeeper(JobRunner& jobs, const Location& location, Listener listener)
    : m_jobs(jobs), m_listener(std::move(listener)), m_shared(disposable(std::make_shared<Shared>(location))),
      m_printing(jobs) {
    m_retry.setSingleShot(true);
    m_retry.setInterval(2000);
    connect(&m_retry, &QTimer::timeout, this, &EditKeeper::startNext);
}

EditKeeper::~EditKeeper() {
    if (isIdle())
        return;
    m_printing.cancel();
    if (m_running)
        m_queue.push_front(m_running);
    stopChecking();
    while (!m_queue.empty() && m_queue.back()->kind != Kind::Edit)
        m_queue.pop_back();
    Job job(m_jobs.runtime(), Priority::OnScreen);
    for (const std::shared_ptr<Batch>& batch : m_queue)
        batch->run(*m_shared, job);
    const std::scoped_lock lock(m_shared->mutex);
    EditLedger& ledger = m_shared->ledger();
    if (const Result<Done> saved = capture([&] { ledger.save(job); }); !saved) {
        qWarning("tensorglass: the edits are not saved: %s", printable(saved.error().message()).c_str());
        return;
    }
    // The file is whole without them, so a failure loses nothing.
    capture([&] {
        finishPrinting(ledger);
        ledger.save(job);
    });
}

void EditKeeper::finishPrinting(EditLedger& ledger) {
    constexpr int patience = 3000;
    EditLedger::PrintOrder order = ledger.lackingPrints();
    if (order.indices.empty())
        return;
    Job job(m_jobs.runtime(), Priority::OnScreen);
    QThreadPool thread;
    startOn(thread, [&] { capture([&] { order.carryOut(job); }); });
    thread.waitForDone(patience);
    job.cancel();
    waitFor(thread);
    ledger.takePrints(std::move(order));
}

void EditKeeper::attach(const SourcePtr& source) {
    m_printing.cancel();
    stopChecking();
    enqueue(Kind::Attach, [source](EditLedger& ledger, Job& job) { ledger.attach(source, job); });
}

void EditKeeper::stopChecking() {
    if (!m_running || m_running->kind != Kind::Attach || m_pendingEdits > 0)
        return;
    m_running->isDropped = true;
    m_job->cancel();
}

void EditKeeper::refresh() {
    enqueue(Kind::Upkeep, [](EditLedger& ledger, Job& job) { ledger.refresh(job); });
}

void EditKeeper::edit(Task task) {
    ++m_pendingEdits;
    enqueue(Kind::Edit, std::move(task));
}

void EditKeeper::enqueue(Kind kind, Task task) {
    if (m_queue.empty() || m_queue.back()->kind != kind)
        m_queue.push_back(std::make_shared<Batch>(Batch{kind}));
    else if (kind == Kind::Attach)
        m_queue.back()->tasks.clear();
    m_queue.back()->tasks.push_back(std::move(task));
    startNext();
}

void EditKeeper::startNext() {
    if (m_running)
        return;
    // Saving goes first, so that no run of keys can put it off.
    if (m_state.isUnsaved && !m_retry.isActive()) {
        m_running = std::make_shared<Batch>(Batch{Kind::Save});
        m_running->tasks.emplace_back([](EditLedger& ledger, Job& job) { ledger.save(job); });
    } else if (!m_queue.empty()) {
        m_running = m_queue.front();
        m_queue.pop_front();
    } else {
        return;
    }
    const Kind kind = m_running->kind;
    m_job = m_jobs.start(
        {kind == Kind::Attach || kind == Kind::Edit ? Priority::OnScreen : Priority::Ahead,
         kind == Kind::Attach ? tr("Checking the saved edits") : QString()},
        [shared = m_shared, batch = m_running](Job& job) { batch->run(*shared, job); },
        [self = QPointer(this), batch = m_running](const Result<Done>& outcome) {
            batch->failure = outcome ? batch->failure : outcome.error();
            if (self)
                self->finish(*batch);
        });
}

void EditKeeper::finish(const Batch& batch) {
    m_running = nullptr;
    if (batch.state) {
        const EditsPtr before = m_state.edits;
        m_state = *batch.state;
        m_state.edits = m_state.edits == before || !m_state.edits ? before : disposable(m_state.edits);
    }
    if (batch.kind == Kind::Edit)
        m_pendingEdits -= std::ssize(batch.tasks);
    if (batch.kind == Kind::Save) {
        m_saveProblem = batch.failure;
        if (batch.failure)
            m_retry.start();
    }
    startNext();
    startPrinting();
    if (!batch.failure || batch.kind == Kind::Save || batch.kind == Kind::Upkeep || batch.isDropped)
        return m_listener(std::nullopt);
    m_listener(batch.failure->within(batch.kind == Kind::Edit
                                         ? "the edit was not made"
                                         : "the saved edits are not applied until the source is reloaded"));
}

void EditKeeper::startPrinting() {
    if (m_printing.isRunning() || !std::exchange(m_state.mayLackPrints, false))
        return;
    const auto work = [shared = m_shared](Job& job) {
        std::unique_lock lock(shared->mutex);
        EditLedger::PrintOrder order = shared->ledger().lackingPrints();
        lock.unlock();
        // Those that fail are tried again after the next edit.
        attempt([&] { order.carryOut(job); });
        lock.lock();
        shared->ledger().takePrints(std::move(order));
    };
    // Any batch brings the ledger's state, and so has the prints saved.
    m_printing.start({Priority::Ahead}, work,
                     [this](const Result<Done>&) { enqueue(Kind::Upkeep, [](EditLedger&, Job&) {}); });
}

} // namespace tg::ui
