#pragma once

#include "ui/state/intents.h"

#include <QObject>

namespace tg::ui {

/// How another feature asks for two sources to be compared. Each window has one.
class CompareRequests : public QObject {
    Q_OBJECT

public:
    static CompareRequests& of(QObject& window) {
        auto* known = window.findChild<CompareRequests*>(QString(), Qt::FindDirectChildrenOnly);
        return known ? *known : *new CompareRequests(window);
    }

Q_SIGNALS:
    /// `view` of A is shown once the arrays are paired.
    void requested(const tg::Location& a, const tg::Location& b, const tg::ui::ShowAs& view);

private:
    explicit CompareRequests(QObject& window) : QObject(&window) {}
};

} // namespace tg::ui
