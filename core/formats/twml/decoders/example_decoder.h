#pragma once

#include "core/formats/twml/record.h"

namespace tg::twml {

class ExampleDecoder {
public:
    ExampleDecoder();
    ~ExampleDecoder();

    /// False unless `bytes` are a tf.train.Example. The draft borrows from this decoder.
    bool decode(std::string_view bytes, Draft& draft);

private:
    struct State;
    std::unique_ptr<State> m_state;
};

} // namespace tg::twml
