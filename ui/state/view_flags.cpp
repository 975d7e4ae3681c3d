#include "ui/state/view_flags.h"

#include "core/analysis/derive/reshape.h"
#include "core/text/text.h"
#include "ui/state/gallery_arguments.h"
#include "ui/state/role_choice.h"

#include <QCommandLineParser>
#include <QRegularExpression>
#include <fmt/format.h>

namespace tg::ui {
namespace {

/// In the order of their enums.
QStringList partNames() {
    return {"magnitude", "phase", "real", "imaginary"};
}
QStringList mapNames() {
    return {"viridis", "magma", "blue-red", "grey", "labels"};
}

int placeAmong(const QStringList& names, const QString& given, std::string_view option) {
    const auto place = static_cast<int>(names.indexOf(given.trimmed().toLower()));
    if (place < 0)
        fail(ErrorKind::Usage, "{} takes {}, not {}", option, names.join(", ").toStdString(),
             inQuotes(given.toStdString()));
    return place;
}

std::vector<double> numbersIn(const QString& text, size_t count, std::string_view usage) {
    std::vector<double> numbers;
    bool areNumbers = true;
    for (const QString& word : text.split(u',')) {
        numbers.push_back(word.toDouble(&areNumbers));
        if (!areNumbers || !std::isfinite(numbers.back()))
            fail(ErrorKind::Usage, "write {}", usage);
    }
    if (numbers.size() != count)
        fail(ErrorKind::Usage, "write {}", usage);
    return numbers;
}

void readAxes(const QString& text, ShowRequest& request) {
    for (const QString& word : text.split(u',')) {
        const auto [role, reduction] =
            RoleChoice::at(placeAmong(RoleChoice::names(), word.section(u':', 0, 0), "--axes"));
        const bool reduces = std::ranges::count(request.axes, AxisRole::Reduced, &AxisUse::role) > 0;
        if (role == AxisRole::Reduced && std::exchange(request.reduction, reduction) != reduction && reduces)
            fail(ErrorKind::Usage, "--axes takes one kind of reduction at a time");
        bool isNumber = true;
        request.axes.push_back({role, word.contains(u':') ? word.section(u':', 1).toLongLong(&isNumber) : 0});
        if (!isNumber)
            fail(ErrorKind::Usage, "in --axes, a position is written as in frames:3");
    }
}

Look lookFrom(const QCommandLineParser& parser) {
    Look look;
    if (parser.isSet("zoom")) {
        const std::vector<double> zoom = numbersIn(parser.value("zoom"), 3, "--zoom=FACTOR,ROW,COLUMN");
        look.zoom = {zoom[0], zoom[1], zoom[2]};
    }
    if (parser.isSet("per-tile"))
        look.perTile = true;
    if (parser.isSet("part"))
        look.part = static_cast<ComplexPart>(placeAmong(partNames(), parser.value("part"), "--part"));
    ColourChoice colours{.logarithmic = parser.isSet("log"), .centredOnZero = parser.isSet("centre")};
    if (parser.isSet("range")) {
        const std::vector<double> range = numbersIn(parser.value("range"), 2, "--range=LOW,HIGH");
        if (range[0] >= range[1])
            fail(ErrorKind::Usage, "--range takes the lower number first");
        colours.lockedRange = {range[0], range[1]};
    }
    colours.isMapChosen = parser.isSet("colours");
    if (colours.isMapChosen)
        colours.map = static_cast<ColourMap>(placeAmong(mapNames(), parser.value("colours"), "--colours"));
    if (colours != ColourChoice{})
        look.colours = colours;
    return look;
}

QString shellWord(const QString& word) {
    static const QRegularExpression plain(R"(\A[A-Za-z0-9_@%+=:,./-]+\z)");
    if (plain.match(word).hasMatch())
        return word;
    const std::string bytes = word.toStdString();
    if (printable(bytes) == bytes)
        return "'" + QString(word).replace("'", R"('\'')") + "'";
    std::string escaped;
    for (const char c : bytes)
        escaped += c >= ' ' && c <= '~' && c != '\'' && c != '\\'
                       ? std::string(1, c)
                       : fmt::format("\\x{:02x}", static_cast<uint8_t>(c));
    return "$'" + QString::fromStdString(escaped) + "'";
}

} // namespace

void declareViewOptions(QCommandLineParser& parser) {
    parser.addOptions({
        {"array", "The array to show, as tensorglass-cli ls names it.", "NAME"},
        {"reshape", "Another shape for its values, as in --reshape=-1,28,28.", "SHAPE"},
        {"slice", "NumPy's basic indexing, as in --slice='3, ::-1, 10:-10:2'.", "EXPR"},
        {"view", "The view, by the name on its tab: heatmap, image, montage, line, table…", "VIEW"},
        {"axes", "A role for each axis, of: " + RoleChoice::names().join(", ") + ".", "ROLES"},
        {"zoom", "How far to zoom in, and the row and column at the top left.", "F,R,C"},
        {"colours", "The colour map: " + mapNames().join(", ") + ".", "MAP"},
        {"range", "The ends of the scale.", "LOW,HIGH"},
        {"log", "Use a logarithmic scale."},
        {"centre", "Centre the scale on zero."},
        {"per-tile", "Give each tile of a montage a range of its own."},
        {"part", "Of complex values: " + partNames().join(", ") + ".", "PART"},
    });
    declareGalleryOptions(parser);
}

ShowRequest requestFrom(const QCommandLineParser& parser) {
    ShowRequest request{.view = parser.value("view").toLower(), .look = lookFrom(parser)};
    if (parser.isSet("array"))
        request.array = parser.value("array").toStdString();
    if (parser.isSet("slice"))
        request.slice = parser.value("slice");
    if (parser.isSet("reshape"))
        request.shape =
            within("--reshape", [&] { return parseLengths(parser.value("reshape").toStdString()); });
    if (parser.isSet("axes"))
        readAxes(parser.value("axes"), request);
    request.look.samples = sampleChoiceFrom(parser);
    if (request.look.samples && !request.view.isEmpty() && request.view != u"gallery")
        fail(ErrorKind::Usage, "labels and samples can be chosen only with --view=gallery");
    if (request.look.samples)
        request.view = "gallery";
    return request;
}

QStringList argumentsFor(const ShowRequest& request) {
    QStringList words;
    const auto add = [&]<typename... Args>(fmt::format_string<Args...> format, Args&&... args) {
        words << QString::fromStdString(fmt::format(format, std::forward<Args>(args)...));
    };
    if (request.array)
        add("--array={}", *request.array);
    if (request.shape)
        add("--reshape={}", request.shape->empty() ? "()" : fmt::to_string(fmt::join(*request.shape, ",")));
    if (request.slice && !request.axes.empty())
        words << "--slice=" + *request.slice;
    if (!request.view.isEmpty())
        words << "--view=" + request.view;
    QStringList roles;
    for (const auto& [role, frame] : request.axes)
        roles << RoleChoice::names()[RoleChoice{role, request.reduction}.place()] +
                     (frame > 0 ? QString(":%1").arg(frame) : QString());
    if (!roles.isEmpty())
        words << "--axes=" + roles.join(u',');
    const auto& [zoom, colours, part, perTile, samples] = request.look;
    if (samples)
        words << argumentsFor(*samples);
    if (perTile == true)
        words << "--per-tile";
    if (zoom && *zoom != Zoom{})
        add("--zoom={},{},{}", zoom->factor, zoom->row, zoom->column);
    if (part && part != ComplexPart::Magnitude)
        words << "--part=" + partNames()[static_cast<int>(*part)];
    if (!colours)
        return words;
    words << "--colours=" + mapNames()[static_cast<int>(colours->map)];
    if (const auto range = colours->lockedRange)
        add("--range={},{}", range->first, range->second);
    if (colours->logarithmic)
        words << "--log";
    if (colours->centredOnZero)
        words << "--centre";
    return words;
}

QString shellLine(const QStringList& words) {
    QStringList quoted;
    for (const QString& word : words) {
        // Quoting only the value reads better.
        const qsizetype value = word.startsWith("--") ? word.indexOf(u'=') + 1 : 0;
        quoted << word.left(value) + shellWord(word.mid(value));
    }
    return quoted.join(u' ');
}

} // namespace tg::ui
