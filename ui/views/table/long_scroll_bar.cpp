#include "ui/views/table/long_scroll_bar.h"

#include <QScopedValueRollback>

#include <cmath>

namespace tg::ui {

LongScrollBar::LongScrollBar(Qt::Orientation orientation, std::function<void(int64_t)> moved)
    : QScrollBar(orientation), m_moved(std::move(moved)) {
    connect(this, &QScrollBar::actionTriggered, this, [this](int action) {
        if (action < SliderSingleStepAdd || action > SliderPageStepSub)
            return;
        const int step = action >= SliderPageStepAdd ? pageStep() : 1;
        const bool isBack = action == SliderSingleStepSub || action == SliderPageStepSub;
        const int64_t position = std::clamp<int64_t>(m_position + (isBack ? -step : step), 0, m_last);
        m_moved(position);
        setSliderPosition(valueOf(m_position));
    });
    connect(this, &QScrollBar::valueChanged, this, [this](int value) {
        if (!m_isBeingSet && value != valueOf(m_position))
            m_moved(std::llround(static_cast<long double>(value) / maximum() * m_last));
    });
}

void LongScrollBar::setPosition(int64_t position, int64_t last, int page) {
    const QScopedValueRollback setting(m_isBeingSet, true);
    m_position = position;
    m_last = last;
    setRange(0, static_cast<int>(std::min<int64_t>(last, 1 << 30)));
    setPageStep(page);
    if (!isSliderDown())
        setValue(valueOf(position));
    setVisible(last > 0);
}

int LongScrollBar::valueOf(int64_t position) const {
    return m_last > 0
               ? static_cast<int>(std::llround(static_cast<long double>(position) / m_last * maximum()))
               : 0;
}

} // namespace tg::ui
