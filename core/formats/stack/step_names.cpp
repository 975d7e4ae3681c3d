#include "core/formats/stack/step_names.h"

#include "core/formats/collection/other_files.h"

#include <QRegularExpression>

#include <algorithm>
#include <set>

namespace tg::stack {
namespace {

QRegularExpression anyCase(const char* pattern) {
    return QRegularExpression(QString::fromLatin1(pattern), QRegularExpression::CaseInsensitiveOption);
}

StepName::Kind kindOfName(const std::string& name) {
    using enum StepName::Kind;
    static const QRegularExpression temporary =
        anyCase(R"((^|[._-])tmp([._/-]|$)|\.(temp|part|partial|incomplete|crdownload|swp)/?$|~$)");
    static const QRegularExpression never = anyCase(R"(-\d+-of-\d+|\.distcp$|tfevents|^__MACOSX/)");
    static const QRegularExpression picture = anyCase(R"(\.(png|jpe?g|bmp|gif|webp)$)");
    static const QRegularExpression table = anyCase(R"(\.(csv|tsv|jsonl)(\.\w+)?$)");
    const QString text = QString::fromLatin1(name);
    if (isHiddenKey(name) || text.contains(never))
        return NoStep;
    if (text.contains(temporary))
        return Temporary;
    if (name.ends_with('/'))
        return Folder;
    if (isNamedAsData(name))
        return Tensors;
    if (text.contains(picture))
        return Other;
    if (isNamedAsNote(name))
        return NoStep;
    // As "model.pth.tar" and "model.pt.100" are.
    if (isNamedAsData(name.substr(0, name.rfind('.'))))
        return Tensors;
    return isNamedAsLog(name) && (text.contains(table) || !text.contains(u'.')) ? NoStep : Other;
}

/// The number in each name that `choose` picks, if they all differ.
template <typename Choose>
std::optional<std::vector<int64_t>> distinctNumbers(const std::vector<StepName>& names, Choose choose) {
    std::vector<int64_t> numbers;
    std::set<int64_t> seen;
    for (const StepName& name : names) {
        const auto number = choose(name.numbers);
        if (number == name.numbers.end() || !number->integer || !seen.insert(*number->integer).second)
            return std::nullopt;
        numbers.push_back(*number->integer);
    }
    return numbers;
}

} // namespace

StepName StepName::parse(const std::string& name) {
    static const QRegularExpression ending =
        anyCase(R"((\.([a-z]+|[a-z]{1,3}\d))?(\.(gz|xz|bz2|zst|lz4|tar))?/?$)");
    // A metric in a name may be negative, or have gone wrong.
    static const QRegularExpression number =
        anyCase(R"(((?<=[=_-])-)?(\d+(\.\d+)?(e[-+]\d+)?|(?<=[=_-])(nan|inf)(?![a-z])))");
    static const QRegularExpression wordBefore = anyCase("([a-z]+)[=_.-]?$");
    static const QRegularExpression separators = anyCase("^[=_. -]+|[=_. -]+$|(?<=[=_. -])[=_. -]+");
    static const QRegularExpression alias = anyCase("(^|[^a-z])(last|latest|best|final)([^a-z]|$)");
    static const QRegularExpression rank = anyCase(R"((?<![a-z])(rank|shard|worker|gpu|[dmpt]p)[=_-]?\d+)");
    // Latin-1 keeps every byte.
    const QString text = QString::fromLatin1(name);
    const QString base = text.left(ending.match(text).capturedStart());
    const auto bytesOf = [](const QString& part) { return part.toLatin1().toStdString(); };
    StepName parsed{.name = name, .kind = kindOfName(name), .isAlias = base.contains(alias)};
    parsed.extension = name.substr(base.size());
    // The files that several workers save at one step are a family for each worker.
    QStringList ranks;
    QString rest = QString(base).remove(rank);
    if (!rest.contains(number))
        rest = base;
    for (const QRegularExpressionMatch& match : rank.globalMatch(rest == base ? QString() : base))
        ranks << match.captured();
    parsed.pattern = bytesOf(QString(rest).replace(number, "/") + ranks.join(u'_')) + "/" + parsed.extension;
    ranks.prepend(QString(rest).remove(number).remove(separators));
    ranks.removeAll(QString());
    parsed.stem = bytesOf(ranks.join(u'_'));
    for (const QRegularExpressionMatch& match : number.globalMatch(rest)) {
        bool isInteger = false;
        const int64_t value = match.captured(2).toLongLong(&isInteger);
        parsed.numbers.push_back(
            {bytesOf(wordBefore.match(rest.left(match.capturedStart())).captured(1).toLower()),
             isInteger ? std::optional(value) : std::nullopt});
    }
    return parsed;
}

std::optional<std::vector<int64_t>> stepNumbers(const std::vector<StepName>& names) {
    using Numbers = std::vector<StepName::Number>;
    for (const std::string_view word : {"step", "iter", "update", "epoch", "checkpoint", "ckpt"}) {
        const auto named = [&](const Numbers& numbers) {
            return std::ranges::find_if(numbers, [&](const StepName::Number& number) {
                return number.word.find(word) != std::string::npos;
            });
        };
        if (auto numbers = distinctNumbers(names, named))
            return numbers;
    }
    const size_t count = names[0].numbers.size();
    for (size_t place = 0; place < count; ++place) {
        // Among several the first that differs sets their order. By itself, "resnet50_7" is step 7.
        const size_t wanted = names.size() > 1 ? place : count - 1 - place;
        const auto placed = [&](const Numbers& numbers) {
            return numbers.begin() + static_cast<std::ptrdiff_t>(std::min(wanted, numbers.size()));
        };
        if (auto numbers = distinctNumbers(names, placed))
            return numbers;
    }
    return std::nullopt;
}

} // namespace tg::stack
