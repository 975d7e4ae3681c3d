#include "core/engine/pictures.h"
#include "ui/features/feature.h"
#include "ui/features/workbench.h"
#include "ui/state/samples/sample_session.h"
#include "ui/support/text.h"
#include "ui/widgets/labels.h"

#include <QAction>
#include <QBoxLayout>
#include <QKeyEvent>
#include <QSpinBox>
#include <QToolButton>

namespace tg::ui {
namespace {

/// "Shirt → Coat 0.98", as under its thumbnail.
QString captionOf(const SampleContent& content, const SampleRef& sample) {
    const Split& split = content.dataset->splits[sample.split];
    QStringList parts;
    if (split.labels)
        parts << shownText(content.dataset->classes[split.classOf[sample.index]].name);
    const Predictions* predictions = sample.split == 0 ? content.predictions.get() : nullptr;
    if (predictions && predictions->predicted[sample.index] != Predictions::none) {
        parts << u"→ "_qs + shownText(predictions->classes[predictions->predicted[sample.index]].name);
        if (!content.model->confidences.empty())
            parts.last() += confidenceText(content.model->confidences[sample.index]);
    }
    return parts.join(u' ');
}

/// While one picture or list of an array is on show, this steps to the others, and leads back to them all.
/// From a view of samples, it keeps to their filter and order.
class ItemStrip : public QWidget {
public:
    explicit ItemStrip(Workbench& workbench)
        : m_workbench(workbench), m_kind(plainLabel()), m_number(new QSpinBox), m_count(plainLabel()),
          m_caption(new ElidedLabel), m_path(new ElidedLabel(QPalette::PlaceholderText, Qt::ElideLeft)) {
        setObjectName("itemStrip");
        m_number->setObjectName("itemNumber");
        m_number->setAccessibleName(tr("Index of the item"));
        m_number->setKeyboardTracking(false);
        m_number->setButtonSymbols(QAbstractSpinBox::NoButtons);
        m_number->setAlignment(Qt::AlignRight);
        m_number->setMinimumWidth(fontMetrics().horizontalAdvance("00000000"));
        m_count->setObjectName("itemCount");
        m_path->setObjectName("itemPath");
        m_caption->setObjectName("itemCaption");
        m_caption->claimRoom();
        m_previous = button("previousItem", tr("Previous Item"), Qt::Key_Comma, [this] { step(-1); });
        m_next = button("nextItem", tr("Next Item"), Qt::Key_Period, [this] { step(1); });
        m_all = button("allItems", tr("Back to All Items"), Qt::Key_Backspace, [this] { leave(); });
        m_previous->setArrowType(Qt::LeftArrow);
        m_next->setArrowType(Qt::RightArrow);
        m_all->defaultAction()->setIconText(tr("Back to all"));

        auto* row = new QHBoxLayout(this);
        row->setContentsMargins(4, 0, 4, 0);
        for (QWidget* part : std::initializer_list<QWidget*>{m_kind, m_previous, m_number, m_next, m_count})
            row->addWidget(part);
        row->addSpacing(8);
        row->addWidget(m_caption);
        row->addWidget(m_path, 1);
        row->addWidget(m_all);

        connect(m_number, &QSpinBox::valueChanged, this, &ItemStrip::goTo);
        connect(&workbench, &Workbench::shownChanged, this, &ItemStrip::follow);
        connect(&workbench, &Workbench::viewChanged, this, &ItemStrip::follow);
        workbench.installEventFilter(this);
        follow();
    }

protected:
    /// Escape reaches the window only if nothing in it had a use for the key.
    bool eventFilter(QObject*, QEvent* event) override {
        if (event->type() != QEvent::KeyPress || static_cast<QKeyEvent*>(event)->key() != Qt::Key_Escape ||
            !isVisible())
            return false;
        leave();
        return true;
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

    /// Among the samples that pass the filter, if the one on show was opened from them and is one of them.
    std::optional<int64_t> placeInRows() const {
        const SampleSession& samples = m_workbench.samples();
        const std::optional<SampleRef> opened = samples.opened();
        const std::vector<SampleRef>& rows = samples.rows()->samples;
        if (!opened || samples.rows()->isPlain)
            return std::nullopt;
        const auto found = std::ranges::find(rows, *opened);
        return found != rows.end() ? std::optional(found - rows.begin()) : std::nullopt;
    }

    void follow() {
        const ArrayRef& shown = m_workbench.shown();
        const SampleSession& samples = m_workbench.samples();
        const std::optional<SampleRef> opened = samples.opened();
        const ArrayPtr all = opened && !shown.items ? m_workbench.state().reshapedArray().array : shown.items;
        const int64_t count = all ? all->shape[0] : 0;
        const int64_t index = opened ? opened->index : shown.item;
        const auto last = static_cast<int>(std::min<int64_t>(count - 1, INT32_MAX));
        const QSignalBlocker blocker(m_number);
        if (last != m_number->maximum()) // Setting it resets what is being typed.
            m_number->setRange(0, std::max(last, 0));
        if (const auto number = static_cast<int>(std::min<int64_t>(index, last)); number != m_number->value())
            m_number->setValue(number);
        const std::optional<int64_t> place = placeInRows();
        const int64_t rows = std::ssize(samples.rows()->samples);
        m_previous->defaultAction()->setEnabled(all && place.value_or(index) > 0);
        m_next->defaultAction()->setEnabled(place ? *place + 1 < rows : index < last);
        m_all->defaultAction()->setEnabled(all != nullptr);
        setVisible(all != nullptr);
        if (!all)
            return;
        m_kind->setText(all->pictures() ? tr("Picture") : all->items() ? tr("List") : tr("Sample"));
        if (place)
            m_count->setText(tr("(%1 of the %2 listed)")
                                 .arg(shownText(formatCount(*place + 1)), shownText(formatCount(rows))));
        else
            m_count->setText((shown.source->traits().isListedLazily ? tr("of %1 so far") : tr("of %1"))
                                 .arg(shownText(formatCount(count))));
        m_caption->setText(opened ? captionOf(*samples.content(), *opened) : QString());
        const auto path = shown.items ? shown.array->header.find("path") : std::nullopt;
        m_path->setText(path ? shownText(path->displayText(KiB)) : QString());
    }

    void step(int by) {
        SampleSession& samples = m_workbench.samples();
        if (const std::optional<int64_t> place = placeInRows())
            samples.stepTo(samples.rows()->samples.at(*place + by));
        else
            m_number->stepBy(by);
    }

    void goTo(int index) {
        if (const std::optional<SampleRef> opened = m_workbench.samples().opened())
            m_workbench.samples().stepTo({opened->split, index});
        else if (const ArrayRef& shown = m_workbench.shown(); shown.items)
            m_workbench.showSource(shown.location, StepToItem{ItemName{shown.items->name, index}.text()});
    }

    void leave() {
        if (m_workbench.samples().opened())
            m_workbench.samples().closeImage();
        else
            m_workbench.navigator().leaveItem();
    }

    Workbench& m_workbench;
    QLabel* m_kind;
    QSpinBox* m_number;
    QLabel* m_count;
    ElidedLabel* m_caption;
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
