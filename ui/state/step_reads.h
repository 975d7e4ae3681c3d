#pragma once

#include "core/base/location.h"

#include <QObject>

namespace tg::ui {

/// How the Timeline tells other features that the figures of a stack now cost no reading. Each window has
/// one.
class StepReads : public QObject {
    Q_OBJECT

public:
    static StepReads& of(QObject& window) {
        auto* known = window.findChild<StepReads*>(QString(), Qt::FindDirectChildrenOnly);
        return known ? *known : *new StepReads(window);
    }

Q_SIGNALS:
    void finished(const tg::Location& location);

private:
    explicit StepReads(QObject& window) : QObject(&window) {}
};

} // namespace tg::ui
