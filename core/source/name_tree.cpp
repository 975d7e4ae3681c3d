#include "core/source/name_tree.h"

#include "core/source/group_summary.h"
#include "core/source/name_parts.h"
#include "core/text/text.h"

#include <algorithm>
#include <unordered_set>

namespace tg {
namespace {

bool isNumbered(const Entry& entry) {
    return entry.label.find_first_of("0123456789") != std::string::npos;
}

} // namespace

NameTree::NameTree(const std::vector<ArrayPtr>& arrays, const std::vector<ArrayPtr>& tables,
                   const std::vector<ArrayPtr>& derived, const std::vector<std::string>& moreGroups)
    : m_root(m_groups[""]) {
    std::unordered_set<std::string_view> tableNames;
    for (const ArrayPtr& table : tables)
        tableNames.insert(table->name);
    if (const auto table = std::ranges::find_if(derived, &Array::table); table != derived.end()) {
        tableNames.insert(std::string_view());
        m_root.table = *table;
    }
    std::vector<std::pair<Group*, size_t>> dottedGroups;
    for (const ArrayPtr& array : arrays) {
        const auto [parent, labelBegin] = parentOf(array->name);
        const std::string_view parentName(array->name.data(), labelBegin == 0 ? 0 : labelBegin - 1);
        std::vector<size_t> dots = groupingDots(array->name, labelBegin);
        if (dots.empty() || tableNames.contains(parentName)) {
            parent->children.push_back({array->name, array->name.substr(labelBegin), array});
            continue;
        }
        if (parent->dotted.empty())
            dottedGroups.emplace_back(parent, labelBegin);
        parent->dotted.push_back({array, std::move(dots)});
    }
    for (const ArrayPtr& table : tables) {
        addGroup(table->name);
        m_groups[table->name].table = table;
    }
    for (const auto& [group, labelBegin] : dottedGroups)
        nest(*group, std::exchange(group->dotted, {}), labelBegin, 0);
    for (const std::string& name : moreGroups)
        addGroup(name);
    finish(m_root);
    for (const ArrayPtr& array : std::vector(derived.rbegin(), derived.rend())) {
        const auto [parent, labelBegin] = parentOf(array->name);
        parent->children.insert(parent->children.begin(),
                                {array->name, array->name.substr(labelBegin), array});
    }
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

/// Adds the groups that lead to `name`. Gives the last of them, and where the name's label begins.
std::pair<NameTree::Group*, size_t> NameTree::parentOf(const std::string& name) {
    Group* parent = &m_root;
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
    return {parent, begin};
}

void NameTree::addGroup(const std::string& name) {
    if (m_groups.contains(name))
        return;
    const auto [parent, labelBegin] = parentOf(name);
    parent->children.push_back({name, name.substr(labelBegin)});
    m_groups.try_emplace(name);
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
    // Neighbours usually share their prefix, which spares looking it up.
    for (auto last = byPrefix.end(); Dotted & one : arrays) {
        const std::string_view prefix = prefixOf(one, depth);
        if (prefix.empty()) {
            addArray(one.array);
            continue;
        }
        if (last == byPrefix.end() || last->first != prefix)
            last = byPrefix.try_emplace(prefix).first;
        last->second.push_back(std::move(one));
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
    if (!group.table && (group.hasDottedNames || std::ranges::any_of(group.children, isNumbered)) &&
        !std::ranges::is_sorted(group.children, naturallyBefore, &Entry::label))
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
