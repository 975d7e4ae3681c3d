#include "ui/shell/message_overlay.h"

#include "ui/widgets/labels.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>

namespace tg::ui {

MessageOverlay::MessageOverlay() : m_message(plainLabel()), m_consent(new QPushButton(tr("Read It"))) {
    m_message->setObjectName("message");
    m_message->setWordWrap(true);
    m_message->setAlignment(Qt::AlignCenter);
    m_message->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_message->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_consent->setObjectName("consent");
    setAutoFillBackground(true);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(30, 10, 30, 10);
    layout->setSpacing(10);
    layout->addStretch();
    layout->addWidget(m_message);
    layout->addWidget(m_consent, 0, Qt::AlignHCenter);
    layout->addStretch();
    connect(m_consent, &QPushButton::clicked, this, &MessageOverlay::consented);
}

void MessageOverlay::addRemedy(QWidget* remedy, Qt::Alignment alignment) {
    auto* column = static_cast<QBoxLayout*>(layout());
    column->insertWidget(column->count() - 1, remedy, 0, alignment);
}

void MessageOverlay::showMessage(const QString& text, bool isError) {
    showNote(*m_message, text, isError);
    m_consent->hide();
    show();
    raise();
}

void MessageOverlay::showWarning(const QString& text) {
    showMessage(text, false);
    m_consent->show();
}

} // namespace tg::ui
