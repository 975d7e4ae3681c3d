#include "ui/shell/message_overlay.h"

#include "ui/widgets/labels.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>

namespace tg::ui {

MessageOverlay::MessageOverlay(QWidget* remedies)
    : m_message(plainLabel()), m_consent(new QPushButton(tr("Read it"))) {
    m_message->setObjectName("message");
    m_message->setWordWrap(true);
    m_message->setAlignment(Qt::AlignCenter);
    m_message->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_message->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_consent->setObjectName("consent");
    setAutoFillBackground(true);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(40, 10, 40, 10);
    layout->addStretch();
    layout->addWidget(m_message);
    layout->addWidget(m_consent, 0, Qt::AlignHCenter);
    layout->addWidget(remedies, 0, Qt::AlignHCenter);
    layout->addStretch();
    connect(m_consent, &QPushButton::clicked, this, &MessageOverlay::consented);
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
