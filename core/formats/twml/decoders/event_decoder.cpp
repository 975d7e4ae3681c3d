#include "core/formats/twml/decoders/event_decoder.h"

#include "core/formats/twml/decoders/named_values.h"
#include "core/formats/twml/decoders/tensor_decoder.h"
#include "core/io/pictures/encoded_picture.h"
#include "core/text/text.h"

#include <unordered_map>

namespace tg::twml {
namespace {

/// Fills a draft from one event.
class EventReader {
public:
    explicit EventReader(Draft& draft) : m_draft(draft) {}

    void read(const proto::Event& event) {
        bool isKnown = !hasUnknownFields(event, event.summary());
        if (event.has_graph())
            isKnown &= addGraph(event.graph());
        for (const proto::Summary::Entry& entry : event.summary().entries()) {
            isKnown &= !hasUnknownFields(entry);
            if (entry.value_case() == proto::Summary::Entry::VALUE_NOT_SET)
                continue;
            const std::string& tag = entry.tag().empty() ? entry.node_name() : entry.tag();
            addEntry(tag, entry);
            addNumber(tag + " (step)", Kind::Scalar, int64_t{event.step()}, DType::Int64);
        }
        if (!m_draft.values.empty())
            addNumber("(wall time)", Kind::Scalar, event.wall_time(), DType::Float64);
        if (!isKnown)
            m_draft.omission =
                m_draft.keep({ErrorKind::Unsupported, "fields of an unknown kind are skipped"});
    }

private:
    void addEntry(const std::string& tag, const proto::Summary::Entry& entry) {
        if (entry.has_scalar()) {
            addNumber(tag, Kind::Scalar, entry.scalar(), DType::Float32);
        } else if (entry.has_histogram()) {
            addHistogram(tag, entry.histogram());
        } else if (entry.has_tensor()) {
            takeTensor(entry.tensor(), m_draft, add(tag, Kind::Tensor));
            addImages(tag, entry.tensor());
        } else {
            addBlob(tag, (entry.has_image() ? entry.image() : entry.audio()).encoded());
        }
    }

    void addBlob(const std::string& name, const std::string& bytes) {
        std::string packed;
        packString(bytes, packed);
        add(name, Kind::Blob).items = keptItems(m_draft, std::move(packed), DType::String, 1);
    }

    /// TensorFlow 2 logs images as strings: their width, their height, and then their files.
    void addImages(const std::string& tag, const proto::Tensor& tensor) {
        constexpr int first = 2;
        if (tensor.strings_size() <= first || !pictureFormatOf(tensor.strings(0)).empty())
            return;
        for (int i = first; i < tensor.strings_size() && !pictureFormatOf(tensor.strings(i)).empty(); ++i)
            addBlob(i == first ? tag + " (image)" : fmt::format("{} (image {})", tag, i - first + 1),
                    tensor.strings(i));
    }

    /// The constants of a frozen graph are its weights. Says whether it is a graph.
    bool addGraph(const std::string& bytes) {
        proto::Graph graph;
        if (!graph.ParseFromString(bytes))
            return false;
        for (const proto::Graph::Node& node : graph.nodes())
            addConstants("(graph)/", node);
        for (const proto::Graph::Function& function : graph.library().functions()) {
            for (const proto::Graph::Node& node : function.nodes())
                addConstants("(graph)/" + function.signature().name() + "/", node);
        }
        return true;
    }

    void addConstants(const std::string& prefix, const proto::Graph::Node& node) {
        for (const proto::Graph::Attribute& attribute : node.attributes()) {
            if (const proto::Tensor& tensor = attribute.value().tensor(); mayBeWeights(tensor))
                takeTensor(tensor, m_draft, add(prefix + node.name(), Kind::Tensor));
        }
    }

    void addHistogram(const std::string& tag, const proto::Histogram& histogram) {
        for (const auto& [name, number] :
             {std::pair("/min", histogram.min()), std::pair("/max", histogram.max()),
              std::pair("/num", histogram.num()), std::pair("/sum", histogram.sum()),
              std::pair("/sum_squares", histogram.sum_squares())})
            addNumber(tag + name, Kind::Histogram, number, DType::Float64);
        for (const auto& [name, list] : {std::pair("/bucket_limit", &histogram.bucket_limit()),
                                         std::pair("/bucket", &histogram.bucket())}) {
            Value& value = add(tag + name, Kind::Histogram);
            value.items = itemsIn(*list, DType::Float64);
            m_draft.shapeAsList(value);
        }
    }

    template <typename T> void addNumber(const std::string& name, Kind kind, T number, DType dtype) {
        add(name, kind).items = keptItems(m_draft, std::string(bytesOf(number)), dtype, 1);
    }

    /// An event's values are a list and no map, so a tag may come twice.
    Value& add(const std::string& name, Kind kind) {
        std::string own = name;
        for (int& uses = m_uses[name]; uses++ > 0;) {
            own = fmt::format("{} ({})", name, uses);
            if (m_uses.try_emplace(own, 1).second)
                break;
        }
        return addNamed(m_draft, m_draft.keepText(std::move(own)), kind);
    }

    Draft& m_draft;
    std::unordered_map<std::string, int> m_uses;
};

} // namespace

bool beginsEventLog(std::string_view bytes) {
    // Only the time and the step come before it.
    constexpr size_t reach = 40;
    if (bytes.substr(0, reach).find("brain.Event:") != bytes.npos)
        return true;
    // Some writers state no version, but each begins an event with the time.
    if (bytes.size() <= sizeof(double) || bytes[0] != '\x09')
        return false;
    const auto seconds = qFromLittleEndian<double>(bytes.data() + 1);
    return seconds > 1e9 && seconds < 1e10;
}

struct EventDecoder::State {
    proto::Event event;
};

EventDecoder::EventDecoder() : m_state(std::make_unique<State>()) {}
EventDecoder::~EventDecoder() = default;

void EventDecoder::decode(std::string_view bytes, Draft& draft) {
    if (!m_state->event.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())))
        fail(ErrorKind::Unsupported, "it is not a TensorBoard event");
    draft.clear();
    draft.type = "TensorBoard event";
    EventReader(draft).read(m_state->event);
    draft.records.push_back({0, draft.values.size()});
}

} // namespace tg::twml
