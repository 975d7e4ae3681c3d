#include "core/source/name_tree.h"

#include "core/source/name_parts.h"
#include "core/text/text.h"

#include <algorithm>
#include <unordered_set>

namespace tg {

NameTree::NameTree(std::span<const std::string_view> names, size_t firstDerived,
                   const std::vector<std::string_view>& tables,
                   const std::vector<std::string_view>& moreGroups)
    : m_names(names), m_groups(1), m_groupsByName{{{}, 0}} {
    const std::unordered_set<std::string_view> tableNames(tables.begin(), tables.end());
    // These wait until all groups on slashes are known.
    std::map<Position, std::vector<Dotted>> dotted;
    for (Position name = 0; name < firstDerived; ++name) {
        const auto [parent, labelBegin] = parentOf(names[name]);
        const std::vector<size_t> dots = groupingDots(names[name], labelBegin);
        if (dots.empty() || tableNames.contains(m_groups[parent].name)) {
            addName(parent, name, labelBegin);
            continue;
        }
        dotted[parent].push_back(
            {name, static_cast<Position>(m_dots.size()), static_cast<Position>(dots.size())});
        m_dots.insert(m_dots.end(), dots.begin(), dots.end());
    }
    for (const std::string_view table : tables)
        m_groups[groupNamed(table)].isTable = true;
    for (auto& [group, waiting] : dotted)
        nest(group, std::move(waiting), group == 0 ? 0 : m_groups[group].name.size() + 1, 0);
    m_dots = std::vector<Position>();
    for (const std::string_view name : moreGroups)
        groupNamed(name);
    m_order.reserve(firstDerived);
    finish(m_groups.front());
    for (auto name = static_cast<Position>(names.size()); name-- > firstDerived;) {
        const auto [parent, labelBegin] = parentOf(names[name]);
        addName(parent, name, labelBegin);
        std::vector<Child>& children = m_groups[parent].children;
        std::ranges::rotate(children, children.end() - 1);
    }
}

std::optional<NameTree::Position> NameTree::findGroup(std::string_view name) const {
    const auto found = m_groupsByName.find(name);
    return found != m_groupsByName.end() ? std::optional(found->second) : std::nullopt;
}

std::string_view NameTree::nameOf(const Child& child) const {
    return child.isGroup ? m_groups[child.position].name : m_names[child.position];
}

/// Adds the groups that lead to `name`. Gives the last of them, and where the name's label begins.
std::pair<NameTree::Position, size_t> NameTree::parentOf(std::string_view name) {
    Position parent = 0;
    size_t begin = 0;
    for (const size_t slash : groupingSlashes(name)) {
        const std::optional<Position> known = findGroup(name.substr(0, slash));
        if (!known)
            m_groupNames.spend(slash);
        parent = known ? *known : addGroup(parent, name.substr(0, slash), begin);
        begin = slash + 1;
    }
    return {parent, begin};
}

NameTree::Position NameTree::groupNamed(std::string_view name) {
    if (const std::optional<Position> known = findGroup(name))
        return *known;
    const auto [parent, labelBegin] = parentOf(name);
    return addGroup(parent, name, labelBegin);
}

NameTree::Position NameTree::addGroup(Position parent, std::string_view name, size_t labelBegin) {
    const auto position = static_cast<Position>(m_groups.size());
    m_groups.push_back({name});
    m_groupsByName.emplace(name, position);
    m_groups[parent].children.push_back({position, static_cast<Position>(labelBegin), true});
    return position;
}

void NameTree::addName(Position parent, Position name, size_t labelBegin) {
    m_groups[parent].children.push_back({name, static_cast<Position>(labelBegin), false});
}

/// The `names` agree up to their dot number `depth` - 1.
void NameTree::nest(Position into, std::vector<Dotted> names, size_t labelBegin, size_t depth) {
    m_groups[into].hasDottedNames = true;
    // Empty for a name that has no such dot.
    const auto prefixOf = [this](const Dotted& one, size_t dot) {
        return m_names[one.name].substr(0, dot < one.dotCount ? m_dots[one.firstDot + dot] : 0);
    };
    std::unordered_map<std::string_view, std::vector<Dotted>> byPrefix;
    // Neighbours usually share their prefix, which spares looking it up.
    for (auto last = byPrefix.end(); const Dotted& one : names) {
        const std::string_view prefix = prefixOf(one, depth);
        if (prefix.empty()) {
            addName(into, one.name, labelBegin);
            continue;
        }
        if (last == byPrefix.end() || last->first != prefix)
            last = byPrefix.try_emplace(prefix).first;
        last->second.push_back(one);
    }
    names = std::vector<Dotted>();
    // Each is freed once it is placed, so that its memory serves the groups.
    while (!byPrefix.empty()) {
        const auto taken = byPrefix.extract(byPrefix.begin());
        const std::string_view prefix = taken.key();
        std::vector<Dotted>& members = taken.mapped();
        if (members.size() == 1) {
            addName(into, members.front().name, labelBegin);
            continue;
        }
        const std::string_view longer = prefixOf(members.front(), depth + 1);
        const auto sharesLonger = [&](const Dotted& one) { return prefixOf(one, depth + 1) == longer; };
        // No group is made that would hold only another, or that has the name of one made by a slash.
        if ((!longer.empty() && std::ranges::all_of(members, sharesLonger)) || findGroup(prefix))
            nest(into, std::move(members), labelBegin, depth + 1);
        else
            nest(addGroup(into, prefix, labelBegin), std::move(members), prefix.size() + 1, depth + 1);
    }
}

void NameTree::finish(Group& group) {
    const auto labelOf = [this](const Child& child) { return nameOf(child).substr(child.labelBegin); };
    const auto isNumbered = [&](const Child& child) {
        return labelOf(child).find_first_of("0123456789") != std::string_view::npos;
    };
    // The fields of a record stay in the order of their columns.
    if (!group.isTable && (group.hasDottedNames || std::ranges::any_of(group.children, isNumbered)) &&
        !std::ranges::is_sorted(group.children, naturallyBefore, labelOf))
        std::ranges::stable_sort(group.children, naturallyBefore, labelOf);
    for (const Child& child : group.children) {
        if (child.isGroup)
            finish(m_groups[child.position]);
        else
            m_order.push_back(child.position);
    }
}

} // namespace tg
