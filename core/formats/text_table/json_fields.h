#pragma once

#include "core/formats/text_table/json_line.h"
#include "core/formats/text_table/packed_column.h"
#include "core/formats/text_table/spelling.h"

#include <deque>
#include <unordered_map>

namespace tg::text_table {

/// The keys of a file's objects as a tree, with what has been found at each.
class JsonFields {
public:
    struct Column {
        std::string name;
        ColumnType type;
        /// No dtype holds all its values, so each is the text that the file has.
        bool isJsonText = false;
        std::string note;
    };

    JsonFields() : m_fields(1) {}
    JsonFields(const JsonFields&) = delete;
    JsonFields& operator=(const JsonFields&) = delete;

    /// These two throw LineError, with the lines of the block.
    void add(const JsonNode& row, int64_t line);
    void merge(const JsonFields& block, int64_t firstLine);

    /// After the last row. `longestBlock` is in rows.
    const std::vector<Column>& settleColumns(int64_t rows, int64_t longestBlock);
    void pack(const JsonNode& value, int64_t row, std::span<ColumnPacker> packers) const;

private:
    struct Field {
        std::string key;
        std::vector<Field*> members;
        std::unordered_map<std::string_view, Field*> byKey;

        int64_t objects = 0;
        int64_t cells = 0; ///< Other values, but for null.
        Spellings leaves = 0;
        int64_t min = INT64_MAX;
        int64_t max = INT64_MIN;
        /// That of the first list which holds something.
        std::optional<Shape> shape;
        size_t emptyRank = 0; ///< The highest of the lists which hold nothing.
        bool hasHoles = false;
        bool isRagged = false;
        bool isIrregular = false;
        /// The first value of each kind but null, by its Json::Kind.
        std::vector<std::pair<Json::Kind, std::pair<int64_t, std::string>>> firsts;
        int64_t lastLine = -1;
        int64_t column = -1;

        /// Members mostly come in the same order, so `position` is tried first.
        Field* member(std::string_view name, size_t position) const;
        void addShape(const Shape& found);
        void addLeaf(const JsonNode& leaf);
    };

    Field& memberOf(Field& parent, std::string_view key, size_t position, int64_t line);
    void add(Field& field, const JsonNode& value, int64_t line);
    void merge(Field& whole, const Field& part, int64_t firstLine);
    void settle(Field& field, const std::string& name, int64_t rows, int64_t longestBlock);
    static Column columnOf(const Field& field, int64_t rows, int64_t longestBlock);
    void pack(const Field& field, const JsonNode& value, int64_t row, std::span<ColumnPacker> packers) const;

    std::deque<Field> m_fields; ///< The first is the root.
    std::vector<Column> m_columns;
    int64_t m_nameBytes = 0;
};

} // namespace tg::text_table
