#pragma once

#include "core/base/error.h"
#include "core/work/runtime.h"

#include <QElapsedTimer>
#include <QThreadPool>

#include <list>
#include <optional>

namespace tg::ui {

struct JobOptions {
    /// A screenshot waits for OnScreen jobs, and for no others.
    Priority priority = Priority::OnScreen;
    /// If given, the status bar shows the job once it has run a moment, with a way to cancel it.
    QString title;
};

/// Runs the window's jobs off the GUI thread. It lives on the GUI thread, and is used only there.
class JobRunner : public QObject {
    Q_OBJECT

public:
    struct Running {
        std::shared_ptr<Job> job;
        QString title;
        QElapsedTimer age;
    };

    explicit JobRunner(Resources resources);
    /// Cancels every job, and waits for them.
    ~JobRunner() override;

    Runtime& runtime() { return m_runtime; }
    const std::list<Running>& running() const { return m_running; }
    bool isDrawing() const;

    /// Runs `work(Job&)` on a worker, so it must own all that it touches. Then calls `deliver` with
    /// its Result on the GUI thread, even if it was cancelled.
    template <typename Work, typename Deliver>
    std::shared_ptr<Job> start(const JobOptions& options, Work work, Deliver deliver) {
        using Value = std::invoke_result_t<Work, Job&>;
        using Outcome = Result<std::conditional_t<std::is_void_v<Value>, Done, Value>>;
        const auto outcome = std::make_shared<std::optional<Outcome>>();
        return launch(
            options,
            [outcome, work = std::move(work)](Job& job) {
                outcome->emplace(capture([&] {
                    job.checkCancelled();
                    return work(job);
                }));
            },
            [outcome, deliver = std::move(deliver)] { deliver(std::move(**outcome)); });
    }

Q_SIGNALS:
    void jobEnded();

private:
    std::shared_ptr<Job> launch(const JobOptions& options, std::function<void(Job&)> work,
                                std::function<void()> deliver);

    Runtime m_runtime;
    std::list<Running> m_running;
    QThreadPool m_threads;
};

/// A slot for one job, in which the newest request wins. What it cancels is never delivered, so
/// `deliver` may use the object that owns the slot. A job that the user cancels is delivered, as
/// an Error of kind Cancelled.
class LatestJob {
public:
    explicit LatestJob(JobRunner& runner) : m_runner(runner) {}
    ~LatestJob() { cancel(); }
    LatestJob(const LatestJob&) = delete;
    LatestJob& operator=(const LatestJob&) = delete;

    template <typename Work, typename Deliver>
    void start(const JobOptions& options, Work work, Deliver deliver) {
        cancel();
        m_wanted = std::make_shared<bool>(true);
        m_job = m_runner.start(options, std::move(work),
                               [wanted = m_wanted, deliver = std::move(deliver)](auto outcome) {
                                   if (std::exchange(*wanted, false))
                                       deliver(std::move(outcome));
                               });
    }

    /// Never waits.
    void cancel();
    bool isRunning() const { return m_wanted && *m_wanted; }

private:
    JobRunner& m_runner;
    std::shared_ptr<Job> m_job;
    std::shared_ptr<bool> m_wanted;
};

} // namespace tg::ui
