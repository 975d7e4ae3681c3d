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

    /// Starts the statistics, unless they take more reading than the window does unasked.
    void inspect(const TreeItem& shown);
    /// Until the next `inspect`, the statistics are of a version of the source that is no longer there.
    void markStale();

    QSize sizeHint() const override;

Q_SIGNALS:
    /// Reading all of the array showed that it cannot be trusted.
    void damageFound(const tg::Error& error);
    void findWanted(tg::ui::FindTarget sought);

protected:
    void changeEvent(QEvent* event) override;

private:
    void computeOnceDrawn();
    void computeStatistics(bool isAsked);
    void statisticsArrived(const Result<std::variant<Statistics, int64_t>>& outcome);
    void lookUpDetails();
    void render();
    QString link(const QString& target, const QString& text) const;
    QString arrayRows(const Array& array) const;
    QString statisticsRows() const;
    QString figureRows(const Statistics& statistics, bool isStale) const;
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
    /// Those of the same array before a reload, until there are new ones.
    std::optional<Statistics> m_lastGood;
    /// Set while the statistics wait to be asked for.
    std::optional<int64_t> m_offeredBytes;
    bool m_isStale = false;
    LatestJob m_computing;
    /// What takes a read to learn: of a group its totals and attributes, and of an array its survey.
    Attributes m_details;
    Attributes m_groupAttributes;
    LatestJob m_lookingUp;
};

} // namespace tg::ui
