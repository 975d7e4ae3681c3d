#pragma once

#include "core/samples/batches.h"
#include "ui/widgets/samples/enlarged_sample.h"
#include "ui/widgets/samples/sample_model.h"

class QCheckBox;
class QComboBox;
class QLabel;

namespace tg::ui {

/// One sample as a picture, with its raw values, or with them normalised.
class SampleDetail : public QWidget {
    Q_OBJECT

public:
    enum class Mode { Picture, Raw, Normalised };
    /// Runs on a worker, and only once normalised values are asked for.
    using Normaliser = std::function<Normalisation(Job&)>;

    using Sample = DetailSample;

    explicit SampleDetail(JobRunner& jobs);

    void setNormaliser(Normaliser normaliser);
    void setMode(Mode mode);
    void showSample(Sample sample, const QString& title);
    /// The same for a row of a model, which may be invalid.
    void showSample(const SampleModel& model, const QModelIndex& row);

Q_SIGNALS:
    void readout(const QString& text);
    /// Values need more room than a picture does.
    void valuesShown(bool shown);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void read();
    void present(Result<EnlargedSample> sample);

    Sample m_sample;
    /// In pixels of the screen.
    QSize m_room{1, 1};
    bool m_wantsValues = false;
    QString m_nextTitle;
    Normaliser m_normaliser;
    std::optional<Normalisation> m_normalisation;
    QLabel* m_title;
    QComboBox* m_mode;
    PixelCanvas* m_canvas;
    QLabel* m_path;
    QLabel* m_facts;
    QLabel* m_note;
    QCheckBox* m_showsMask;
    LatestJob m_reading;
};

} // namespace tg::ui
