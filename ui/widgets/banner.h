#pragma once

#include <QElapsedTimer>
#include <QWidget>

class QLabel;
class QPushButton;
class QToolButton;

namespace tg::ui {

/// A message or an offer. It floats over the view, so that its coming moves nothing, and is hidden while it
/// has nothing to say.
class Banner : public QWidget {
public:
    Banner();

    void showMessage(const QString& text, bool isError);
    /// For a message that lasts as long as its cause: an empty one hides it, and one that the user has
    /// dismissed stays away until it changes.
    void follow(const QString& text, bool isError);
    /// Hides a message that is no error, if there has been time to read it.
    void dismissIfRead();

    /// The width that has its text on one line.
    int unwrappedWidth() const;

    QLabel& label() const { return *m_label; }
    QPushButton* addButton(const QString& text, const QString& help);

protected:
    QToolButton& closeButton() const { return *m_close; }

    void paintEvent(QPaintEvent* event) override;

private:
    QLabel* m_label;
    QToolButton* m_close;
    bool m_isError = false;
    QElapsedTimer m_age;
};

} // namespace tg::ui
