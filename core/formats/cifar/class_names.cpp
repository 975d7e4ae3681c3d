#include "core/formats/cifar/class_names.h"

#include "core/formats/pickle/pickle.h"
#include "core/text/text.h"

#include <QStringList>

namespace tg::cifar {
namespace {

constexpr std::string_view tenClasses = "airplane automobile bird cat deer dog frog horse ship truck";
constexpr std::string_view coarseClasses =
    "aquatic_mammals fish flowers food_containers fruit_and_vegetables household_electrical_devices "
    "household_furniture insects large_carnivores large_man-made_outdoor_things large_natural_outdoor_scenes "
    "large_omnivores_and_herbivores medium_mammals non-insect_invertebrates people reptiles small_mammals "
    "trees vehicles_1 vehicles_2";
constexpr std::string_view fineClasses =
    "apple aquarium_fish baby bear beaver bed bee beetle bicycle bottle bowl boy bridge bus butterfly camel "
    "can castle caterpillar cattle chair chimpanzee clock cloud cockroach couch crab crocodile cup dinosaur "
    "dolphin elephant flatfish forest fox girl hamster house kangaroo keyboard lamp lawn_mower leopard lion "
    "lizard lobster man maple_tree motorcycle mountain mouse mushroom oak_tree orange orchid otter palm_tree "
    "pear pickup_truck pine_tree plain plate poppy porcupine possum rabbit raccoon ray road rocket rose sea "
    "seal shark shrew skunk skyscraper snail snake spider squirrel streetcar sunflower sweet_pepper table "
    "tank telephone television tiger tractor train trout tulip turtle wardrobe whale willow_tree wolf woman "
    "worm";

constexpr int64_t largestMetaFile = MiB;

std::shared_ptr<const Categories> namesBetween(std::string_view text, char separator) {
    Categories names;
    for (const QByteArray& line : QByteArray(text.data(), std::ssize(text)).split(separator)) {
        if (const QByteArray name = line.trimmed(); !name.isEmpty())
            names.emplace(std::ssize(names), name.toStdString());
    }
    return std::make_shared<const Categories>(std::move(names));
}

} // namespace

std::vector<std::string> metaFilesOf(const BatchName& batch) {
    if (batch.classes == 10)
        return {batch.isBinary ? "batches.meta.txt" : "batches.meta"};
    if (batch.isBinary)
        return {"fine_label_names.txt", "coarse_label_names.txt"};
    return {"meta"};
}

ClassNames classNamesIn(const std::string& key, const ByteSourcePtr& file, Job& job) {
    const std::string content = file->peek(0, largestMetaFile + 1, job);
    if (std::ssize(content) > largestMetaFile)
        fail(ErrorKind::OverLimit, "a file of class names is over the limit of 1 MiB");
    ClassNames found;
    if (key.ends_with(".txt")) {
        found[key.ends_with("coarse_label_names.txt") ? "coarse_labels" : "labels"] =
            namesBetween(content, '\n');
        return found;
    }
    pickle::Stream stream(memorySource(Bytes::from(content)), job);
    const pickle::Pickle pickle(stream);
    const auto textOf = [](const pickle::Value& value) {
        return (value.isEncodedBytes() ? value.argument(0) : value).text;
    };
    for (size_t i = 0; i < pickle.root().items.size(); i += 2) {
        const std::string_view member = textOf(pickle.root().at(i));
        const pickle::Value& list = pickle.root().at(i + 1);
        const std::string array = member == "coarse_label_names" ? "coarse_labels" : "labels";
        if (!member.ends_with("label_names") || !list.isSequence() || found.contains(array))
            continue;
        Categories names;
        for (const pickle::Value* name : list.items) {
            if (textOf(*name).empty())
                fail(ErrorKind::Damaged, "its {} are not all strings", inQuotes(member));
            names.emplace(std::ssize(names), textOf(*name).substr(0, 100));
        }
        found[array] = std::make_shared<const Categories>(std::move(names));
    }
    if (found.empty())
        fail(ErrorKind::Damaged, "it has no list of 'label_names'");
    return found;
}

ClassNames publishedClassNames(int classes) {
    ClassNames names;
    names["labels"] = namesBetween(classes == 10 ? tenClasses : fineClasses, ' ');
    if (classes == 100)
        names["coarse_labels"] = namesBetween(coarseClasses, ' ');
    return names;
}

} // namespace tg::cifar
