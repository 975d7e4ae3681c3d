#pragma once

#include "ui/slicing/slice_state.h"

#include <QWidget>

class QLabel;
class QLineEdit;

namespace tg::ui {

/// The slice as text, with the shape that it gives or the reason why it gives none.
class SliceEditor : public QWidget {
    Q_OBJECT

public:
    explicit SliceEditor(const SliceState& state);

    /// Shows the state, and drops whatever was being typed.
    void refresh(const QString& typeName);
    /// As if the user had typed it and pressed Enter. Gives the reason if it is not a slice.
    std::optional<Error> enter(const QString& text);
    void focusText();

Q_SIGNALS:
    void sliceEntered(const tg::Slice& slice);

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    Result<Slice> preview();

    const SliceState& m_state;
    QString m_typeName;
    QLineEdit* m_text;
    QLabel* m_result;
    QLabel* m_reason;
};

} // namespace tg::ui
