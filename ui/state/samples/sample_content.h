#pragma once

#include "core/samples/curation/edits.h"
#include "core/samples/fingerprints.h"
#include "core/samples/predictions/model_columns.h"
#include "ui/state/samples/sample_choice.h"
#include "ui/state/samples/shown_pairs.h"

#include <QStringList>

namespace tg::ui {

/// One set of samples with all its columns and their roles. It is immutable, so a job may keep it.
struct SampleContent {
    struct Join {
        JoinChoice choice;
        QString title;
        Result<JoinReport> report;
        /// The columns of both sides that could be keys.
        std::vector<std::string> ourKeys;
        std::vector<std::string> theirKeys;
    };

    /// The array whose rows the samples are: their images, or else a table or a matrix.
    ArrayRef anchor;
    /// With the user's corrections. Its first split is that of the samples, and has the anchor for its
    /// `images`, whatever that holds. It has the source's other splits only while a finding reaches into
    /// them.
    DatasetPtr dataset;
    /// Every split of the source, as it is stored.
    std::vector<SamplePair> pairs;
    /// The first split's own columns, then those that were joined, then those named in `model`, and last
    /// `excludedColumn` and `tagsColumn`. Its labels have the user's corrections.
    SampleTable table;
    /// How many of its columns come from a source.
    size_t storedColumns = 0;
    std::vector<Join> joins;
    /// Of encoded pictures: the longer side of a typical one.
    std::optional<int64_t> pictureSide;

    std::vector<LabelChoice> labelChoices;
    QStringList labelNames;
    int labelsInUse = -1;
    /// The column that has them. Empty if there are none.
    std::string labelColumn;
    /// Why those that were chosen cannot be used.
    std::optional<Error> labelProblem;

    /// Null if there are none. They are of the first split.
    std::shared_ptr<const Predictions> predictions;
    std::shared_ptr<const ModelColumns> model;
    /// The column from which those were read, and why they could not be.
    std::string predictionColumn;
    std::optional<Error> predictionProblem;
    /// The columns that give each sample a vector, the likeliest embedding first.
    std::vector<std::string> embeddings;

    /// Of the whole source. Never null.
    EditsPtr edits = std::make_shared<const Edits>();
    /// The stored classes of each split of the source. Null until a correction has needed them.
    std::shared_ptr<const std::vector<Dataset>> sourceClasses;
    /// Not so under a shape that makes other samples of the array's values.
    bool isEditable = true;
    std::string excludedColumn;
    std::string tagsColumn;

    const Split& own() const { return dataset->splits.front(); }
    /// Null if it has none.
    const SampleEdit* editOf(const SampleRef& sample) const;
    /// The column that the user chose, or else the likeliest. Null if there is none.
    const SampleTable::Column* embeddingFor(const MapChoice& choice) const;
    /// The columns to show and offer, which are all but those of edits that nobody has made.
    std::vector<SampleTable::Column> listedColumns() const;
};

using SampleContentPtr = std::shared_ptr<const SampleContent>;

/// What a worker needs to read a SampleContent, as yet without predictions and edits.
struct ContentRequest {
    struct OtherSource {
        Location location;
        QString title;
        Result<SourcePtr> source;
    };

    PairRequest pairs;
    std::optional<LabelChoice> labels;
    std::vector<JoinChoice> joins;
    /// Those that are joined are among them. The arrays of all are offered as labels.
    std::vector<OtherSource> others;
    bool needsAllSplits = false;
    /// The anchor is to be seen as images, though it may not look it.
    bool wantsImages = false;
    /// That of an earlier reading, if the pictures are the same.
    std::optional<int64_t> pictureSide;

    /// If the anchor only describes images that lie beside it, the answer has nothing but those, as its
    /// anchor.
    SampleContent read(Job& job) const;
};

/// `stored` is as `ContentRequest::read` gave it. `earlier` is an answer for the same, or null; it spares
/// reading the predictions again.
SampleContent withEditsAndPredictions(const SampleContent& stored, const EditsPtr& edits,
                                      const std::optional<std::string>& predictions,
                                      const SampleContent* earlier, Job& job);

/// Whether it holds images beyond doubt, as a matrix whose width happens to be a square does not.
bool plainlyHoldsImages(const Array& array);

} // namespace tg::ui
