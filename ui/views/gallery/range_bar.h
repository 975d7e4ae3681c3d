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
    explicit RangeBar(SampleModel& model);

private:
    void refresh();
    void readTyped();

    SampleModel& m_model;
    std::pair<double, double> m_shown{0, 1};
    QLineEdit* m_low;
    QLineEdit* m_high;
    QToolButton* m_lock;
    QLabel* m_legend;
};

} // namespace tg::ui
