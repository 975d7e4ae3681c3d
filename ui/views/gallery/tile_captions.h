#pragma once

#include "ui/state/samples/sample_session.h"
#include "ui/widgets/samples/sample_model.h"

class QMenu;

namespace tg::ui {

/// Gives the tiles their words: the label and the prediction, or else the columns that the user chose, of
/// which it reads the rows in sight.
class CaptionWriter {
public:
    CaptionWriter(JobRunner& jobs, SampleSession& session, SampleModel& model)
        : m_session(session), m_model(model), m_reading(jobs) {}

    /// After the content or the choice has changed. `content` may be null.
    void follow(const SampleContentPtr& content);
    void want(int firstRow, int endRow);
    bool isBusy() const { return m_reading.isRunning(); }
    void fillMenu(QMenu& menu);

private:
    TileText textOf(const SampleRef& sample) const;
    QStringList examples() const;

    SampleSession& m_session;
    SampleModel& m_model;
    SampleContentPtr m_content;
    std::vector<SampleTable::Column> m_columns;
    std::shared_ptr<const Finding> m_finding;
    /// Of the samples that were last in sight, by their indices.
    std::map<int64_t, QStringList> m_values;
    LatestJob m_reading;
};

} // namespace tg::ui
