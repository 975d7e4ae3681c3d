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
    /// As Store::namesIn. What lies deeper is skipped, not visited.
    std::vector<std::string> namesIn(const std::string& folder) const;

private:
    std::vector<std::string> m_sorted;
};

} // namespace tg
