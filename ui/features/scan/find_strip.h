#pragma once

#include "ui/features/scan/finder.h"

class QComboBox;
class QLabel;
class QLineEdit;
class QPushButton;

namespace tg::ui {

class Banner;
class ElidedLabel;

/// The controls of a Finder, above the view. It is hidden until the user looks for something.
class FindStrip : public QWidget {
    Q_OBJECT

public:
    FindStrip(Workbench& workbench, Scans& scans);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    QAction* addCommand(const QString& text, const QKeySequence& shortcut, const std::function<void()>& act);
    void open();
    void dismiss();
    void readQuery();
    void step(Direction direction);
    void findInShownArray(FindTarget sought);
    void refresh();

    Workbench& m_workbench;
    Finder* m_finder;
    QComboBox* m_kind;
    QLineEdit* m_threshold;
    QComboBox* m_scope;
    ElidedLabel* m_status;
    QLabel* m_place;
    Banner* m_omissions;
    QPushButton* m_consent;
    QString m_refusal; ///< Why the threshold will not do.
};

} // namespace tg::ui
