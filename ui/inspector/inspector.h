#pragma once

#include "core/analysis/statistics.h"
#include "ui/shown.h"
#include "ui/sources/open_sources.h"

#include <QTextBrowser>

namespace tg::ui {

/// What is known of the array on show and of its source. It computes the statistics.
class Inspector : public QTextBrowser {
    Q_OBJECT

public:
    Inspector(OpenSources& sources, JobRunner& jobs);

    /// Starts the statistics, unless that would pull the array over a network or needs consent.
    void inspect(const Shown& shown);
    void computeStatistics();

    QSize sizeHint() const override;

Q_SIGNALS:
    /// Reading all of the array showed that it cannot be trusted.
    void damageFound(const tg::Error& error);

protected:
    void changeEvent(QEvent* event) override;

private:
    void render();
    QString statisticsRows() const;
    QString heading(const QString& title) const;
    QString rows(const Fields& fields) const;
    QString errorRow(const Error& error) const;

    OpenSources& m_sources;
    Shown m_shown;
    std::optional<Result<Statistics>> m_statistics;
    LatestJob m_computing;
};

} // namespace tg::ui
