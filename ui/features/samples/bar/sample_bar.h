#pragma once

#include "ui/state/samples/sample_session.h"

#include <QWidget>

class QComboBox;
class QHBoxLayout;
class QLabel;
class QLineEdit;
class QToolButton;

namespace tg::ui {

class Banner;

/// Above every view of samples: the typed filter, the order, and what is shown.
class SampleBar : public QWidget {
public:
    /// `problem` tells what of the choice cannot be followed.
    SampleBar(SampleSession& session, Banner& problem);

    void addButton(QAction* action);
    void focusFilter();

private:
    void connectControls();
    void applyTyped();
    void showMistakes(bool isOn);
    void offerColumns();
    void showChoice();
    void showConditions();
    void summarise();

    SampleSession& m_session;
    QLineEdit* m_where;
    QComboBox* m_sort;
    QToolButton* m_descending;
    QToolButton* m_shuffle;
    QToolButton* m_mistakes;
    QLabel* m_summary;
    QHBoxLayout* m_conditions;
    QToolButton* m_showAll;
    QHBoxLayout* m_buttons;
    Banner& m_problem;
    /// The filter that the box was last given, so that what is being typed is replaced only by another.
    std::string m_applied;
    /// Why what has been typed is not applied.
    QString m_rejection;
    uint64_t m_seed = 0;
};

} // namespace tg::ui
