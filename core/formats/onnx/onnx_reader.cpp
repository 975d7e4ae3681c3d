#include "core/formats/onnx/onnx.h"

#include "core/formats/onnx/tensor_array.h"
#include "core/formats/shards/shard_index.h"
#include "core/formats/support/lone_array.h"
#include "core/formats/support/python_script.h"
#include "core/source/forwarding_source.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <unordered_map>

namespace tg::onnx {
namespace {

class OnnxSource final : public ForwardingSource {
public:
    OnnxSource(SourcePtr listed, std::vector<std::string> dataFiles)
        : ForwardingSource(std::move(listed)), m_dataFiles(std::move(dataFiles)) {}

    const std::vector<std::string>& dataFiles() const { return m_dataFiles; }

private:
    std::vector<std::string> m_dataFiles;
};

/// "If_3/then_branch". Empty for the main graph.
std::string scopeOf(const Model& model, size_t number) {
    const Graph& graph = model.graphs[number];
    if (!graph.node)
        return graph.label;
    const Node& node = model.nodes[*graph.node];
    const std::string outer = scopeOf(model, node.graph);
    return fmt::format("{}{}{}/{}", outer, outer.empty() ? "" : "/", node.label(), graph.label);
}

/// An initialiser or a constant goes by the name that nodes use for it.
std::string nameOf(const Model& model, const ModelTensor& tensor) {
    if (tensor.attribute && !tensor.isConstant)
        return fmt::format("{}/{}",
                           tensor.node ? model.nodes[*tensor.node].label() : model.graphs[tensor.graph].label,
                           *tensor.attribute);
    const std::string& name = tensor.isConstant ? model.nodes[*tensor.node].firstOutput : tensor.proto.name;
    return name.empty() ? std::string(unnamedArray) : name;
}

/// For each tensor, the nodes that take it. A subgraph sees the names of the graphs around it.
std::vector<std::vector<const Node*>> usersOf(const Model& model, const std::vector<std::string>& names,
                                              Job& job) {
    std::map<std::pair<size_t, std::string_view>, size_t> tensors;
    for (size_t i = 0; i < names.size(); ++i)
        tensors.try_emplace({model.tensors[i].graph, names[i]}, i);
    std::vector<std::vector<const Node*>> users(names.size());
    for (const Node& node : model.nodes) {
        job.checkCancelled();
        for (const std::string& input : node.inputs) {
            size_t graph = node.graph;
            auto found = tensors.find({graph, input});
            while (found == tensors.end() && model.graphs[graph].node) {
                graph = model.nodes[*model.graphs[graph].node].graph;
                found = tensors.find({graph, input});
            }
            if (found != tensors.end() &&
                (users[found->second].empty() || users[found->second].back() != &node))
                users[found->second].push_back(&node);
        }
    }
    return users;
}

std::string textOf(const std::vector<const Node*>& nodes) {
    constexpr size_t mostNamed = 4;
    std::string text;
    for (const Node* node : std::span(nodes).first(std::min(nodes.size(), mostNamed)))
        text += fmt::format("{}{} ({})", text.empty() ? "" : ", ", node->label(), node->opType);
    return nodes.size() > mostNamed ? fmt::format("{} and {} more", text, nodes.size() - mostNamed) : text;
}

PythonRecipe recipeFor(const ModelTensor& tensor, const Array& array, const Input& input, bool isLone) {
    if (tensor.path.empty() || array.problem() || array.dtype == DType::String)
        return {};
    if (!tensor.proto.isExternal)
        return onnxRecipe(isLone, std::nullopt);
    const std::string key = shardKey(input.key, tensor.proto.external.at("location"));
    return onnxRecipe(isLone, input.store->pathOnDisk(key).value_or(""));
}

SourcePtr sourceOf(Model model, bool isLone, const Input& input, Job& job) {
    const ExternalData external(input, model.tensors, job);
    TextBudget budget("the names of the ONNX model's tensors");
    std::vector<std::string> names;
    std::unordered_map<std::string, int> uses;
    for (const ModelTensor& tensor : model.tensors) {
        budget.spend(names.emplace_back(nameOf(model, tensor)).size());
        ++uses[names.back()];
    }
    const std::vector<std::vector<const Node*>> users = usersOf(model, names, job);

    Listing listing{.format = "onnx", .attributes = std::move(model.metadata), .problems = model.problems};
    listing.arrays.reserve(names.size());
    for (size_t i = 0; i < names.size(); ++i) {
        job.checkCancelled();
        const ModelTensor& tensor = model.tensors[i];
        Array& array = listing.arrays.emplace_back(arrayOfTensor(tensor.proto, input.file, external));
        const std::string scope = scopeOf(model, tensor.graph);
        const std::string usedBy = textOf(users[i]);
        budget.spend(scope.size() + usedBy.size());
        const bool isUnique = uses[names[i]] == 1;
        array.name = isUnique || scope.empty() ? names[i] : scope + "/" + names[i];
        if (!scope.empty())
            array.header.emplace_back("graph", scope);
        if (tensor.node) {
            const std::string node = textOf({&model.nodes[*tensor.node]});
            budget.spend(node.size());
            array.header.emplace_back("in node", node);
        }
        if (!usedBy.empty())
            array.attributes.emplace_back("used by", usedBy);
        // An exporter leaves hundreds of these: shapes, axes and factors.
        constexpr int64_t mostValuesOfSetting = 16;
        array.isAuxiliary = tensor.attribute && !array.problem() && array.shape.size() <= 1 &&
                            elementCount(array.shape) <= mostValuesOfSetting;
        const bool goesByName = isUnique && tensor.graph == 0 && !tensor.attribute &&
                                names[i] == tensor.proto.name && isUtf8(names[i]);
        array.origin = {
            .recipe = recipeFor(tensor, array, input, isLone),
            .key = goesByName
                       ? fmt::format("next(each for each in model.graph.initializer if each.name == {})",
                                     pythonString(names[i]))
                       : tensor.path};
    }
    return std::make_shared<OnnxSource>(listedSource(std::move(listing)), external.keys());
}

/// A TensorProto has no signature, so all of the file must be one, with as many values as its shape needs.
std::optional<TensorProto> loneTensorIn(Wire& wire, const Input& input, Job& job) {
    std::optional<Field> field = wire.fieldAt(0);
    for (int axis = 0; axis < limits::rank && field && field->number() == 1 && field->end < KiB; ++axis)
        field = wire.fieldAt(field->end);
    if (!field || field->tag != varint(2) || !dataType(field->integer))
        return std::nullopt;
    field = wire.fieldAt(field->end);
    if (!field || field->number() < 4 || field->number() > 13 || field->tag != delimited(field->number()))
        return std::nullopt;
    TensorProto tensor = readTensor(wire, wire.whole());
    if (tensor.damage || tensor.hasUnknownFields)
        return std::nullopt;
    if (tensor.isExternal ? !tensor.external.contains("location")
                          : arrayOfTensor(tensor, input.file, {input, {}, job}).problem() != nullptr)
        return std::nullopt;
    return tensor;
}

bool recognises(const Input& input, Job& job) {
    // A model begins with its version, and a tensor with its shape or its type.
    constexpr std::array starts{varint(1), delimited(1), varint(2)};
    if (input.head.empty() || std::ranges::count(starts, static_cast<uint8_t>(input.head[0])) == 0)
        return false;
    Wire wire(input.file.bytes, job);
    const Result<bool> isOurs =
        attempt([&] { return beginsAsModel(wire) || loneTensorIn(wire, input, job).has_value(); });
    if (!isOurs && !isOurs.error().isDamage() && isOurs.error().kind() != ErrorKind::OverLimit)
        throw isOurs.error();
    return isOurs && *isOurs;
}

SourcePtr open(const Input& input, Job& job) {
    Wire wire(input.file.bytes, job);
    std::optional<TensorProto> lone = beginsAsModel(wire) ? std::nullopt : loneTensorIn(wire, input, job);
    if (!lone)
        return sourceOf(readModel(wire), false, input, job);
    Model model{.graphs = {Graph{}}};
    model.tensors.push_back({std::move(*lone), 0, "tensor"});
    return sourceOf(std::move(model), true, input, job);
}

} // namespace
} // namespace tg::onnx

const tg::Format tg::onnxFormat{onnx::recognises, onnx::open};

std::vector<std::string> tg::onnxDataFilesOf(const Source& source) {
    const auto* model = dynamic_cast<const onnx::OnnxSource*>(&source);
    return model ? model->dataFiles() : std::vector<std::string>();
}
