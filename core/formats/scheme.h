#pragma once

#include "core/formats/writer.h"
#include "core/source/source.h"

namespace tg {

/// A kind of location that is not a file, such as "vineyard://…". Both functions get all of it.
struct Scheme {
    std::string_view prefix; ///< In lower case, with its "://".
    SourcePtr (*open)(const std::string& location, Job&);
    /// Given at least one item, all readable and differently named. Null if nothing can be written there.
    void (*write)(const ExportRequest&, const std::string& location, Job&);
};

/// The scheme that `location` begins with, in any case. Null for a path.
const Scheme* schemeOf(std::string_view location);

} // namespace tg
