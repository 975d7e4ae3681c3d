#include "core/samples/pairing.h"

#include "core/formats/open_source.h"
#include "core/samples/sample_image.h"
#include "core/source/listed_source.h"
#include "core/work/job.h"

#include <QDir>
#include <QRegularExpression>

namespace tg {
namespace {

/// A dataset has few arrays, and a source of records may have millions.
constexpr size_t mostArrays = 10'000;

enum class Role { None, Images, Labels };

/// What a name says: two names pair up if their roles differ and the rest is the same.
struct Meaning {
    Role role = Role::None;
    QString rest;
    bool mayBeClassNames = false;

    bool pairsWith(const Meaning& other) const {
        return role != Role::None && other.role != Role::None && role != other.role && rest == other.rest;
    }
    std::string split() const { return rest.isEmpty() ? "all" : rest.toStdString(); }
};

Meaning meaningOf(const std::string& name) {
    static const QRegularExpression packaging(
        QStringLiteral(R"(([-_. ](idx\d?|ubyte|int|gz|xz|bz2|zst|np[yz]))+$)"));
    static const QRegularExpression camelHump(QStringLiteral("([a-z])([A-Z])"));
    static const QRegularExpression gluedLetter(QStringLiteral("(?<![a-z])([xy])(train|test|val)"));
    static const QRegularExpression word(
        QStringLiteral("(?<![a-z0-9])(?:(x|images?|imgs?|data|inputs?|features|"
                       "pixels)|(y|labels?|lbls?|targets?|classes))(?![a-z0-9])"));
    static const QRegularExpression looseJoints(QStringLiteral("^[-_./ ]+|[-_./ ]+$|(?<=[-_./ ])[-_./ ]+"));
    QString text = QString::fromStdString(name).replace(camelHump, u"\\1_\\2"_qs).toLower();
    text.remove(packaging).replace(gluedLetter, u"\\1_\\2"_qs).replace(u"t10k"_qs, u"test"_qs);
    // The last such word decides, so that "data/train_labels" holds labels.
    QRegularExpressionMatch last;
    if (text.lastIndexOf(word, &last) < 0)
        return {};
    text.remove(last.capturedStart(), last.capturedLength()).remove(looseJoints);
    return {last.hasCaptured(1) ? Role::Images : Role::Labels, text.replace(u'_', u'-').replace(u'.', u'-'),
            last.captured() == u"classes"};
}

std::string fileNameOf(const std::string& path) {
    return QFileInfo(QString::fromStdString(path)).fileName().toStdString();
}

/// The name of the file, inside a folder or zip, that holds nothing but this array.
std::optional<std::string> ownFileOf(const Array& array) {
    return array.origin.isAloneInFile ? std::optional(array.origin.files.back()) : std::nullopt;
}

/// The name of a paired file says more than that of its only array.
std::string tellingName(const Array& array) {
    return array.origin.pairedFile.empty() ? array.name : array.origin.pairedFile;
}

SamplePair pairOf(const ArrayPtr& images, const ArrayPtr& labels, const std::string& name) {
    return {meaningOf(name).split(), images, labels, fileNameOf(ownFileOf(*images).value_or(name))};
}

std::vector<ArrayPtr> firstArrays(const Source& source, size_t most, Job& job) {
    std::vector<ArrayPtr> arrays;
    source.forEachArray(job, [&](const ArrayPtr& array) {
        arrays.push_back(array);
        return arrays.size() < most;
    });
    return arrays;
}

bool mayLabel(const Array& labels, const Array& images) {
    return mayBeLabels(labels) && labels.shape[0] == images.shape[0];
}

/// The first with a label for each image, since another may hold the names of the classes. If none
/// has, the very first, so that its error is given.
ArrayPtr labelsAmong(const std::vector<ArrayPtr>& named, const Array& images) {
    const auto fitting = std::ranges::find_if(
        named, [&](const ArrayPtr& labels) { return !images.shape.empty() && mayLabel(*labels, images); });
    return fitting != named.end() ? *fitting : named.front();
}

std::vector<SamplePair> pairsByName(const std::vector<ArrayPtr>& arrays) {
    std::map<QString, std::vector<ArrayPtr>> labels;
    for (const ArrayPtr& array : arrays) {
        if (const Meaning meaning = meaningOf(tellingName(*array)); meaning.role == Role::Labels)
            labels[meaning.rest].push_back(array);
    }
    std::vector<SamplePair> pairs;
    for (const ArrayPtr& array : arrays) {
        const Meaning meaning = meaningOf(tellingName(*array));
        const ArrayPtr partner =
            labels.contains(meaning.rest) ? labelsAmong(labels[meaning.rest], *array) : nullptr;
        // What cannot be read is paired too, so that its error is given and the split is not lost.
        if (meaning.role != Role::Images || !(array->problem() || array->pictures() ||
                                              imageLayoutOf(*array) || (partner && array->shape.size() > 1)))
            continue;
        if (array->pictures() && array->pictures()->areMasks)
            continue;
        SamplePair pair = pairOf(array, partner, tellingName(*array));
        if (std::ranges::count(pairs, pair.split, &SamplePair::split) > 0)
            pair.split = array->name;
        pairs.push_back(std::move(pair));
    }
    return pairs;
}

/// The groups that lead to an array, with the last slash.
std::string_view groupOf(std::string_view name) {
    return name.substr(0, name.rfind('/') + 1);
}

QString lastPartOf(const Array& array) {
    return QString::fromStdString(array.name.substr(groupOf(array.name).size())).toLower();
}

bool isMasks(const Array& array) {
    static const QRegularExpression usual(
        QStringLiteral(R"((^|[_.])(masks?|annotations?|seg|segmentation|labels?)([_.]|$))"));
    return array.pictures() && (array.pictures()->areMasks || lastPartOf(array).contains(usual));
}

/// How surely a column beside pictures holds their classes. 0 means that it does not.
int labelRank(const Array& array) {
    static const QRegularExpression surest(QStringLiteral("^(labels?|cls|fine_labels?)$"));
    static const QRegularExpression likely(
        QStringLiteral("(^|[_.])(labels?|class|target|category|y)(_?(id|idx|index|name))?$"));
    const DTypeKind kind = dtypeKind(array.dtype);
    if (kind > DTypeKind::Unsigned && kind != DTypeKind::String)
        return 0;
    const QString name = lastPartOf(array);
    return name.contains(surest) ? 3 : array.categories ? 2 : name.contains(likely) ? 1 : 0;
}

/// Encoded pictures are images whatever their name, and go with the columns of their table.
void pairPictures(const std::vector<ArrayPtr>& arrays, std::vector<SamplePair>& pairs) {
    std::vector<ArrayPtr> pictures;
    std::ranges::copy_if(arrays, std::back_inserter(pictures), &Array::pictures);
    for (const ArrayPtr& images : pictures) {
        const std::string_view group = groupOf(images->name);
        const auto isBeside = [&](const ArrayPtr& other) {
            return other != images && groupOf(other->name) == group && other->shape == images->shape;
        };
        const auto isMaskedBy = [&](const ArrayPtr& other) { return isBeside(other) && !isMasks(*other); };
        if (isMasks(*images) && std::ranges::any_of(pictures, isMaskedBy)) {
            std::erase_if(pairs, [&](const SamplePair& pair) { return pair.images == images; });
            continue;
        }
        auto pair = std::ranges::find(pairs, images, &SamplePair::images);
        const bool isOfRecords = !images->axes.empty() && images->axes[0].isOfRecords;
        if (pair == pairs.end())
            pair = pairs.insert(pairs.end(), {.images = images});
        // A split has the name of its folder or table, as it is written.
        if (pair->split.empty() || !group.empty()) {
            pair->split.clear();
            const std::string name(group.empty() || isOfRecords ? "all" : group.substr(0, group.size() - 1));
            pair->split = std::ranges::count(pairs, name, &SamplePair::split) > 0 ? images->name : name;
        }
        int bestRank = pair->labels && mayLabel(*pair->labels, *images) ? INT_MAX : 0;
        pair->labels = bestRank > 0 || (pair->labels && !pair->labels->items()) ? pair->labels : nullptr;
        for (const ArrayPtr& other : arrays) {
            if (!pair->masks && isBeside(other) && isMasks(*other))
                pair->masks = other;
            // The features of records lie at any depth, as "image/encoded" and "image/class/label" do.
            const bool isNear = isOfRecords || groupOf(other->name) == group;
            if (isNear && mayLabel(*other, *images) && labelRank(*other) > bestRank) {
                bestRank = labelRank(*other);
                pair->labels = other;
            }
        }
    }
}

/// The nearest, in the labels' group or one around it.
ArrayPtr classNamesFor(const Array& labels, const std::vector<ArrayPtr>& arrays) {
    static const QRegularExpression usual(
        QStringLiteral("^((target|class|label|category)s?_?names|(list_)?classes|categories)$"));
    ArrayPtr nearest;
    for (const ArrayPtr& array : arrays) {
        if (array->dtype == DType::String && array->shape.size() == 1 && array->isRegular() &&
            !array->problem() && labels.name.starts_with(groupOf(array->name)) &&
            lastPartOf(*array).contains(usual) &&
            (!nearest || groupOf(array->name).size() > groupOf(nearest->name).size()))
            nearest = array;
    }
    return nearest;
}

std::vector<SamplePair> pairsAmong(std::vector<ArrayPtr> arrays, const Location& location) {
    if (arrays.size() == 1 && arrays[0]->shape.size() > 1)
        return {pairOf(arrays[0], nullptr, fileNameOf(location.text()))};
    std::vector<SamplePair> pairs = pairsByName(arrays);
    if (std::ranges::any_of(arrays, &Array::pictures)) {
        pairPictures(arrays, pairs);
        return pairs;
    }
    const auto isLabelled = [](const SamplePair& pair) { return pair.labels != nullptr; };
    const auto isImages = [](const ArrayPtr& array) { return imageLayoutOf(*array).has_value(); };
    if (std::ranges::any_of(pairs, isLabelled) || std::ranges::count_if(arrays, isImages) != 1)
        return pairs;
    const ArrayPtr images = *std::ranges::find_if(arrays, isImages);
    std::erase_if(arrays, [&](const ArrayPtr& array) {
        return array == images || !mayLabel(*array, *images) || dtypeKind(array->dtype) == DTypeKind::Float;
    });
    return {pairOf(images, arrays.size() == 1 ? arrays[0] : nullptr, images->name)};
}

} // namespace

bool holdsImages(const Array& array) {
    return array.pictures() || (array.isRegular() && imageLayoutOf(array));
}

std::string fileOf(const Array& array) {
    return fileNameOf(ownFileOf(array).value_or(tellingName(array)));
}

bool mayBeLabels(const Array& array) {
    return !array.problem() && !array.items() && !array.table() &&
           dtypeKind(array.dtype) != DTypeKind::Complex &&
           (array.shape.size() == 1 ||
            (array.shape.size() == 2 && (array.dtype != DType::String || array.shape[1] == 1)));
}

std::optional<std::string> partnerFile(const Location& location) {
    const QFileInfo own(QString::fromStdString(location.text()));
    const Meaning meaning = meaningOf(own.fileName().toStdString());
    if (meaning.role == Role::None || !own.isFile())
        return std::nullopt;
    std::optional<std::string> lastResort;
    // Sorted by name, an unpacked file comes before its packed twin.
    for (const QString& name : own.dir().entryList(QDir::Files, QDir::Name)) {
        const Meaning other = meaningOf(name.toStdString());
        if (!meaning.pairsWith(other))
            continue;
        const std::string partner = own.dir().filePath(name).toStdString();
        if (!other.mayBeClassNames)
            return partner;
        lastResort = lastResort.value_or(partner);
    }
    return lastResort;
}

bool isNamedAsImages(const Array& array) {
    static const QRegularExpression plainly(
        QStringLiteral(
            R"((images|imgs)$|(^|[/_.-])(images|imgs)[_.-]|(^|/)(x_?(train|test|val)|(train|test|val)_?x$))"),
        QRegularExpression::CaseInsensitiveOption);
    return QString::fromStdString(tellingName(array)).contains(plainly);
}

SourcePtr withPartner(const Location& location, SourcePtr source, Job& job) {
    const auto path = partnerFile(location);
    const std::vector<ArrayPtr> own = path ? firstArrays(*source, 2, job) : std::vector<ArrayPtr>();
    // The rows of one picture are no samples.
    if (own.size() != 1 || (!own[0]->axes.empty() && own[0]->axes[0].name == "y"))
        return source;
    const auto opened = attempt([&] { return *openSource(*path, job)->onlyArray(job); });
    job.checkCancelled();
    Listing listing{source->format(),
                    {*own[0], opened ? *opened : Array{.layout = Unreadable{opened.error(), "unknown"}}},
                    source->attributes(),
                    source->problems(job)};
    listing.warnings = source->warnings(job);
    listing.passedOver = source->passedOver();
    listing.arrays[0].origin.pairedFile = fileNameOf(location.text());
    listing.arrays[0].header.emplace_back("paired by file name", fileNameOf(location.text()));
    listing.arrays[1].name = fileNameOf(*path);
    listing.arrays[1].origin.source = std::make_shared<const Location>(*path);
    const bool ownsImages = meaningOf(fileNameOf(location.text())).role == Role::Images;
    const Array& labels = listing.arrays[ownsImages ? 1 : 0];
    return imageLayoutOf(listing.arrays[ownsImages ? 0 : 1]) && (labels.problem() || mayBeLabels(labels))
               ? listedSource(std::move(listing))
               : source;
}

std::vector<SamplePair> findPairs(const SourcePtr& source, const Location& location, Job& job) {
    std::vector<ArrayPtr> arrays = firstArrays(*withPartner(location, source, job), mostArrays, job);
    // Such as the images that the pixel columns of a CSV make.
    for (const ArrayPtr& array : source->derivedArrays(job)) {
        if (!array->table() && (isNamedAsImages(*array) || meaningOf(array->name).role == Role::Labels))
            arrays.push_back(array);
    }
    std::vector<SamplePair> pairs = pairsAmong(arrays, location);
    for (SamplePair& pair : pairs) {
        const ArrayPtr names = pair.labels ? classNamesFor(*pair.labels, arrays) : nullptr;
        // Beside strings, it only gives their order. One with a name for each sample is a column.
        if (names && (pair.labels->dtype != DType::String || names->shape != pair.labels->shape))
            pair.classNames = names;
    }
    return pairs;
}

std::vector<ArrayPtr> labelCandidates(const Source& source, const Array& images, Job& job) {
    std::vector<ArrayPtr> arrays = firstArrays(source, mostArrays, job);
    std::erase_if(arrays,
                  [&](const ArrayPtr& array) { return array.get() == &images || !mayLabel(*array, images); });
    return arrays;
}

} // namespace tg
