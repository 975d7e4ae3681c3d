#include "core/source/records.h"
#include "core/text/text.h"
#include "ui/features/sources/source_tree_model.h"

#include <set>

namespace tg::ui {
namespace {

constexpr int64_t pageSize = 500;
constexpr int64_t largePageSize = 5000;
constexpr int64_t mostRowsBelow = 3000;
/// The view lays out all of its rows again for each page, so more would make it pause.
constexpr int64_t mostRowsSearched = 120'000;
/// A lazy source visits every array to total one group.
constexpr int64_t mostArraysForGroupTotals = 5000;

LatestJob& slotIn(std::unique_ptr<LatestJob>& slot, JobRunner& jobs) {
    if (!slot)
        slot = std::make_unique<LatestJob>(jobs);
    return *slot;
}

using GroupPages = std::vector<std::pair<std::string, Page>>;

/// The first page of `group` and of the groups below it, each after its parent's.
GroupPages pagesBelow(const Source& source, const std::string& group, Job& job) {
    GroupPages pages{{group, {}}};
    size_t done = 0;
    for (int64_t rows = 0; done < pages.size() && rows < mostRowsBelow; ++done) {
        job.checkCancelled();
        Page page = source.children(pages[done].first, 0, pageSize, job);
        rows += std::ssize(page.entries);
        for (const Entry& entry : page.entries) {
            if (entry.isGroup())
                pages.emplace_back(entry.name, Page{});
        }
        pages[done].second = std::move(page);
    }
    pages.resize(done);
    return pages;
}

} // namespace

void SourceTreeModel::setFilter(const QString& text) {
    m_filter = text.trimmed().toStdString();
    for (const auto& node : m_root->children)
        fetch(*node, 0, pageSize);
}

void SourceTreeModel::fetchMore(const QModelIndex& parent) {
    if (canFetchMore(parent))
        fetch(nodeAt(parent), 0, pageSize);
}

void SourceTreeModel::fetchWhatIsLacking(const QModelIndex& index) {
    TreeNode& node = nodeAt(index);
    if (node.kind == TreeNode::Kind::Note) {
        if (TreeNode& group = *node.parent; group.fetched() < group.total && !group.fetching->isRunning())
            fetch(group, group.fetched(), pageSize);
    } else if (node.isGroup() && !node.entry.totals && !node.totalling) {
        const std::optional<Totals>& all = sourceNode(node.location)->entry.totals;
        if (all && all->arrays <= mostArraysForGroupTotals)
            fetchTotals(node);
    }
}

void SourceTreeModel::fetchFurther(const QModelIndex& group) {
    TreeNode& node = nodeAt(group);
    const SourcePtr source = sourceOf(node);
    // Records may be millions, so a far one is pinned instead.
    if (source && !source->traits().hasRowGroups && m_filter.empty() && node.fetched() < node.total &&
        node.total <= mostRowsSearched && !node.fetching->isRunning())
        fetch(node, node.fetched(), largePageSize);
}

void SourceTreeModel::pinRecordOf(const TreeItem& shown) {
    TreeNode* node = sourceNode(shown.location);
    const bool hasRecords = node && shown.array && shown.source && shown.source->traits().hasRowGroups;
    const auto name = hasRecords ? RecordName::parse(shown.array->name) : std::nullopt;
    if (!name || name->record == node->pinnedRecord)
        return;
    const TreeNode* records = node->childToward(std::string(recordsGroup), true);
    if (name->record < std::max(pageSize, records ? records->fetched() : 0))
        return;
    node->pinnedRecord = name->record;
    fetch(*node, 0, pageSize);
}

void SourceTreeModel::fetchBelow(const QModelIndex& group, std::function<void()> done) {
    TreeNode& top = nodeAt(group);
    const SourcePtr source = sourceOf(top);
    if (!source || !top.isGroup())
        return;
    const auto deliver = [this, &top, source, done = std::move(done)](Result<GroupPages> pages) {
        if (pages && source == sourceOf(top) && m_filter.empty()) {
            std::map<std::string, TreeNode*> groups{{top.entry.name, &top}};
            for (auto& [name, page] : *pages) {
                TreeNode* node = groups[name];
                if (!node)
                    continue;
                if (node->children.empty()) {
                    slotIn(node->fetching, m_jobs).cancel();
                    adopt(*node, 0, std::move(page));
                }
                for (const auto& child : node->children) {
                    if (child->isGroup())
                        groups[child->entry.name] = child.get();
                }
            }
        }
        done();
    };
    slotIn(top.fetchingBelow, m_jobs)
        .start(
            {}, [source, name = top.entry.name](Job& job) { return pagesBelow(*source, name, job); },
            deliver);
}

void SourceTreeModel::fetchTotals(TreeNode& node) {
    const SourcePtr source = sourceOf(node);
    LatestJob& totalling = slotIn(node.totalling, m_jobs);
    // For records it would take a second scan.
    if (!source || source->traits().hasRowGroups) {
        totalling.cancel();
        node.entry.totals.reset();
        return;
    }
    totalling.start(
        {Priority::Background},
        [source, name = node.entry.name](Job& job) { return source->totalsOf(name, job); },
        [this, &node](const Result<Totals>& totals) {
            node.entry.totals = totals ? std::optional(*totals) : std::nullopt;
            Q_EMIT dataChanged(indexOf(node), indexOf(node).siblingAtColumn(ColumnCount - 1));
        });
}

void SourceTreeModel::fetch(TreeNode& node, int64_t first, int64_t limit) {
    LatestJob& fetching = slotIn(node.fetching, m_jobs);
    const SourcePtr source = sourceOf(node);
    if (!source) {
        fetching.cancel();
        node.total = 0;
        remove(node, 0, node.children.size());
        return;
    }
    const auto work = [source, group = node.entry.name, first, limit,
                       filter = node.kind == TreeNode::Kind::Source ? m_filter : ""](Job& job) {
        if (filter.empty())
            return source->children(group, first, limit, job);
        Page matches = source->search(filter, first + limit, job);
        matches.entries.erase(matches.entries.begin(),
                              matches.entries.begin() + std::min(first, std::ssize(matches.entries)));
        return matches;
    };
    fetching.start({}, work, [this, &node, first](Result<Page> page) {
        adopt(node, first, std::move(page));
        if (std::exchange(node.isStale, false))
            refresh(node);
    });
}

void SourceTreeModel::adopt(TreeNode& node, int64_t first, Result<Page> page) {
    remove(node, node.fetched(), node.children.size() - node.fetched());
    const bool isOfGroups = page && m_filter.empty() && first == 0 && !page->entries.empty() &&
                            page->entries.back().name == recordsGroup;
    if (node.pinnedRecord && isOfGroups) {
        const std::string name = RecordName{*node.pinnedRecord}.text();
        page->entries.insert(page->entries.end() - 1, Entry{name, name, nullptr});
        ++page->total;
    }
    if (page)
        merge(node, first, page->entries);
    node.total = page ? page->total : 0;
    const int64_t more = node.total - std::ssize(node.children);
    Entry note{.label = page ? "" : page.error().message()};
    if (page && (more > 0 || node.children.empty()))
        note.label = more > 0 ? formatCount(more) + " more…" : (m_filter.empty() ? "no arrays" : "no match");
    if (!note.label.empty())
        insert(node, node.children.size(), node.newChildren(TreeNode::Kind::Note, {&note, 1}));
}

void SourceTreeModel::refresh(TreeNode& node) {
    // Starting again on every change would starve a slow fetch of a source that keeps growing.
    if (node.fetching && node.fetching->isRunning())
        node.isStale = true;
    else
        fetch(node, 0, std::max(pageSize, node.fetched()));
    for (const auto& child : node.children) {
        if (child->fetching)
            refresh(*child);
    }
}

/// Rows that are still there stay, and with them their selection and open groups.
void SourceTreeModel::merge(TreeNode& node, size_t first, std::span<Entry> entries) {
    using Key = std::tuple<std::string_view, std::string_view, bool>;
    const auto keyOf = [](const Entry& entry) { return Key(entry.name, entry.label, entry.isGroup()); };
    size_t row = first;
    const auto isNextRow = [&](const Entry& entry) {
        return row < node.children.size() && keyOf(entry) == keyOf(node.children[row]->entry);
    };
    const auto updateEqualRows = [&] {
        for (; !entries.empty() && isNextRow(entries.front()); entries = entries.subspan(1), ++row) {
            node.children[row]->entry = std::move(entries.front());
            node.children[row]->totalling.reset();
        }
    };
    updateEqualRows();

    std::set<Key> wanted;
    for (const Entry& entry : row < node.children.size() ? entries : std::span<Entry>())
        wanted.insert(keyOf(entry));
    for (size_t end = node.children.size(); end > row;) {
        size_t begin = end;
        while (begin > row && !wanted.contains(keyOf(node.children[begin - 1]->entry)))
            --begin;
        remove(node, begin, end - begin);
        end = begin > row ? begin - 1 : row;
    }
    while (!entries.empty()) {
        if (const size_t fresh = std::ranges::find_if(entries, isNextRow) - entries.begin(); fresh > 0) {
            insert(node, row, node.newChildren(TreeNode::Kind::Entry, entries.first(fresh)));
            row += fresh;
            entries = entries.subspan(fresh);
        }
        updateEqualRows();
    }
    remove(node, row, node.children.size() - row);
    if (row > first)
        Q_EMIT dataChanged(index(static_cast<int>(first), 0, indexOf(node)),
                           index(static_cast<int>(row) - 1, ColumnCount - 1, indexOf(node)));
}

} // namespace tg::ui
