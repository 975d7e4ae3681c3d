#include "ui/features/sources/tree_node.h"

#include "core/source/name_parts.h"

namespace tg::ui {
namespace {

Badge joined(const Badge& a, const Badge& b) {
    return {a.hasNan || b.hasNan, a.hasInf || b.hasInf, a.isConstant || b.isConstant,
            a.isUnread || b.isUnread};
}

bool continuesWithSlash(std::string_view name, std::string_view group) {
    return name.starts_with(group) && name.substr(group.size()).starts_with('/');
}

} // namespace

int64_t TreeNode::fetched() const {
    return std::ssize(children) - (!children.empty() && children.back()->kind == Kind::Note ? 1 : 0);
}

void TreeNode::endJobs() {
    for (auto* slot : {&fetching, &fetchingBelow, &totalling})
        slot->reset();
    for (const auto& child : children)
        child->endJobs();
}

void TreeNode::renumberFrom(size_t first) {
    for (size_t i = first; i < children.size(); ++i)
        children[i]->row = static_cast<int>(i);
}

TreeNode::List TreeNode::newChildren(Kind childKind, std::span<Entry> entries) {
    List nodes;
    for (Entry& child : entries)
        nodes.push_back(std::make_unique<TreeNode>(TreeNode{childKind, location, std::move(child), this}));
    return nodes;
}

const TreeNode* TreeNode::childToward(const std::string& name, bool wantsGroup) const {
    const TreeNode* holder = nullptr;
    for (const auto& child : children) {
        const std::string& own = child->entry.name;
        if (child->kind == Kind::Entry && own == name &&
            (wantsGroup ? child->isGroup() : child->entry.array != nullptr))
            return child.get();
        // Beside a group "a" that a slash made, "a.b" may be a group of its own.
        if (child->isGroup() && (continuesWithSlash(name, own) || continuesWithDot(name, own)) &&
            (!holder || own.size() > holder->entry.name.size()))
            holder = child.get();
    }
    return holder;
}

bool TreeNode::isScannedIn(const Badges& badges) const {
    if (kind == Kind::Source)
        return badges.isSourceScanned(location);
    if (!isGroup())
        return badges.isArrayScanned(location, entry.name);
    return (entry.totals && entry.totals->arrays == 0) || badges.isGroupScanned(location, entry.name);
}

Badge TreeNode::badgeIn(const Badges::ByName& badges) const {
    if (!isGroup()) {
        const auto found = badges.find(entry.name);
        return kind == Kind::Entry && found != badges.end() ? found->second : Badge{};
    }
    Badge all;
    const auto addFrom = [&](const std::string& prefix, const auto& isBelow) {
        for (auto at = badges.lower_bound(prefix); at != badges.end() && at->first.starts_with(prefix);
             ++at) {
            if (const Badge more = joined(all, at->second); more != all && isBelow(at->first))
                all = more;
        }
    };
    addFrom(kind == Kind::Source ? "" : entry.name + '/', [](const std::string&) { return true; });
    if (kind == Kind::Entry)
        addFrom(entry.name + '.',
                [&](const std::string& name) { return parent->childToward(name, false) == this; });
    return all;
}

} // namespace tg::ui
