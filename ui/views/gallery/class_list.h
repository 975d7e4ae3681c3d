#pragma once

#include "ui/views/gallery/sample_model.h"

#include <QListView>

namespace tg::ui {

/// A histogram of a split's classes, with the mean image of each. Its first row stands for all.
class ClassList : public QListView {
    Q_OBJECT

public:
    explicit ClassList(JobRunner& jobs);

    /// Shows the first split, and starts on its means. Null empties the list.
    void setDataset(const DatasetPtr& dataset);
    /// A place in the dataset's classes.
    std::optional<int32_t> chosen() const;
    /// Without `chosenChanged`.
    void choose(std::optional<int32_t> place);
    /// That of the samples, which the means share. Without one they are not shown.
    void setScale(const std::optional<SampleScale>& scale);
    /// Null until they are known.
    const Block* means() const;

Q_SIGNALS:
    void chosenChanged();
    void meansArrived();
    /// The pass for the means is also the one that reaches a stream's checksum.
    void damageFound(const tg::Error& error);

private:
    class Model;
    Model* m_model;
    LatestJob m_averaging;
};

} // namespace tg::ui
