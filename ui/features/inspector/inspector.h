#pragma once

#include "core/analysis/statistics/statistics.h"
#include "ui/features/workbench.h"

#include <QScrollArea>

class QVBoxLayout;

namespace tg::ui {

class FieldList;
class FoldingSection;
struct Field;

/// What is known of the array on show and of its source, in sections that fold. It computes the statistics.
class Inspector : public QScrollArea {
    Q_OBJECT

public:
    Inspector(OpenSources& sources, JobRunner& jobs);

    /// Starts the statistics, unless they take more reading than the window does unasked.
    void inspect(const TreeItem& shown);
    /// Until the next `inspect`, the statistics are of a version of the source that is no longer there.
    void markStale();

    /// See `Workbench::addInspectorPanel`.
    void addPanel(QWidget* panel);
    /// Of all sections, folded or not.
    QString text() const;

    QSize sizeHint() const override;

Q_SIGNALS:
    /// Reading all of the array showed that it cannot be trusted.
    void damageFound(const tg::Error& error);
    void findWanted(tg::ui::FindTarget sought);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    struct Listed {
        FoldingSection* section;
        FieldList* list;
    };

    FieldList* makeList(const char* name, const QString& title);
    void computeOnceDrawn();
    void computeStatistics(bool isAsked);
    void statisticsArrived(const Result<std::variant<Statistics, int64_t>>& outcome);
    void lookUpDetails();
    void render();
    void layOutNow();
    QList<Field> statisticsFields() const;
    /// Those that name a value end in a link that goes there.
    QList<Field> figuresWithLinks(const Statistics& statistics, bool isStale) const;

    OpenSources& m_sources;
    JobRunner& m_jobs;
    QVBoxLayout* m_column;
    FieldList* m_summary = nullptr;
    std::vector<FoldingSection*> m_panels;
    std::vector<Listed> m_parts;
    TreeItem m_shown;
    bool m_awaitsPicture = false;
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
