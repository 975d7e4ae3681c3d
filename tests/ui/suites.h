#pragma once

#include <QObject>

namespace tg::test {

bool addSuite(QObject* (*make)());

/// One program runs every Qt Test class. A file offers its own with
/// `const bool hasMyTest = addSuite<MyTest>();`, and `ui-tests MyTest [function…]` runs that alone.
template <typename Suite> bool addSuite() {
    return addSuite([]() -> QObject* { return new Suite; });
}

} // namespace tg::test
