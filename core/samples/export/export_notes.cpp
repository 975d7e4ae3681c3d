#include "core/samples/export/export_notes.h"

#include "core/text/text.h"

namespace tg {

void ExportNotes::add(const std::string& sentence) {
    if (std::ranges::count(m_sentences, sentence) == 0)
        m_sentences.push_back(sentence);
}

void ExportNotes::addColumn(const std::string& remark, const std::string& column) {
    m_columns[remark].insert(column);
}

std::vector<std::string> ExportNotes::sentences() const {
    constexpr int64_t mostNamed = 8;
    std::vector<std::string> all = m_sentences;
    for (const auto& [remark, columns] : m_columns) {
        std::vector<std::string> names;
        for (auto column = columns.begin(); column != columns.end() && std::ssize(names) < mostNamed;
             ++column)
            names.push_back(inQuotes(*column));
        const int64_t rest = std::ssize(columns) - std::ssize(names);
        all.push_back(fmt::format("{}: {}{}.", remark, fmt::join(names, ", "),
                                  rest > 0 ? fmt::format(" and {} more", formatCount(rest)) : ""));
    }
    return all;
}

} // namespace tg
