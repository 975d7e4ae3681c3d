#include "ui/shell/welcome_page.h"

#include "ui/support/settings.h"
#include "ui/support/text.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/theme.h"

#include <QAction>
#include <QBoxLayout>
#include <QGridLayout>
#include <QLabel>
#include <QPainter>
#include <QPushButton>
#include <QToolButton>

namespace tg::ui {

WelcomePage::WelcomePage() : m_buttons(new QGridLayout), m_recent(new QVBoxLayout) {
    setObjectName("welcome");
    auto* mark = new QLabel;
    mark->setPixmap(logo(88, devicePixelRatioF()));
    QLabel* invitation = plainLabel(tr("Drop a file or folder here"));
    QFont large = font();
    large.setPointSizeF(large.pointSizeF() * 1.9);
    invitation->setFont(large);
    m_recent->setSpacing(0);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(28, 28, 28, 28);
    layout->setSpacing(12);
    layout->addStretch(2);
    QLabel* kinds = quietLabel(tr("Arrays and checkpoints · pictures and folders of them\n"
                                  "Parquet, Arrow, CSV and JSON Lines · zips, tars and pickles"));
    kinds->setAlignment(Qt::AlignHCenter);
    for (QLabel* label :
         {mark, invitation, quietLabel(tr("Tensors and datasets open at once, however large they are.")),
          kinds})
        layout->addWidget(label, 0, Qt::AlignHCenter);
    layout->addSpacing(8);
    layout->addLayout(m_buttons);
    layout->setAlignment(m_buttons, Qt::AlignHCenter);
    layout->addSpacing(8);
    layout->addLayout(m_recent);
    layout->addStretch(3);
}

void WelcomePage::offer(QAction* action) {
    auto* button = new QPushButton(action->iconText());
    button->setAutoDefault(true);
    connect(button, &QPushButton::clicked, action, &QAction::trigger);
    // One long row would be the least width of every page, and leave the tree no room.
    constexpr int columns = 3;
    m_buttons->addWidget(button, m_buttons->count() / columns, m_buttons->count() % columns);
}

void WelcomePage::showEvent(QShowEvent*) {
    while (const std::unique_ptr<QLayoutItem> item{m_recent->takeAt(0)})
        delete item->widget();
    std::vector<Location> recent = Settings::recentSources();
    recent.resize(std::min<size_t>(recent.size(), 6));
    if (!recent.empty())
        m_recent->addWidget(quietLabel(tr("Recent")), 0, Qt::AlignHCenter);
    for (const Location& location : recent) {
        const QString text = shownText(location.text());
        QToolButton* button = toolButton(shortActionText(text, fontMetrics()), plainActionText(text));
        button->setToolTip(plainToolTip(text));
        connect(button, &QToolButton::clicked, this, [this, location] { Q_EMIT recentChosen(location); });
        m_recent->addWidget(button, 0, Qt::AlignHCenter);
    }
}

void WelcomePage::paintEvent(QPaintEvent*) {
    QColor edge = palette().color(QPalette::PlaceholderText);
    edge.setAlpha(110);
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(edge, 1.5, Qt::DashLine));
    painter.drawRoundedRect(rect().adjusted(16, 16, -16, -12), 14, 14);
}

} // namespace tg::ui
