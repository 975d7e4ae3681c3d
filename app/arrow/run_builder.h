#pragma once

#include "app/arrow/parent.h"

namespace tg::columnar {

/// Makes a Run of stored values. The caller marks the slots of every level, and gives a value for each slot
/// of the last.
class RunBuilder {
public:
    RunBuilder(const Column& column, bool skipsValues = false);

    int64_t depth() const { return std::ssize(m_run.levels) - 1; }
    int64_t count(int64_t level) const { return m_run.levels[level].count; }
    bool skipsValues() const { return m_skipsValues; }

    /// Its items begin after `itemsPending` others that have yet to be marked.
    void addList(int64_t level, bool isPresent, int64_t itemsPending = 0);
    void mark(int64_t level, bool isPresent, int64_t slots);

    /// Numbers of `width` bytes. Integers are cut or widened to the column's.
    void addNumbers(const void* stored, int64_t number, int64_t width);
    /// One value of any other kind. A decimal is big-endian.
    void addBytes(std::string_view stored);
    /// One that has been through the above already.
    void addFrom(const Run& other, int64_t slot);
    void addBlanks(int64_t number);

    Run finish();

private:
    char* grow(int64_t bytes);
    void addString(std::string_view text);

    const Column& m_column;
    int64_t m_itemSize;
    bool m_skipsValues;
    Run m_run;
};

} // namespace tg::columnar
