#pragma once

#include "ui/state/samples/sample_session.h"
#include "ui/widgets/samples/sample_scales.h"

#include <QListView>

namespace tg::ui {

/// A histogram of the classes, with the mean image of each, in which the user chooses those to show. Its
/// first row stands for all.
class ClassList : public QListView {
    Q_OBJECT

public:
    ClassList(JobRunner& jobs, SampleSession& session);

    /// That of the samples, which the means share. Without one they are not shown.
    void setScale(const std::optional<SampleScale>& scale);
    /// In the order of the dataset's classes. Null until they are known.
    const Block* means() const;

    QSize sizeHint() const override;

Q_SIGNALS:
    void meansArrived();
    /// The pass for the means is also the one that reaches a stream's checksum.
    void damageFound(const tg::Error& error);

private:
    class Model;

    void showDataset();
    void average();
    void showChosen();
    void tellChosen();

    SampleSession& m_session;
    Model* m_model;
    LatestJob m_averaging;
    bool m_isFollowing = false;
};

} // namespace tg::ui
