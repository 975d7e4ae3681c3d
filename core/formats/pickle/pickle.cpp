#include "core/formats/pickle/pickle.h"

#include "core/base/error.h"
#include "core/text/text.h"

#include <charconv>
#include <utility>

namespace tg::pickle {
namespace {

using Kind = Value::Kind;

/// This bounds both time and memory. A tensor takes about 30 steps.
constexpr int64_t mostSteps = 16'000'000;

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
    BinPersId = 'Q',
};
} // namespace op
// clang-format on

} // namespace

Pickle::Pickle(HeaderCursor& cursor) : m_cursor(cursor) {
    for (uint8_t opcode = 0; (opcode = cursor.number<uint8_t>()) != op::Stop;) {
        spend(1);
        if (!moveValues(opcode) && !pushScalar(opcode) && !buildContainer(opcode) && !buildObject(opcode))
            failDamaged(fmt::format("the opcode {:#04x} is not one that torch.save writes", opcode));
    }
    top();
}

// clang-format off
bool Pickle::moveValues(uint8_t opcode) {
    switch (opcode) {
    case op::BinPut: remember(m_cursor.number<uint8_t>()); break;
    case op::LongBinPut: remember(m_cursor.number<uint32_t>()); break;
    case op::Memoize: remember(m_memo.size()); break;
    case op::BinGet: recall(m_cursor.number<uint8_t>()); break;
    case op::LongBinGet: recall(m_cursor.number<uint32_t>()); break;
    case op::Mark: m_marks.push_back(m_stack.size()); break;
    case op::Pop: pop(); break;
    case op::PopMark: popToMark(); break;
    case op::Dup: m_stack.push_back(top()); break;
    case op::Proto: m_cursor.take(1); break;
    case op::Frame: m_cursor.take(8); break;
    default: return false;
    }
    return true;
}

bool Pickle::pushScalar(uint8_t opcode) {
    const auto counted = [&]<typename Length>(Length) { return m_cursor.take(m_cursor.number<Length>()); };
    switch (opcode) {
    case op::None: push({}); break;
    case op::NewTrue: case op::NewFalse: push({Kind::Bool, opcode == op::NewTrue ? 1 : 0}); break;
    case op::BinInt1: push({Kind::Integer, m_cursor.number<uint8_t>()}); break;
    case op::BinInt2: push({Kind::Integer, m_cursor.number<uint16_t>()}); break;
    case op::BinInt: push({Kind::Integer, m_cursor.number<int32_t>()}); break;
    case op::Long1: pushLong(counted(uint8_t{})); break;
    case op::Long4: pushLong(counted(uint32_t{})); break;
    case op::Int: case op::Long: pushDecimal(m_cursor.line()); break;
    case op::BinFloat: push({Kind::Float, m_cursor.number<int64_t>(std::endian::big)}); break;
    case op::ShortBinString: case op::ShortBinUnicode: push({Kind::Text, 0, counted(uint8_t{})}); break;
    case op::BinString: case op::BinUnicode: push({Kind::Text, 0, counted(uint32_t{})}); break;
    case op::BinUnicode8: push({Kind::Text, 0, counted(uint64_t{})}); break;
    case op::ShortBinBytes: push({Kind::Bytes, 0, counted(uint8_t{})}); break;
    case op::BinBytes: push({Kind::Bytes, 0, counted(uint32_t{})}); break;
    case op::BinBytes8: case op::ByteArray8: push({Kind::Bytes, 0, counted(uint64_t{})}); break;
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
        const std::string_view module = m_cursor.line();
        m_stack.push_back(global(module, m_cursor.line()));
    } else if (opcode == op::StackGlobal) {
        const std::vector<Value*> parts = pop(2);
        m_stack.push_back(global(parts[0]->text, parts[1]->text));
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
        if (Value* state = pop(); top()->is(Kind::Object))
            top()->items[Value::State] = state;
        else
            setAside(state);
    } else if (opcode == op::BinPersId) {
        // The legacy format refers to a module's class in this way, along with its source code.
        if (Value* id = pop(); id->at(0).text == "module" && id->at(1).is(Kind::Global)) {
            m_stack.push_back(id->items[1]);
        } else if (id->at(0).text == "reduce_package" && id->isSequence() && id->items.size() == 4) {
            call(id->items[2], id->items[3], false); // torch.package's own way to spell a call.
        } else {
            push({.kind = Kind::Persistent, .items = {id}});
            m_references.push_back(top());
        }
    } else {
        return false;
    }
    return true;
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
        push({Kind::LongInteger, 0, bytes});
        return;
    }
    int64_t number = !bytes.empty() && static_cast<int8_t>(bytes.back()) < 0 ? -1 : 0;
    bytes.copy(reinterpret_cast<char*>(&number), bytes.size());
    push({Kind::Integer, number});
}

void Pickle::pushDecimal(std::string_view digits) {
    int64_t number = 0;
    if (std::from_chars(digits.data(), digits.data() + digits.size(), number).ec != std::errc())
        push({Kind::Text, 0, digits});
    else
        push({digits == "00" || digits == "01" ? Kind::Bool : Kind::Integer, number});
}

Value* Pickle::global(std::string_view module, std::string_view name) {
    spend((std::ssize(module) + std::ssize(name)) / 16);
    return make({Kind::Global, 0, m_names.emplace_back(fmt::format("{}.{}", module, name))});
}

void Pickle::call(Value* callable, Value* arguments, bool isNew) {
    if (!arguments->is(Kind::Tuple))
        failDamaged("the arguments of an object are not a tuple");
    // TorchScript passes each list and dict through a function that only states its type.
    if (callable->text.starts_with("torch.jit._pickle.") && !arguments->items.empty()) {
        m_stack.push_back(arguments->items[0]);
        return;
    }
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
    if (std::cmp_greater(slot, m_cursor.position()))
        failDamaged("it stores a value under a number that it cannot have reached");
    if (slot >= m_memo.size()) {
        spend(static_cast<int64_t>(slot - m_memo.size()));
        m_memo.resize(slot + 1);
    }
    m_memo[slot] = top();
}

void Pickle::recall(size_t slot) {
    if (slot >= m_memo.size() || !m_memo[slot])
        failDamaged("it refers to a value that it has not stored");
    m_stack.push_back(m_memo[slot]);
}

Value* Pickle::top() const {
    if (m_stack.size() <= (m_marks.empty() ? 0 : m_marks.back()))
        failDamaged("a value is missing");
    return m_stack.back();
}

Value* Pickle::pop() {
    Value* value = top();
    m_stack.pop_back();
    return value;
}

std::vector<Value*> Pickle::pop(size_t count) {
    std::vector<Value*> values(count);
    std::generate(values.rbegin(), values.rend(), [&] { return pop(); });
    return values;
}

std::vector<Value*> Pickle::popToMark() {
    if (m_marks.empty())
        failDamaged("a mark is missing");
    std::vector<Value*> values = pop(m_stack.size() - m_marks.back());
    m_marks.pop_back();
    return values;
}

void Pickle::spend(int64_t steps) {
    if ((m_steps += steps) > mostSteps)
        fail(ErrorKind::OverLimit, "the pickle takes more than the limit of {} steps",
             formatCount(mostSteps));
}

void Pickle::failDamaged(std::string_view reason) const {
    fail(ErrorKind::Damaged, "the pickle is damaged before offset {}: {}", m_cursor.position(), reason);
}

} // namespace tg::pickle
