#include "ui/shell/session/saved_session.h"

#include "core/base/memory_location.h"
#include "ui/support/text.h"

#include <QRegularExpression>

namespace tg::ui {

bool SessionEntry::has(const char* flag) const {
    const QString start = u"--%1="_qs.arg(flag);
    return std::ranges::any_of(flags, [&](const QString& word) { return word.startsWith(start); });
}

SavedSession sessionOf(const QStringList& words) {
    SavedSession session;
    for (const QString& word : words) {
        if (!word.startsWith(u"--"))
            session.push_back({toLocation(word)});
        else if (!session.empty())
            session.back().flags << word;
    }
    std::erase_if(session, [](const SessionEntry& entry) { return !canBeRestored(entry.location); });
    return session;
}

QStringList wordsOf(const SavedSession& session) {
    QStringList words;
    for (const auto& [location, flags] : session)
        words << QString::fromStdString(location.stored()) << flags;
    return words;
}

bool canBeRestored(const Location& location) {
    static const QRegularExpression descriptor(uR"(\A(-\z|/dev/stdin\z|/dev/fd/|/proc/[^/]+/fd/))"_qs);
    return !location.isEmpty() && !location.hasSecrets() && !isInMemory(location) &&
           !descriptor.match(QString::fromStdString(location.text())).hasMatch();
}

} // namespace tg::ui
