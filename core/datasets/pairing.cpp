#include "core/datasets/pairing.h"

#include "core/datasets/sample_image.h"
#include "core/formats/lone_array.h"
#include "core/formats/mnist/mnist.h"
#include "core/formats/open_source.h"

#include <QDir>
#include <QRegularExpression>

namespace tg {
namespace {

enum class Role { None, Images, Labels };

/// What a name says: two names pair up if their roles differ and the rest is the same.
struct Meaning {
    Role role = Role::None;
    QString rest;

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
    static const QRegularExpression word(QStringLiteral("(?<![a-z0-9])(?:(x|images?|imgs?|data|inputs?|features|"
                                                        "pixels)|(y|labels?|lbls?|targets?|classes))(?![a-z0-9])"));
    static const QRegularExpression looseJoints(QStringLiteral("^[-_./ ]+|[-_./ ]+$|(?<=[-_./ ])[-_./ ]+"));
    QString text = QString::fromStdString(name).replace(camelHump, u"\\1_\\2"_qs).toLower();
    text.remove(packaging).replace(gluedLetter, u"\\1_\\2"_qs).replace(u"t10k"_qs, u"test"_qs);
    // The last such word decides, so that "data/train_labels" holds labels.
    QRegularExpressionMatch last;
    if (text.lastIndexOf(word, &last) < 0)
        return {};
    text.remove(last.capturedStart(), last.capturedLength()).remove(looseJoints);
    return {last.hasCaptured(1) ? Role::Images : Role::Labels, text.replace(u'_', u'-').replace(u'.', u'-')};
}

std::string fileNameOf(const std::string& path) {
    return QFileInfo(QString::fromStdString(path)).fileName().toStdString();
}

std::string fileOf(const Array& array) {
    const auto field = std::ranges::find(array.header, fileField, &Fields::value_type::first);
    return fileNameOf(field != array.header.end() ? field->second : array.name);
}

std::vector<SamplePair> pairsByName(const std::vector<ArrayPtr>& arrays) {
    std::map<QString, ArrayPtr> labels;
    std::vector<std::pair<Meaning, ArrayPtr>> images;
    for (const ArrayPtr& array : arrays) {
        const Meaning meaning = meaningOf(array->name);
        // What cannot be read is paired too, so that its error is given and the split is not lost.
        if (meaning.role == Role::Labels)
            labels.try_emplace(meaning.rest, array);
        else if (meaning.role == Role::Images && (array->shape.size() > 1 || array->problem()))
            images.emplace_back(meaning, array);
    }
    std::vector<SamplePair> pairs;
    for (const auto& [meaning, array] : images) {
        const auto partner = labels.find(meaning.rest);
        const bool isTaken = std::ranges::count(pairs, meaning.split(), &SamplePair::split) > 0;
        if (partner != labels.end() || imageLayoutOf(*array) || array->problem())
            pairs.push_back({isTaken ? array->name : meaning.split(), array,
                             partner != labels.end() ? partner->second : nullptr, fileOf(*array)});
    }
    return pairs;
}

ArrayPtr namedAfter(const std::string& path, Array array) {
    array.name = fileNameOf(path);
    return std::make_shared<const Array>(std::move(array));
}

SamplePair pairWithPartner(const ArrayPtr& own, const std::string& location, Job& job) {
    const Meaning meaning = meaningOf(fileNameOf(location));
    const auto partner = partnerFile(location);
    if (!partner)
        return {meaning.split(), own, nullptr, fileNameOf(location)};
    const ArrayPtr other = namedAfter(*partner, *openSource(*partner, job)->onlyArray(job));
    if (meaning.role == Role::Images)
        return {meaning.split(), own, other, fileNameOf(location)};
    return {meaning.split(), other, own, other->name};
}

} // namespace

bool mayBeLabels(const Array& array) {
    return !array.problem() && dtypeKind(array.dtype) != DTypeKind::Complex &&
           (array.shape.size() == 1 ||
            (array.shape.size() == 2 && (array.dtype != DType::String || array.shape[1] == 1)));
}

std::optional<std::string> partnerFile(const std::string& path) {
    const QFileInfo own(QString::fromStdString(path));
    const Meaning meaning = meaningOf(own.fileName().toStdString());
    if (meaning.role == Role::None || !own.isFile())
        return std::nullopt;
    // Sorted by name, an unpacked file comes before its packed twin.
    for (const QString& name : own.dir().entryList(QDir::Files, QDir::Name)) {
        if (meaning.pairsWith(meaningOf(name.toStdString())))
            return own.dir().filePath(name).toStdString();
    }
    return std::nullopt;
}

std::vector<SamplePair> findPairs(const Source& source, const std::string& location, Job& job) {
    // A dataset has few arrays, and a source of records may have millions.
    constexpr size_t mostArrays = 10'000;
    std::vector<ArrayPtr> arrays;
    source.forEachArray(job, [&](const ArrayPtr& array) {
        arrays.push_back(array);
        return arrays.size() < mostArrays;
    });
    if (arrays.size() == 1 && (arrays[0]->name == unnamedArray || partnerFile(location))) {
        const SamplePair pair = pairWithPartner(arrays[0], location, job);
        return pair.images->shape.size() > 1 ? std::vector{pair} : std::vector<SamplePair>{};
    }
    std::vector<SamplePair> pairs = pairsByName(arrays);
    const auto isLabelled = [](const SamplePair& pair) { return pair.labels != nullptr; };
    const auto isImages = [](const ArrayPtr& array) { return imageLayoutOf(*array).has_value(); };
    if (std::ranges::any_of(pairs, isLabelled) || std::ranges::count_if(arrays, isImages) != 1)
        return pairs;
    const ArrayPtr images = *std::ranges::find_if(arrays, isImages);
    std::erase_if(arrays, [&](const ArrayPtr& array) {
        return array == images || !mayBeLabels(*array) || array->shape[0] != images->shape[0] ||
               dtypeKind(array->dtype) == DTypeKind::Float;
    });
    return {{meaningOf(images->name).split(), images, arrays.size() == 1 ? arrays[0] : nullptr, fileOf(*images)}};
}

} // namespace tg
