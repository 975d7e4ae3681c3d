#include "core/formats/twml/decoders/event_decoder.h"

#include "core/formats/twml/decoders/named_values.h"
#include "core/text/text.h"

#include <event.pb.h>

#include <unordered_map>

namespace tg::twml {
namespace {

/// By the numbers of TensorFlow's DataType.
DType dtypeOf(const proto::Tensor& tensor) {
    static const std::unordered_map<int, DType> types{
        {1, DType::Float32}, {2, DType::Float64}, {3, DType::Int32}, {4, DType::UInt8},
        {6, DType::Int8},    {7, DType::String},  {9, DType::Int64}, {10, DType::Bool}};
    const auto found = types.find(tensor.type());
    if (found == types.end())
        fail(ErrorKind::Unsupported, "TensorFlow's data type {} is not supported", tensor.type());
    return found->second;
}

/// A list that is shorter than its tensor repeats its last value.
template <typename List, typename Add> void spread(const List& list, int64_t count, const Add& add) {
    constexpr int64_t mostRepeats = 4096;
    if (list.size() > count)
        fail(ErrorKind::Damaged, "its shape needs {}, but its data has {}", formatCount(count, "value"),
             list.size());
    if (count - list.size() > mostRepeats)
        fail(ErrorKind::Unsupported, "it repeats its last value more than the limit of {} times",
             formatCount(mostRepeats));
    const typename List::value_type zero{};
    for (int i = 0; i < count; ++i)
        add(list.empty() ? zero : list[std::min(i, list.size() - 1)]);
}

std::string listedValues(const proto::Tensor& tensor, DType dtype, int64_t count) {
    std::string bytes;
    const auto addNumber = [&](auto number) { bytes += bytesOf(number).substr(0, dtypeSize(dtype)); };
    if (dtype == DType::String)
        spread(tensor.strings(), count, [&](const std::string& text) { packString(text, bytes); });
    else if (dtype == DType::Float32)
        spread(tensor.floats(), count, addNumber);
    else if (dtype == DType::Float64)
        spread(tensor.doubles(), count, addNumber);
    else if (dtype == DType::Int64)
        spread(tensor.integers(), count, addNumber);
    else if (dtype == DType::Bool)
        spread(tensor.flags(), count, addNumber);
    else
        spread(tensor.small_integers(), count, addNumber);
    return bytes;
}

void takeTensor(const proto::Tensor& tensor, Draft& draft, Value& value) {
    const DType dtype = dtypeOf(tensor);
    Shape shape;
    for (const auto& axis : tensor.shape().axes())
        shape.push_back(axis.length());
    validateShape(shape, dtypeSize(dtype));
    const int64_t count = elementCount(shape);
    const std::string& content = tensor.content();
    if (hasUnknownFields(tensor) || (dtype == DType::String && !content.empty()))
        fail(ErrorKind::Unsupported, "its values are stored in a form that is not supported");
    if (!content.empty() && std::ssize(content) != count * dtypeSize(dtype))
        fail(ErrorKind::Damaged, "its shape {} needs {} bytes, but its data has {}", formatShape(shape),
             count * dtypeSize(dtype), content.size());
    value.items = content.empty() ? keptItems(draft, listedValues(tensor, dtype, count), dtype, count)
                                  : Items{dtype, Packing::LittleEndian, count, content.data()};
    setShape(draft, value, shape);
}

/// Fills a draft from one event.
class EventReader {
public:
    explicit EventReader(Draft& draft) : m_draft(draft) {}

    void read(const proto::Event& event) {
        bool isKnown = !hasUnknownFields(event, event.summary());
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
            Value& value = add(tag, Kind::Tensor);
            if (const auto outcome = attempt([&] { takeTensor(entry.tensor(), m_draft, value); }); !outcome)
                value.fault = m_draft.keep(outcome.error());
        } else {
            std::string packed;
            packString((entry.has_image() ? entry.image() : entry.audio()).encoded(), packed);
            add(tag, Kind::Blob).items = keptItems(m_draft, std::move(packed), DType::String, 1);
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
    return bytes.substr(0, reach).find("brain.Event:") != bytes.npos;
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
