#pragma once

#include "ui/views/view.h"

#include <QTabBar>

class QStackedWidget;

namespace tg::ui {

/// A tab for each view. Their titles and order depend on whether the array is a dataset.
class ViewTabs : public QTabBar {
    Q_OBJECT

public:
    ViewTabs();

    /// Holds the views. The caller gives it a place, and so an owner.
    QStackedWidget* stack() const { return m_stack; }

    void addView(View* view);
    /// Shows the tabs, of which those are enabled whose views accept the array.
    void offerFor(const ArrayRef& shown, const ViewKind& current);
    bool offers(const View& view) const;
    QString titleOf(const View& view) const;
    /// Null for null.
    View* widgetOf(const ViewKind* kind) const;
    void bringUp(View* view);

Q_SIGNALS:
    /// By the user only.
    void chosen(const QString& id);

private:
    int tabOf(const ViewKind& view) const;
    /// Puts the views in the order of their tabs.
    void arrange(bool isDataset);

    /// In the order of their tabs. That of the stack is the one in which they were added.
    std::vector<View*> m_views;
    std::vector<bool> m_isListed;
    QStackedWidget* m_stack;
};

} // namespace tg::ui
