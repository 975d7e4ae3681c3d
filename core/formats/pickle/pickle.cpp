#include "core/formats/pickle/pickle.h"

#include "core/base/error.h"
#include "core/formats/pickle/escapes.h"
#include "core/text/text.h"

#include <charconv>
#include <utility>

namespace tg::pickle {
namespace {

using Kind = Value::Kind;

/// This bounds both time and memory. A tensor takes about 30 steps.
constexpr int64_t mostSteps = 16'000'000;
constexpr uint64_t longestBytesHeld = KiB;

/// As Python's pickletools names them.
// clang-format off
namespace op {
enum : uint8_t {
    Mark = '(', Stop = '.', Pop = '0', PopMark = '1', Dup = '2', Proto = 0x80, Frame = 0x95,
    BinGet = 'h', LongBinGet = 'j', BinPut = 'q', LongBinPut = 'r', Memoize = 0x94,
    None = 'N', NewTrue = 0x88, NewFalse = 0x89, BinFloat = 'G',
    Int = 'I', Long = 'L', BinInt = 'J', BinInt1 = 'K', BinInt2 = 'M', Long1 = 0x8a, Long4 = 0x8b,
    BinString = 'T', ShortBinString = 'U', BinUnicode = 'X', ShortBinUnicode = 0x8c, BinUnicode8 = 0x8d,
    BinBytes = 'B', ShortBinBytes = 'C', BinBytes8 = 0x8e, ByteArray8 = 0x96,
    EmptyTuple = ')', Tuple = 't', Tuple1 = 0x85, Tuple2 = 0x86, Tuple3 = 0x87,
    EmptyList = ']', List = 'l', Append = 'a', Appends = 'e', EmptySet = 0x8f, AddItems = 0x90, FrozenSet = 0x91,
    EmptyDict = '}', Dict = 'd', SetItem = 's', SetItems = 'u',
    Global = 'c', StackGlobal = 0x93, Reduce = 'R', NewObj = 0x81, NewObjEx = 0x92, Obj = 'o', Build = 'b',
    BinPersId = 'Q', NextBuffer = 0x97, ReadOnlyBuffer = 0x98, Ext1 = 0x82, Ext2 = 0x83, Ext4 = 0x84,
    Float = 'F', String = 'S', Unicode = 'V', Get = 'g', Put = 'p', Inst = 'i', PersId = 'P',
};
} // namespace op
// clang-format on

} // namespace

void Pickle::readNext() {
    const size_t values = m_values.size();
    const size_t references = m_references.size();
    const size_t asides = m_asides.size();
    try {
        m_roots.push_back(run());
    } catch (const Error&) {
        m_values.resize(values);
        m_references.resize(references);
        m_asides.resize(asides);
        throw;
    }
}

Value* Pickle::run() {
    m_machine = {};
    for (uint8_t opcode = 0; (opcode = m_stream.number<uint8_t>()) != op::Stop;) {
        spend(1);
        if (!moveValues(opcode) && !pushScalar(opcode) && !buildContainer(opcode) && !buildObject(opcode) &&
            !readLine(opcode))
            failDamaged(fmt::format("the opcode {:#04x} is not one of Python's", opcode));
    }
    return top();
}

// clang-format off
bool Pickle::moveValues(uint8_t opcode) {
    switch (opcode) {
    case op::BinPut: remember(m_stream.number<uint8_t>()); break;
    case op::LongBinPut: remember(m_stream.number<uint32_t>()); break;
    case op::Memoize: remember(m_machine.memo.size()); break;
    case op::BinGet: recall(m_stream.number<uint8_t>()); break;
    case op::LongBinGet: recall(m_stream.number<uint32_t>()); break;
    case op::Mark: m_machine.marks.push_back(m_machine.stack.size()); break;
    case op::Pop: m_machine.marks.empty() || m_machine.marks.back() < m_machine.stack.size() ? void(pop()) : m_machine.marks.pop_back(); break;
    case op::PopMark: popToMark(); break;
    case op::Dup: m_machine.stack.push_back(top()); break;
    case op::Proto: m_stream.take(1); break;
    case op::ReadOnlyBuffer: break;
    case op::Frame: m_stream.take(8); break;
    default: return false;
    }
    return true;
}

bool Pickle::pushScalar(uint8_t opcode) {
    const auto counted = [&]<typename Length>(Length) { return m_stream.take(m_stream.number<Length>()); };
    switch (opcode) {
    case op::None: push({}); break;
    case op::NewTrue: case op::NewFalse: push({Kind::Bool, opcode == op::NewTrue ? 1 : 0}); break;
    case op::BinInt1: push({Kind::Integer, m_stream.number<uint8_t>()}); break;
    case op::BinInt2: push({Kind::Integer, m_stream.number<uint16_t>()}); break;
    case op::BinInt: push({Kind::Integer, m_stream.number<int32_t>()}); break;
    case op::Long1: pushLong(counted(uint8_t{})); break;
    case op::Long4: pushLong(counted(uint32_t{})); break;
    case op::Int: case op::Long: pushDecimal(m_stream.line()); break;
    case op::BinFloat: push({Kind::Float, m_stream.number<int64_t>(std::endian::big)}); break;
    case op::ShortBinString: pushOldString(m_stream.number<uint8_t>()); break;
    case op::BinString: pushOldString(m_stream.number<uint32_t>()); break;
    case op::ShortBinUnicode: pushText(m_stream.number<uint8_t>()); break;
    case op::BinUnicode: pushText(m_stream.number<uint32_t>()); break;
    case op::BinUnicode8: pushText(m_stream.number<uint64_t>()); break;
    case op::ShortBinBytes: push(payload(Kind::Bytes, m_stream.number<uint8_t>())); break;
    case op::BinBytes: push(payload(Kind::Bytes, m_stream.number<uint32_t>())); break;
    case op::BinBytes8: case op::ByteArray8: push(payload(Kind::Bytes, m_stream.number<uint64_t>())); break;
    case op::NextBuffer: call(global("pickle", "PickleBuffer"), make({Kind::Tuple}), false); break;
    case op::Ext1: m_machine.stack.push_back(global("extension", std::to_string(m_stream.number<uint8_t>()))); break;
    case op::Ext2: m_machine.stack.push_back(global("extension", std::to_string(m_stream.number<uint16_t>()))); break;
    case op::Ext4: m_machine.stack.push_back(global("extension", std::to_string(m_stream.number<int32_t>()))); break;
    default: return false;
    }
    return true;
}

bool Pickle::buildContainer(uint8_t opcode) {
    switch (opcode) {
    case op::EmptyTuple: push({Kind::Tuple}); break;
    case op::Tuple: push({.kind = Kind::Tuple, .items = popToMark()}); break;
    case op::Tuple1: case op::Tuple2: case op::Tuple3: push({.kind = Kind::Tuple, .items = pop(opcode - op::Tuple1 + 1)}); break;
    case op::EmptyList: case op::EmptySet: push({Kind::List}); break;
    case op::List: case op::FrozenSet: push({.kind = Kind::List, .items = popToMark()}); break;
    case op::Append: extend(Kind::List, pop(1)); break;
    case op::Appends: case op::AddItems: extend(Kind::List, popToMark()); break;
    case op::EmptyDict: push({Kind::Dict}); break;
    case op::Dict: push({.kind = Kind::Dict, .items = popToMark()}); break;
    case op::SetItem: extend(Kind::Dict, pop(2)); break;
    case op::SetItems: extend(Kind::Dict, popToMark()); break;
    default: return false;
    }
    return true;
}
// clang-format on

bool Pickle::buildObject(uint8_t opcode) {
    if (opcode == op::Global) {
        m_machine.stack.push_back(globalFromLines());
    } else if (opcode == op::StackGlobal) {
        const std::vector<Value*> parts = pop(2);
        m_machine.stack.push_back(global(parts[0]->text, parts[1]->text));
    } else if (opcode == op::Reduce || opcode == op::NewObj || opcode == op::NewObjEx) {
        const std::vector<Value*> parts = pop(opcode == op::NewObjEx ? 3 : 2);
        call(parts[0], parts[1], opcode != op::Reduce);
        if (opcode == op::NewObjEx)
            setAside(parts[2]);
    } else if (opcode == op::Obj) {
        std::vector<Value*> parts = popToMark();
        if (parts.empty())
            failDamaged("an object has no class");
        call(parts[0], make({.kind = Kind::Tuple, .items = {parts.begin() + 1, parts.end()}}), false);
    } else if (opcode == op::Build) {
        build();
    } else if (opcode == op::BinPersId) {
        pushPersistent(pop());
    } else {
        return false;
    }
    return true;
}

/// The opcodes that only protocol 0 needs.
bool Pickle::readLine(uint8_t opcode) {
    const auto parsed = [&](auto number) {
        const std::string_view line = m_stream.line();
        if (line.empty() ||
            std::from_chars(line.data(), line.data() + line.size(), number).ptr != line.data() + line.size())
            failDamaged("a number is misspelt");
        return number;
    };
    if (opcode == op::Float) {
        push({Kind::Float, std::bit_cast<int64_t>(parsed(0.0))});
    } else if (opcode == op::Put) {
        remember(parsed(uint32_t{UINT32_MAX}));
    } else if (opcode == op::Get) {
        recall(parsed(uint32_t{UINT32_MAX}));
    } else if (opcode == op::String || opcode == op::Unicode) {
        const std::optional<std::string> text =
            (opcode == op::String ? unquoted : fromRawUnicode)(m_stream.line());
        if (!text)
            failDamaged("a string is misspelt");
        opcode == op::String ? pushOldString(*text) : push({Kind::Text, 0, keep(*text)});
    } else if (opcode == op::Inst) {
        Value* type = globalFromLines();
        call(type, make({.kind = Kind::Tuple, .items = popToMark()}), false);
    } else if (opcode == op::PersId) {
        pushPersistent(make({Kind::Text, 0, keep(m_stream.line())}));
    } else {
        return false;
    }
    return true;
}

void Pickle::build() {
    Value* state = pop();
    Value& object = *top();
    if (!object.is(Kind::Object))
        return setAside(state);
    object.items[Value::State] = state;
    if (object.called().ends_with("joblib.numpy_pickle.NumpyArrayWrapper"))
        readJoblibArray(object);
}

void Pickle::pushPersistent(Value* id) {
    // The legacy format refers to a module's class in this way, along with its source code.
    if (id->at(0).text == "module" && id->at(1).is(Kind::Global)) {
        m_machine.stack.push_back(id->items[1]);
    } else if (id->at(0).text == "reduce_package" && id->isSequence() && id->items.size() == 4) {
        call(id->items[2], id->items[3], false); // torch.package's own way to spell a call.
    } else {
        push({.kind = Kind::Persistent, .items = {id}});
        m_references.push_back(top());
    }
}

std::string_view Pickle::keep(std::string_view text) {
    if (text.empty())
        return {};
    auto* copy = static_cast<char*>(m_text->allocate(text.size(), 1));
    return {copy, text.copy(copy, text.size())};
}

Value Pickle::payload(Kind kind, uint64_t length) {
    if (length <= longestBytesHeld)
        return {kind, 0, keep(m_stream.take(length))};
    const int64_t offset = m_stream.position();
    m_stream.skip(length);
    m_extents.push_back({m_stream.file(), offset, m_stream.position() - offset});
    return {.kind = kind, .extent = &m_extents.back()};
}

void Pickle::pushText(uint64_t length) {
    const bool spellsBytes = !m_machine.stack.empty() && m_machine.stack.back()->is(Kind::Global) &&
                             m_machine.stack.back()->text == "_codecs.encode";
    push(spellsBytes ? payload(Kind::Text, length) : Value{Kind::Text, 0, keep(m_stream.take(length))});
}

/// Python 2 has one type for text and bytes. In an array's state, the bytes come two places after the dtype.
void Pickle::pushOldString(uint64_t length) {
    if (length > longestBytesHeld) {
        std::string_view start = m_stream.peek(longestBytesHeld);
        for (int cut = 0; cut < 4 && static_cast<uint8_t>(start.back()) >= 0x80 && !isUtf8(start); ++cut)
            start.remove_suffix(1);
        if ((m_machine.stack.size() >= 2 && m_machine.stack.end()[-2]->called() == "numpy.dtype") ||
            !isUtf8(start))
            return push(payload(Kind::Bytes, length));
    }
    pushOldString(m_stream.take(length));
}

void Pickle::pushOldString(std::string_view bytes) {
    constexpr size_t longestName = 64;
    push({bytes.size() <= longestName || isUtf8(bytes) ? Kind::Text : Kind::Bytes, 0, keep(bytes)});
}

void Pickle::setAside(const Value* dict) {
    spend(std::ssize(dict->items));
    if (dict->is(Kind::Dict))
        m_asides.push_back(dict);
}

Value* Pickle::make(Value value) {
    return &m_values.emplace_back(std::move(value));
}

void Pickle::pushLong(std::string_view bytes) {
    if (bytes.size() > 8) {
        push({Kind::LongInteger, 0, keep(bytes)});
        return;
    }
    int64_t number = !bytes.empty() && static_cast<int8_t>(bytes.back()) < 0 ? -1 : 0;
    bytes.copy(reinterpret_cast<char*>(&number), bytes.size());
    push({Kind::Integer, number});
}

void Pickle::pushDecimal(std::string_view digits) {
    int64_t number = 0;
    digits.remove_suffix(digits.ends_with('L') ? 1 : 0);
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    if (digits.empty() || end != digits.data() + digits.size())
        failDamaged("a number is misspelt");
    if (error != std::errc())
        push({Kind::LongInteger, 1, keep(digits)});
    else
        push({digits == "00" || digits == "01" ? Kind::Bool : Kind::Integer, number});
}

Value* Pickle::global(std::string_view module, std::string_view name) {
    spend((std::ssize(module) + std::ssize(name)) / 16);
    return make({Kind::Global, 0, keep(fmt::format("{}.{}", module, name))});
}

Value* Pickle::globalFromLines() {
    const std::string module(m_stream.line());
    return global(module, m_stream.line());
}

/// Protocols 0 and 1 make an object from its class, the built-in class that it extends, and its value as
/// that.
void Pickle::reconstruct(const Value& arguments) {
    Value* base = arguments.items[2];
    Value* given = base->is(Kind::Tuple) ? base : make({Kind::Tuple});
    const bool isContainer = base->is(Kind::List) || base->is(Kind::Dict);
    if (given != base && !isContainer && !base->is(Kind::None))
        given->items = {base};
    push({Kind::Object,
          1,
          {},
          {arguments.items[0], given, nullptr, base->is(Kind::List) ? base : nullptr,
           base->is(Kind::Dict) ? base : nullptr}});
}

void Pickle::call(Value* callable, Value* arguments, bool isNew) {
    if (!arguments->is(Kind::Tuple))
        failDamaged("the arguments of an object are not a tuple");
    // TorchScript passes each list and dict through a function that only states its type.
    if (callable->text.starts_with("torch.jit._pickle.") && !arguments->items.empty()) {
        m_machine.stack.push_back(arguments->items[0]);
        return;
    }
    if ((callable->text == "copy_reg._reconstructor" || callable->text == "copyreg._reconstructor") &&
        arguments->items.size() == 3)
        return reconstruct(*arguments);
    if (callable->text != "collections.OrderedDict") {
        push({Kind::Object, isNew ? 1 : 0, {}, {callable, arguments, nullptr, nullptr, nullptr}});
        return;
    }
    push({Kind::Dict});
    // Python 2 passes a list of pairs.
    for (const Value* pair : arguments->at(0).items) {
        spend(2);
        if (!pair || !pair->isSequence() || pair->items.size() != 2)
            failDamaged("an OrderedDict is not made of pairs");
        extend(Kind::Dict, pair->items);
    }
}

void Pickle::extend(Kind kind, const std::vector<Value*>& items) {
    Value* target = top();
    if (target->is(Kind::Object)) {
        Value*& part = target->items[kind == Kind::List ? Value::ListItems : Value::DictItems];
        target = part = part ? part : make({kind});
    }
    if (!target->is(kind) || (kind == Kind::Dict && items.size() % 2 != 0))
        failDamaged("items are added to something that cannot hold them");
    target->items.insert(target->items.end(), items.begin(), items.end());
}

void Pickle::remember(size_t slot) {
    // Python numbers them in turn, and each takes a byte or more.
    if (std::cmp_greater(slot, m_stream.position()))
        failDamaged("it stores a value under a number that it cannot have reached");
    if (slot >= m_machine.memo.size()) {
        spend(static_cast<int64_t>(slot - m_machine.memo.size()));
        m_machine.memo.resize(slot + 1);
    }
    m_machine.memo[slot] = top();
}

void Pickle::recall(size_t slot) {
    if (slot >= m_machine.memo.size() || !m_machine.memo[slot])
        failDamaged("it refers to a value that it has not stored");
    m_machine.stack.push_back(m_machine.memo[slot]);
}

Value* Pickle::top() const {
    if (m_machine.stack.size() <= (m_machine.marks.empty() ? 0 : m_machine.marks.back()))
        failDamaged("a value is missing");
    return m_machine.stack.back();
}

Value* Pickle::pop() {
    Value* value = top();
    m_machine.stack.pop_back();
    return value;
}

std::vector<Value*> Pickle::pop(size_t count) {
    std::vector<Value*> values(count);
    std::generate(values.rbegin(), values.rend(), [&] { return pop(); });
    return values;
}

std::vector<Value*> Pickle::popToMark() {
    if (m_machine.marks.empty())
        failDamaged("a mark is missing");
    std::vector<Value*> values = pop(m_machine.stack.size() - m_machine.marks.back());
    m_machine.marks.pop_back();
    return values;
}

void Pickle::spend(int64_t steps) {
    if ((m_steps += steps) > mostSteps)
        fail(ErrorKind::OverLimit, "the pickle takes more than the limit of {} steps",
             formatCount(mostSteps));
}

void Pickle::failDamaged(std::string_view reason) const {
    fail(ErrorKind::Damaged, "the pickle is damaged before offset {}: {}", m_stream.position(), reason);
}

} // namespace tg::pickle
