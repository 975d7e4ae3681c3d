#include "core/formats/support/splits.h"

#include <QString>

#include <array>

namespace tg {

std::string_view splitNamedBy(std::string_view word) {
    // The words that Hugging Face's datasets takes for splits.
    constexpr auto known = std::to_array<std::pair<const char*, std::string_view>>({
        {"train", "train"},
        {"training", "train"},
        {"validation", "validation"},
        {"valid", "validation"},
        {"val", "validation"},
        {"dev", "validation"},
        {"test", "test"},
        {"testing", "test"},
        {"eval", "test"},
        {"evaluation", "test"},
    });
    const QLatin1StringView given(word.data(), std::ssize(word));
    for (const auto& [spelling, split] : known) {
        if (given.compare(QLatin1StringView(spelling), Qt::CaseInsensitive) == 0)
            return split;
    }
    return {};
}

} // namespace tg
