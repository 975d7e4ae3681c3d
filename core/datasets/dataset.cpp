#include "core/datasets/dataset.h"

#include "core/array/text.h"
#include "core/datasets/labels.h"
#include "core/datasets/samples.h"
#include "core/formats/mnist/mnist.h"

#include <QString>

#include <algorithm>

namespace tg {
namespace {

void requireSamples(const SamplePair& pair) {
    const Array& images = *pair.images;
    if (const Error* problem = images.problem())
        throw problem->within(images.place());
    if (images.shape.size() < 2 || sampleValues(images) == 0 || images.dtype == DType::String ||
        dtypeKind(images.dtype) == DTypeKind::Complex)
        fail(ErrorKind::Usage, "{} does not hold images: it is {} {}", images.place(), images.typeName(),
             formatShape(images.shape));
    if (const auto mismatch = pair.labels ? countMismatch(images, *pair.labels) : std::nullopt)
        throw *mismatch;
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
    // Only the sets that come in an archive have file names of their own.
    const QString file = QString::fromStdString(split.file).toLower();
    for (const CatalogueEntry& entry : catalogue()) {
        if (entry.archive && file.startsWith(QString::fromStdString(entry.name + "-")))
            return &entry;
    }
    if (!split.labels)
        return nullptr;
    std::string opening;
    for (size_t sample = 0; sample < std::min(telltaleLabels, split.classOf.size()); ++sample)
        opening += classes[split.classOf[sample]].label;
    // QMNIST has MNIST's digits in the same order.
    const bool isQmnist = hasQmnistForm(*split.labels) || file.startsWith(u"qmnist-");
    for (const CatalogueEntry& entry : catalogue()) {
        if (std::ranges::count(entry.firstLabels, opening) > 0 ||
            (isStoredAsPublished(*split.images, entry) && isStoredAsPublished(*split.labels, entry)))
            return isQmnist && entry.name == "mnist" ? &catalogueEntry("qmnist") : &entry;
    }
    return nullptr;
}

void nameClasses(Dataset& dataset) {
    const CatalogueEntry* known = dataset.splits.empty() ? nullptr : dataset.splits.front().known;
    if (!known ||
        !std::ranges::all_of(dataset.splits, [&](const Split& split) { return split.known == known; }))
        return;
    for (SampleClass& each : dataset.classes) {
        if (each.label == std::to_string(each.target) && each.target >= known->firstClass &&
            each.target - known->firstClass < std::ssize(known->classes))
            each.name = known->classes[each.target - known->firstClass];
    }
}

} // namespace

std::string SampleClass::caption() const {
    return name == label ? printable(label) : label + " " + name;
}

std::optional<ImageLayout> Split::uprightLayout() const {
    const auto layout = imageLayoutOf(*images);
    return layout && known && known->transposed ? layout->transposed() : layout;
}

Dataset loadDataset(const std::vector<SamplePair>& pairs, Job& job) {
    Dataset dataset;
    LabelNumbers numbers;
    for (const SamplePair& pair : pairs) {
        requireSamples(pair);
        dataset.splits.push_back(
            {pair, pair.labels ? readLabels(*pair.labels, numbers, job) : std::vector<int32_t>()});
    }
    std::vector<int32_t> places(numbers.size());
    for (const auto& [label, number] : numbers) {
        places[number] = static_cast<int32_t>(dataset.classes.size());
        const auto* value = std::get_if<int64_t>(&label);
        const std::string text = value ? std::to_string(*value) : std::get<std::string>(label);
        dataset.classes.push_back({text, text, value ? *value : places[number]});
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
    return dataset;
}

} // namespace tg
