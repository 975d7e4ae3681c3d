#include "ui/features/samples/curation/choice_popup.h"

#include "ui/widgets/labels.h"

#include <QBoxLayout>
#include <QCoreApplication>
#include <QKeyEvent>
#include <QLineEdit>
#include <QListWidget>
#include <QScreen>

namespace tg::ui {

ChoicePopup::ChoicePopup(const QString& title, const QString& hint, Offers offers, QWidget* parent)
    : QFrame(parent, Qt::Popup), m_offers(std::move(offers)), m_box(new QLineEdit), m_list(new QListWidget) {
    setObjectName("choicePopup");
    setAttribute(Qt::WA_DeleteOnClose);
    setFrameShape(QFrame::StyledPanel);
    m_box->setObjectName("choiceText");
    m_box->setAccessibleName(title);
    m_box->setPlaceholderText(hint);
    m_box->setMaxLength(200);
    m_box->installEventFilter(this);
    m_list->setObjectName("choices");
    m_list->setAccessibleName(hint);
    m_list->setFocusPolicy(Qt::NoFocus);
    m_list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_list->setUniformItemSizes(true);
    m_list->installEventFilter(this);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(6, 6, 6, 6);
    layout->setSpacing(4);
    layout->addWidget(plainLabel(title));
    layout->addWidget(m_box);
    layout->addWidget(m_list);
    resize(16 * fontMetrics().height(), 18 * fontMetrics().height());

    connect(m_box, &QLineEdit::textChanged, this, &ChoicePopup::fill);
    connect(m_list, &QListWidget::itemClicked, this, &ChoicePopup::takeCurrent);
    fill();
}

void ChoicePopup::showAt(const QPoint& point) {
    const QRect room =
        parentWidget()->screen()->availableGeometry().united(parentWidget()->window()->geometry());
    move(std::max(room.left(), std::min(point.x() - width() / 2, room.right() - width())),
         std::max(room.top(), std::min(point.y(), room.bottom() - height())));
    show();
    m_box->setFocus();
}

void ChoicePopup::fill() {
    m_entries = m_offers(m_box->text().simplified());
    m_list->clear();
    for (const Entry& entry : m_entries)
        m_list->addItem(entry.text);
    m_list->setCurrentRow(0);
}

void ChoicePopup::takeCurrent() {
    if (m_list->currentRow() < 0 || !isVisible())
        return;
    const std::function<void()> take = m_entries[m_list->currentRow()].take;
    close();
    take();
}

bool ChoicePopup::eventFilter(QObject* watched, QEvent* event) {
    const int key = event->type() == QEvent::KeyPress ? static_cast<QKeyEvent*>(event)->key() : 0;
    if (key == Qt::Key_Return || key == Qt::Key_Enter)
        takeCurrent();
    else if (watched == m_box &&
             (key == Qt::Key_Up || key == Qt::Key_Down || key == Qt::Key_PageUp || key == Qt::Key_PageDown))
        QCoreApplication::sendEvent(m_list, event);
    else
        return false;
    return true;
}

std::optional<int> fitOf(const QString& name, const QString& typed) {
    if (!name.contains(typed, Qt::CaseInsensitive))
        return std::nullopt;
    return name == typed                                 ? 0
           : name.size() == typed.size()                 ? 1
           : name.startsWith(typed, Qt::CaseInsensitive) ? 2
                                                         : 3;
}

} // namespace tg::ui
