#include "ui/features/inspector/folding_section.h"

#include "ui/support/settings.h"

#include <QAbstractButton>
#include <QBoxLayout>
#include <QKeyEvent>
#include <QPainter>

namespace tg::ui {
namespace {

/// It is checked while its section is unfolded.
class SectionHeading final : public QAbstractButton {
public:
    SectionHeading() {
        setCheckable(true);
        setFocusPolicy(Qt::TabFocus);
        setAttribute(Qt::WA_Hover);
        setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    }

    QSize sizeHint() const override { return {0, fontMetrics().height() + 10}; }

protected:
    void keyPressEvent(QKeyEvent* event) override {
        if (event->key() == Qt::Key_Left || event->key() == Qt::Key_Right)
            setChecked(event->key() == Qt::Key_Right);
        else if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
            toggle();
        else
            QAbstractButton::keyPressEvent(event);
    }

    void paintEvent(QPaintEvent*) override {
        QPainter painter(this);
        QColor tint = palette().color(QPalette::WindowText);
        tint.setAlpha(underMouse() ? 18 : 0);
        painter.fillRect(rect(), tint);
        tint.setAlpha(36);
        painter.fillRect(0, 0, width(), 1, tint);
        if (hasFocus()) {
            painter.setPen(palette().color(QPalette::Highlight));
            painter.drawRect(rect().adjusted(0, 0, -1, -1));
        }
        QFont bold = font();
        bold.setBold(true);
        painter.setFont(bold);
        painter.setPen(palette().color(QPalette::WindowText));
        const int indent = fontMetrics().height();
        painter.drawText(rect().adjusted(indent, 1, 0, 0), Qt::AlignVCenter,
                         painter.fontMetrics().elidedText(text(), Qt::ElideRight, width() - indent));

        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(QPen(palette().placeholderText(), 1.5, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
        painter.translate(indent * 0.45, height() / 2.0 + 1);
        painter.rotate(isChecked() ? 90 : 0);
        const double arm = indent * 0.2;
        painter.drawPolyline(QPolygonF{{-arm / 2, -arm}, {arm / 2, 0}, {-arm / 2, arm}});
    }
};

} // namespace

FoldingSection::FoldingSection(const QString& name, QWidget* content, bool startsFolded)
    : m_heading(new SectionHeading), m_body(new QWidget), m_content(content) {
    const bool isInUse = !content->testAttribute(Qt::WA_WState_ExplicitShowHide);
    m_heading->setObjectName(name + "Heading");
    auto* inside = new QVBoxLayout(m_body);
    inside->setContentsMargins(0, 0, 0, 6);
    inside->addWidget(content);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(m_heading);
    layout->addWidget(m_body);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
    if (!isInUse)
        hide();

    setFolded(Settings::isFolded(name).value_or(startsFolded));
    m_body->setVisible(m_heading->isChecked());
    connect(m_heading, &QAbstractButton::toggled, this, [this, name](bool isUnfolded) {
        m_body->setVisible(isUnfolded);
        Settings::setFolded(name, !isUnfolded);
    });
    m_body->installEventFilter(this);
    content->installEventFilter(this);
}

QString FoldingSection::title() const {
    return m_heading->text();
}

void FoldingSection::setTitle(const QString& title) {
    m_heading->setText(title);
}

void FoldingSection::setFolded(bool isFolded) {
    m_heading->setChecked(!isFolded);
}

bool FoldingSection::eventFilter(QObject* watched, QEvent* event) {
    const bool isShown = event->type() == QEvent::ShowToParent;
    if (watched == m_content && (isShown || event->type() == QEvent::HideToParent))
        setVisible(isShown);
    // A command that leads to the content shows all that holds it.
    if (watched == m_body && isShown)
        setFolded(false);
    return false;
}

} // namespace tg::ui
