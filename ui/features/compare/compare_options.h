#pragma once

#include "ui/features/compare/comparer.h"

#include <QWidget>

class QCheckBox;
class QLineEdit;
class QPushButton;

namespace tg::ui {

/// The boxes for how to pair and for the tolerances, and a button for a prefix that would help.
class CompareOptions : public QWidget {
    Q_OBJECT

public:
    explicit CompareOptions(const Comparer& comparer);

    void showOptions(const CompareRequest& request);

Q_SIGNALS:
    /// Its tolerance is NaN where a box holds no number.
    void edited(const tg::ui::CompareRequest& request);
    void suggestionTaken(const tg::ui::CompareRequest& request);

private:
    void readBoxes();
    void showSuggestion();

    const Comparer& m_comparer;
    QPushButton* m_suggestion;
    QCheckBox* m_byName;
    QLineEdit* m_prefixes;
    QLineEdit* m_absolute;
    QLineEdit* m_relative;
};

} // namespace tg::ui
