// Reading and writing wire data: little-endian integers, LEB128 varints and byte strings.

#ifndef LRD_NET_BYTES_H_
#define LRD_NET_BYTES_H_

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace lrd::net {

static_assert(std::endian::native == std::endian::little);

inline constexpr size_t kMaxVarintSize = 10;

// Writes to memory that the caller has made large enough.
class ByteWriter {
 public:
  explicit ByteWriter(char* out) : begin_(out), next_(out) {}

  template <typename T>
  void Fixed(const T& value) {
    std::memcpy(next_, &value, sizeof value);
    next_ += sizeof value;
  }

  void Varint(uint64_t value) {
    for (; value >= 0x80; value >>= 7) *next_++ = static_cast<char>(value | 0x80);
    *next_++ = static_cast<char>(value);
  }

  void Bytes(std::string_view bytes) {
    if (bytes.empty()) return;
    std::memcpy(next_, bytes.data(), bytes.size());
    next_ += bytes.size();
  }

  // The bytes, after their length.
  void String(std::string_view bytes) {
    Varint(bytes.size());
    Bytes(bytes);
  }

  size_t size() const { return next_ - begin_; }

 private:
  char* begin_;
  char* next_;
};

// Reads untrusted bytes. A read past the end yields zero or nothing, and clears ok() for good, so
// that a parser needs to check only once.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  template <typename T>
  T Fixed() {
    T value{};
    if (rest_.size() >= sizeof value) [[likely]] {
      std::memcpy(&value, rest_.data(), sizeof value);
      rest_.remove_prefix(sizeof value);
    } else {
      Fail();
    }
    return value;
  }

  uint64_t Varint() {
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const auto byte = Fixed<uint8_t>();
      value |= uint64_t{byte & 0x7fu} << shift;
      if (byte < 0x80) [[likely]] {
        return value;
      }
    }
    Fail();
    return 0;
  }

  std::string_view Bytes(uint64_t size) {
    if (size > rest_.size()) [[unlikely]] {
      Fail();
      return {};
    }
    const std::string_view bytes(rest_.data(), size);
    rest_.remove_prefix(size);
    return bytes;
  }

  std::string_view String() { return Bytes(Varint()); }

  std::string_view rest() const { return rest_; }
  bool empty() const { return rest_.empty(); }
  bool ok() const { return ok_; }

 private:
  void Fail() {
    ok_ = false;
    rest_ = {};
  }

  std::string_view rest_;
  bool ok_ = true;
};

}  // namespace lrd::net

#endif  // LRD_NET_BYTES_H_
