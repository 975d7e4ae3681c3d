#pragma once

#include <QTabWidget>

namespace tg::ui {

/// Pages that share the room beside the view. It has tabs only while several are shown, and hides with the
/// last.
class SidePages : public QTabWidget {
public:
    SidePages();

    /// It takes ownership. The page is not shown yet.
    void add(QWidget* page, const QString& title);
    bool has(const QWidget& page) const { return indexOf(&page) >= 0; }
    /// One that is shown comes to the front.
    void setShown(QWidget& page, bool isShown);

private:
    void showTabsIfNeeded();
};

} // namespace tg::ui
