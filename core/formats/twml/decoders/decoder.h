#pragma once

#include "core/formats/twml/containers/run_reader.h"
#include "core/formats/twml/decoders/event_decoder.h"
#include "core/formats/twml/decoders/example_decoder.h"
#include "core/formats/twml/decoders/thrift_decoder.h"

namespace tg::twml {

/// Turns frames into records. Use each on one thread.
class Decoder {
public:
    /// Is given a record, which is valid only during the call, and the offset of its frame.
    using Visitor = std::function<void(const Record&, int64_t)>;

    explicit Decoder(Container container) : m_container(container) {}

    /// A frame that cannot be decoded counts as one record, with a fault.
    void forEachRecord(const Run& run, Job& job, const Visitor& visit);

private:
    void decode(std::string_view frame);
    void decodeThrift(std::string_view frame);
    void decodeTfRecord(std::string_view frame);
    std::span<const Value> valuesOf(Draft::Part part);
    /// Leaves one value of each id in `values`, and gives how many that is.
    size_t foldRepeats(std::span<Value> values);

    struct Seen {
        uint32_t round = 0;
        uint32_t value = 0;
    };

    Container m_container;
    ThriftDecoder m_thrift;
    std::optional<ExampleDecoder> m_example;
    std::optional<EventDecoder> m_event;
    Draft m_draft;
    std::vector<Value> m_withShared;
    std::vector<Seen> m_seen; ///< A hash table that a new round empties.
    uint32_t m_round = 0;
};

} // namespace tg::twml
