// What the static program has in place of shared libraries.
#include <fmt/format-inl.h>
#include <iconv.h>

#include <cerrno>
#include <cstdint>
#include <locale>

// Debian has no archive of fmt. The header above defines its functions, and these are the templates that it exports.
FMT_BEGIN_NAMESPACE
namespace detail {
template dragonbox::decimal_fp<float> dragonbox::to_decimal(float) noexcept;
template dragonbox::decimal_fp<double> dragonbox::to_decimal(double) noexcept;
template thousands_sep_result<char> thousands_sep_impl<char>(locale_ref);
template char decimal_point_impl<char>(locale_ref);
template std::locale locale_ref::get<std::locale>() const;
#if FMT_VERSION < 110000
template void vformat_to(buffer<char>&, string_view, basic_format_args<format_context>, locale_ref);
#endif
}  // namespace detail
FMT_END_NAMESPACE

// The C library's own function loads each converter from a shared library, which may be of another release than the
// code that is linked in here.
iconv_t iconv_open(const char* /*to*/, const char* /*from*/) {
  errno = EINVAL;
  return reinterpret_cast<iconv_t>(intptr_t{-1});  // NOLINT(performance-no-int-to-ptr): POSIX says so
}
