#include "core/io/stores/key_index.h"

#include <fmt/core.h>

#include <algorithm>

namespace tg {

KeyIndex::KeyIndex(std::vector<std::string> keys) : m_sorted(std::move(keys)) {
    std::ranges::sort(m_sorted);
}

bool KeyIndex::contains(const std::string& key) const {
    return std::ranges::binary_search(m_sorted, key);
}

bool KeyIndex::hasFolder(const std::string& folder) const {
    const auto key = std::ranges::lower_bound(m_sorted, folder);
    return key != m_sorted.end() && key->starts_with(folder);
}

std::vector<std::string> KeyIndex::namesIn(const std::string& folder) const {
    std::vector<std::string> names;
    auto key = std::ranges::lower_bound(m_sorted, folder);
    while (key != m_sorted.end() && key->starts_with(folder)) {
        const size_t slash = key->find('/', folder.size());
        const std::string path = key->substr(0, slash == std::string::npos ? slash : slash + 1);
        names.push_back(path.substr(folder.size()));
        const auto isInside = [&](const std::string& other) { return other.starts_with(path); };
        key = slash == std::string::npos ? key + 1 : std::partition_point(key, m_sorted.end(), isInside);
    }
    return names;
}

std::string replacedKey(const std::string& name, int count) {
    const size_t dot = std::min(name.size(), name.find('.', name.rfind('/') + 2));
    return fmt::format("{} (replaced{}){}", name.substr(0, dot), count > 1 ? fmt::format(" {}", count) : "",
                       name.substr(dot));
}

} // namespace tg
