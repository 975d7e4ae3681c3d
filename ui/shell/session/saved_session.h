#pragma once

#include "core/base/location.h"

#include <QStringList>

#include <vector>

namespace tg::ui {

/// A source and some of the window's flags. With `--view` they are a view of one array. With `--array` alone
/// they are what was chosen for its samples. With neither, they say how the source is read.
struct SessionEntry {
    Location location;
    QStringList flags;

    bool has(const char* flag) const;
    bool isView() const { return has("view"); }
    bool isSource() const { return !has("array"); }
};

/// The last view among them is the one that was on show.
using SavedSession = std::vector<SessionEntry>;

SavedSession sessionOf(const QStringList& words);
QStringList wordsOf(const SavedSession& session);

/// Not so for what lay in memory or came through a pipe, nor for an address that needs its password or query.
bool canBeRestored(const Location& location);

} // namespace tg::ui
