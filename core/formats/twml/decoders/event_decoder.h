#pragma once

#include "core/formats/twml/record.h"

#include <memory>

namespace tg::twml {

/// Whether `bytes` begin with the first event of a TensorBoard log.
bool beginsEventLog(std::string_view bytes);

/// Makes a record of each of TensorBoard's events, with a feature for each tag.
class EventDecoder {
public:
    EventDecoder();
    ~EventDecoder();

    /// Throws Unsupported unless `bytes` are an event. The draft borrows from this decoder.
    void decode(std::string_view bytes, Draft& draft);

private:
    struct State;
    std::unique_ptr<State> m_state;
};

} // namespace tg::twml
