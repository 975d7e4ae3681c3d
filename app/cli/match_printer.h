#pragma once

#include "core/analysis/scan/coverage.h"
#include "core/analysis/search/search.h"

namespace tg::cli {

/// Prints the matches of `find` as they come, so that there may be any number.
class MatchPrinter {
public:
    MatchPrinter(int64_t total, bool asJson);

    int64_t listed() const { return m_listed; }
    void add(const Array& array, const Box& box, const Match& match, Job& job);
    void finish(const Coverage& coverage);

private:
    int64_t m_total;
    bool m_asJson;
    int64_t m_listed = 0;
    std::string m_text;
};

} // namespace tg::cli
