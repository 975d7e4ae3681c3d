#include "core/formats/tiff/series.h"
#include "core/work/job.h"

#include <QXmlStreamReader>

#include <cmath>

// OME-TIFF describes its images in XML, in the first page's description.
namespace tg::tiff {
namespace {

/// A TiffData element: consecutive planes of an image, and the pages that hold them.
struct OmePlanes {
    QXmlStreamAttributes fields;
    QString uuid;
    QString fileName;
};

struct OmeImage {
    QString name;
    QXmlStreamAttributes pixels;
    std::vector<std::string> channelNames;
    std::vector<OmePlanes> planes;
    std::vector<QString> annotations;
};

/// A further axis that is folded into Z, T or C.
struct OmeModulo {
    char along;
    Dimension inner;
};

struct OmeDocument {
    QString uuid;
    bool isBinaryOnly = false;
    std::vector<OmeImage> images;
    /// By the ID of their annotation.
    std::map<QString, std::vector<OmeModulo>> modulos;
};

OmeModulo readModulo(QXmlStreamReader& xml) {
    const std::map<QString, char> codes{
        {"angle", 'A'}, {"phase", 'P'}, {"tile", 'R'}, {"lifetime", 'H'}, {"lambda", 'E'}};
    const QXmlStreamAttributes fields = xml.attributes();
    const auto code = codes.find(fields.value("Type").toString());
    OmeModulo modulo{xml.name().back().toLatin1(), {code != codes.end() ? code->second : 'Q', 0}};
    Dimension& inner = modulo.inner;
    while (xml.readNextStartElement())
        inner.labels.push_back(xml.readElementText(QXmlStreamReader::SkipChildElements).toStdString());
    inner.length = std::ssize(inner.labels);
    if (fields.hasAttribute("Start")) {
        inner.origin = fields.value("Start").toDouble();
        inner.step = fields.hasAttribute("Step") ? fields.value("Step").toDouble() : 1;
        inner.unit = fields.value("Unit").toString().toStdString();
        const double steps =
            inner.step == 0 ? -1 : (fields.value("End").toDouble() - inner.origin) / inner.step;
        inner.length = steps >= 0 && steps < 1e9 ? std::llround(steps) + 1 : 0;
    }
    return modulo;
}

void readPixels(QXmlStreamReader& xml, OmeImage& image) {
    image.pixels = xml.attributes();
    while (xml.readNextStartElement()) {
        if (xml.name() == u"Channel")
            image.channelNames.push_back(xml.attributes().value("Name").toString().toStdString());
        if (xml.name() != u"TiffData") {
            xml.skipCurrentElement();
            continue;
        }
        OmePlanes& planes = image.planes.emplace_back(OmePlanes{xml.attributes()});
        while (xml.readNextStartElement()) {
            planes.fileName = xml.attributes().value("FileName").toString();
            planes.uuid = xml.readElementText(QXmlStreamReader::SkipChildElements).trimmed();
        }
    }
}

OmeImage readImage(QXmlStreamReader& xml) {
    OmeImage image{xml.attributes().value("Name").toString()};
    while (xml.readNextStartElement()) {
        if (xml.name() == u"AnnotationRef")
            image.annotations.push_back(xml.attributes().value("ID").toString());
        if (xml.name() == u"Pixels")
            readPixels(xml, image);
        else
            xml.skipCurrentElement();
    }
    return image;
}

OmeDocument parseOme(const std::string& text, Job& job) {
    QXmlStreamReader xml(QString::fromStdString(text));
    OmeDocument document;
    QString annotation;
    while (!xml.atEnd()) {
        job.checkCancelled();
        // Its entities could make far more text than the file has.
        if (xml.readNext() == QXmlStreamReader::DTD)
            xml.raiseError("It has a DTD.");
        if (!xml.isStartElement())
            continue;
        if (xml.name() == u"OME")
            document.uuid = xml.attributes().value("UUID").toString();
        else if (xml.name() == u"BinaryOnly")
            document.isBinaryOnly = true;
        else if (xml.name() == u"Image")
            document.images.push_back(readImage(xml));
        else if (xml.name() == u"XMLAnnotation")
            annotation = xml.attributes().value("ID").toString();
        else if (xml.name().startsWith(u"ModuloAlong") && document.modulos[annotation].size() < 3)
            document.modulos[annotation].push_back(readModulo(xml));
    }
    if (xml.hasError())
        fail(ErrorKind::Damaged, "the OME-XML is invalid in line {} ({})", xml.lineNumber(),
             printable(xml.errorString().toStdString()));
    return document;
}

int64_t omeCount(const QXmlStreamAttributes& fields, const QString& name, int64_t ifAbsent) {
    bool isNumber = true;
    const int64_t count = fields.hasAttribute(name) ? fields.value(name).toLongLong(&isNumber) : ifAbsent;
    if (!isNumber || count < 0 || count > INT32_MAX)
        fail(ErrorKind::Damaged, "the OME-XML has no valid {}", name.toStdString());
    return count;
}

void addOmeSpacing(Dimension& dimension, const OmeImage& image) {
    if (dimension.code == 'C' && std::ssize(image.channelNames) == dimension.length &&
        std::ranges::count(image.channelNames, "") == 0)
        dimension.labels = image.channelNames;
    const bool isTime = dimension.code == 'T';
    const QString name =
        isTime ? QString("TimeIncrement") : "PhysicalSize" + QString(QLatin1Char(dimension.code));
    if (!image.pixels.hasAttribute(name))
        return;
    dimension.step = image.pixels.value(name).toDouble();
    dimension.unit = image.pixels.value(name + "Unit").toString().toStdString();
    if (dimension.unit.empty())
        dimension.unit = isTime ? "s" : "µm";
}

void unfold(std::vector<Dimension>& dimensions, const OmeModulo& modulo) {
    const auto outer = std::ranges::find(dimensions, modulo.along, &Dimension::code);
    if (outer == dimensions.end() || modulo.inner.length == 0 || outer->length % modulo.inner.length != 0)
        return;
    *outer = {outer->code, outer->length / modulo.inner.length};
    dimensions.insert(outer + 1, modulo.inner);
}

class OmeAssembler {
public:
    OmeAssembler(const OmeDocument& document, SeriesSearch& search) : m_document(document), m_search(search) {
        std::set<QString> uuids;
        for (const OmeImage& image : document.images)
            std::ranges::transform(image.planes, std::inserter(uuids, uuids.end()), &OmePlanes::uuid);
        // Without a UUID of its own, a file that has been renamed knows itself only as the one that is named.
        m_ownUuid = document.uuid.isEmpty() && uuids.size() == 1 ? *uuids.begin() : document.uuid;
    }

    /// Nothing, and a report, unless this file holds all of the image.
    std::optional<Series> seriesOf(const OmeImage& image) {
        const auto foreign =
            std::ranges::find_if_not(image.planes, [&](const auto& one) { return isHere(one); });
        if (foreign != image.planes.end() && m_search.elsewhere.empty())
            m_search.elsewhere = fmt::format("its OME-XML describes planes in other files, such as {}, which "
                                             "are not joined to this file's",
                                             inQuotes(foreign->fileName.toStdString()));
        if (foreign != image.planes.end() || image.planes.empty())
            return std::nullopt;

        const std::vector<const Page*>& chain = m_search.pages.chain;
        const PageFormat& format =
            *chain[std::min<size_t>(omeCount(image.planes[0].fields, "IFD", 0), chain.size() - 1)]->format;
        std::vector<Dimension> leading = leadingDimensions(image, format);
        Series series{.dimensions = leading, .convention = "OME"};
        const int64_t count = elementCount(series.shape());
        if (count <= std::ssize(chain))
            series.pages = pagesOf(image, leading, count);
        if (series.pages.empty() || std::ranges::count(series.pages, nullptr) > 0) {
            m_search.problems.emplace_back(ErrorKind::Damaged,
                                           fmt::format("the file lacks some of the {} of its OME image {}",
                                                       formatCount(count, "plane"),
                                                       inQuotes(image.name.toStdString())));
            m_search.notes.emplace_back("an OME image lacks planes, so its pages are a plain stack");
            return std::nullopt;
        }
        if (std::ranges::count(series.pages, &format, &Page::format) != count ||
            format.shape[Rows] != omeCount(image.pixels, "SizeY", -1) ||
            format.shape[Columns] != omeCount(image.pixels, "SizeX", -1))
            fail(ErrorKind::Damaged, "the pages of the OME image {} differ from it, or from each other",
                 inQuotes(image.name.toStdString()));
        for (Dimension& dimension : leading)
            addOmeSpacing(dimension, image);
        for (const QString& annotation : image.annotations) {
            if (const auto found = m_document.modulos.find(annotation); found != m_document.modulos.end()) {
                for (const OmeModulo& modulo : found->second)
                    unfold(leading, modulo);
                break;
            }
        }
        series.dimensions = dimensionsAround(format, leading);
        for (Dimension& dimension : series.dimensions) {
            if (dimension.code == 'X' || dimension.code == 'Y')
                addOmeSpacing(dimension, image);
        }
        if (!image.name.isEmpty())
            series.attributes.emplace_back("name", image.name.toStdString());
        return series;
    }

private:
    bool isHere(const OmePlanes& planes) const {
        return planes.uuid.isEmpty() || planes.uuid == m_ownUuid ||
               (!planes.fileName.isEmpty() && planes.fileName.toStdString() == m_search.fileName);
    }

    static std::vector<Dimension> leadingDimensions(const OmeImage& image, const PageFormat& format) {
        // It names the fastest axis first.
        const std::string order = image.pixels.value("DimensionOrder").toString().toStdString();
        if (!order.starts_with("XY") || !std::ranges::is_permutation(order, std::string_view("XYZCT")))
            fail(ErrorKind::Damaged, "the OME-XML has no valid DimensionOrder");
        std::vector<Dimension> leading;
        for (const char code : {order[4], order[3], order[2]}) {
            const int64_t size = omeCount(image.pixels, "Size" + QString(QLatin1Char(code)), -1);
            // The samples of a pixel count as channels.
            const int64_t samples = code == 'C' ? format.shape[Planes] * format.shape[Samples] : 1;
            leading.push_back({code, size % samples == 0 ? size / samples : size});
        }
        return leading;
    }

    /// Null for each plane that has no page.
    std::vector<const Page*> pagesOf(const OmeImage& image, const std::vector<Dimension>& leading,
                                     int64_t count) {
        const std::vector<const Page*>& chain = m_search.pages.chain;
        spend(count);
        std::vector<const Page*> pages(count);
        for (const OmePlanes& planes : image.planes) {
            int64_t plane = 0;
            bool isInside = true;
            for (const Dimension& dimension : leading) {
                const int64_t first =
                    omeCount(planes.fields, "First" + QString(QLatin1Char(dimension.code)), 0);
                isInside = isInside && first < dimension.length;
                plane = isInside ? plane * dimension.length + first : count;
            }
            const int64_t page = omeCount(planes.fields, "IFD", 0);
            const int64_t stated =
                omeCount(planes.fields, "PlaneCount",
                         omeCount(planes.fields, "NumPlanes", planes.fields.hasAttribute("IFD") ? 1 : 0));
            const int64_t taken =
                std::min({stated == 0 ? count : stated, count - plane, std::ssize(chain) - page});
            if (taken > 0) {
                spend(taken);
                std::copy_n(chain.begin() + page, taken, pages.begin() + plane);
            }
        }
        return pages;
    }

    /// A short description can name every page again and again.
    void spend(int64_t planes) {
        if ((m_planes += planes) > 16 * std::ssize(m_search.pages.chain) + 1024)
            fail(ErrorKind::Damaged, "the OME-XML names far more planes than the file has pages");
    }

    const OmeDocument& m_document;
    SeriesSearch& m_search;
    QString m_ownUuid;
    int64_t m_planes = 0;
};

} // namespace

std::vector<Series> omeSeries(SeriesSearch& search) {
    const std::string text = search.description(*search.pages.chain[0],
                                                [](std::string_view any) { return any.ends_with("OME>"); });
    if (text.empty())
        return {};
    const OmeDocument document = parseOme(text, search.reader.job());
    if (document.isBinaryOnly)
        search.elsewhere =
            "it is a part of an OME dataset whose description and other planes lie in other files";
    OmeAssembler assembler(document, search);
    std::vector<Series> all;
    for (const OmeImage& image : document.images) {
        if (std::optional<Series> series = assembler.seriesOf(image))
            all.push_back(std::move(*series));
    }
    return all;
}

} // namespace tg::tiff
