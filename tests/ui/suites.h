#pragma once

#include <QObject>

namespace tg::test {

/// A long suite runs only by name, so that CTest can run it beside the others.
enum class Runs { WithAll, OnlyByName };

bool addSuite(QObject* (*make)(), Runs runs);

/// One program runs every Qt Test class. A file offers its own with
/// `const bool hasMyTest = addSuite<MyTest>();`, and `ui-tests MyTest [function…]` runs that alone.
template <typename Suite> bool addSuite(Runs runs = Runs::WithAll) {
    return addSuite([]() -> QObject* { return new Suite; }, runs);
}

} // namespace tg::test
