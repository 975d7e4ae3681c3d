#pragma once

#include <QLabel>

class QToolButton;

namespace tg::ui {

/// One line of plain text that takes the room it is given. If that is too little, it shows "…" and has
/// all the text as its tooltip, since a number that is merely cut off reads as another.
class ElidedLabel : public QLabel {
public:
    explicit ElidedLabel(QPalette::ColorRole colour = QPalette::WindowText,
                         Qt::TextElideMode mode = Qt::ElideRight);

    /// Has it ask for the room that its text needs, though it still gives way.
    void claimRoom();

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    bool isCut() const;

    Qt::TextElideMode m_mode;
};

/// A label that never takes its text for markup.
QLabel* plainLabel(const QString& text = {}, QWidget* parent = nullptr);
/// The same in a quieter colour, for hints.
QLabel* quietLabel(const QString& text = {}, QWidget* parent = nullptr);
/// A flat button whose `help` is its tooltip and accessible name.
QToolButton* toolButton(const QString& text, const QString& help, bool checkable = false);

/// Where Theme keeps `errorColour`, so that a label in it follows a change of theme.
inline constexpr QPalette::ColorRole errorRole = QPalette::BrightText;

/// Plain text that wraps, and that no long name can make wider than the screen.
QLabel* noteLabel(int leastLines = 0);
void showNote(QLabel& label, const QString& text, bool isError = false);

/// For a button or a menu, which Qt would make as wide as any text.
QString shortActionText(const QString& text, const QFontMetrics& metrics);
/// Qt drops a "[*]" from a window's title.
QString plainWindowTitle(const QString& text);

} // namespace tg::ui
