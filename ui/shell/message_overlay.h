#pragma once

#include <QWidget>

class QLabel;
class QPushButton;

namespace tg::ui {

/// A message that lies over the view, in place of a picture.
class MessageOverlay : public QWidget {
    Q_OBJECT

public:
    MessageOverlay();

    /// It lies beneath the message, and shows or hides itself.
    void addRemedy(QWidget* remedy, Qt::Alignment alignment = {});
    void showMessage(const QString& text, bool isError);
    /// With a button to read the array in spite of it.
    void showWarning(const QString& text);

Q_SIGNALS:
    void consented();

private:
    QLabel* m_message;
    QPushButton* m_consent;
};

} // namespace tg::ui
