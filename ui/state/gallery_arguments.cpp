#include "ui/state/gallery_arguments.h"

#include "core/io/http/credentials.h"
#include "core/text/text.h"
#include "ui/state/open_sources.h"

#include <QCommandLineParser>
#include <QRegularExpression>
#include <fmt/format.h>

namespace tg::ui {
namespace {

std::vector<SampleRun> runsIn(const QCommandLineParser& parser, const char* option) {
    static const QRegularExpression form(uR"(\A\s*(?:([^:]+):)?([0-9]{1,18})(?:-([0-9]{1,18}))?\s*\z)"_qs);
    std::vector<SampleRun> runs;
    for (const QString& list : parser.values(option)) {
        for (const QString& term : list.split(u',')) {
            const QRegularExpressionMatch match = form.match(term);
            const int64_t first = match.captured(2).toLongLong();
            const int64_t last = match.hasCaptured(3) ? match.captured(3).toLongLong() : first;
            if (!match.hasMatch() || last < first)
                fail(ErrorKind::Usage, "--{} takes samples such as 7, 10-19 or test:7, not {}", option,
                     inQuotes(term.toStdString()));
            runs.push_back({QByteArray::fromPercentEncoding(match.captured(1).toUtf8()).toStdString(), first,
                            last - first + 1});
        }
    }
    return runs;
}

/// As several options if the list is long, since Linux takes no argument of over 128 KiB.
QStringList optionsFor(const QString& option, const std::vector<SampleRun>& runs) {
    constexpr qsizetype longest = 100'000;
    QStringList words;
    for (const SampleRun& run : runs) {
        if (words.empty() || words.back().size() > longest)
            words << option + u'=';
        else
            words.back() += u',';
        if (!run.split.empty())
            words.back() +=
                QString::fromLatin1(QByteArray::fromStdString(run.split).toPercentEncoding("/")) + u':';
        words.back() += QString::number(run.first);
        if (run.count > 1)
            words.back() += u'-' + QString::number(run.first + run.count - 1);
    }
    return words;
}

std::optional<LabelChoice> labelsFrom(const QCommandLineParser& parser) {
    if (parser.isSet("labels-from") && !parser.isSet("labels"))
        fail(ErrorKind::Usage, "--labels-from needs --labels");
    if (parser.isSet("no-labels") && parser.isSet("labels"))
        fail(ErrorKind::Usage, "give either --labels or --no-labels");
    if (!parser.isSet("labels"))
        return parser.isSet("no-labels") ? std::optional(LabelChoice()) : std::nullopt;
    return LabelChoice{parser.isSet("labels-from") ? OpenSources::normalised(parser.value("labels-from"))
                                                   : QString(),
                       parser.value("labels").toStdString()};
}

} // namespace

void declareGalleryOptions(QCommandLineParser& parser) {
    parser.addOptions({
        {"labels", "In the gallery: the array that gives each sample its class.", "NAME"},
        {"labels-from", "The source of that array, if it is another.", "SOURCE"},
        {"no-labels", "Show the samples without classes."},
        {"class", "Show only the samples that have this label.", "LABEL"},
        {"only", "Show only these samples, as in --only=7,10-19,test:3.", "SAMPLES"},
        {"shuffle", "Shuffle the samples, with this seed.", "SEED"},
        {"select", "Select these of the samples that are shown, or all.", "SAMPLES"},
        {"enlarge", "The sample to show enlarged.", "SAMPLE"},
    });
}

std::optional<SampleChoice> sampleChoiceFrom(const QCommandLineParser& parser) {
    SampleChoice choice{.labels = labelsFrom(parser), .only = runsIn(parser, "only")};
    if (!choice.only.empty() && parser.isSet("class"))
        fail(ErrorKind::Usage, "give either --class or --only");
    if (parser.isSet("class"))
        choice.onlyClass = parser.value("class").toStdString();
    bool isNumber = true;
    if (parser.isSet("shuffle"))
        choice.shuffleSeed = parser.value("shuffle").toULongLong(&isNumber);
    if (!isNumber)
        fail(ErrorKind::Usage, "--shuffle takes a seed, as in --shuffle=1");
    choice.selectsAll = parser.values("select") == QStringList{"all"};
    if (!choice.selectsAll)
        choice.selected = runsIn(parser, "select");
    if (const std::vector<SampleRun> enlarged = runsIn(parser, "enlarge"); !enlarged.empty()) {
        if (enlarged.size() > 1 || enlarged.front().count > 1)
            fail(ErrorKind::Usage, "--enlarge takes one sample");
        choice.enlarged = enlarged.front();
    }
    return choice == SampleChoice() ? std::nullopt : std::optional(choice);
}

QStringList argumentsFor(const SampleChoice& choice) {
    QStringList words;
    const auto add = [&](const char* option, const std::string& value) {
        words << QString::fromStdString(fmt::format("--{}={}", option, value));
    };
    if (choice.labels && !choice.labels->array)
        words << "--no-labels";
    else if (choice.labels)
        add("labels", *choice.labels->array);
    if (choice.labels && !choice.labels->location.isEmpty())
        add("labels-from", http::withoutSecrets(choice.labels->location.toStdString()));
    if (choice.onlyClass)
        add("class", *choice.onlyClass);
    words << optionsFor("--only", choice.only);
    if (choice.shuffleSeed)
        add("shuffle", std::to_string(*choice.shuffleSeed));
    words << (choice.selectsAll ? QStringList{"--select=all"} : optionsFor("--select", choice.selected));
    if (choice.enlarged)
        words << optionsFor("--enlarge", {*choice.enlarged});
    if (choice.limits)
        add("range", fmt::format("{},{}", choice.limits->first, choice.limits->second));
    return words;
}

} // namespace tg::ui
