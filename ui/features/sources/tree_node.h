#pragma once

#include "core/source/source.h"
#include "ui/state/badges.h"
#include "ui/support/jobs.h"

namespace tg::ui {

/// A row of the SourceTreeModel. Its jobs end with it.
struct TreeNode {
    enum class Kind { Source, Entry, Note };
    using List = std::vector<std::unique_ptr<TreeNode>>;

    Kind kind = Kind::Source;
    Location location;
    Entry entry; ///< A note has only its label, and a source only its totals.
    TreeNode* parent = nullptr;
    int row = 0;
    List children;
    int64_t total = 0;
    std::unique_ptr<LatestJob> fetching; ///< Null until its children are wanted.
    std::unique_ptr<LatestJob> fetchingBelow;
    std::unique_ptr<LatestJob> totalling;
    bool isStale = false; ///< The source changed during the fetch.
    /// Of a source: a record that has a row beside the group of records, as it lies too far down in that.
    std::optional<int64_t> pinnedRecord;

    /// What `badgeIn` last gave, and for which of the model's revisions of the badges.
    mutable std::pair<int, Badge> knownBadge{-1, {}};

    bool isGroup() const { return kind != Kind::Note && entry.isGroup(); }
    /// Its children, without a note at their end.
    int64_t fetched() const;
    /// Ends its jobs and those of all below it, so that another thread may free it.
    void endJobs();
    void renumberFrom(size_t first);
    List newChildren(Kind childKind, std::span<Entry> entries);

    /// Of the children fetched so far, the array or group called `name`, or else the group that holds it.
    const TreeNode* childToward(const std::string& name, bool wantsGroup) const;
    /// An array's own badge. A group has every mark that an array below it has.
    Badge badgeIn(const Badges::ByName& badges) const;
    bool isScannedIn(const Badges& badges) const;
};

} // namespace tg::ui
