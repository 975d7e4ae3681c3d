#pragma once

#include "core/datasets/catalogue.h"
#include "core/samples/labels.h"
#include "core/samples/pairing.h"
#include "core/samples/sample_image.h"

namespace tg {

struct SampleClass {
    std::string label; ///< As it is stored: a number, or a string from a file.
    std::string name;  ///< The file's own, or the catalogue's, or else the label.
    /// The label as a number. A string's is its place in sorted order.
    int64_t target = 0;
    bool isNumber = true;
    /// It gathers the samples that have no label, and comes last.
    bool isMissing = false;

    /// "7 Sneaker", or just "7". Safe to show.
    std::string caption() const;
};

/// The class of a label that comes `place`th in sorted order.
SampleClass classOf(const Label& label, int64_t place);

struct Split : SamplePair {
    /// For each sample, its place in the dataset's classes. Empty without labels.
    std::vector<int32_t> classOf;
    std::vector<int64_t> classCounts;
    /// The catalogue's entry, if the content is known.
    const CatalogueEntry* known = nullptr;

    int64_t count() const { return images->shape[0]; }
    /// The layout that shows a sample the right way up, if samples are pictures.
    std::optional<ImageLayout> uprightLayout() const;
};

/// Splits with their labels in memory. The images stay where they are.
struct Dataset {
    std::vector<Split> splits;
    /// Those that occur in any split, in rising order.
    std::vector<SampleClass> classes;
};

using DatasetPtr = std::shared_ptr<const Dataset>;

/// Throws if the images and labels of a pair differ in number, or cannot be read.
Dataset loadDataset(const std::vector<SamplePair>& pairs, Job& job);

/// The same for samples of any kind, such as the rows of a table, which then stands in for the images.
Dataset loadClasses(const std::vector<SamplePair>& pairs, Job& job);

/// The mean sample of each class, as float64, in one pass that also verifies the images. A class
/// without samples has NaN. Throws OverLimit if the means would crowd the memory budget.
Block classMeans(const Split& split, Job& job);

} // namespace tg
