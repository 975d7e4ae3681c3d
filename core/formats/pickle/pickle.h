#pragma once

#include "core/formats/pickle/stream.h"
#include "core/formats/pickle/value.h"

#include <deque>
#include <memory_resource>

namespace tg::pickle {

/// Whether it begins by stating protocol 2 to 5.
inline bool isBinaryPickle(std::string_view head) {
    return head.size() > 2 && head[0] == '\x80' && head[1] >= 2 && head[1] <= 5;
}

/// Reads one pickle, of any protocol, as data: nothing is imported or called. Its values last as long
/// as it does. Long bytes stay in the file.
class Pickle {
public:
    explicit Pickle(Stream& stream) : m_stream(stream) { readNext(); }
    Pickle(const Pickle&) = delete;
    Pickle& operator=(const Pickle&) = delete;

    /// Adds the dump that follows, within the same limits. If that throws, it leaves no value behind.
    void readNext();

    const Value& root() const { return *m_roots.front(); }
    const std::vector<const Value*>& roots() const { return m_roots; }
    /// All that it makes, reachable from a root or not. Each comes after its arguments.
    const std::deque<Value>& values() const { return m_values; }
    /// Every Persistent value.
    const std::vector<const Value*>& references() const { return m_references; }
    /// Dicts that no value holds: the attributes of an OrderedDict, and keyword arguments.
    const std::vector<const Value*>& asides() const { return m_asides; }
    /// Keeps the text of its values alive.
    std::shared_ptr<const void> text() const { return m_text; }
    bool leavesBytesInFile() const { return !m_extents.empty(); }
    bool isJoblib() const { return m_isJoblib; }

private:
    /// What each dump begins anew.
    struct Machine {
        std::vector<Value*> stack;
        std::vector<size_t> marks;
        std::vector<Value*> memo;
    };

    Value* run();
    // Each says whether the opcode was one of its own.
    bool pushScalar(uint8_t opcode);
    bool buildContainer(uint8_t opcode);
    bool buildObject(uint8_t opcode);
    bool moveValues(uint8_t opcode);
    bool readLine(uint8_t opcode);

    Value* make(Value value);
    void push(Value value) { m_machine.stack.push_back(make(std::move(value))); }
    std::string_view keep(std::string_view text);
    /// The next `length` bytes, which stay in the file if they are many.
    Value payload(Value::Kind kind, uint64_t length);
    void pushText(uint64_t length);
    void pushOldString(uint64_t length);
    void pushOldString(std::string_view bytes);
    void pushLong(std::string_view bytes);
    void pushDecimal(std::string_view digits);
    void pushPersistent(Value* id);
    Value* global(std::string_view module, std::string_view name);
    Value* globalFromLines();
    void call(Value* callable, Value* arguments, bool isNew);
    void reconstruct(const Value& arguments);
    void build();
    void readJoblibArray(Value& wrapper);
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

    Stream& m_stream;
    int64_t m_steps = 0;
    std::shared_ptr<std::pmr::monotonic_buffer_resource> m_text =
        std::make_shared<std::pmr::monotonic_buffer_resource>();
    std::deque<Value> m_values;
    std::deque<Extent> m_extents;
    Machine m_machine;
    std::vector<const Value*> m_roots;
    std::vector<const Value*> m_references;
    std::vector<const Value*> m_asides;
    bool m_isJoblib = false;
    bool m_isNested = false;
};

} // namespace tg::pickle
