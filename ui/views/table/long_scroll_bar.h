#pragma once

#include <QScrollBar>

namespace tg::ui {

/// A scroll bar over more positions than an int holds. Its steps are exact however many there are.
class LongScrollBar : public QScrollBar {
public:
    /// `moved` hears of what the user does.
    LongScrollBar(Qt::Orientation orientation, std::function<void(int64_t)> moved);

    /// It hides if `last` is 0.
    void setPosition(int64_t position, int64_t last, int page);

private:
    int valueOf(int64_t position) const;

    std::function<void(int64_t)> m_moved;
    int64_t m_position = 0;
    int64_t m_last = 0;
    bool m_isBeingSet = false;
};

} // namespace tg::ui
