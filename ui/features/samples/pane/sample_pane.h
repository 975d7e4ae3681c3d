#pragma once

#include "ui/state/samples/sample_session.h"
#include "ui/widgets/samples/sample_model.h"

#include <QWidget>

class QLabel;
class QSplitter;
class QVBoxLayout;

namespace tg::ui {

class ClassList;
class RecordPage;
class SampleDetail;

/// The current sample, enlarged and with all its values. With one class on show and no current sample, it
/// has the class' mean.
class SamplePane : public QWidget {
    Q_OBJECT

public:
    SamplePane(JobRunner& jobs, SampleSession& session, ClassList& classes);

    void addSection(QWidget* section);
    QWidget& picture() const;

Q_SIGNALS:
    void readout(const QString& text);
    /// The values of its pixels need more room than a picture does.
    void pixelValuesShown(bool shown);

protected:
    /// A double click on the picture opens it.
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void showSample();
    void showPicture();
    void showValues(const std::optional<SampleRef>& sample);
    std::optional<int32_t> classOnShow() const;

    SampleSession& m_session;
    ClassList& m_classes;
    SampleContentPtr m_content;
    /// It has only the current sample, and gives its scale and title.
    SampleModel m_model;
    SampleDetail* m_detail;
    QLabel* m_title;
    RecordPage* m_values;
    QVBoxLayout* m_column;
};

} // namespace tg::ui
