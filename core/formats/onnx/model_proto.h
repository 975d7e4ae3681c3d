#pragma once

#include "core/formats/onnx/tensor_proto.h"

namespace tg::onnx {

/// The main graph, a branch or body inside a node, a function, or a graph for training.
struct Graph {
    /// The node that holds it, if one does.
    std::optional<size_t> node;
    /// The name of that node's attribute, or else its own. Empty for the main graph.
    std::string label;
    /// What leads to it in Python, as in "model.graph".
    std::string path;
    int depth = 0;
};

struct Node {
    size_t graph = 0;
    std::string name;
    std::string opType;
    std::vector<std::string> inputs;
    std::string firstOutput;

    const std::string& label() const {
        return !name.empty() ? name : !firstOutput.empty() ? firstOutput : opType;
    }
};

/// An initialiser, or the values in an attribute.
struct ModelTensor {
    TensorProto proto;
    size_t graph = 0;
    /// What leads to its TensorProto in Python. Empty if it has none.
    std::string path;
    /// Both are unset for an initialiser, and the node for a function's default.
    std::optional<std::string> attribute;
    std::optional<size_t> node;
    /// It is what a Constant node gives.
    bool isConstant = false;
};

struct Model {
    Attributes metadata;
    /// The main one is first.
    std::vector<Graph> graphs;
    std::vector<Node> nodes;
    std::vector<ModelTensor> tensors;
    std::vector<Error> problems;
};

/// Reads a ModelProto in one pass, which steps over the values of tensors.
Model readModel(Wire& wire);

/// Whether the file begins with the fields of a ModelProto, up to its graph.
bool beginsAsModel(Wire& wire);

} // namespace tg::onnx
