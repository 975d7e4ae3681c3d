#pragma once

#include <QWidget>

namespace tg::ui {

/// The tabs of the views, with the slice beside them if there is room and beneath them if not. The tabs are
/// served first.
class PageHeader : public QWidget {
public:
    /// It takes ownership.
    PageHeader(QWidget* tabs, QWidget* slice);

    /// To be called when either has changed. Qt's tab bar does not always tell of its new size.
    void arrange();

protected:
    bool event(QEvent* event) override;

private:
    QWidget* m_tabs;
    QWidget* m_slice;
};

} // namespace tg::ui
