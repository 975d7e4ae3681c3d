#include "core/formats/pickle/optimiser_names.h"

#include "core/work/job.h"

#include <algorithm>
#include <set>

namespace tg::pickle {
namespace {

struct NumberedParameter {
    int64_t number = 0;
    /// Unknown until it has had a gradient, and with an optimiser that factors or packs its state.
    const Shape* shape = nullptr;
};
using ParameterGroup = std::vector<NumberedParameter>;

struct ModelTensor {
    std::string_view key;
    const Shape* shape;
};
/// What may be parameters among the tensors of one state dict, in its order.
using ModelTensors = std::vector<ModelTensor>;
using NamesByNumber = std::map<int64_t, std::string_view>;

std::string_view lastPartOf(std::string_view name, char separator) {
    return name.substr(name.rfind(separator) + 1);
}

bool hasShapeOfParameter(std::string_view state) {
    constexpr auto all = std::to_array<std::string_view>(
        {"exp_avg", "exp_avg_sq", "momentum_buffer", "square_avg", "sum", "exp_inf", "ax", "prev"});
    return std::ranges::find(all, state) != all.end();
}

bool mayBeParameter(const Array& array) {
    const std::string_view role = lastPartOf(lastPartOf(array.name, '/'), '.');
    return array.header.find("storage") && role != "running_mean" && role != "running_var" &&
           (array.problem() || dtypeKind(array.dtype) >= DTypeKind::Float);
}

std::vector<ModelTensors> modelsAmong(const std::vector<Array>& arrays, const std::vector<bool>& isState) {
    std::map<std::string_view, ModelTensors> models;
    std::set<
        std::tuple<std::string_view, std::optional<AttributeValue>, std::optional<AttributeValue>, Shape>>
        seen;
    for (size_t i = 0; i < arrays.size(); ++i) {
        const Array& array = arrays[i];
        const std::string_view key = lastPartOf(array.name, '/');
        const auto dict = std::string_view(array.name).substr(0, array.name.size() - key.size());
        // A tied parameter is in the state dict under each of its names, and in the optimiser once.
        if (!isState[i] && mayBeParameter(array) &&
            seen.emplace(dict, array.header.find("storage"), array.header.find("storage offset"), array.shape)
                .second)
            models[dict].push_back({key, &array.shape});
    }
    std::vector<ModelTensors> all;
    for (auto& [dict, tensors] : models)
        all.push_back(std::move(tensors));
    return all;
}

/// The earliest place in the model for each of the group's parameters, in their order, or else the latest.
std::optional<std::vector<size_t>> placesOf(const ParameterGroup& group, const ModelTensors& model,
                                            bool isLatest) {
    const auto nth = [&](size_t count, size_t size) { return isLatest ? size - 1 - count : count; };
    std::vector<size_t> places(group.size());
    size_t placed = 0;
    for (size_t passed = 0; passed < model.size() && placed < group.size(); ++passed) {
        const size_t place = nth(passed, model.size());
        if (const Shape* shape = group[nth(placed, group.size())].shape;
            !shape || *shape == *model[place].shape)
            places[nth(placed++, group.size())] = place;
    }
    return placed == group.size() ? std::optional(places) : std::nullopt;
}

/// Each group keeps the model's order, as it does if it is filtered from `parameters()`, but it may skip
/// buffers, frozen parameters and those of other groups. Nothing if the groups cannot be of this model.
std::optional<NamesByNumber> namesByOrder(const std::vector<ParameterGroup>& groups,
                                          const ModelTensors& model) {
    // With "layers.10" before "layers.2", it has been sorted and has lost its order.
    if (std::ranges::is_sorted(model, {}, &ModelTensor::key) &&
        !std::ranges::is_sorted(model, naturallyBefore, &ModelTensor::key))
        return std::nullopt;
    NamesByNumber names;
    std::set<size_t> taken;
    for (const ParameterGroup& group : groups) {
        const auto earliest = placesOf(group, model, false);
        const auto latest = placesOf(group, model, true);
        if (!earliest || !latest)
            return std::nullopt;
        for (size_t i = 0; i < group.size(); ++i) {
            if ((*earliest)[i] != (*latest)[i])
                continue;
            if (!taken.insert((*earliest)[i]).second)
                return std::nullopt;
            names[group[i].number] = model[(*earliest)[i]].key;
        }
    }
    return names;
}

/// For parameters in any order, and of several models: those with a shape that only one name has.
NamesByNumber namesByShape(const std::vector<ParameterGroup>& groups,
                           const std::vector<ModelTensors>& models) {
    std::map<Shape, std::vector<int64_t>> numbers;
    for (const ParameterGroup& group : groups) {
        for (const auto& [number, shape] : group) {
            if (shape)
                numbers[*shape].push_back(number);
        }
    }
    std::map<Shape, std::set<std::string_view>> keys;
    for (const ModelTensors& model : models) {
        for (const auto& [key, shape] : model)
            keys[*shape].insert(key);
    }
    NamesByNumber names;
    for (const auto& [shape, alike] : numbers) {
        if (!keys.contains(shape)) // So its model is not here, or not all of it.
            return {};
        if (alike.size() == 1 && keys.at(shape).size() == 1)
            names[alike[0]] = *keys.at(shape).begin();
    }
    return names;
}

/// Those on which all the models agree that the groups could be of, as a model and its average do.
NamesByNumber inferredNames(const std::vector<ParameterGroup>& groups,
                            const std::vector<ModelTensors>& models, Job& job) {
    std::optional<NamesByNumber> agreed;
    for (const ModelTensors& model : models) {
        job.checkCancelled();
        const std::optional<NamesByNumber> names = namesByOrder(groups, model);
        if (names && agreed)
            std::erase_if(*agreed, [&](const auto& each) {
                return !names->contains(each.first) || names->at(each.first) != each.second;
            });
        else if (names)
            agreed = names;
    }
    return agreed ? *agreed : namesByShape(groups, models);
}

/// The arrays of each parameter's state, by the parameter's number as text.
using StateArrays = std::map<std::string, std::vector<Array*>>;

void nameState(const Value& optimiser, const StateArrays& state, const std::vector<ModelTensors>& models,
               Job& job) {
    std::vector<ParameterGroup> groups;
    NamesByNumber names;
    std::set<int64_t> shaped;
    std::set<const Value*> lists;
    for (const Value* saved : optimiser.member("param_groups").items) {
        const Value& numbers = saved->member("params");
        const Value& given = saved->member("param_names");
        if (!lists.insert(&numbers).second)
            return;
        ParameterGroup& group = groups.emplace_back();
        for (size_t i = 0; i < numbers.items.size(); ++i) {
            if (!numbers.at(i).is(Value::Kind::Integer))
                return;
            NumberedParameter& parameter = group.emplace_back(NumberedParameter{numbers.at(i).number});
            if (given.items.size() == numbers.items.size() && given.at(i).is(Value::Kind::Text))
                names[parameter.number] = given.at(i).text;
            const auto own = state.find(std::to_string(parameter.number));
            for (const Array* array : own != state.end() ? own->second : std::vector<Array*>()) {
                if (hasShapeOfParameter(lastPartOf(array->name, '/')) && !array->problem()) {
                    parameter.shape = &array->shape;
                    shaped.insert(parameter.number);
                }
            }
        }
    }
    if (names.empty()) {
        names = inferredNames(groups, models, job);
        std::erase_if(names, [&](const auto& each) { return !shaped.contains(each.first); });
    }
    for (const auto& [number, name] : names) {
        const auto own = state.find(std::to_string(number));
        for (Array* array : own != state.end() ? own->second : std::vector<Array*>())
            array->header.emplace_back("parameter", name.substr(0, KiB));
    }
}

} // namespace

bool isOptimiserState(const Value& dict) {
    return dict.member("state").is(Value::Kind::Dict) && dict.member("param_groups").is(Value::Kind::List);
}

void nameParameters(const std::vector<SavedOptimiser>& optimisers, std::vector<Array>& arrays, Job& job) {
    // Each is tried against every state dict, so a file with more has its state left as it is.
    constexpr size_t mostOptimisers = 16;
    constexpr size_t mostModels = 256;
    if (optimisers.empty() || optimisers.size() > mostOptimisers)
        return;
    std::vector<StateArrays> states(optimisers.size());
    std::vector<bool> isState(arrays.size());
    for (size_t which = 0; which < optimisers.size(); ++which) {
        const std::string prefix = optimisers[which].prefix + "state/";
        for (size_t i = 0; i < arrays.size(); ++i) {
            const std::string& name = arrays[i].name;
            if (name.starts_with(prefix)) {
                const size_t end = name.find('/', prefix.size());
                states[which][name.substr(prefix.size(), end - prefix.size())].push_back(&arrays[i]);
            }
            if (name.starts_with(prefix) || name.starts_with(optimisers[which].prefix + "param_groups/"))
                isState[i] = true;
        }
    }
    std::vector<ModelTensors> models = modelsAmong(arrays, isState);
    if (models.size() > mostModels)
        models.clear();
    for (size_t which = 0; which < optimisers.size(); ++which)
        nameState(*optimisers[which].dict, states[which], models, job);
}

} // namespace tg::pickle
