#include "core/formats/onnx/model_proto.h"

#include "core/text/text.h"

#include <fmt/format.h>

#include <cmath>
#include <set>

namespace tg::onnx {
namespace {

/// Shorter lists are settings, such as strides.
constexpr int64_t longestSetting = 16;
/// A longer string is data, such as a model that was compiled for one device.
constexpr int64_t longestText = 64 * KiB;

/// The numbers or strings of an attribute.
struct AttributeValues {
    std::string floats;
    std::string integers; ///< As varints.
    std::vector<std::string> strings;
    bool isList = false;

    bool areFinite() const {
        for (size_t at = 0; at + 4 <= floats.size(); at += 4) {
            if (!std::isfinite(numberAt<float>(floats, at, std::endian::little)))
                return false;
        }
        return true;
    }

    /// `type` is an AttributeType. Nothing if it is of another kind.
    std::optional<TensorProto> asTensor(int64_t type) && {
        TensorProto tensor;
        int64_t count = 0;
        // A writer may leave out a zero, and the oldest leave out the type.
        if (type == 1 || type == 6 || (type == 0 && !floats.empty())) {
            tensor.type = floatId;
            count = std::ssize(floats) / 4;
            tensor.numbers[TypedField::Floats].copied =
                type == 1 && floats.empty() ? std::string(4, '\0') : std::move(floats);
        } else if (type == 2 || type == 7 || (type == 0 && !integers.empty())) {
            tensor.type = int64Id;
            count = std::ranges::count_if(integers, [](unsigned char byte) { return byte < 0x80; });
            tensor.numbers[TypedField::Int64s].copied =
                type == 2 && integers.empty() ? std::string(1, '\0') : std::move(integers);
        } else if (type == 3 || type == 8 || (type == 0 && !strings.empty())) {
            tensor.type = stringId;
            count = std::ssize(strings);
            tensor.strings = type == 3 && strings.empty() ? std::vector<std::string>(1) : std::move(strings);
        } else {
            return std::nullopt;
        }
        if (isList || type >= 6)
            tensor.dims = {count};
        return tensor;
    }
};

class ModelReader {
public:
    explicit ModelReader(Wire& wire) : m_wire(wire) {}

    Model read() && {
        addGraph({.path = "model.graph"});
        size_t trainings = 0;
        size_t functions = 0;
        m_wire.forEachField(m_wire.whole(), [&](const Field& field) {
            if (field.tag == delimited(7))
                readGraph(field, 0);
            else if (field.tag == delimited(20))
                readTraining(field, trainings++);
            else if (field.tag == delimited(25))
                readFunction(field, functions++);
            else
                readMetadata(field);
        });
        if (!m_opsets.empty())
            m_model.metadata.emplace_back("opset_import", fmt::to_string(fmt::join(m_opsets, ", ")));
        m_model.metadata.emplace_back("nodes", ItemCount{std::ssize(m_model.nodes)});
        addSignature();
        return std::move(m_model);
    }

private:
    /// An input or an output of the main graph.
    struct Port {
        bool isInput;
        std::string name;
        std::string type;
    };

    size_t addGraph(Graph graph) {
        if (graph.depth > limits::nesting)
            fail(ErrorKind::OverLimit, "the ONNX model nests graphs beyond the limit of {} levels",
                 limits::nesting);
        m_wire.spend(sizeof(Graph) + graph.path.size());
        m_model.graphs.push_back(std::move(graph));
        return m_model.graphs.size() - 1;
    }

    void addTensor(ModelTensor tensor) {
        m_wire.spend(sizeof(Array) + tensor.path.size());
        m_model.tensors.push_back(std::move(tensor));
    }

    /// Visits the fields of `message` that have this tag.
    void forEach(const Field& message, uint32_t tag, const std::function<void(const Field&)>& visit) {
        m_wire.forEachField(message, [&](const Field& field) {
            if (field.tag == tag)
                visit(field);
        });
    }

    void addMetadata(std::string_view name, AttributeValue value) {
        m_wire.spend(sizeof(Attribute));
        m_model.metadata.emplace_back(name, std::move(value));
    }

    void addText(std::string_view name, const Field& field) {
        if (field.size() > 0)
            addMetadata(name, m_wire.text(field));
    }

    void addProperty(const Field& field) {
        auto [key, value] = readEntry(m_wire, field);
        addMetadata(key, std::move(value));
    }

    void readMetadata(const Field& field) {
        // clang-format off
        switch (field.tag) {
        case varint(1): return addMetadata("ir_version", field.integer);
        case delimited(2): return addText("producer_name", field);
        case delimited(3): return addText("producer_version", field);
        case delimited(4): return addText("domain", field);
        case varint(5): return addMetadata("model_version", field.integer);
        case delimited(6): return addText("doc_string", field);
        case delimited(8): return readOpset(field);
        case delimited(14): return addProperty(field);
        default: return;
        }
        // clang-format on
    }

    void readOpset(const Field& message) {
        std::string domain;
        int64_t version = 0;
        m_wire.forEachField(message, [&](const Field& field) {
            if (field.tag == delimited(1))
                domain = m_wire.text(field);
            else if (field.tag == varint(2))
                version = field.integer;
        });
        m_wire.spend(sizeof(std::string));
        m_opsets.push_back(fmt::format("{} {}", domain.empty() ? "ai.onnx" : domain, version));
    }

    /// "float32 (batch, 3)", from a TypeProto.Tensor.
    std::string readTensorType(const Field& message) {
        const DataType* type = nullptr;
        std::optional<std::vector<std::string>> lengths;
        const auto readLength = [&](const Field& dimension) {
            m_wire.spend(sizeof(std::string));
            std::string& length = lengths->emplace_back("?");
            m_wire.forEachField(dimension, [&](const Field& field) {
                if (field.tag == varint(1) || field.tag == delimited(2))
                    length = field.number() == 1 ? std::to_string(field.integer) : m_wire.text(field);
            });
        };
        m_wire.forEachField(message, [&](const Field& field) {
            if (field.tag == varint(1)) {
                type = dataType(field.integer);
            } else if (field.tag == delimited(2)) {
                lengths.emplace();
                forEach(field, delimited(1), readLength);
            }
        });
        const std::string_view name = !type                      ? "unknown"
                                      : type->storedType.empty() ? dtypeName(type->dtype)
                                                                 : type->storedType;
        return lengths ? fmt::format("{} ({})", name, fmt::join(*lengths, ", ")) : std::string(name);
    }

    void readPort(const Field& message, bool isInput) {
        m_wire.spend(sizeof(Port));
        Port& port = m_ports.emplace_back(Port{isInput, "", "not a tensor"});
        m_wire.forEachField(message, [&](const Field& field) {
            if (field.tag == delimited(1))
                port.name = m_wire.text(field);
            else if (field.tag == delimited(2))
                forEach(field, delimited(1), [&](const Field& type) { port.type = readTensorType(type); });
        });
    }

    /// Older models list every initialiser as an input too.
    void addSignature() {
        std::set<std::string_view> initialisers;
        for (const ModelTensor& tensor : m_model.tensors) {
            if (tensor.graph == 0 && !tensor.attribute)
                initialisers.insert(tensor.proto.name);
        }
        for (const Port& port : m_ports) {
            if (!port.isInput || !initialisers.contains(port.name))
                addMetadata((port.isInput ? "input " : "output ") + port.name, port.type);
        }
    }

    void readGraph(const Field& message, size_t graph) {
        const std::string path = m_model.graphs[graph].path;
        size_t nodes = 0;
        size_t initialisers = 0;
        m_wire.forEachField(message, [&](const Field& field) {
            if (field.tag == delimited(1))
                readNode(field, graph, fmt::format("{}.node[{}]", path, nodes++));
            else if (field.tag == delimited(5))
                addTensor({readTensor(m_wire, field), graph,
                           fmt::format("{}.initializer[{}]", path, initialisers++)});
            else if (field.tag == delimited(15))
                addTensor({readSparseTensor(m_wire, field), graph});
            else if (graph == 0 && field.tag == delimited(2))
                addText("graph", field);
            else if (graph == 0 && field.tag == delimited(16))
                addProperty(field);
            else if (graph == 0 && (field.tag == delimited(11) || field.tag == delimited(12)))
                readPort(field, field.number() == 11);
        });
    }

    void readTraining(const Field& message, size_t number) {
        m_wire.forEachField(message, [&](const Field& field) {
            if (field.tag != delimited(1) && field.tag != delimited(2))
                return;
            const std::string_view part = field.number() == 1 ? "initialization" : "algorithm";
            readGraph(field, addGraph({.label = fmt::format("training_info/{}/{}", number, part),
                                       .path = fmt::format("model.training_info[{}].{}", number, part)}));
        });
    }

    void readFunction(const Field& message, size_t number) {
        const std::string path = fmt::format("model.functions[{}]", number);
        const size_t graph = addGraph({.label = "function", .path = path});
        size_t nodes = 0;
        size_t defaults = 0;
        m_wire.forEachField(message, [&](const Field& field) {
            if (field.tag == delimited(1) && field.size() > 0)
                m_model.graphs[graph].label = m_wire.text(field);
            else if (field.tag == delimited(7))
                readNode(field, graph, fmt::format("{}.node[{}]", path, nodes++));
            else if (field.tag == delimited(11))
                readAttribute(field, graph, {}, fmt::format("{}.attribute_proto[{}]", path, defaults++));
        });
    }

    void readNode(const Field& message, size_t graph, const std::string& path) {
        m_wire.spend(sizeof(Node));
        const size_t number = m_model.nodes.size();
        m_model.nodes.push_back({graph});
        // The operator decides what the attributes mean, and a writer may put it after them.
        std::vector<ModelTensor> settings;
        const size_t firstTensor = m_model.tensors.size();
        size_t attributes = 0;
        const auto readField = [&](const Field& field) {
            Node& node = m_model.nodes[number];
            if (field.tag == delimited(1)) {
                m_wire.spend(sizeof(std::string));
                node.inputs.push_back(m_wire.text(field));
            } else if (field.tag == delimited(2) && node.firstOutput.empty()) {
                node.firstOutput = m_wire.text(field);
            } else if (field.tag == delimited(3) || field.tag == delimited(4)) {
                (field.number() == 3 ? node.name : node.opType) = m_wire.text(field);
            } else if (field.tag == delimited(5)) {
                std::optional<ModelTensor> setting =
                    readAttribute(field, graph, number, fmt::format("{}.attribute[{}]", path, attributes++));
                if (setting && settings.empty())
                    settings.push_back(std::move(*setting));
            }
        };
        if (const std::optional<Error> damage = damageIn([&] { m_wire.forEachField(message, readField); }))
            m_model.problems.push_back(damage->within("node " + inQuotes(m_model.nodes[number].label())));
        if (m_model.nodes[number].opType != "Constant")
            return;
        if (!settings.empty())
            addTensor(std::move(settings.front()));
        if (m_model.tensors.size() == firstTensor + 1 && m_model.tensors.back().node == number)
            m_model.tensors.back().isConstant = true;
    }

    /// Adds the tensors and graphs in it. It gives back a value that is too slight to be an array.
    std::optional<ModelTensor> readAttribute(const Field& message, size_t graph, std::optional<size_t> node,
                                             const std::string& path) {
        std::string name;
        int64_t type = 0;
        bool hasNoValues = false; // They are a function's argument, or have been added as bytes.
        AttributeValues values;
        std::map<uint32_t, size_t> counts;
        // The label and the path of the next item in a field, which may be a list.
        const auto placeOf = [&](const Field& field, std::string_view member, bool isList) {
            m_wire.spend(name.size());
            if (!isList)
                return std::pair(name, fmt::format("{}.{}", path, member));
            const size_t item = counts[field.tag]++;
            return std::pair(fmt::format("{}/{}", name, item), fmt::format("{}.{}[{}]", path, member, item));
        };
        m_wire.forEachField(message, [&](const Field& field) {
            const uint32_t number = field.number();
            const auto isEither = [&](uint32_t one, uint32_t list) {
                return field.tag == delimited(one) || field.tag == delimited(list);
            };
            values.isList |= number >= 7 && number <= 9;
            hasNoValues |= field.tag == delimited(21) && field.size() > 0;
            if (field.tag == delimited(1)) {
                name = m_wire.text(field);
            } else if (field.tag == varint(20)) {
                type = field.integer;
            } else if (field.tag == fixed32(2) || field.tag == fixed32(7) || field.tag == delimited(7)) {
                values.floats += m_wire.contentOf(field);
            } else if (field.tag == varint(3) || field.tag == varint(8) || field.tag == delimited(8)) {
                values.integers += m_wire.contentOf(field);
            } else if (field.tag == delimited(4) && field.size() > longestText) {
                hasNoValues = true;
                TensorProto bytes{.dims = {field.size()}, .type = uint8Id, .raw = field};
                addTensor({std::move(bytes), graph, "", placeOf(field, "s", false).first, node});
            } else if (isEither(4, 9)) {
                m_wire.spend(sizeof(std::string));
                values.strings.push_back(m_wire.text(field));
            } else if (isEither(5, 10)) {
                const auto [label, place] = placeOf(field, number == 5 ? "t" : "tensors", number == 10);
                addTensor({readTensor(m_wire, field), graph, place, label, node});
            } else if (isEither(22, 23)) {
                const std::string label = placeOf(field, "", number == 23).first;
                addTensor({readSparseTensor(m_wire, field), graph, "", label, node});
            } else if (isEither(6, 11)) {
                const auto [label, place] = placeOf(field, number == 6 ? "g" : "graphs", number == 11);
                readGraph(field, addGraph({node, label, place, m_model.graphs[graph].depth + 1}));
            }
        });
        const bool areFinite = values.areFinite();
        std::optional<TensorProto> list = hasNoValues ? std::nullopt : std::move(values).asTensor(type);
        if (!list)
            return std::nullopt;
        ModelTensor tensor{std::move(*list), graph, "", name, node};
        if (areFinite && elementCount(tensor.proto.dims) <= longestSetting)
            return tensor;
        addTensor(std::move(tensor));
        return std::nullopt;
    }

    Wire& m_wire;
    Model m_model;
    std::vector<std::string> m_opsets;
    std::vector<Port> m_ports;
};

} // namespace

Model readModel(Wire& wire) {
    return ModelReader(wire).read();
}

bool beginsAsModel(Wire& wire) {
    std::optional<Field> field = wire.fieldAt(0);
    if (!field || field->tag != varint(1) || field->integer < 1 || field->integer > 100)
        return false;
    for (int left = 64; left > 0 && (field = wire.fieldAt(field->end)); --left) {
        switch (field->tag) {
        case delimited(2):
        case delimited(3):
        case delimited(4):
            // Other protobuf formats, such as TensorFlow's and Core ML's, have whole messages here.
            if (field->size() > KiB / 2)
                return false;
            break;
        case varint(5):
        case delimited(6):
        case delimited(8):
        case delimited(14):
            break;
        case delimited(7): {
            const std::optional<Field> first = wire.fieldAt(field->begin);
            constexpr std::array starts{delimited(1),  delimited(2),  delimited(5), delimited(10),
                                        delimited(11), delimited(12), delimited(15)};
            return first && first->end <= field->end && std::ranges::count(starts, first->tag) > 0;
        }
        default:
            return false;
        }
    }
    return false;
}

} // namespace tg::onnx
