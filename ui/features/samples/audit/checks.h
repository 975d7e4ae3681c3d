#pragma once

#include "core/samples/coverage.h"
#include "core/samples/findings/copies.h"
#include "ui/state/samples/sample_content.h"

// The audit's work, a stage at a time. All of it runs on a worker.
namespace tg::ui {

/// What one check found. It holds no array.
struct Check {
    enum class Kind { Broken, Blank, Identical, Leaked, Conflicts, Near, NearLeaked, Outliers, Labels };
    struct Remark {
        QString name;   ///< In place of the sample's number, if it is not empty.
        QString detail; ///< For its row.
        QString note;   ///< For its tile.
        std::string predictedLabel;
    };

    Kind kind = Kind::Blank;
    /// Each with the copy to keep first. Unless they `areCopies`, each has one sample.
    SampleGroups groups;
    /// None, or one for each of those.
    std::vector<Remark> remarks;
    /// Why it was not made, or what it left out.
    std::vector<Error> gaps;
    bool wasMade = true;
    /// Not so if the samples lack what it takes, as they may lack scores.
    bool applies = true;

    bool areCopies() const { return kind >= Kind::Identical && kind <= Kind::NearLeaked; }
};

struct AuditRequest {
    PairRequest pairs;
    bool isOfImages = false;
    /// The session's, if it has that of these samples.
    SampleContentPtr content;
    MapChoice map;
    EditsPtr edits;
};

/// What the first stage has read, on which the others build.
struct AuditBasis {
    ArrayRef anchor;
    /// The same as its source gives it, without a shape of the user's.
    ArrayPtr stored;
    bool isOfImages = false;
    /// With the user's corrections. The findings are places in it.
    DatasetPtr dataset;
    std::vector<LeftOut> unread;
    SampleGroups identical;
    /// The split whose columns are at hand, and those columns.
    size_t ownSplit = 0;
    Result<SampleContentPtr> content = SampleContentPtr();
    MapChoice map;
};

struct FirstStage {
    std::shared_ptr<const AuditBasis> basis;
    std::vector<Check> checks;
};

/// Broken, blank and identical samples. Throws if no split can be read.
FirstStage checkExactly(const AuditRequest& request, Job& job);

std::vector<Check> checkLabels(const AuditBasis& basis, Job& job);
std::vector<Check> checkNearDuplicates(const AuditBasis& basis, Job& job);
std::vector<Check> checkOutliers(const AuditBasis& basis, Job& job);

/// Of a set without images: the groups of rows that are equal in every column of their own source.
SampleGroups identicalRowsOf(const SampleContent& content, Job& job);

} // namespace tg::ui
