#pragma once

#include <map>
#include <optional>
#include <string>

namespace tg {

/// How the names of A become those of B, going by examples. Once "h.0.q.weight" is known to be
/// "blk.0.attn_q.weight", "h.0.q.bias" is expected to be "blk.0.attn_q.bias".
class Renaming {
public:
    void learn(std::string_view a, std::string_view b);
    /// By the longest known stem of the name. Nothing if there is none, or if the examples disagree on it.
    std::optional<std::string> apply(std::string_view name) const;

private:
    /// A stem is empty or ends in a separator.
    std::map<std::string, std::optional<std::string>, std::less<>> m_stems;
};

} // namespace tg
