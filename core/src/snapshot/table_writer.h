#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "absl/functional/function_ref.h"
#include "snapshot/format.h"

namespace throng::internal {

static_assert(std::endian::native == std::endian::little, "Snapshots are little-endian");

// Takes the bytes of a section in pieces, so that a hash needs no copy of the whole.
using SectionSink = absl::FunctionRef<void(const std::string& name, std::string_view piece)>;

// The values of one field.
class SectionWriter {
 public:
  SectionWriter(std::string name, SectionSink sink) : name_(std::move(name)), sink_(sink) {}

  const std::string& name() const { return name_; }

  void Add(uint64_t record, const auto& value) {
    Write(record - std::exchange(next_record_, record + 1));
    Write(value);
  }

  void Flush() {
    if (size_ > 0) sink_(name_, {buffer_, std::exchange(size_, 0)});
  }

 private:
  char* Room(size_t bytes) {
    if (size_ + bytes > sizeof(buffer_)) Flush();
    return buffer_ + size_;
  }

  void Write(std::unsigned_integral auto value) {
    constexpr size_t kLongest = 10;
    char* out = Room(kLongest);
    uint64_t rest = value;
    for (; rest >= 0x80; rest >>= 7) *out++ = static_cast<char>(rest | 0x80);
    *out++ = static_cast<char>(rest);
    size_ = out - buffer_;
  }

  void Write(int32_t value) { Write(static_cast<uint32_t>(value)); }

  void Write(EventKind kind) {
    Write(static_cast<uint32_t>(std::ranges::find(kStoredEventKinds, kind) -
                                kStoredEventKinds.begin()));
  }

  template <typename T>
  requires std::is_same_v<T, float> || std::is_same_v<T, Vec2>
  void Write(T value) {
    std::memcpy(Room(sizeof(T)), &value, sizeof(T));
    size_ += sizeof(T);
  }

  template <typename T>
  void Write(const std::optional<T>& value) {
    Write(*value);
  }

  void Write(const std::string& text) {
    Write(text.size());
    Flush();
    for (size_t at = 0; at < text.size(); at += sizeof(buffer_))
      sink_(name_, std::string_view(text).substr(at, sizeof(buffer_)));
  }

  template <typename T>
  void Write(const std::vector<T>& values) {
    Write(values.size());
    for (const T& value : values) Write(value);
  }

  const std::string name_;
  const SectionSink sink_;
  uint64_t next_record_ = 0;
  size_t size_ = 0;
  char buffer_[4096];
};

// Shares out records of one kind over the sections of their fields. format.h explains the calls.
class TableWriter {
 public:
  TableWriter(std::string prefix, SectionSink sink) : prefix_(std::move(prefix)), sink_(sink) {}

  template <typename Record>
  void Add(const Record& record) {
    // Describe only reads through the reference when it is given a writer.
    Describe(*this, const_cast<Record&>(record));
    ++record_;
    next_field_ = 0;
  }

  template <typename T>
  void operator()(const char* name, const T& value, const std::type_identity_t<T>& unused = {}) {
    Field& field = NextField(name);
    if (!HaveSameBits(value, unused)) field.section.Add(record_, value);
  }

  void Bits(const char* name, uint32_t word, uint32_t mask) {
    (*this)(name, (word & mask) >> std::countr_zero(mask));
  }

  void Group(const char* name, const auto& record) { Nested(name, 0).Add(record); }

  void List(const char* name, const auto& records) {
    TableWriter& table = Nested(name, records.size());
    for (const auto& record : records) table.Add(record);
  }

  void Optional(const char* name, const auto& record) {
    TableWriter& table = Nested(name, record ? 1 : 0);
    if (record) table.Add(*record);
  }

  template <typename T>
  void Choice(const char* name, const auto& variant) {
    Optional(name, std::get_if<T>(&variant));
  }

  // A list whose `count` records the caller adds to the result.
  TableWriter& Nested(const char* name, size_t count) {
    Field& field = NextField(name);
    if (count > 0) field.section.Add(record_, count);
    if (field.table == nullptr)
      field.table = std::make_unique<TableWriter>(field.section.name() + ".", sink_);
    return *field.table;
  }

  void Flush() {
    for (const std::unique_ptr<Field>& field : fields_) {
      field->section.Flush();
      if (field->table != nullptr) field->table->Flush();
    }
  }

 private:
  struct Field {
    Field(std::string name, SectionSink sink) : section(std::move(name), sink) {}

    std::unique_ptr<TableWriter> table;
    SectionWriter section;
  };

  // 0 and -0 are equal, and yet may lead to other results.
  template <typename T>
  static bool HaveSameBits(const T& a, const T& b) {
    if constexpr (std::is_same_v<T, float>) {
      return std::bit_cast<uint32_t>(a) == std::bit_cast<uint32_t>(b);
    } else if constexpr (std::is_same_v<T, Vec2>) {
      return std::bit_cast<uint64_t>(a) == std::bit_cast<uint64_t>(b);
    } else {
      return a == b;
    }
  }

  // Every record has the same fields in the same order, so only the first looks at their names.
  Field& NextField(const char* name) {
    if (next_field_ == fields_.size()) [[unlikely]]
      AddField(name);
    return *fields_[next_field_++];
  }

  [[gnu::noinline]] void AddField(const char* name) {
    fields_.push_back(std::make_unique<Field>(prefix_ + name, sink_));
  }

  const std::string prefix_;
  const SectionSink sink_;
  std::vector<std::unique_ptr<Field>> fields_;
  size_t next_field_ = 0;
  uint64_t record_ = 0;
};

}  // namespace throng::internal
