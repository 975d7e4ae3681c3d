#include "ui/state/samples/sample_flags.h"

#include "core/samples/query/expression.h"
#include "core/text/text.h"
#include "ui/state/open_sources.h"
#include "ui/support/text.h"

#include <QCommandLineParser>
#include <QRegularExpression>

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
QStringList optionsFor(const QString& option, std::span<const SampleRun> runs) {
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
    const Location from = parser.isSet("labels-from")
                              ? OpenSources::normalised(toLocation(parser.value("labels-from")))
                              : Location();
    return LabelChoice{from, parser.value("labels").toStdString()};
}

std::optional<std::string> textOf(const QCommandLineParser& parser, const char* option) {
    return parser.isSet(option) ? std::optional(parser.value(option).toStdString()) : std::nullopt;
}

std::vector<std::string> textsOf(const QCommandLineParser& parser, const char* option) {
    std::vector<std::string> texts;
    for (const QString& value : parser.values(option))
        texts.push_back(value.toStdString());
    return texts;
}

std::optional<uint64_t> seedOf(const QCommandLineParser& parser, const char* option) {
    bool isNumber = true;
    const auto seed = parser.isSet(option)
                          ? std::optional<uint64_t>(parser.value(option).toULongLong(&isNumber))
                          : std::nullopt;
    if (!isNumber)
        fail(ErrorKind::Usage, "--{0} takes a seed, as in --{0}=1", option);
    return seed;
}

std::vector<JoinChoice> joinsFrom(const QCommandLineParser& parser) {
    const QStringList sources = parser.values("with");
    const QStringList keys = parser.values("on");
    if (keys.size() > 1 ? keys.size() != sources.size() : keys.size() > sources.size())
        fail(ErrorKind::Usage, "give --on once for all that --with adds, or once for each");
    std::vector<JoinChoice> joins;
    for (const QString& source : sources) {
        const QString key = keys.value(keys.size() == 1 ? 0 : std::ssize(joins));
        JoinChoice& join = joins.emplace_back(JoinChoice{OpenSources::normalised(toLocation(source))});
        if (!key.isEmpty())
            join.key = JoinKey{key.section(u'=', 0, 0).toStdString(),
                               key.section(u'=', key.contains(u'=') ? 1 : 0).toStdString()};
    }
    return joins;
}

RowChoice rowsFrom(const QCommandLineParser& parser) {
    RowChoice rows{.only = SampleRuns(runsIn(parser, "only")),
                   .where = textOf(parser, "where").value_or(""),
                   .classes = textsOf(parser, "class"),
                   .predictedClass = textOf(parser, "predicted"),
                   .onlyMistakes = parser.isSet("mistakes"),
                   .hidesExcluded = parser.isSet("hide-excluded"),
                   .sortBy = textOf(parser, "sort"),
                   .isDescending = parser.isSet("descending"),
                   .shuffleSeed = seedOf(parser, "shuffle")};
    if (!rows.where.empty())
        within("--where", [&] { query::parseExpression(rows.where); });
    if (rows.isDescending && !rows.sortBy)
        fail(ErrorKind::Usage, "--descending needs --sort");
    if (rows.sortBy && rows.shuffleSeed)
        fail(ErrorKind::Usage, "give either --sort or --shuffle");
    return rows;
}

void writeRowFlags(const RowChoice& rows, CommandLine& command) {
    std::vector<std::string> terms(rows.where.empty() ? 0 : 1, rows.where);
    for (const auto& [column, condition] : rows.conditions)
        terms.push_back(condition);
    if (!terms.empty())
        command.add("where", terms.size() == 1 ? terms[0] : fmt::format("({})", fmt::join(terms, ") and (")));
    for (const std::string& label : rows.classes)
        command.add("class", label);
    if (rows.predictedClass)
        command.add("predicted", *rows.predictedClass);
    if (rows.onlyMistakes)
        command.words << "--mistakes";
    if (rows.hidesExcluded)
        command.words << "--hide-excluded";
    command.words << optionsFor("--only", rows.only.all());
    if (rows.shuffleSeed)
        command.add("shuffle", std::to_string(*rows.shuffleSeed));
    else if (rows.sortBy)
        command.add("sort", *rows.sortBy);
    if (rows.sortBy && !rows.shuffleSeed && rows.isDescending)
        command.words << "--descending";
}

void writeColumnFlags(const SampleChoice& choice, CommandLine& command) {
    if (choice.labels && !choice.labels->array)
        command.words << "--no-labels";
    else if (choice.labels)
        command.add("labels", *choice.labels->array);
    if (choice.labels && !choice.labels->location.isEmpty())
        command.addLocation(choice.labels->location, "labels-from");
    const bool hasKeys =
        std::ranges::any_of(choice.joins, [](const JoinChoice& join) { return join.key.has_value(); });
    for (const auto& [location, key] : choice.joins) {
        command.addLocation(location, "with");
        if (hasKeys)
            command.add("on", key ? key->ours + "=" + key->theirs : "");
    }
    for (const std::string& column : choice.captions.value_or(std::vector<std::string>()))
        command.add("caption", column);
    for (const auto& [flag, column] :
         {std::pair("predictions", choice.predictions), std::pair("embedding", choice.map.embedding),
          std::pair("colour-by", choice.map.colourBy)}) {
        if (column)
            command.add(flag, *column);
    }
    if (choice.map.method)
        command.add("method", choice.map.method == MapMethod::Pca ? "pca" : "umap");
    if (choice.map.seed != 0)
        command.add("seed", std::to_string(choice.map.seed));
}

} // namespace

void declareSampleFlags(QCommandLineParser& parser) {
    parser.addOptions({
        {"labels", "The array that gives each sample its class.", "NAME"},
        {"labels-from", "The source of that array, if it is another.", "SOURCE"},
        {"no-labels", "Show the samples without classes."},
        {"with", "Add this source's arrays to the samples, as columns. It may be repeated.", "SOURCE"},
        {"on", "The column by which those find their samples. A lone = joins by position.", "KEY[=THEIRS]"},
        {"predictions", "The column that has a model's classes or scores. An empty name is none.", "COLUMN"},
        {"where", "Show only the samples that pass this, as in --where='label != pred and loss > 2'.",
         "EXPR"},
        {"class", "Show only the samples that have this label. It may be repeated.", "LABEL"},
        {"predicted", "Show only the samples for which this class is predicted.", "LABEL"},
        {"mistakes", "Show only the samples whose prediction is not their label."},
        {"hide-excluded", "Do not show the samples that have been excluded."},
        {"only", "Show only these samples, as in --only=7,10-19,test:3.", "SAMPLES"},
        {"sort", "Sort the samples by this column.", "COLUMN"},
        {"descending", "With --sort: the largest first."},
        {"shuffle", "Shuffle the samples, with this seed.", "SEED"},
        {"select", "Select these of the samples that are shown, or all.", "SAMPLES"},
        {"enlarge", "The sample to show enlarged.", "SAMPLE"},
        {"caption", "A column to show under each thumbnail. It may be repeated.", "COLUMN"},
        {"embedding", "The column of vectors for the map, and for similar samples.", "COLUMN"},
        {"method", "How the map is made: umap or pca.", "METHOD"},
        {"seed", "The seed of the map.", "SEED"},
        {"colour-by", "The column that colours the map. An empty name is none.", "COLUMN"},
    });
}

void readSampleFlags(const QCommandLineParser& parser, ShowAs& flags) {
    const std::optional<std::string> method = textOf(parser, "method");
    SampleChoice choice{.labels = labelsFrom(parser),
                        .joins = joinsFrom(parser),
                        .predictions = textOf(parser, "predictions"),
                        .map = MapChoice{textOf(parser, "embedding"), textOf(parser, "colour-by"),
                                         method ? std::optional(parseMapMethod(*method)) : std::nullopt,
                                         seedOf(parser, "seed").value_or(0)},
                        .rows = rowsFrom(parser),
                        .selectsAll = parser.values("select") == QStringList{"all"}};
    if (parser.isSet("caption"))
        choice.captions = textsOf(parser, "caption");
    if (!choice.selectsAll)
        choice.selected = SampleRuns(runsIn(parser, "select"));
    if (const std::vector<SampleRun> enlarged = runsIn(parser, "enlarge"); !enlarged.empty()) {
        if (enlarged.size() > 1 || enlarged.front().count > 1)
            fail(ErrorKind::Usage, "--enlarge takes one sample");
        choice.enlarged = enlarged.front();
    }
    if (choice == SampleChoice())
        return;
    if (!QStringList{"", "gallery", "samples", "map", "confusion"}.contains(flags.view))
        fail(ErrorKind::Usage,
             "labels and samples can be chosen only with --view=gallery, samples, map or confusion");
    choice.limits = flags.display.colours ? flags.display.colours->lockedRange : std::nullopt;
    flags.samples = std::move(choice);
}

void writeSampleFlags(const SampleChoice& choice, CommandLine& command) {
    writeColumnFlags(choice, command);
    writeRowFlags(choice.rows, command);
    command.words << (choice.selectsAll ? QStringList{"--select=all"}
                                        : optionsFor("--select", choice.selected.all()));
    if (choice.enlarged)
        command.words << optionsFor("--enlarge", {&*choice.enlarged, 1});
    if (choice.limits)
        command.add("range", fmt::format("{},{}", choice.limits->first, choice.limits->second));
}

} // namespace tg::ui
