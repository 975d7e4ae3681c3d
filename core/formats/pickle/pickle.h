#pragma once

#include "core/formats/pickle/value.h"
#include "core/formats/support/header_cursor.h"

#include <deque>

namespace tg::pickle {

/// Whether it begins by stating protocol 2 to 5.
inline bool isBinaryPickle(std::string_view head) {
    return head.size() > 2 && head[0] == '\x80' && head[1] >= 2 && head[1] <= 5;
}

/// Reads one pickle, of protocol 1 to 5, as data: nothing is imported or called. Its values last as
/// long as both it and the cursor.
class Pickle {
public:
    explicit Pickle(HeaderCursor& cursor);
    Pickle(const Pickle&) = delete;
    Pickle& operator=(const Pickle&) = delete;

    const Value& root() const { return *m_stack.back(); }
    /// All that it makes, reachable from the root or not. Each comes after its arguments.
    const std::deque<Value>& values() const { return m_values; }
    /// Every Persistent value.
    const std::vector<const Value*>& references() const { return m_references; }
    /// Dicts that no value holds: the attributes of an OrderedDict, and keyword arguments.
    const std::vector<const Value*>& asides() const { return m_asides; }

private:
    // Each says whether the opcode was one of its own.
    bool pushScalar(uint8_t opcode);
    bool buildContainer(uint8_t opcode);
    bool buildObject(uint8_t opcode);
    bool moveValues(uint8_t opcode);

    Value* make(Value value);
    void push(Value value) { m_stack.push_back(make(std::move(value))); }
    void pushLong(std::string_view bytes);
    void pushDecimal(std::string_view digits);
    Value* global(std::string_view module, std::string_view name);
    void call(Value* callable, Value* arguments, bool isNew);
    void extend(Value::Kind kind, const std::vector<Value*>& items);
    void setAside(const Value* dict);
    void remember(size_t slot);
    void recall(size_t slot);

    Value* top() const;
    Value* pop();
    std::vector<Value*> pop(size_t count);
    std::vector<Value*> popToMark();

    void spend(int64_t steps);
    [[noreturn]] void failDamaged(std::string_view reason) const;

    HeaderCursor& m_cursor;
    int64_t m_steps = 0;
    std::deque<Value> m_values;
    std::deque<std::string> m_names;
    std::vector<Value*> m_stack;
    std::vector<size_t> m_marks;
    std::vector<Value*> m_memo;
    std::vector<const Value*> m_references;
    std::vector<const Value*> m_asides;
};

} // namespace tg::pickle
