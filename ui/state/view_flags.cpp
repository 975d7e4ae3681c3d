#include "ui/state/view_flags.h"

#include "core/analysis/derive/reshape.h"
#include "core/text/text.h"
#include "ui/state/open_sources.h"
#include "ui/state/samples/sample_flags.h"
#include "ui/state/slice_state.h"
#include "ui/support/text.h"

#include "core/source/interpretation.h"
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
    return {"viridis", "magma",   "blue-red", "grey",     "labels",
            "plasma",  "cividis", "turbo",    "twilight", "categorical"};
}

int indexAmong(const QStringList& names, const QString& given, std::string_view option) {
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

void readAxes(const QString& text, ShowAs& flags) {
    for (const QString& word : text.split(u',')) {
        const auto [role, reduction] =
            RoleChoice::at(indexAmong(RoleChoice::names(), word.section(u':', 0, 0), "--axes"));
        const bool reduces = std::ranges::count(flags.axes, AxisRole::Reduced, &AxisUse::role) > 0;
        if (role == AxisRole::Reduced && std::exchange(flags.reduction, reduction) != reduction && reduces)
            fail(ErrorKind::Usage, "--axes takes one kind of reduction at a time");
        bool isNumber = true;
        flags.axes.push_back({role, word.contains(u':') ? word.section(u':', 1).toLongLong(&isNumber) : 0});
        if (!isNumber)
            fail(ErrorKind::Usage, "in --axes, a position is written as in frames:3");
    }
}

/// For each use of an option that takes "AXIS:TEXT".
std::map<int, QString> textsByAxis(const QCommandLineParser& parser, const char* option,
                                   const char* example) {
    std::map<int, QString> texts;
    for (const QString& value : parser.values(option)) {
        bool isNumber = false;
        const int axis = value.section(u':', 0, 0).toInt(&isNumber);
        if (!isNumber || axis < 0 || !value.contains(u':'))
            fail(ErrorKind::Usage, "--{0} begins with the number of an axis, as in --{0}=1:{1}", option,
                 example);
        texts[axis] = value.section(u':', 1);
    }
    return texts;
}

std::vector<AxisLabels> axisLabelsFrom(const QCommandLineParser& parser) {
    std::map<int, QString> sources = textsByAxis(parser, "axis-labels-from", "tokens.npy");
    std::vector<AxisLabels> labels;
    for (const auto& [axis, name] : textsByAxis(parser, "axis-labels", "tokens")) {
        const auto source = sources.extract(axis);
        labels.push_back({axis, source ? OpenSources::normalised(toLocation(source.mapped())) : Location(),
                          name.toStdString()});
    }
    if (!sources.empty())
        fail(ErrorKind::Usage, "--axis-labels-from needs --axis-labels for the same axis");
    return labels;
}

void writeMeaningFlags(const ViewState& state, CommandLine& command) {
    const ArrayRef& shown = state.shown();
    for (const std::string& flag :
         flagsOf(shown.source ? shown.source->traits().interpretation : Interpretation{}))
        command.words << QString::fromStdString(flag);
    for (const auto& [axis, location, array] : state.labels()) {
        command.add("axis-labels", fmt::format("{}:{}", axis, array));
        if (location != shown.location)
            command.add("axis-labels-from", fmt::format("{}:{}", axis, location.stored()));
        command.lacksSecrets |= location.hasSecrets();
    }
    if (state.showsIndices() && !state.labelledArray()->axes.empty())
        command.words << "--indices";
}

std::vector<Companion> companionsFrom(const QCommandLineParser& parser) {
    const auto located = [](const QString& text) { return OpenSources::normalised(toLocation(text)); };
    std::vector<Companion> companions;
    for (const QString& name : parser.values("line"))
        companions.push_back({Companion::Role::Line, {}, name.toStdString()});
    for (const QString& value : parser.values("line-from")) {
        const int number = value.section(u':', 0, 0).toInt();
        if (number < 1 || number > std::ssize(companions) || !value.contains(u':'))
            fail(ErrorKind::Usage,
                 "--line-from begins with the number of a --line, as in --line-from=1:b.npy");
        companions[number - 1].location = located(value.section(u':', 1));
    }
    for (const auto& [role, flag] :
         {std::pair(Companion::Role::X, u"against"_qs), std::pair(Companion::Role::Mask, u"mask"_qs)}) {
        const bool isElsewhere = parser.isSet(flag + "-from");
        if (parser.isSet(flag) || isElsewhere)
            companions.push_back({role, isElsewhere ? located(parser.value(flag + "-from")) : Location(),
                                  parser.value(flag).toStdString()});
    }
    return companions;
}

void writeCompanionFlags(const ViewState& state, CommandLine& command) {
    int lines = 0;
    for (const auto& [role, location, array] : state.companions()) {
        const bool isLine = role == Companion::Role::Line;
        const std::string flag = isLine ? "line" : role == Companion::Role::X ? "against" : "mask";
        const std::string number = isLine ? fmt::format("{}:", ++lines) : "";
        if (isLine || !array.empty())
            command.add(flag.c_str(), array);
        if (location != state.shown().location || (!isLine && array.empty()))
            command.add((flag + "-from").c_str(), number + location.stored());
        command.lacksSecrets |= location.hasSecrets();
    }
}

int wholeNumberIn(const QString& text, int most, std::string_view usage) {
    bool isNumber = false;
    const int number = text.toInt(&isNumber);
    if (!isNumber || number < 0 || number > most)
        fail(ErrorKind::Usage, "{}, not {}", usage, inQuotes(text.toStdString()));
    return number;
}

DisplaySettings cursorAndMaskFrom(const QCommandLineParser& parser) {
    DisplaySettings settings;
    if (const QString along = parser.value("profile"); parser.isSet("profile"))
        settings.profile = {true, along == u"cross"
                                      ? noAxis
                                      : wholeNumberIn(along, 63, "--profile takes cross or an axis' number")};
    for (size_t i = 0; i < settings.sideZooms.size(); ++i) {
        if (const char* flag = i == 0 ? "zoom2" : "zoom3"; parser.isSet(flag)) {
            const std::vector<double> zoom =
                numbersIn(parser.value(flag), 3, fmt::format("--{}=FACTOR,ROW,COLUMN", flag));
            settings.sideZooms[i] = {zoom[0], zoom[1], zoom[2]};
        }
    }
    if (parser.isSet("depth"))
        settings.depthAxis = wholeNumberIn(parser.value("depth"), 63, "--depth takes an axis' number");
    if (parser.isSet("opacity"))
        settings.maskOpacity = wholeNumberIn(parser.value("opacity"), 100, "--opacity takes 0 to 100");
    if (parser.isSet("cursor")) {
        const std::vector<double> cell = numbersIn(parser.value("cursor"), 2, "--cursor=ROW,COLUMN");
        if (!std::ranges::all_of(cell, [](double n) { return n >= 0 && n < 0x1p53 && n == std::floor(n); }))
            fail(ErrorKind::Usage, "--cursor takes whole numbers that are not negative");
        settings.cursor = {static_cast<int64_t>(cell[0]), static_cast<int64_t>(cell[1]), 1, 1};
    }
    return settings;
}

DisplaySettings displayFrom(const QCommandLineParser& parser) {
    DisplaySettings settings = cursorAndMaskFrom(parser);
    if (parser.isSet("zoom")) {
        const std::vector<double> zoom = numbersIn(parser.value("zoom"), 3, "--zoom=FACTOR,ROW,COLUMN");
        settings.zoom = {zoom[0], zoom[1], zoom[2]};
    }
    if (parser.isSet("cells")) {
        const std::vector<double> cells =
            numbersIn(parser.value("cells"), 4, "--cells=ROW,COLUMN,ROWS,COLUMNS");
        if (!std::ranges::all_of(cells, [](double n) { return n >= 0 && n < 0x1p53 && n == std::floor(n); }))
            fail(ErrorKind::Usage, "--cells takes whole numbers that are not negative");
        const auto at = [&](size_t i) { return static_cast<int64_t>(cells[i]); };
        settings.selection = {at(0), at(1), at(2), at(3)};
    }
    if (parser.isSet("per-tile") || parser.value("view").toLower() == u"montage")
        settings.perTile = parser.isSet("per-tile");
    if (parser.isSet("part"))
        settings.part = static_cast<ComplexPart>(indexAmong(partNames(), parser.value("part"), "--part"));
    ColourChoice colours{.logarithmic = parser.isSet("log"),
                         .centredOnZero = parser.isSet("centre"),
                         .symmetricLog = parser.isSet("symlog")};
    if (colours.logarithmic && colours.symmetricLog)
        fail(ErrorKind::Usage, "give either --log or --symlog");
    if (parser.isSet("range")) {
        const std::vector<double> range = numbersIn(parser.value("range"), 2, "--range=LOW,HIGH");
        if (range[0] >= range[1])
            fail(ErrorKind::Usage, "--range takes the lower number first");
        colours.lockedRange = {range[0], range[1]};
    }
    colours.isMapChosen = parser.isSet("colours");
    if (colours.isMapChosen)
        colours.map = static_cast<ColourMap>(indexAmong(mapNames(), parser.value("colours"), "--colours"));
    // Flags that set the scale set all of it, so that a command gives the same picture for any values.
    if (parser.isSet("clip") && parser.isSet("no-clip"))
        fail(ErrorKind::Usage, "give either --clip or --no-clip");
    colours.isAutomatic = parser.isSet("auto-colours") ||
                          (colours == ColourChoice{} && (parser.isSet("clip") || parser.isSet("no-clip")));
    colours.isMapChosen &= !colours.isAutomatic;
    colours.clipsOutliers = parser.isSet("clip");
    if (colours != ColourChoice{})
        settings.colours = colours;
    return settings;
}

void writeDisplayFlags(const DisplaySettings& settings, CommandLine& command) {
    const auto& [zoom, colours, part, perTile, selection, profile, cursor, depthAxis, opacity, sideZooms] =
        settings;
    for (size_t i = 0; i < sideZooms.size(); ++i) {
        if (const Zoom side = sideZooms[i].value_or(Zoom{}); side != Zoom{})
            command.add(i == 0 ? "zoom2" : "zoom3",
                        fmt::format("{},{},{}", side.factor, side.row, side.column));
    }
    if (profile && profile->isOn)
        command.add("profile", profile->axis == noAxis ? "cross" : std::to_string(profile->axis));
    if (cursor)
        command.add("cursor", fmt::format("{},{}", cursor->row, cursor->column));
    if (depthAxis)
        command.add("depth", std::to_string(*depthAxis));
    if (opacity && opacity != usualMaskOpacity)
        command.add("opacity", std::to_string(*opacity));
    if (perTile == true)
        command.words << "--per-tile";
    if (zoom && *zoom != Zoom{})
        command.add("zoom", fmt::format("{},{},{}", zoom->factor, zoom->row, zoom->column));
    if (const CellRect cells = selection.value_or(CellRect{}); !cells.isEmpty())
        command.add("cells", fmt::format("{},{},{},{}", cells.row, cells.column, cells.rows, cells.columns));
    if (part && part != ComplexPart::Magnitude)
        command.words << "--part=" + partNames()[static_cast<int>(*part)];
    if (!colours)
        return;
    command.words << "--colours=" + mapNames()[static_cast<int>(colours->map)];
    if (const auto range = colours->lockedRange)
        command.add("range", fmt::format("{},{}", range->first, range->second));
    if (colours->logarithmic)
        command.words << "--log";
    if (colours->symmetricLog)
        command.words << "--symlog";
    if (colours->centredOnZero)
        command.words << "--centre";
    if (colours->clipsOutliers)
        command.words << "--clip";
    // Or else a window that is opened so, as a restored one is, would keep this map for every array.
    if (colours->isAutomatic && !colours->isMapChosen)
        command.words << "--auto-colours";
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

void CommandLine::add(const char* flag, const std::string& value) {
    words << QString::fromStdString(fmt::format("--{}={}", flag, value));
}

void CommandLine::addLocation(const Location& location, const char* flag) {
    lacksSecrets |= location.hasSecrets();
    if (flag)
        add(flag, location.stored());
    else
        words << QString::fromStdString(location.stored());
}

void declareViewFlags(QCommandLineParser& parser) {
    parser.addOptions({
        {"array", "The array to show, as tensorglass-cli ls names it.", "NAME"},
        {"reshape", "Another shape for its values, as in --reshape=-1,28,28.", "SHAPE"},
        {"slice", "NumPy's basic indexing, as in --slice='3, ::-1, 10:-10:2'.", "EXPR"},
        {"view", "The view, by the name on its tab: heatmap, image, montage, line, table…", "VIEW"},
        {"axes", "A role for each axis, of: " + RoleChoice::names().join(", ") + ".", "ROLES"},
        {"axis-labels", "Label an axis with a 1-D array, as in --axis-labels=1:tokens. It may be repeated.",
         "AXIS:NAME"},
        {"axis-labels-from", "The source of that array, if it is another.", "AXIS:SOURCE"},
        {"line", "Another array to plot in the Lines view. It may be repeated.", "NAME"},
        {"line-from", "The source of the Nth --line, if it is another.", "N:SOURCE"},
        {"against", "The array along x in a scatter.", "NAME"},
        {"against-from", "The source of that array, if it is another.", "SOURCE"},
        {"mask", "An array of labels to draw over the picture.", "NAME"},
        {"mask-from", "The source of that array, if it is another.", "SOURCE"},
        {"opacity", "The opacity of the mask, from 0 to 100.", "N"},
        {"cursor", "The row and column that profiles and the other planes pass through.", "R,C"},
        {"profile", "Plot the line through the cursor along this axis, or cross for row and column.", "AXIS"},
        {"depth", "The third axis of the Planes view.", "AXIS"},
        {"zoom2", "As --zoom, for the lower plane of that view.", "F,R,C"},
        {"zoom3", "As --zoom, for its plane on the right.", "F,R,C"},
        {"indices", "Show indices in the place of coordinates, for this run."},
        {"raw", "Show stored values, without scale, offset, fill or time units."},
        {"dtype", "Read untyped bytes, such as NumPy's V2, as this dtype.", "NAME"},
        {"stack", "Open a folder of like files as one source, with a slider over them."},
        {"zoom", "How far to zoom in, and the row and column at the top left.", "F,R,C"},
        {"cells", "The selected rectangle: its first row and column in the plane, and its size.", "R,C,H,W"},
        {"colours", "The colour map: " + mapNames().join(", ") + ".", "MAP"},
        {"range", "The ends of the scale.", "LOW,HIGH"},
        {"log", "Use a logarithmic scale."},
        {"symlog", "Use a scale that is logarithmic on both sides of zero."},
        {"centre", "Centre the scale on zero."},
        {"clip", "Leave outliers out of the range, as is done if no other flag sets the scale."},
        {"auto-colours", "Let the colour map follow the values, starting from --colours."},
        {"no-clip", "Let the range span every finite value."},
        {"per-tile", "Give each tile of a montage a range of its own."},
        {"part", "Of complex values: " + partNames().join(", ") + ".", "PART"},
    });
    declareSampleFlags(parser);
}

ShowAs readViewFlags(const QCommandLineParser& parser) {
    ShowAs flags{.view = parser.value("view").toLower(),
                 .display = displayFrom(parser),
                 .labels = axisLabelsFrom(parser),
                 .showsIndices = parser.isSet("indices"),
                 .companions = companionsFrom(parser)};
    for (const Companion& companion : flags.companions) {
        if (flags.view.isEmpty() && companion.role != Companion::Role::Mask)
            flags.view = companion.role == Companion::Role::X ? "scatter" : "lines";
    }
    if (parser.isSet("array"))
        flags.array = parser.value("array").toStdString();
    if (parser.isSet("slice"))
        flags.slice = parser.value("slice");
    if (parser.isSet("reshape"))
        flags.shape =
            within("--reshape", [&] { return parseLengths(parser.value("reshape").toStdString()); });
    if (parser.isSet("axes"))
        readAxes(parser.value("axes"), flags);
    readSampleFlags(parser, flags);
    return flags;
}

Interpretation readInterpretation(const QCommandLineParser& parser) {
    return {parser.isSet("raw"),
            parser.isSet("dtype") ? std::optional(parseItemType(parser.value("dtype").toStdString()))
                                  : std::nullopt,
            parser.isSet("stack")};
}

void writeViewFlags(const ViewState& state, CommandLine& command) {
    const SliceState& slicing = state.slicing();
    const Shape& shape = slicing.shape();
    command.add("array", state.shown().array->name);
    if (state.isReshaped())
        command.add("reshape", shape.empty() ? "()" : fmt::to_string(fmt::join(shape, ",")));
    const bool hasAxes = state.usesSlice() && !shape.empty();
    if (hasAxes)
        command.add("slice", formatSlice(slicing.slice(), shape));
    command.words << "--view=" + state.view()->traits().id;
    if (hasAxes) {
        QStringList roles;
        for (const auto& [role, frame] : slicing.uses())
            roles << RoleChoice::names()[RoleChoice{role, slicing.reduction()}.index()] +
                         (frame > 0 ? QString(":%1").arg(frame) : QString());
        command.words << "--axes=" + roles.join(u',');
    }
    writeMeaningFlags(state, command);
    writeCompanionFlags(state, command);
    if (const std::optional<SampleChoice> samples = state.samples(); samples && !command.omitsSamples)
        writeSampleFlags(*samples, command);
    writeDisplayFlags(state.display(), command);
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
