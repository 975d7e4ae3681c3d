#pragma once

#include "core/array/array.h"
#include "core/io/output/output_file.h"
#include "core/render/picture.h"

namespace tg {

struct ExportItem {
    std::string name; ///< Inside the target, where that has names.
    ArrayPtr array;
    Slice slice;
};

struct ExportRequest {
    std::vector<ExportItem> items;
    /// For a picture of values that are not pixels already.
    ColourChoice colours;
    ComplexPart part = ComplexPart::Magnitude;
    /// For a picture: the axes as the user has laid them out, which are otherwise guessed.
    std::optional<PlaneSpec> layout;
    /// Only for a Writer that `canCompress`.
    bool isCompressed = false;
};

struct Writer {
    std::string_view extension; ///< With its dot.
    std::string_view description;
    bool holdsSeveral;
    /// Streams the values. It is given at least one item, and all are readable.
    void (*write)(const ExportRequest&, OutputFile&, Job&);
    /// It takes tables, items and missing values as they are. Any other is given regular arrays alone.
    bool takesCells = false;
    bool canCompress = false;
};

} // namespace tg
