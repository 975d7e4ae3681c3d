#include "ui/widgets/slice_editor.h"

#include "core/analysis/derive/reshape.h"
#include "ui/support/text.h"
#include "ui/widgets/labels.h"

#include <QBoxLayout>
#include <QFontDatabase>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QToolButton>
#include <fmt/format.h>

namespace tg::ui {

namespace {

/// " → mean (20, 30)", if the view would get a reduction of the slice.
QString reductionOf(SliceState state, const Slice& slice) {
    if (state.isReducing())
        state.setSlice(slice);
    if (!state.isReducing())
        return {};
    return shownText(fmt::format(" → {} {}", reductionName(state.reduction()),
                                 formatShape(state.afterReduction().slice().shape())));
}

} // namespace

SliceEditor::SliceEditor(const SliceState& state, QWidget& page)
    : m_state(state), m_text(new QLineEdit), m_result(new ElidedLabel), m_reason(noteLabel()),
      m_reshape(toolButton(tr("Reshape"), tr("View the values under another shape (Ctrl+Shift+L)"), true)),
      m_shape(new QLineEdit) {
    m_text->setObjectName("slice");
    m_text->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    m_text->setMinimumWidth(m_text->fontMetrics().averageCharWidth() * 12);
    m_text->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    m_text->setAccessibleName(tr("Slice"));
    m_text->setToolTip(tr("NumPy's basic indexing, such as  3, ::-1, 10:-10:2  (Ctrl+L; Enter applies it)"));
    m_result->setObjectName("sliceResult");
    m_result->setMaximumWidth(320);
    m_result->claimRoom();
    m_reason->setObjectName("sliceReason");
    m_reason->setForegroundRole(errorRole);
    m_reason->setParent(&page);
    m_reason->setFrameShape(QFrame::StyledPanel);
    m_reason->setMargin(5);
    m_reason->setBackgroundRole(QPalette::Base);
    m_reason->setAutoFillBackground(true);
    m_reason->hide();
    m_reshape->setObjectName("reshape");
    m_shape->setObjectName("shape");
    m_shape->setFont(m_text->font());
    m_shape->setAccessibleName(tr("Shape"));
    m_shape->setToolTip(tr("Lengths such as  -1, 28, 28  (Enter applies them)"));
    m_shape->setFixedWidth(m_text->fontMetrics().averageCharWidth() * 16);
    m_shape->hide();

    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(2, 0, 2, 0);
    row->addWidget(quietLabel(tr("Slice")));
    row->addWidget(m_text, 1);
    row->addWidget(m_result);
    row->addWidget(m_shape);
    row->addWidget(m_reshape);

    connect(m_reshape, &QToolButton::clicked, this, &SliceEditor::toggleShape);
    connect(m_shape, &QLineEdit::returnPressed, this, &SliceEditor::enterShape);
    connect(m_text, &QLineEdit::textEdited, this, &SliceEditor::preview);
    connect(m_text, &QLineEdit::editingFinished, this, [this] {
        if (m_text->isModified())
            enter(m_text->text());
    });
}

void SliceEditor::refresh(const QString& typeName) {
    m_typeName = typeName;
    const QString text = QString::fromStdString(formatSlice(m_state.slice(), m_state.shape()));
    // A reload leaves what is being typed alone.
    if (std::exchange(m_applied, text) != text || !m_text->hasFocus() || !m_text->isModified())
        m_text->setText(text);
    preview();
}

std::optional<Error> SliceEditor::enter(const QString& text) {
    if (text != m_text->text())
        m_text->setText(text);
    const Result<Slice> slice = preview();
    if (!slice)
        return slice.error();
    m_text->setModified(false);
    Q_EMIT sliceEntered(*slice);
    return std::nullopt;
}

void SliceEditor::focusText() {
    m_text->setFocus();
    m_text->selectAll();
}

void SliceEditor::keyPressEvent(QKeyEvent* event) {
    if (event->key() != Qt::Key_Escape)
        return QWidget::keyPressEvent(event);
    m_text->setModified(false);
    refresh(m_typeName);
}

Result<Slice> SliceEditor::preview() {
    Result<Slice> slice = attempt([&] { return parseSlice(m_text->text().toStdString(), m_state.shape()); });
    if (slice)
        m_result->setText("→ " + shownText(formatShape(slice->shape())) + " " + m_typeName +
                          reductionOf(m_state, *slice));
    m_result->setEnabled(static_cast<bool>(slice));
    showReason(slice ? std::nullopt : std::optional(slice.error()));
    return slice;
}

void SliceEditor::showReason(const std::optional<Error>& error) {
    m_reason->setText(error ? sentenceOf(*error) : QString());
    placeReason();
}

void SliceEditor::placeReason() {
    m_reason->setVisible(isVisible() && !m_reason->text().isEmpty());
    if (m_reason->isHidden())
        return;
    m_reason->setGeometry({mapTo(m_reason->parentWidget(), QPoint(0, height() + 2)),
                           QSize(width(), m_reason->heightForWidth(width()))});
    m_reason->raise();
}

bool SliceEditor::event(QEvent* event) {
    const QEvent::Type type = event->type();
    if (m_reason &&
        (type == QEvent::Move || type == QEvent::Resize || type == QEvent::Show || type == QEvent::Hide))
        placeReason();
    return QWidget::event(event);
}

void SliceEditor::showShape(bool isReshaped) {
    m_reshape->setChecked(isReshaped);
    m_shape->setVisible(isReshaped);
    m_shape->setText(QString::fromStdString(fmt::to_string(fmt::join(m_state.shape(), ", "))));
}

bool SliceEditor::isTypingShape() const {
    return m_shape->hasFocus() && (m_shape->isModified() || m_shape->hasSelectedText());
}

void SliceEditor::toggleShape() {
    if (!m_shape->isHidden()) {
        Q_EMIT shapeEntered(std::nullopt);
        return;
    }
    showShape(true);
    m_shape->setFocus();
    m_shape->selectAll();
}

void SliceEditor::enterShape() {
    const Result<Shape> shape = attempt([&] {
        return shapeOfCount(parseLengths(m_shape->text().toStdString()), elementCount(m_state.shape()));
    });
    if (shape)
        Q_EMIT shapeEntered(*shape);
    else
        showReason(shape.error());
}

} // namespace tg::ui
