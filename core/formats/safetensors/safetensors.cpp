#include "core/formats/safetensors/safetensors.h"

namespace tg {

const Format safetensorsFormat{[](const Input&, Job&) { return false; }, nullptr};
const Writer safetensorsWriter{".safetensors", "safetensors", true,
                               [](const ExportRequest&, OutputFile&, Job&) {
                                   fail(ErrorKind::Unsupported, "it cannot be written yet");
                               }};

} // namespace tg
