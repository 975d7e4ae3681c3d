#include "ui/widgets/plot/read_offer.h"

#include "core/text/text.h"
#include "ui/support/text.h"

#include <QEvent>

#include <algorithm>

namespace tg::ui {

QString readAllText(int64_t bytes) {
    return QObject::tr("Read all %1").arg(shownText(formatBytes(bytes)));
}

class ReadOffer::Button final : public QPushButton {
public:
    static Button* on(QWidget& canvas) {
        auto* found = canvas.findChild<QPushButton*>("readAll", Qt::FindDirectChildrenOnly);
        return found ? static_cast<Button*>(found) : new Button(canvas);
    }

    void add(ReadOffer& offer) {
        m_offers.push_back(&offer);
        refresh();
    }

    void remove(ReadOffer& offer) {
        std::erase(m_offers, &offer);
        refresh();
    }

protected:
    bool eventFilter(QObject*, QEvent* event) override {
        if (event->type() == QEvent::Resize)
            refresh();
        return false;
    }

private:
    explicit Button(QWidget& canvas) : QPushButton(&canvas) {
        setObjectName("readAll");
        setCursor(Qt::ArrowCursor);
        setToolTip(tr("This picture takes more reading than the window does unasked. A sample may miss a NaN "
                      "or an outlier."));
        canvas.installEventFilter(this);
        connect(this, &QPushButton::clicked, this, [this] {
            parentWidget()->setFocus();
            for (const ReadOffer* offer : current())
                offer->m_accepted();
        });
    }

    std::vector<ReadOffer*> current() const {
        std::vector<ReadOffer*> inSight = m_offers;
        std::erase_if(inSight, [](const ReadOffer* offer) { return offer->m_extent != Extent::InSight; });
        return inSight.empty() ? m_offers : inSight;
    }

    void refresh() {
        const std::vector<ReadOffer*> offers = current();
        if (offers.empty())
            return hide();
        int64_t bytes = 0;
        for (const ReadOffer* offer : offers)
            bytes += std::min(offer->m_bytes, INT64_MAX - bytes);
        const QString action = offers.front()->m_extent == Extent::Whole
                                   ? readAllText(bytes)
                                   : tr("Read the %1 in sight").arg(shownText(formatBytes(bytes)));
        setText((std::ranges::all_of(offers, &ReadOffer::m_hasSample) ? tr("Sampled") : tr("Not read")) +
                " · " + action);
        adjustSize();
        move(std::max(0, (parentWidget()->width() - width()) / 2), fontMetrics().height());
        show();
    }

    std::vector<ReadOffer*> m_offers;
};

void ReadOffer::placeOn(QWidget& canvas, Extent extent, std::function<void()> accepted) {
    m_canvas = &canvas;
    m_extent = extent;
    m_accepted = std::move(accepted);
}

void ReadOffer::show(int64_t bytes, bool hasSample) {
    withdraw();
    m_bytes = bytes;
    m_hasSample = hasSample;
    Button* button = Button::on(*m_canvas);
    m_button = button;
    button->add(*this);
}

void ReadOffer::withdraw() {
    if (m_button)
        static_cast<Button*>(m_button.data())->remove(*this);
    m_button = nullptr;
}

} // namespace tg::ui
