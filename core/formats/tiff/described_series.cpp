#include "core/formats/tiff/series.h"
#include "core/work/job.h"

#include <QString>
#include <QStringTokenizer>

// The series of tifffile's own files, of ImageJ and of MetaMorph.
namespace tg::tiff {
namespace {

bool isShapedDescription(std::string_view text) {
    return text.starts_with("shape=(") || (text.starts_with('{') && text.find("\"shape\":") != text.npos);
}

Json parseShaped(std::string text) {
    // Early versions wrote "shape=(2, 3)".
    if (!text.starts_with('{'))
        text = fmt::format(R"({{"shape": [{}]}})", text.substr(7, text.find_last_of("0123456789") - 6));
    return Json::parse(text, "the ImageDescription");
}

/// Nothing if the pages from `first` on do not hold what `metadata` states.
std::optional<Series> shapedAt(size_t first, const Json& metadata, const SeriesSearch& search) {
    const Page& page = *search.pages.chain[first];
    const Shape shape = metadata.at("shape").sizes();
    validateShape(shape, 16);
    const int64_t values = elementCount(shape);
    const int64_t pageValues = elementCount({page.format->shape.begin(), page.format->shape.end()});
    const std::optional<AxisPlaces> places = values == 0 ? AxisPlaces() : placesOfAxes(*page.format, shape);
    if (!places || (values == 0) != (pageValues == 0))
        return std::nullopt;
    std::optional<Series> series =
        search.stack(first, values == 0 ? 1 : values / pageValues, metadata.boolAt("truncated") == true);
    if (!series)
        return std::nullopt;
    const std::string_view codes = metadata.textAt("axes");
    for (size_t axis = 0; axis < shape.size(); ++axis)
        series->dimensions.push_back({codes.size() == shape.size() ? codes[axis] : 'Q', shape[axis]});
    for (size_t axis = 0; axis < places->size() && codes.size() != shape.size(); ++axis) {
        if (const std::optional<size_t> place = (*places)[axis])
            series->dimensions[*place].code = "SZYXS"[axis];
    }
    series->convention = "tifffile";
    for (const Json member : metadata.items()) {
        if (member.key() != "shape" && member.key() != "axes" && member.key() != "truncated")
            series->attributes.emplace_back(member.key(), member);
    }
    return series;
}

/// The lines "key=value" of ImageJ's description.
class ImageJFields {
public:
    explicit ImageJFields(const std::string& description) {
        constexpr size_t mostFields = 1000;
        const QString all = QString::fromStdString(description);
        for (const QStringView line : qTokenize(all, u'\n')) {
            if (const qsizetype at = line.indexOf(u'='); at > 0 && attributes.size() < mostFields) {
                const std::string key = line.first(at).trimmed().toString().toStdString();
                attributes.emplace_back(
                    key, (m_values[key] = line.sliced(at + 1).trimmed().toString()).toStdString());
            }
        }
    }

    QString text(const std::string& key, const QString& ifAbsent = {}) const {
        const auto found = m_values.find(key);
        return found != m_values.end() ? found->second : ifAbsent;
    }
    double real(const std::string& key) const { return text(key).toDouble(); }
    int64_t count(const std::string& key) const {
        const int64_t number = text(key, "1").toLongLong();
        if (number < 1)
            fail(ErrorKind::Damaged, "ImageJ's '{}' is no count", key);
        return number;
    }
    /// ImageJ escapes what is not ASCII.
    std::string unit(const std::string& key, const QString& ifAbsent = {}) const {
        QString name = text(key, ifAbsent);
        name.replace("\\u00B5", "µ", Qt::CaseInsensitive).replace("\\u00C5", "Å", Qt::CaseInsensitive);
        if (name == "micron" || name == "microns" || name == "um")
            return "µm";
        return name == "sec" ? "s" : name.startsWith("pixel") ? "" : name.toStdString();
    }

    Attributes attributes;

private:
    std::map<std::string, QString> m_values;
};

void addImageJSpacing(Dimension& dimension, const ImageJFields& fields, SeriesSearch& search) {
    if (dimension.code == 'T') {
        dimension.step = fields.real("finterval");
        dimension.unit = fields.unit("tunit", "s");
        return;
    }
    if (dimension.code != 'X' && dimension.code != 'Y' && dimension.code != 'Z')
        return;
    const std::string letter(1, static_cast<char>(std::tolower(dimension.code)));
    dimension.unit = fields.unit(letter + "unit", fields.text("unit"));
    if (dimension.code == 'Z') {
        dimension.step = fields.real("spacing");
    } else if (!dimension.unit.empty()) {
        const Directory directory = search.reader.directoryAt(search.pages.chain[0]->offset);
        const auto perUnit = attempt([&] {
            return search.reader.reals(directory[dimension.code == 'X' ? Tag::XResolution : Tag::YResolution],
                                       1);
        });
        dimension.step = perUnit && !perUnit->empty() && perUnit->front() > 0 ? 1 / perUnit->front() : 0;
    }
    // It counts pixels.
    dimension.origin = -fields.real(letter + "origin") * dimension.step;
}

} // namespace

std::vector<Series> shapedSeries(SeriesSearch& search) {
    std::vector<Series> all;
    for (size_t next = 0; next < search.pages.chain.size(); next += all.back().pages.size()) {
        search.reader.job().checkCancelled();
        const std::string text = search.description(*search.pages.chain[next], isShapedDescription);
        if (text.empty() && next == 0)
            return {};
        std::optional<Series> series =
            text.empty() ? std::nullopt : shapedAt(next, parseShaped(text), search);
        // What follows a run whose chain is broken is a part of it.
        if (!series && !all.empty() && all.back().isRun)
            break;
        if (!series)
            fail(ErrorKind::Damaged, "the pages from number {} on do not have the shape that it states",
                 next);
        all.push_back(std::move(*series));
    }
    return all;
}

std::vector<Series> imageJSeries(SeriesSearch& search) {
    const std::vector<const Page*>& chain = search.pages.chain;
    const std::string text = search.description(*chain[0], [](std::string_view any) {
        return any.starts_with("ImageJ=") || any.starts_with("SCIFIO=");
    });
    if (text.empty())
        return {};
    const ImageJFields fields(text);
    const PageFormat& format = *chain[0]->format;
    std::map<char, int64_t> lengths{
        {'T', fields.count("frames")}, {'Z', fields.count("slices")}, {'C', fields.count("channels")}};
    const int64_t planes = checkedMultiply(lengths['T'], lengths['Z']);
    // Bio-Formats counts the samples of a pixel as channels.
    if (format.shape[Planes] == lengths['C'] ||
        (format.shape[Samples] == lengths['C'] && fields.count("images") == planes))
        lengths['C'] = 1;
    int64_t count = checkedMultiply(planes, lengths['C']);
    std::vector<Dimension> leading;
    if (count == 1) {
        count = chain.size() > 1 ? std::ranges::count(chain, &format, &Page::format) : fields.count("images");
        leading.push_back({'I', count});
    }
    // It names the fastest axis first.
    const std::string order = fields.text("order").toUpper().toStdString();
    for (const char code : std::ranges::is_permutation(order, std::string_view("CZT")) ? order : "CZT")
        leading.insert(leading.begin(), {code, lengths[code]});
    std::optional<Series> series = search.stack(0, count);
    if (!series)
        fail(ErrorKind::Damaged, "ImageJ states {} like planes, which the file does not have",
             formatCount(count));
    series->dimensions = dimensionsAround(format, leading);
    for (Dimension& dimension : series->dimensions)
        addImageJSpacing(dimension, fields, search);
    series->convention = "ImageJ";
    series->attributes = fields.attributes;
    if (!fields.text("cf").isEmpty())
        series->notes.emplace_back(
            "ImageJ's calibration function is not applied, so its values are as stored");
    return {std::move(*series)};
}

std::vector<Series> metaMorphSeries(SeriesSearch& search) {
    const Page& page = *search.pages.chain[0];
    const int64_t count = search.reader.directoryAt(page.offset)[Tag::MetaMorphPlanes].count;
    if (count <= 1)
        return {};
    std::optional<Series> series = search.stack(0, count);
    if (!series) {
        search.problems.emplace_back(
            ErrorKind::Unsupported,
            fmt::format("it is a MetaMorph stack of {} planes, of which only the first is "
                        "read, as they are compressed or scattered",
                        formatCount(count)));
        return {};
    }
    series->dimensions = dimensionsAround(*page.format, {{'I', count}});
    series->convention = "MetaMorph";
    return {std::move(*series)};
}

} // namespace tg::tiff
