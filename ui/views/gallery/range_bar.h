#pragma once

#include <QWidget>

class QLabel;
class QLineEdit;
class QToolButton;

namespace tg::ui {

class SampleModel;

/// States how a model's samples are coloured, and lets the user set their range.
class RangeBar : public QWidget {
public:
    using Chooser = std::function<void(const std::optional<std::pair<double, double>>&)>;

    /// `choose` hears of the user's range, and is to give it to the model.
    RangeBar(SampleModel& model, Chooser choose);

private:
    void refresh();
    void readTyped();

    SampleModel& m_model;
    Chooser m_choose;
    std::pair<double, double> m_shown{0, 1};
    QLineEdit* m_low;
    QLineEdit* m_high;
    QToolButton* m_lock;
    QLabel* m_legend;
};

} // namespace tg::ui
