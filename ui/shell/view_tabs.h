#pragma once

#include "ui/views/view.h"

#include <QTabBar>

class QStackedWidget;

namespace tg::ui {

/// Whether it is other than a view of many samples or tiles.
bool showsOnePlane(const View& view);

/// A tab for each view, and the choice of the view that suits an array.
class ViewTabs : public QTabBar {
    Q_OBJECT

public:
    ViewTabs();

    /// Holds the views. The caller gives it a place, and so an owner.
    QStackedWidget* stack() const { return m_stack; }

    void addView(View* view);
    /// Shows the tabs, of which those are enabled whose views accept the array.
    void offerFor(const Shown& shown);
    /// Null unless there is such a view, and it accepts the array.
    View* accepting(const QString& id, const Shown& shown) const;
    /// The view that suits best, of all or of those that show one plane.
    View* guess(const Shown& shown, const Slice& slice, bool onePlane) const;
    void bringUp(View* view);

Q_SIGNALS:
    /// By the user only.
    void chosen(const QString& id);

private:
    std::vector<View*> m_views;
    QStackedWidget* m_stack;
};

} // namespace tg::ui
