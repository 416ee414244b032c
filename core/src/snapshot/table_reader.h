#pragma once

#include <bit>
#include <limits>
#include <map>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "snapshot/byte_reader.h"
#include "snapshot/format.h"

namespace throng::internal {

// The values of one field.
class SectionReader {
 public:
  explicit SectionReader(std::string_view bytes) : bytes_(bytes) { Advance(0); }

  // Leaves `value` alone if the record has none. Records must be asked for in order.
  void Take(uint64_t record, auto& value) {
    if (record != next_record_) return;
    Read(value);
    Advance(record + 1);
  }

  void Expect(bool condition) { bytes_.Expect(condition); }
  bool done() const { return bytes_.done() && next_record_ == kNone; }

 private:
  static constexpr uint64_t kNone = std::numeric_limits<uint64_t>::max();

  void Advance(uint64_t first) {
    next_record_ = kNone;
    if (bytes_.rest().empty()) return;
    const uint64_t skipped = bytes_.Varint();
    Expect(skipped < kNone - first);
    if (bytes_.ok()) next_record_ = first + skipped;
  }

  template <std::unsigned_integral T>
  void Read(T& value) {
    const uint64_t number = bytes_.Varint();
    Expect(number <= std::numeric_limits<T>::max());
    value = static_cast<T>(number);
  }

  void Read(int32_t& value) {
    uint32_t bits = 0;
    Read(bits);
    value = static_cast<int32_t>(bits);
  }

  void Read(EventKind& kind) {
    const uint64_t index = bytes_.Varint();
    Expect(index < kStoredEventKinds.size());
    if (bytes_.ok()) kind = kStoredEventKinds[index];
  }

  void Read(float& value) { value = bytes_.Fixed<float>(); }
  template <typename T>
  void Read(std::optional<T>& value) {
    Read(value.emplace());
  }
  void Read(Vec2& value) { value = {bytes_.Fixed<float>(), bytes_.Fixed<float>()}; }
  void Read(std::string& text) { text = bytes_.Bytes(bytes_.Varint()); }

  template <typename T>
  void Read(std::vector<T>& values) {
    for (size_t left = bytes_.Bounded(bytes_.Varint()); left > 0 && bytes_.ok(); --left)
      Read(values.emplace_back());
  }

  ByteReader bytes_;
  uint64_t next_record_ = kNone;
};

// What all the tables of one snapshot share.
struct Sections {
  std::map<std::string, SectionReader, std::less<>> by_name;
  // Each record takes at least a byte somewhere, so more than there are bytes is a lie.
  size_t records_left = 0;
};

// Gathers records of one kind from the sections of their fields. format.h explains the calls.
class TableReader {
 public:
  TableReader(std::string prefix, Sections& sections, size_t depth = 0)
      : prefix_(std::move(prefix)), sections_(sections), depth_(depth) {}

  // The record must be as its default constructor made it.
  void Take(auto& record) {
    Describe(*this, record);
    ++record_;
    next_field_ = 0;
  }

  template <typename T>
  void operator()(const char* name, T& value, const std::type_identity_t<T>& unused = {}) {
    value = unused;
    if (SectionReader* section = NextField(name).section) section->Take(record_, value);
  }

  void Bits(const char* name, uint32_t& word, uint32_t mask) {
    SectionReader* section = NextField(name).section;
    if (section == nullptr) return;
    uint32_t value = 0;
    section->Take(record_, value);
    section->Expect(value <= mask >> std::countr_zero(mask));
    word |= value << std::countr_zero(mask) & mask;
  }

  void Group(const char* name, auto& record) { TableOf(NextField(name)).Take(record); }

  void List(const char* name, auto& records) {
    const auto [table, count] = Nested(name);
    for (size_t i = 0; i < count; ++i) table.Take(records.emplace_back());
  }

  void Optional(const char* name, auto& record) {
    const auto [table, count] = Nested(name, 1);
    if (count > 0) table.Take(record.emplace());
  }

  template <typename T>
  void Choice(const char* name, auto& variant) {
    const auto [table, count] = Nested(name, variant.index() == 0 ? 1 : 0);
    if (count > 0) table.Take(variant.template emplace<T>());
  }

  // A list, and how many records the caller is to take from it.
  std::pair<TableReader&, size_t> Nested(const char* name, size_t most = SIZE_MAX) {
    Field& field = NextField(name);
    size_t count = 0;
    if (field.section != nullptr) field.section->Take(record_, count);
    // Only behaviours nest without end, which would overflow the stack.
    if (count > std::min(most, sections_.records_left) ||
        (count > 0 && depth_ > kMaxBehaviors + 2)) {
      field.section->Expect(false);
      count = 0;
    }
    sections_.records_left -= count;
    return {TableOf(field), count};
  }

 private:
  struct Field {
    std::string name;
    SectionReader* section;  // Null if no record uses it.
    std::unique_ptr<TableReader> table;
  };

  Field& NextField(const char* name) {
    if (next_field_ == fields_.size()) [[unlikely]]
      AddField(name);
    return fields_[next_field_++];
  }

  [[gnu::noinline]] void AddField(const char* name) {
    const auto found = sections_.by_name.find(prefix_ + name);
    fields_.push_back(
        {prefix_ + name, found != sections_.by_name.end() ? &found->second : nullptr});
  }

  TableReader& TableOf(Field& field) {
    if (field.table == nullptr)
      field.table = std::make_unique<TableReader>(field.name + ".", sections_, depth_ + 1);
    return *field.table;
  }

  const std::string prefix_;
  Sections& sections_;
  const size_t depth_;
  std::vector<Field> fields_;
  size_t next_field_ = 0;
  uint64_t record_ = 0;
};

}  // namespace throng::internal
