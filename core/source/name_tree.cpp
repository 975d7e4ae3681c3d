#include "core/source/name_tree.h"

#include "core/source/group_summary.h"
#include "core/source/name_parts.h"
#include "core/text/text.h"

#include <algorithm>

namespace tg {
namespace {

bool isNumbered(const Entry& entry) {
    return entry.label.find_first_of("0123456789") != std::string::npos;
}

} // namespace

NameTree::NameTree(const std::vector<ArrayPtr>& arrays, const std::vector<ArrayPtr>& tables,
                   const std::vector<std::string>& moreGroups) {
    m_groups.try_emplace("");
    for (const ArrayPtr& array : arrays)
        place(array->name, array);
    for (const ArrayPtr& table : tables) {
        if (!m_groups.contains(table->name))
            place(table->name, nullptr);
        m_groups[table->name].table = table;
    }
    // Listed first, as grouping adds to the map.
    std::vector<Group*> onSlashes;
    for (auto& [name, group] : m_groups) {
        if (!group.table)
            onSlashes.push_back(&group);
    }
    for (Group* group : onSlashes)
        groupOnDots(*group);
    for (const std::string& name : moreGroups) {
        if (!m_groups.contains(name))
            place(name, nullptr);
    }
    finish(m_groups[""]);
}

const std::vector<Entry>& NameTree::children(const std::string& group) const {
    static const std::vector<Entry> none;
    const auto found = m_groups.find(group);
    return found != m_groups.end() ? found->second.children : none;
}

Totals NameTree::totalsOf(const std::string& group) const {
    const auto found = m_groups.find(group);
    return found != m_groups.end() ? found->second.totals : Totals{};
}

/// Adds an array or, if that is null, a new group, and the groups that lead to it.
void NameTree::place(const std::string& name, const ArrayPtr& array) {
    Group* parent = &m_groups[""];
    size_t begin = 0;
    for (const size_t slash : groupingSlashes(name)) {
        const auto [group, isNew] = m_groups.try_emplace(name.substr(0, slash));
        if (isNew) {
            m_groupNames.spend(slash);
            parent->children.push_back({group->first, name.substr(begin, slash - begin)});
        }
        parent = &group->second;
        begin = slash + 1;
    }
    parent->children.push_back({name, name.substr(begin), array});
    if (!array)
        m_groups.try_emplace(name);
}

void NameTree::groupOnDots(Group& group) {
    std::vector<Dotted> dotted;
    size_t labelBegin = 0;
    std::erase_if(group.children, [&](const Entry& entry) {
        if (!entry.array)
            return false;
        labelBegin = entry.name.size() - entry.label.size();
        std::vector<size_t> dots = groupingDots(entry.name, labelBegin);
        if (dots.empty())
            return false;
        dotted.push_back({entry.array, std::move(dots)});
        return true;
    });
    if (!dotted.empty())
        nest(group, std::move(dotted), labelBegin, 0);
}

/// The names of `arrays` agree up to their dot number `depth` - 1.
void NameTree::nest(Group& into, std::vector<Dotted> arrays, size_t labelBegin, size_t depth) {
    into.hasDottedNames = true;
    const auto addArray = [&](const ArrayPtr& array) {
        into.children.push_back({array->name, array->name.substr(labelBegin), array});
    };
    // Empty for a name that has no such dot.
    const auto prefixOf = [](const Dotted& one, size_t dot) {
        return std::string_view(one.array->name).substr(0, dot < one.dots.size() ? one.dots[dot] : 0);
    };
    std::unordered_map<std::string_view, std::vector<Dotted>> byPrefix;
    for (Dotted& one : arrays) {
        if (const std::string_view prefix = prefixOf(one, depth); prefix.empty())
            addArray(one.array);
        else
            byPrefix[prefix].push_back(std::move(one));
    }
    for (auto& [prefix, members] : byPrefix) {
        if (members.size() == 1) {
            addArray(members.front().array);
            continue;
        }
        const std::string_view longer = prefixOf(members.front(), depth + 1);
        const auto sharesLonger = [&](const Dotted& one) { return prefixOf(one, depth + 1) == longer; };
        const std::string name(prefix);
        // No group is made that would hold only another, or that has the name of one made by a slash.
        if ((!longer.empty() && std::ranges::all_of(members, sharesLonger)) || m_groups.contains(name)) {
            nest(into, std::move(members), labelBegin, depth + 1);
        } else {
            into.children.push_back({name, name.substr(labelBegin)});
            nest(m_groups[name], std::move(members), name.size() + 1, depth + 1);
        }
    }
}

void NameTree::finish(Group& group) {
    // The fields of a record stay in the order of their columns.
    if (!group.table && (group.hasDottedNames || std::ranges::any_of(group.children, isNumbered)))
        std::ranges::stable_sort(group.children, naturallyBefore, &Entry::label);
    for (Entry& entry : group.children) {
        if (entry.array) {
            group.totals.add(*entry.array);
            m_arrays.push_back(entry.array);
            continue;
        }
        Group& inner = m_groups[entry.name];
        finish(inner);
        entry.totals = inner.totals;
        entry.array = inner.table;
        group.totals = sumOf(group.totals, inner.totals);
    }
}

} // namespace tg
