#include "base/fields.hpp"

#ifdef _LIBCPP_VERSION
#include <cerrno>
#include <clocale>
#include <cmath>
#include <cstdlib>
#ifdef __APPLE__
#include <xlocale.h>
#endif

namespace chiasm {

// Accepts only what std::from_chars would: strtod also takes blanks, a plus and hexadecimal.
template <>
std::optional<double> parse_number(std::string_view text) {
  static const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
  const std::string digits(text.substr(text.starts_with('+')));
  if (digits.empty() || is_blank(digits[0]) || digits[0] == '+') return std::nullopt;
  if (digits.find_first_of("xX") != digits.npos) return std::nullopt;
  char* end;
  errno = 0;
  const double number = strtod_l(digits.c_str(), &end, plain);
  const bool out_of_range = errno == ERANGE && (number == 0 || std::isinf(number));
  if (out_of_range || end != digits.data() + digits.size()) return std::nullopt;
  return number;
}

}  // namespace chiasm
#endif
