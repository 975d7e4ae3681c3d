#include "core/analysis/pairing/renaming.h"

namespace tg {
namespace {

/// So that a name of very many parts takes no quadratic time.
constexpr int mostStems = 32;

/// Without its last part, which may end in a separator.
std::string_view parentStem(std::string_view name) {
    return name.size() < 2 ? "" : name.substr(0, name.find_last_of("./", name.size() - 2) + 1);
}

} // namespace

void Renaming::learn(std::string_view a, std::string_view b) {
    for (int level = 0; level < mostStems && !a.empty() && !b.empty(); ++level) {
        const std::string_view stemA = parentStem(a);
        const std::string_view stemB = parentStem(b);
        // The parts of one layer stay together even where "weight" becomes "kernel".
        const bool endAlike = a.substr(stemA.size()) == b.substr(stemB.size());
        if (!endAlike && (level > 0 || stemA.empty() || stemB.empty()))
            return;
        if (const auto known = m_stems.try_emplace(std::string(stemA), stemB).first; known->second != stemB)
            known->second.reset();
        a = stemA;
        b = stemB;
    }
}

std::optional<std::string> Renaming::apply(std::string_view name) const {
    std::string_view stem = name;
    for (int level = 0; level < mostStems && !stem.empty(); ++level) {
        stem = parentStem(stem);
        if (const auto known = m_stems.find(stem); known != m_stems.end()) {
            const std::optional<std::string>& renamed = known->second;
            return renamed ? std::optional(*renamed + std::string(name.substr(stem.size()))) : std::nullopt;
        }
    }
    return std::nullopt;
}

} // namespace tg
