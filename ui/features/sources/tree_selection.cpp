#include "ui/features/sources/tree_selection.h"

#include <QItemSelectionModel>

namespace tg::ui {

TreeSelection::TreeSelection(const SourceTreeModel& model, const QItemSelectionModel& selection,
                             JobRunner& jobs)
    : m_model(model), m_selection(selection), m_listing(jobs) {
    m_soon.setSingleShot(true);
    connect(&m_soon, &QTimer::timeout, this, &TreeSelection::listGroups);
    connect(&selection, &QItemSelectionModel::selectionChanged, this, [this] { m_soon.start(0); });
    connect(&model, &QAbstractItemModel::dataChanged, this,
            [this](const QModelIndex&, const QModelIndex&, const QList<int>& roles) {
                if (!roles.contains(SourceTreeModel::BadgesRole))
                    m_soon.start(0);
            });
}

std::vector<SourcedArray> TreeSelection::arrays() const {
    const std::vector<Pick> now = picks();
    if (now == m_listedPicks)
        return m_listed;
    std::vector<SourcedArray> arrays;
    for (const Pick& pick : now) {
        if (!pick.array)
            return {};
        arrays.push_back({pick.source, pick.array});
    }
    return arrays;
}

std::vector<TreeSelection::Pick> TreeSelection::picks() const {
    // By ranges: asking for the selected rows takes time in the square of their number.
    const QItemSelection ranges = m_selection.selection();
    QSet<const TreeNode*> partlySelected;
    for (const QItemSelectionRange& range : ranges) {
        for (const TreeNode* group = &m_model.nodeOf(range.parent()); group; group = group->parent)
            partlySelected.insert(group);
    }
    const bool isOneRow = ranges.size() == 1 && ranges.front().height() == 1;
    std::vector<Pick> picks;
    for (const QItemSelectionRange& range : ranges) {
        const TreeNode& parent = m_model.nodeOf(range.parent());
        const SourcePtr owner = m_model.shownAt(range.topLeft()).source;
        for (int row = range.top(); range.left() == 0 && row <= range.bottom(); ++row) {
            const TreeNode& node = *parent.children[row];
            if (!node.entry.isGroup()) {
                picks.push_back({node.entry.array, owner});
                continue;
            }
            const SourcePtr source = m_model.shownAt(m_model.index(row, 0, range.parent())).source;
            const TreeNode& group = node.isGroup() ? node : parent;
            const bool isSource = group.kind == TreeNode::Kind::Source;
            // A click on a source or a table is to look at it.
            if (!source || partlySelected.contains(&node) || (isOneRow && (isSource || node.entry.array)))
                continue;
            // Groups of records may hold millions of arrays.
            if (source->traits().hasRowGroups && (node.isGroup() || parent.children.front()->entry.isGroup()))
                continue;
            picks.push_back({nullptr, source, group.entry.name, node.isGroup() ? 0 : row,
                             isSource ? m_model.filter() : ""});
        }
    }
    return picks;
}

void TreeSelection::listGroups() {
    std::vector<Pick> wanted = picks();
    if (std::ranges::all_of(wanted, [](const Pick& pick) { return pick.array != nullptr; })) {
        m_listing.cancel();
        m_listedPicks.clear();
        m_listed.clear();
        return;
    }
    using Listed = std::pair<std::vector<Pick>, std::vector<SourcedArray>>;
    const auto work = [wanted = std::move(wanted)](Job& job) {
        Listed listed{wanted, {}};
        for (const Pick& pick : wanted)
            pick.addTo(listed.second, job);
        return listed;
    };
    m_listing.start({Priority::Background, tr("Listing the selection")}, work, [this](Result<Listed> listed) {
        std::tie(m_listedPicks, m_listed) = listed ? std::move(*listed) : Listed{};
    });
}

void TreeSelection::Pick::addTo(std::vector<SourcedArray>& arrays, Job& job) const {
    job.checkCancelled();
    if (array)
        return arrays.push_back({source, array});
    const Page page = filter.empty() ? source->children(group, first, INT32_MAX, job)
                                     : source->search(filter, INT32_MAX, job);
    const auto skipped = static_cast<size_t>(filter.empty() ? 0 : std::min(first, std::ssize(page.entries)));
    for (const Entry& entry : std::span(page.entries).subspan(skipped))
        Pick{entry.isGroup() ? nullptr : entry.array, source, entry.name}.addTo(arrays, job);
}

} // namespace tg::ui
