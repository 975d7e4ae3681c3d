#pragma once

#include "core/analysis/statistics/statistics.h"
#include "ui/features/workbench.h"

#include <QTextBrowser>

namespace tg::ui {

/// What is known of the array on show and of its source. It computes the statistics.
class Inspector : public QTextBrowser {
    Q_OBJECT

public:
    Inspector(OpenSources& sources, JobRunner& jobs);

    /// Starts the statistics, unless that would pull the array over a network or needs consent.
    void inspect(const TreeItem& shown);
    void computeStatistics();

    QSize sizeHint() const override;

Q_SIGNALS:
    /// Reading all of the array showed that it cannot be trusted.
    void damageFound(const tg::Error& error);
    void findWanted(tg::ui::FindTarget sought);

protected:
    void changeEvent(QEvent* event) override;

private:
    void computeOnceDrawn();
    void lookUpDetails();
    void render();
    QString link(const QString& target, const QString& text) const;
    QString arrayRows(const Array& array) const;
    QString statisticsRows() const;
    QString heading(const QString& title) const;
    /// The rows named in `sought` end in a link that goes to such a value.
    QString rows(const Attributes& fields, const std::map<std::string, FindTarget>& sought = {}) const;
    QString errorRow(const Error& error) const;

    OpenSources& m_sources;
    JobRunner& m_jobs;
    TreeItem m_shown;
    bool m_awaitsPicture = false;
    bool m_showsBookkeeping = false;
    std::optional<Result<Statistics>> m_statistics;
    LatestJob m_computing;
    /// What takes a read to learn: of a group its totals and attributes, and of an array its survey.
    Attributes m_details;
    Attributes m_groupAttributes;
    LatestJob m_lookingUp;
};

} // namespace tg::ui
