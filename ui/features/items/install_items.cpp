#include "core/engine/pictures.h"
#include "ui/features/feature.h"
#include "ui/features/workbench.h"
#include "ui/support/text.h"
#include "ui/widgets/labels.h"

#include <QAction>
#include <QBoxLayout>
#include <QSpinBox>
#include <QToolButton>

namespace tg::ui {
namespace {

/// While one picture or list of an array is on show, this steps to the others, and leads back to them all.
class ItemStrip : public QWidget {
public:
    explicit ItemStrip(Workbench& workbench)
        : m_workbench(workbench), m_kind(plainLabel()), m_number(new QSpinBox), m_count(plainLabel()),
          m_path(new ElidedLabel(QPalette::PlaceholderText, Qt::ElideLeft)) {
        setObjectName("itemStrip");
        m_number->setObjectName("itemNumber");
        m_number->setAccessibleName(tr("Index of the item"));
        m_number->setKeyboardTracking(false);
        m_number->setButtonSymbols(QAbstractSpinBox::NoButtons);
        m_number->setAlignment(Qt::AlignRight);
        m_number->setMinimumWidth(fontMetrics().horizontalAdvance("00000000"));
        m_count->setObjectName("itemCount");
        m_path->setObjectName("itemPath");
        m_previous =
            button("previousItem", tr("Previous Item"), Qt::Key_Comma, [this] { m_number->stepDown(); });
        m_next = button("nextItem", tr("Next Item"), Qt::Key_Period, [this] { m_number->stepUp(); });
        m_all = button("allItems", tr("Back to All Items"), Qt::Key_Backspace,
                       [this] { m_workbench.navigator().leaveItem(); });
        m_previous->setArrowType(Qt::LeftArrow);
        m_next->setArrowType(Qt::RightArrow);
        m_all->defaultAction()->setIconText(tr("Back to all"));

        auto* row = new QHBoxLayout(this);
        row->setContentsMargins(4, 0, 4, 0);
        for (QWidget* part : std::initializer_list<QWidget*>{m_kind, m_previous, m_number, m_next, m_count})
            row->addWidget(part);
        row->addSpacing(8);
        row->addWidget(m_path, 1);
        row->addWidget(m_all);

        connect(m_number, &QSpinBox::valueChanged, this, &ItemStrip::goTo);
        connect(&workbench, &Workbench::shownChanged, this, &ItemStrip::follow);
        follow();
    }

private:
    QToolButton* button(const char* name, const QString& text, const QKeySequence& key,
                        const std::function<void()>& act) {
        auto* action = new QAction(text, this);
        action->setShortcut(key);
        action->setToolTip(QString("%1 (%2)").arg(text, key.toString(QKeySequence::NativeText)));
        connect(action, &QAction::triggered, this, act);
        m_workbench.addMenuAction(Workbench::Menu::Go, action);
        auto* result = new QToolButton;
        result->setObjectName(name);
        result->setDefaultAction(action);
        result->setAccessibleName(text);
        return result;
    }

    void follow() {
        const ArrayRef& shown = m_workbench.shown();
        const int64_t count = shown.items ? shown.items->shape[0] : 0;
        const auto last = static_cast<int>(std::min<int64_t>(count - 1, INT32_MAX));
        const QSignalBlocker blocker(m_number);
        if (last != m_number->maximum()) // Setting it resets what is being typed.
            m_number->setRange(0, std::max(last, 0));
        if (const auto index = static_cast<int>(std::min<int64_t>(shown.item, last));
            index != m_number->value())
            m_number->setValue(index);
        m_previous->defaultAction()->setEnabled(shown.item > 0);
        m_next->defaultAction()->setEnabled(shown.item < last);
        m_all->defaultAction()->setEnabled(shown.items != nullptr);
        setVisible(shown.items != nullptr);
        if (!shown.items)
            return;
        m_kind->setText(shown.items->pictures() ? tr("Picture") : tr("List"));
        m_count->setText((shown.source->traits().isListedLazily ? tr("of %1 so far") : tr("of %1"))
                             .arg(shownText(formatCount(count))));
        const auto path = shown.array->header.find("path");
        m_path->setText(path ? shownText(path->displayText(KiB)) : QString());
    }

    void goTo(int index) {
        if (const ArrayRef& shown = m_workbench.shown(); shown.items)
            m_workbench.showSource(shown.location, StepToItem{ItemName{shown.items->name, index}.text()});
    }

    Workbench& m_workbench;
    QLabel* m_kind;
    QSpinBox* m_number;
    QLabel* m_count;
    QLabel* m_path;
    QToolButton* m_previous = nullptr;
    QToolButton* m_next = nullptr;
    QToolButton* m_all = nullptr;
};

} // namespace

void installItems(Workbench& workbench) {
    workbench.addStrip(new ItemStrip(workbench));
}

} // namespace tg::ui
