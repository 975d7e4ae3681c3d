#pragma once

#include "core/source/source.h"
#include "core/source/text_budget.h"

#include <deque>
#include <unordered_map>

namespace tg {

/// Names grouped on slashes always, and on dots where that gathers several. A group that holds dotted or
/// numbered names is in natural order; any other keeps the order given. It copies no name.
class NameTree {
public:
    /// The position of a name, or of a group. The root is group 0, and a group comes after its parent.
    using Position = uint32_t;

    struct Child {
        Position position;
        Position labelBegin : 31;
        bool isGroup : 1;
    };
    struct Group {
        std::string_view name;
        std::vector<Child> children;
        bool isTable = false;
        bool hasDottedNames = false;
    };

    /// Those of `names` from `firstDerived` on come first in their groups. Each of `tables` names the group
    /// of its fields. `moreGroups` appear even if they hold nothing.
    NameTree(std::span<const std::string_view> names, size_t firstDerived,
             const std::vector<std::string_view>& tables, const std::vector<std::string_view>& moreGroups);

    const std::deque<Group>& groups() const { return m_groups; }
    std::optional<Position> findGroup(std::string_view name) const;
    std::string_view nameOf(const Child& child) const;
    /// The names that are not derived, in the order of the tree.
    const std::vector<Position>& order() const { return m_order; }

private:
    /// A name that waits to be grouped on its dots, which are a part of `m_dots`.
    struct Dotted {
        Position name;
        Position firstDot;
        Position dotCount;
    };

    std::pair<Position, size_t> parentOf(std::string_view name);
    Position groupNamed(std::string_view name);
    Position addGroup(Position parent, std::string_view name, size_t labelBegin);
    void addName(Position parent, Position name, size_t labelBegin);
    void nest(Position into, std::vector<Dotted> names, size_t labelBegin, size_t depth);
    void finish(Group& group);

    std::span<const std::string_view> m_names;
    std::deque<Group> m_groups;
    std::unordered_map<std::string_view, Position> m_groupsByName;
    TextBudget m_groupNames{"the names of its groups"};
    std::vector<Position> m_dots;
    std::vector<Position> m_order;
};

} // namespace tg
