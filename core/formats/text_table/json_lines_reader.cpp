#include "core/formats/text_table/json_fields.h"
#include "core/formats/text_table/parsed_table.h"
#include "core/formats/text_table/text_table.h"
#include "core/work/runtime.h"

#include <algorithm>

namespace tg::text_table {
namespace {

bool recognisesJsonLines(const Input& input, Job& job) {
    const std::string extension = input.file.bytes ? extensionOf(input.key) : "";
    const bool isNamed = extension == ".jsonl" || extension == ".ndjson";
    if (!isNamed && input.depth > 0)
        return false;
    const std::string start = startOfText(input);
    const size_t first = start.find_first_not_of(" \t\r\n");
    if (isNamed || first == start.npos || (start[first] != '{' && start[first] != '['))
        return isNamed && first != start.npos;
    // One JSON document has no second value.
    const Result<bool> hasTwoLines = attempt([&] {
        const TextFile text = textOf(input, job, 8 * MiB);
        const std::string lines = text.bytes->peek(text.begin, 4 * MiB, job);
        JsonLines values(lines);
        return values.next() && values.next();
    });
    return hasTwoLines && *hasTwoLines;
}

SourcePtr openJsonLines(const Input& input, Job& job) {
    const TextFile text = textOf(input, job);
    const auto fields = std::make_shared<JsonFields>();
    Scan scan{.offset = text.begin, .blockBytes = std::min(MiB, job.runtime().tileBudget())};
    scan.lastRowEnd = [](std::string_view start) { return start.rfind('\n') + 1; };
    scan.survey = [&](std::string_view block, bool) {
        const auto part = std::make_shared<JsonFields>();
        BlockSurvey found{.bytes = std::ssize(block)};
        JsonLines lines(block);
        for (; const JsonNode* row = lines.next(); ++found.rows)
            part->add(*row, lines.line());
        found.lines = lines.line() + 1;
        found.merge = [&fields, part](int64_t firstLine) {
            try {
                fields->merge(*part, firstLine);
            } catch (const LineError& error) {
                throw error.inFile(firstLine);
            }
        };
        return found;
    };
    std::vector<TextBlock> blocks = scanBlocks(*text.bytes, scan, job);
    int64_t rows = 0;
    int64_t longestBlock = 0;
    for (const TextBlock& block : blocks) {
        rows += block.rows;
        longestBlock = std::max(longestBlock, block.rows);
    }

    const std::vector<JsonFields::Column>& columns = fields->settleColumns(rows, longestBlock);
    std::vector<ColumnType> types(columns.size());
    std::ranges::transform(columns, types.begin(), &JsonFields::Column::type);
    const auto table = std::make_shared<const ParsedTable>(
        text.bytes, std::move(blocks), std::move(types),
        [fields](std::string_view block, std::span<ColumnPacker> packers) {
            int64_t count = 0;
            for (JsonLines lines(block); const JsonNode* row = lines.next();)
                fields->pack(*row, count++, packers);
            return count;
        });
    std::vector<Array> arrays;
    arrays.reserve(columns.size());
    for (const JsonFields::Column& column : columns) {
        Array& array = arrays.emplace_back(table->column(std::ssize(arrays), column.name));
        if (!column.note.empty())
            array.notes = {column.note};
    }
    return listedSource(listingWithNotes("jsonl", rows, std::move(arrays)));
}

} // namespace
} // namespace tg::text_table

const tg::Format tg::jsonLinesFormat{text_table::recognisesJsonLines, text_table::openJsonLines};
