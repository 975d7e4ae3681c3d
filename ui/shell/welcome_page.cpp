#include "ui/shell/welcome_page.h"

#include "ui/support/settings.h"
#include "ui/support/text.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/look/style.h"
#include "ui/widgets/theme.h"

#include <QAction>
#include <QBoxLayout>
#include <QGridLayout>
#include <QLabel>
#include <QPainter>
#include <QPushButton>
#include <QToolButton>

namespace tg::ui {
namespace {

/// Looks like the place for a drop, though all of the window is.
class DropZone final : public QWidget {
protected:
    void paintEvent(QPaintEvent*) override {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        const QColor base = palette().color(QPalette::Base);
        painter.setPen(QPen(mixed(base, palette().color(QPalette::Text), 0.3F), 1.5, Qt::DashLine));
        painter.setBrush(base);
        painter.drawRoundedRect(rect().adjusted(1, 1, -1, -1), 12, 12);
    }
};

QLabel* headingLabel(const QString& text) {
    QLabel* label = plainLabel(text);
    QFont bold = label->font();
    bold.setBold(true);
    label->setFont(bold);
    return label;
}

QLayout* formatTable() {
    auto* table = new QGridLayout;
    table->setContentsMargins(12, 0, 12, 0);
    table->setHorizontalSpacing(16);
    table->setVerticalSpacing(5);
    table->setColumnStretch(1, 1);
    for (int row = 0;
         const auto& [kind, formats] : std::initializer_list<std::pair<QString, QString>>{
             {QObject::tr("Arrays"), QObject::tr("NumPy, HDF5, NetCDF, Zarr, MATLAB, TIFF, NIfTI, Hpt")},
             {QObject::tr("Models"), QObject::tr("safetensors, PyTorch, GGUF, ONNX, Keras weights, pickles")},
             {QObject::tr("Tables"), QObject::tr("Parquet, Arrow, CSV, JSON Lines, TFRecord, twml")},
             {QObject::tr("Images"), QObject::tr("JPEG, PNG, WebP, image folders, MNIST, CIFAR, WebDataset")},
             {QObject::tr("From"), QObject::tr("zip, tar, gzip, HTTP, Hugging Face, S3, ssh, Vineyard")}}) {
        QLabel* names = quietLabel(formats);
        names->setWordWrap(true);
        table->addWidget(headingLabel(kind), row, 0, Qt::AlignTop);
        table->addWidget(names, row++, 1);
    }
    return table;
}

QPushButton* buttonThatTriggers(QAction* action, const QString& text) {
    auto* button = new QPushButton(text);
    button->setAutoDefault(true);
    QObject::connect(button, &QPushButton::clicked, action, &QAction::trigger);
    return button;
}

} // namespace

WelcomePage::WelcomePage()
    : m_buttons(new QGridLayout), m_lastSession(new QHBoxLayout), m_recent(new QVBoxLayout) {
    setObjectName("welcome");
    auto* mark = new QLabel;
    mark->setPixmap(logo(64, devicePixelRatioF()));
    QLabel* invitation = plainLabel(tr("Drop a file or folder here"));
    QFont large = font();
    large.setPointSizeF(large.pointSizeF() * 1.9);
    invitation->setFont(large);
    m_recent->setSpacing(0);

    auto* zone = new QVBoxLayout(new DropZone);
    zone->setContentsMargins(20, 26, 20, 20);
    zone->setSpacing(8);
    for (QLabel* label :
         {mark, invitation, quietLabel(tr("Tensors and datasets open at once, however large they are."))})
        zone->addWidget(label, 0, Qt::AlignHCenter);
    zone->addSpacing(8);
    zone->addLayout(m_buttons);

    auto* column = new QVBoxLayout(new QWidget);
    column->parentWidget()->setMaximumWidth(40 * fontMetrics().height());
    column->setSpacing(16);
    column->addStretch(2);
    column->addWidget(zone->parentWidget());
    column->addLayout(formatTable());
    column->addLayout(m_lastSession);
    column->addLayout(m_recent);
    column->addStretch(3);
    setWidget(column->parentWidget());
    setWidgetResizable(true);
    setAlignment(Qt::AlignHCenter);
    setFrameShape(QFrame::NoFrame);
    setFocusPolicy(Qt::NoFocus);
}

void WelcomePage::offer(QAction* action) {
    if (action->isCheckable())
        return;
    if (action->objectName() == u"restoreSession")
        return offerLastSession(action);
    // Its icon text may be the toolbar's shorter word.
    QPushButton* button = buttonThatTriggers(action, action->text().remove(u'&'));
    constexpr int columns = 3;
    markAsPrimary(*button, m_buttons->count() == 0);
    m_buttons->addWidget(button, m_buttons->count() / columns, m_buttons->count() % columns);
}

void WelcomePage::offerLastSession(QAction* action) {
    QPushButton* button = buttonThatTriggers(action, action->iconText());
    button->setObjectName("restoreSessionButton");
    auto* sources = new ElidedLabel(QPalette::PlaceholderText);
    m_lastSession->setContentsMargins(12, 0, 12, 0);
    m_lastSession->addWidget(button);
    m_lastSession->addWidget(sources, 1);
    const auto follow = [=] {
        sources->setText(action->statusTip());
        button->setVisible(action->isEnabled());
        sources->setVisible(action->isEnabled());
    };
    follow();
    connect(action, &QAction::changed, button, follow);
}

void WelcomePage::listRecent() {
    while (const std::unique_ptr<QLayoutItem> item{m_recent->takeAt(0)})
        delete item->widget();
    std::vector<Location> recent = Settings::recentSources();
    recent.resize(std::min<size_t>(recent.size(), 6));
    if (recent.empty())
        return;
    QLabel* heading = headingLabel(tr("Recent"));
    heading->setContentsMargins(7, 0, 0, 3);
    m_recent->setContentsMargins(5, 0, 5, 0);
    m_recent->addWidget(heading);
    for (const Location& location : recent) {
        const QString text = shownText(location.text());
        QToolButton* button = toolButton(shortActionText(text, fontMetrics()), plainActionText(text));
        button->setAutoRaise(true);
        button->setForegroundRole(QPalette::Link);
        button->setToolTip(plainToolTip(text));
        connect(button, &QToolButton::clicked, this, [this, location] { Q_EMIT recentChosen(location); });
        m_recent->addWidget(button, 0, Qt::AlignLeft);
    }
}

} // namespace tg::ui
