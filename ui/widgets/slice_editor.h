#pragma once

#include "ui/state/slice_state.h"

#include <QPointer>
#include <QWidget>

class QLabel;
class QLineEdit;
class QToolButton;

namespace tg::ui {

class ElidedLabel;

/// The slice as text, with the shape that it gives or the reason why it gives none.
class SliceEditor : public QWidget {
    Q_OBJECT

public:
    /// The reason floats in `page`, which must come to hold the editor, so that typing moves nothing.
    SliceEditor(const SliceState& state, QWidget& page);

    /// Shows the state, and drops whatever was being typed.
    void refresh(const QString& typeName);
    /// As if the user had typed it and pressed Enter. Gives the reason if it is not a slice.
    std::optional<Error> enter(const QString& text);
    void focusText();
    /// Opens the box in which another shape is typed, or closes it and goes back to the array's own.
    void toggleShape();
    /// Keeps that box open while `isReshaped`.
    void showShape(bool isReshaped);
    bool isTypingShape() const;

Q_SIGNALS:
    void sliceEntered(const tg::Slice& slice);
    /// Nothing stands for the array's own.
    void shapeEntered(const std::optional<tg::Shape>& shape);

protected:
    bool event(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    Result<Slice> preview();
    void enterShape();
    void placeReason();
    void showReason(const std::optional<Error>& error);

    const SliceState& m_state;
    QString m_typeName;
    QString m_applied;
    QLineEdit* m_text;
    ElidedLabel* m_result;
    QPointer<QLabel> m_reason;
    QToolButton* m_reshape;
    QLineEdit* m_shape;
};

} // namespace tg::ui
