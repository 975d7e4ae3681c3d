#include "ui/shell/status_bar.h"

#include "core/text/text.h"
#include "ui/support/text.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/look/icons.h"

#include <QBoxLayout>
#include <QLabel>
#include <QProgressBar>
#include <QTimer>
#include <QToolButton>

namespace tg::ui {

StatusBar::StatusBar(JobRunner& jobs) : m_jobs(jobs), m_readout(new ElidedLabel), m_cache(quietLabel()) {
    setSizeGripEnabled(false);
    m_readout->setObjectName("readout");
    m_readout->setContentsMargins(6, 0, 0, 0);
    m_cache->setToolTip(tr("Memory that holds decoded values, and its limit, which --memory sets"));
    m_cache->setContentsMargins(8, 0, 6, 0);
    addWidget(m_readout, 1);
    for (JobDisplay& display : m_displays) {
        display = {new QWidget, plainLabel(), new QProgressBar, {}};
        display.progress->setFixedSize(130, fontMetrics().height() + 2);
        display.progress->setAccessibleName(tr("Progress"));
        QToolButton* cancel = iconButton(Icon::Close, tr("Cancel this job"));
        cancel->setObjectName("cancelJob");
        connect(cancel, &QToolButton::clicked, this, [&display] {
            if (const auto job = display.job.lock())
                job->cancel();
        });
        auto* layout = new QHBoxLayout(display.widget);
        layout->setContentsMargins({});
        layout->addWidget(display.title);
        layout->addWidget(display.progress);
        layout->addWidget(cancel);
        addPermanentWidget(display.widget);
        // Or the view would jump whenever a job appears.
        m_readout->setMinimumHeight(display.widget->sizeHint().height());
    }
    addPermanentWidget(m_cache);

    auto* timer = new QTimer(this);
    connect(timer, &QTimer::timeout, this, &StatusBar::refresh);
    connect(&jobs, &JobRunner::jobEnded, this, &StatusBar::refresh);
    timer->start(120);
    refresh();
}

void StatusBar::setReadout(const QString& text) {
    m_readout->setText(text);
}

void StatusBar::refresh() {
    size_t used = 0;
    for (auto running = m_jobs.running().rbegin();
         running != m_jobs.running().rend() && used < m_displays.size(); ++running) {
        if (running->title.isEmpty() || running->job->isCancelled() || running->age.elapsed() < 250)
            continue;
        JobDisplay& display = m_displays[used++];
        const double progress = running->job->progress();
        display.job = running->job;
        display.title->setText(fontMetrics().elidedText(running->title, Qt::ElideMiddle, 220));
        display.progress->setMaximum(progress < 0 ? 0 : 100);
        display.progress->setValue(static_cast<int>(progress * 100));
    }
    for (size_t i = 0; i < m_displays.size(); ++i)
        m_displays[i].widget->setVisible(i < used);
    Runtime& runtime = m_jobs.runtime();
    m_cache->setText(tr("Cache: %1 of %2")
                         .arg(shownText(formatBytes(runtime.cache().usedBytes())),
                              shownText(formatBytes(runtime.memoryBudget()))));
}

} // namespace tg::ui
