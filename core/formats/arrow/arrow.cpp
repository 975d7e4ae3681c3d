#include "core/formats/arrow/arrow.h"

namespace tg {

const Format parquetFormat{[](const Input&, Job&) { return false; }, nullptr};
const Format arrowFormat{[](const Input&, Job&) { return false; }, nullptr};
const Writer parquetWriter{".parquet", "Apache Parquet", false,
                           [](const ExportRequest&, OutputFile&, Job&) {
                               fail(ErrorKind::Unsupported, "this build has no Apache Arrow");
                           },
                           true};

} // namespace tg
