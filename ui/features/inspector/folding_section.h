#pragma once

#include <QWidget>

class QAbstractButton;

namespace tg::ui {

/// A heading that shows or hides the widget beneath it. The settings remember the user's choice under `name`.
class FoldingSection : public QWidget {
public:
    /// It takes ownership of `content`, and is out of sight while that is hidden.
    FoldingSection(const QString& name, QWidget* content, bool startsFolded);

    QString title() const;
    void setTitle(const QString& title);
    void setFolded(bool isFolded);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QAbstractButton* m_heading;
    QWidget* m_body;
    QWidget* m_content;
};

} // namespace tg::ui
