#pragma once

#include "core/array/shape.h"

#include <memory>
#include <string_view>

namespace tg {
class ByteSource;
}

namespace tg::pickle {

/// Where the contents of long bytes lie, which are not read with the pickle.
struct Extent {
    std::shared_ptr<const ByteSource> file;
    int64_t offset = 0;
    int64_t length = 0;
};

/// What a pickle describes. Values may be shared, and may form cycles, so whatever follows them
/// must bound its own depth and time.
struct Value {
    enum class Kind {
        None,
        Bool,
        Integer,
        LongInteger, ///< Beyond int64. `text` is its two's complement, lowest byte first, or its digits.
        Float,
        Text,
        Bytes,
        Tuple,
        List,       ///< Or a set.
        Dict,       ///< `items` has keys and values in turn.
        Global,     ///< A class or function, as "module.name". It is only ever a name.
        Object,     ///< A call that is never made. `items` has each Part.
        Persistent, ///< Refers to something outside the pickle, by its one item.
    };
    enum Part { Callable, Arguments, State, ListItems, DictItems, PartCount };

    Kind kind = Kind::None;
    /// A bool, an integer or the bits of a float. For an object: 1 if its arguments are for `__new__`.
    /// For a long integer: 1 if it is in digits.
    int64_t number = 0;
    std::string_view text;
    std::vector<Value*> items;
    /// If set, it stands for `text`. Of Text, only that which spells bytes has one.
    const Extent* extent = nullptr;
    /// Set once a listed array stands for it, so that those left over can be found.
    mutable bool isListed = false;

    bool is(Kind other) const { return kind == other; }
    bool isSequence() const { return is(Kind::Tuple) || is(Kind::List); }
    /// Before protocol 3, bytes are pickled as a call that encodes a string.
    bool isEncodedBytes() const { return called() == "_codecs.encode"; }
    int64_t length() const { return extent ? extent->length : std::ssize(text); }

    // These give None where there is no such thing, so they can be chained.
    const Value& at(size_t position) const;
    const Value& argument(size_t position) const { return at(Arguments).at(position); }
    /// For a dict of settings: only its first few dozen keys are tried.
    const Value& member(std::string_view key) const;

    /// The name of an object's class or function; otherwise empty.
    std::string_view called() const { return is(Kind::Object) ? at(Callable).text : std::string_view(); }
    /// The same without its module.
    std::string_view className() const { return called().substr(called().rfind('.') + 1); }

    // These throw Damaged, naming `what`, for a value of another kind.
    int64_t asCount(std::string_view what) const;
    double asReal(std::string_view what) const;
    /// One count for each axis, from a tuple or a torch.Size.
    Shape asShape(std::string_view what) const;
};

/// In quotes and all ASCII, so that it stays one string in Python code. Array names hold these,
/// for keys that are tuples, so the spelling cannot change.
std::string asciiLiteral(std::string_view text);

/// Python code for a None, a bool, a finite number, a string, or a short tuple of those. Otherwise empty.
std::string pythonLiteral(const Value& value);

} // namespace tg::pickle
