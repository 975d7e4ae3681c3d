#pragma once

#include <QFrame>

class QLabel;

namespace tg::ui {

/// A message above the view, which stays until it is dismissed. Hidden while it has none.
class Banner : public QFrame {
public:
    Banner();

    void showMessage(const QString& text, bool isError);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QLabel* m_text;
    bool m_isError = false;
};

} // namespace tg::ui
