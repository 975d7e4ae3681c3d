#pragma once

#include "core/formats/format.h"
#include "core/formats/writer.h"

namespace tg::vineyard {

extern const Scheme scheme;

/// The live list of the objects that the server at `location` knows.
SourcePtr openStore(const Location& location, Job& job);

/// Makes each item a sealed, persisted and named tensor. A name that is taken is bound anew, and its
/// old object stays. After a failure, nothing that is still unnamed stays.
void putTensors(const ExportRequest& request, const Location& location, Job& job);

/// Throws Usage unless the store can hold an object under `name`.
void requireUsableName(const std::string& name);
bool hasName(const Location& location, const std::string& name, Job& job);

} // namespace tg::vineyard
