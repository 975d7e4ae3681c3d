#pragma once

#include "core/base/location.h"
#include "core/source/source.h"

namespace tg {

/// Images and their labels, which belong together by position.
struct SamplePair {
    std::string split; ///< "train", "test" and so on, or "all" if the names tell of none.
    ArrayPtr images;
    ArrayPtr labels; ///< May be null.
    /// The name of the images' file, if it holds nothing else.
    std::string file;
    /// Pictures whose values are the classes of the images' pixels. May be null.
    ArrayPtr masks;
    /// Strings beside the labels that may name their classes, such as `target_names`. May be null.
    ArrayPtr classNames;
};

/// Whether its samples are pictures, encoded or as pixels.
bool holdsImages(const Array& array);

/// The name of the file that holds nothing but this array, or else the array's own.
std::string fileOf(const Array& array);

/// Whether an array has a form that labels come in, whatever its length.
bool mayBeLabels(const Array& array);

/// The pairs that the usual names give, such as `train/images` and `train/labels`, or `x_test` and
/// `y_test`. Failing that, a source's only images go with its only labels. If the source is one
/// array in a file at `location`, its partner is looked for in the same folder.
std::vector<SamplePair> findPairs(const SourcePtr& source, const Location& location, Job& job);

/// Whether its name leaves no doubt that it holds a dataset's images, as `x_train` does.
bool isNamedAsImages(const Array& array);

/// The arrays that have the form and the length to be labels of `images`.
std::vector<ArrayPtr> labelCandidates(const Source& source, const Array& images, Job& job);

/// If `source` is one file of a pair, the same with the other's array added under its file's name.
SourcePtr withPartner(const Location& location, SourcePtr source, Job& job);

/// The other file of the pair to which the file at `location` belongs, going by their names.
std::optional<std::string> partnerFile(const Location& location);

} // namespace tg
