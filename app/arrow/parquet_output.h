#pragma once

#include "app/arrow/parent.h"

#include <parquet/arrow/writer.h>

namespace tg::columnar {

/// A Parquet file that is being written. Its bytes go to the parent.
class ParquetOutput {
public:
    explicit ParquetOutput(Description table);

    void append(const std::vector<RunView>& runs);
    void finish();

private:
    class Sink;

    std::vector<Column> m_columns;
    /// For each column, or null.
    std::vector<std::shared_ptr<arrow::ArrayData>> m_dictionaries;
    std::shared_ptr<arrow::Schema> m_schema;
    std::shared_ptr<Sink> m_sink;
    std::unique_ptr<parquet::arrow::FileWriter> m_writer;
    int64_t m_groupBytes = 0;
};

} // namespace tg::columnar
