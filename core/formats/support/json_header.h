#pragma once

#include "core/array/array.h"
#include "core/base/limits.h"

#include <simdjson.h>

// For formats whose header is JSON. simdjson is slow to compile, so no other header includes this.
namespace tg::json_header {

namespace dom = simdjson::dom;
using Member = simdjson::simdjson_result<dom::element>;

/// The result lives in `parser`.
inline dom::element parseJson(dom::parser& parser, std::string_view text) {
    dom::element root;
    auto error = parser.allocate(text.size(), limits::nesting + 1);
    if (error == simdjson::SUCCESS)
        error = parser.parse(text.data(), text.size()).get(root);
    if (error == simdjson::DEPTH_ERROR)
        fail(ErrorKind::OverLimit, "it nests beyond the limit of {} levels", limits::nesting);
    if (error != simdjson::SUCCESS)
        fail(ErrorKind::Damaged, "it is truncated or damaged: the JSON is not valid");
    return root;
}

template <typename T> T valueOf(Member element, std::string_view key) {
    T value;
    if (element.get(value) != simdjson::SUCCESS)
        fail(ErrorKind::Damaged, "its header entry is damaged: '{}' is missing or has the wrong type", key);
    return value;
}

/// None of them is negative.
inline Shape integersOf(Member element, std::string_view key) {
    Shape integers;
    for (dom::element item : valueOf<dom::array>(element, key)) {
        integers.push_back(valueOf<int64_t>(dom::element(item), key));
        if (integers.back() < 0)
            fail(ErrorKind::Damaged, "its header entry is damaged: '{}' holds a negative number", key);
    }
    return integers;
}

/// A string as it is, and anything else as JSON.
inline std::string textOf(dom::element element) {
    return element.is_string() ? std::string(std::string_view(element)) : simdjson::minify(element);
}

/// The members of an object, or nothing for any other value.
inline Fields fieldsOf(Member element) {
    Fields fields;
    if (dom::object members; element.get(members) == simdjson::SUCCESS) {
        for (const auto [key, value] : members)
            fields.emplace_back(key, textOf(value));
    }
    return fields;
}

} // namespace tg::json_header
