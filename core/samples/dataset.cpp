#include "core/samples/dataset.h"

#include "core/engine/slicer.h"
#include "core/formats/mnist/mnist.h"
#include "core/samples/class_names.h"
#include "core/samples/labels.h"
#include "core/samples/samples.h"
#include "core/text/text.h"

#include <QString>

#include <algorithm>

namespace tg {
namespace {

/// Features that are missing from different records may still have the same number of rows.
void requireSameRecords(const Array& images, const Array& labels, Job& job) {
    const auto isOfRecords = [](const Array& array) {
        return !array.axes.empty() && array.axes[0].isOfRecords;
    };
    if (!isOfRecords(images) || !isOfRecords(labels))
        return;
    const Box rows{Range::all(images.shape[0])};
    const Block ofImages = readBox(*images.axes[0].coordinates, rows, job);
    const Block ofLabels = readBox(*labels.axes[0].coordinates, rows, job);
    const auto numbers = ofImages.values<int64_t>();
    if (const auto [image, label] = std::ranges::mismatch(numbers, ofLabels.values<int64_t>());
        image != numbers.end())
        fail(ErrorKind::Usage, "row {} of {} is from record {}, but that of {} is from record {}",
             image - numbers.begin(), inQuotes(images.name), *image, inQuotes(labels.name), *label);
}

void requireSamples(const SamplePair& pair, Job& job) {
    const Array& images = *pair.images;
    if (const Error* problem = images.problem())
        throw problem->within(images.place());
    if (!images.pictures() &&
        (images.shape.size() < 2 || sampleValues(images) == 0 || images.dtype == DType::String ||
         dtypeKind(images.dtype) == DTypeKind::Complex))
        fail(ErrorKind::Usage, "{} does not hold images: it is {} {}", images.place(), images.typeName(),
             formatShape(images.shape));
    if (pair.labels && mayBeLabels(*pair.labels) && !countMismatch(images, *pair.labels))
        requireSameRecords(images, *pair.labels, job);
}

/// Only the sets that come in an archive have file names of their own. A copy in another format may
/// have been turned upright or numbered anew.
bool isFileOf(const CatalogueEntry& entry, const std::string& file) {
    const QString name = QString::fromStdString(file).toLower();
    return entry.archive && name.startsWith(QString::fromStdString(entry.name + "-")) &&
           name.contains(u"idx");
}

bool isStoredAsPublished(const Array& array, const CatalogueEntry& entry) {
    return array.storage.storedBytes > 0 &&
           std::ranges::count(entry.files, *array.storage.storedBytes, &CatalogueFile::bytes) > 0;
}

const CatalogueEntry* identify(const Split& split, const std::vector<SampleClass>& classes) {
    constexpr int64_t mnistPixels = 784;
    constexpr size_t telltaleLabels = 16;
    if (sampleValues(*split.images) != mnistPixels)
        return nullptr;
    for (const CatalogueEntry& entry : catalogue()) {
        if (isFileOf(entry, split.file))
            return &entry;
    }
    if (!split.labels)
        return nullptr;
    std::string opening;
    for (size_t sample = 0; sample < std::min(telltaleLabels, split.classOf.size()); ++sample)
        opening += classes[split.classOf[sample]].label;
    // QMNIST has MNIST's digits in the same order.
    const bool isQmnist = hasQmnistForm(*split.labels) || containsIgnoringCase(split.file, "qmnist-");
    for (const CatalogueEntry& entry : catalogue()) {
        if (std::ranges::count(entry.firstLabels, opening) > 0 ||
            (isStoredAsPublished(*split.images, entry) && isStoredAsPublished(*split.labels, entry)))
            return isQmnist && entry.name == "mnist" ? &catalogueEntry("qmnist") : &entry;
    }
    return nullptr;
}

void nameClasses(Dataset& dataset) {
    const CatalogueEntry* known = dataset.splits.empty() ? nullptr : dataset.splits.front().known;
    // Images that are known by their file's name may have been given any labels.
    const auto hasItsLabels = [&](const Split& split) {
        return split.known == known &&
               (!known->archive || !split.labels || isFileOf(*known, fileOf(*split.labels)));
    };
    if (!known || !std::ranges::all_of(dataset.splits, hasItsLabels))
        return;
    for (SampleClass& each : dataset.classes) {
        if (each.isNumber && each.target >= known->firstClass &&
            each.target - known->firstClass < std::ssize(known->classes))
            each.name = known->classes[each.target - known->firstClass];
    }
}

/// The file's own names come before the catalogue's, unless its splits disagree about them.
void nameCategories(Dataset& dataset, Job& job) {
    std::optional<Categories> names;
    for (const Split& split : dataset.splits) {
        if (!split.labels)
            continue;
        const std::optional<Categories> own =
            split.labels->categories ? *split.labels->categories : listedNames(split, dataset.classes, job);
        if (own && names && *own != *names)
            return;
        names = own ? own : names;
    }
    for (SampleClass& each : dataset.classes) {
        if (names && each.isNumber && !each.isMissing && names->contains(each.target) &&
            !names->at(each.target).empty())
            each.name = printable(names->at(each.target));
    }
}

/// Beside labels that are numbers, the string "7" is the number 7.
Label besideNumbers(const Label& label) {
    const auto* text = std::get_if<std::string>(&label);
    const int64_t number = text ? QByteArray::fromStdString(*text).toLongLong() : 0;
    return text && *text == std::to_string(number) ? Label(number) : label;
}

} // namespace

SampleClass classOf(const Label& label, int64_t place) {
    if (const auto* value = std::get_if<int64_t>(&label))
        return {std::to_string(*value), std::to_string(*value), *value};
    if (const auto* text = std::get_if<std::string>(&label))
        return {*text, *text, place, false};
    return {.label = "(no label)", .name = "(no label)", .target = -1, .isMissing = true};
}

std::string SampleClass::caption() const {
    return name == label ? printable(label) : label + " " + name;
}

std::optional<ImageLayout> Split::uprightLayout() const {
    const auto layout = images->pictures() ? std::nullopt : imageLayoutOf(*images);
    return layout && known && known->transposed ? layout->transposed() : layout;
}

Dataset loadDataset(const std::vector<SamplePair>& pairs, Job& job) {
    for (const SamplePair& pair : pairs)
        requireSamples(pair, job);
    return loadClasses(pairs, job);
}

Dataset loadClasses(const std::vector<SamplePair>& pairs, Job& job) {
    Dataset dataset;
    LabelNumbers numbers;
    for (const SamplePair& pair : pairs) {
        if (const auto mismatch = pair.labels ? countMismatch(*pair.images, *pair.labels) : std::nullopt)
            throw *mismatch;
        dataset.splits.push_back(
            {pair, pair.labels ? readLabels(*pair.labels, numbers, job) : std::vector<int32_t>()});
    }
    // Numbers sort before strings.
    const bool hasNumbers = !numbers.empty() && std::holds_alternative<int64_t>(numbers.begin()->first);
    std::multimap<Label, int32_t> byValue;
    for (const auto& [label, number] : numbers)
        byValue.emplace_hint(byValue.end(), hasNumbers ? besideNumbers(label) : label, number);
    std::vector<int32_t> places(numbers.size());
    const Label* last = nullptr;
    for (const auto& [label, number] : byValue) {
        if (!last || *last != label)
            dataset.classes.push_back(classOf(label, std::ssize(dataset.classes)));
        places[number] = static_cast<int32_t>(dataset.classes.size() - 1);
        last = &label;
    }
    for (Split& split : dataset.splits) {
        split.classCounts.resize(dataset.classes.size());
        for (int32_t& number : split.classOf) {
            number = places[number];
            ++split.classCounts[number];
        }
        split.known = identify(split, dataset.classes);
    }
    nameClasses(dataset);
    nameCategories(dataset, job);
    return dataset;
}

} // namespace tg
