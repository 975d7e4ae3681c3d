#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

namespace tg {

/// What a target leaves out or changes. Each thing is said once, however many splits it concerns.
class ExportNotes {
public:
    void add(const std::string& sentence);
    /// Columns with the same `remark` share a sentence, which begins with that.
    void addColumn(const std::string& remark, const std::string& column);
    std::vector<std::string> sentences() const;

private:
    std::vector<std::string> m_sentences;
    std::map<std::string, std::set<std::string>> m_columns;
};

} // namespace tg
