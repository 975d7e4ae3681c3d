#pragma once

#include "ui/support/jobs.h"

#include <QStatusBar>

class QLabel;
class QProgressBar;

namespace tg::ui {

/// The readout, the jobs that are taking a while, and the cache's use of the budget.
class StatusBar : public QStatusBar {
public:
    explicit StatusBar(JobRunner& jobs);

    void setReadout(const QString& text);

private:
    struct JobDisplay {
        QWidget* widget;
        QLabel* title;
        QProgressBar* progress;
        std::weak_ptr<Job> job;
    };

    void refresh();

    JobRunner& m_jobs;
    QLabel* m_readout;
    QLabel* m_cache;
    std::array<JobDisplay, 2> m_displays;
};

} // namespace tg::ui
