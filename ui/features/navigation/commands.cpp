#include "ui/features/navigation/commands.h"

#include <QMenu>
#include <QRegularExpression>

namespace tg::ui {
namespace {

QStringList wordsIn(const QString& text) {
    static const QRegularExpression between(uR"([^\p{L}\p{N}]+)"_qs);
    return text.toLower().split(between, Qt::SkipEmptyParts);
}

/// What else people call the thing that a word of a menu names.
QStringList synonymsOf(const QString& word) {
    static const QHash<QString, QString> synonyms{
        {"about", "version licence license"},
        {"analyse", "analyze"},
        {"audit", "check quality leaks clean"},
        {"back", "previous history"},
        {"cells", "values"},
        {"close", "remove unload"},
        {"compare", "diff difference"},
        {"copy", "clipboard"},
        {"dark", "night mode"},
        {"datasets", "download fetch catalogue catalog"},
        {"duplicates", "deduplicate dedupe"},
        {"exclude", "delete remove drop"},
        {"export", "save as write convert"},
        {"figure", "export screenshot picture image plot png pdf"},
        {"filter", "search query where"},
        {"find", "search nan inf minimum maximum"},
        {"folder", "directory"},
        {"histogram", "distribution"},
        {"inspector", "statistics metadata attributes properties info panel"},
        {"join", "merge add predictions"},
        {"light", "day mode"},
        {"map", "umap pca embedding projection"},
        {"mask", "segmentation"},
        {"montage", "tiles grid channels"},
        {"open", "load import"},
        {"overview", "summary statistics stats"},
        {"play", "pause animate"},
        {"profile", "cross section"},
        {"python", "code script numpy"},
        {"quit", "exit"},
        {"relabel", "change correct label class"},
        {"reload", "refresh"},
        {"restore", "reopen startup"},
        {"shortcuts", "keys keyboard hotkeys"},
        {"similar", "nearest neighbours neighbors"},
        {"slice", "index crop"},
        {"theme", "appearance colours colors"},
        {"timeline", "training run checkpoints"},
        {"url", "http s3 ssh hub remote address link"},
    };
    return wordsIn(synonyms.value(word));
}

void addCommands(const QWidget& menu, const QString& path, std::vector<Command>& commands) {
    static const QRegularExpression mnemonic(u"&(.)"_qs);
    for (QAction* action : menu.actions()) {
        if (action->isSeparator() || !action->isEnabled() || !action->isVisible())
            continue;
        const QString text = action->text().replace(mnemonic, u"\\1"_qs);
        if (QMenu* inner = action->menu()) {
            Q_EMIT inner->aboutToShow(); // Some are filled only then.
            addCommands(*inner, path + text + " ▸ ", commands);
            continue;
        }
        Command command{action, path + text, wordsIn(text), wordsIn(path + action->toolTip())};
        for (const QString& word : wordsIn(command.path))
            command.otherWords += synonymsOf(word);
        commands.push_back(std::move(command));
    }
}

} // namespace

std::vector<Command> commandsIn(const QWidget& bar) {
    std::vector<Command> commands;
    addCommands(bar, {}, commands);
    return commands;
}

std::vector<Command> commandsMatching(const std::vector<Command>& commands, const QString& typed) {
    const QStringList wanted = wordsIn(typed);
    const auto foundIn = [&](const QStringList& words) {
        return std::ranges::count_if(wanted, [&](const QString& start) {
            return std::ranges::any_of(words, [&](const QString& word) { return word.startsWith(start); });
        });
    };
    if (wanted.isEmpty())
        return typed.trimmed().isEmpty() ? commands : std::vector<Command>();
    std::vector<Command> matches;
    std::ranges::copy_if(commands, std::back_inserter(matches), [&](const Command& command) {
        return foundIn(command.ownWords + command.otherWords) == wanted.size();
    });
    std::ranges::stable_sort(matches, {}, [&](const Command& command) {
        return std::pair(-foundIn(command.ownWords), command.ownWords.size());
    });
    return matches;
}

} // namespace tg::ui
