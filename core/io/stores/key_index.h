#pragma once

#include <string>
#include <vector>

namespace tg {

/// The folders that a flat list of keys implies.
class KeyIndex {
public:
    KeyIndex() = default;
    explicit KeyIndex(std::vector<std::string> keys);

    bool contains(const std::string& key) const;
    /// Whether any key begins with `folder`.
    bool hasFolder(const std::string& folder) const;
    /// As Store::namesIn. What lies deeper is skipped, not visited.
    std::vector<std::string> namesIn(const std::string& folder) const;

private:
    std::vector<std::string> m_sorted;
};

/// The key of an archive's member whose name a later one has taken, with the same extension. `count` is
/// from 1.
std::string replacedKey(const std::string& name, int count);

} // namespace tg
