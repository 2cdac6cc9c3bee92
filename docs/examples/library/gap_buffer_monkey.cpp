// A monkey with no model: each command says what it does to the text, and nothing else.
#include <doctest/doctest.h>

#include <vervet/vervet.hpp>

#include "gap_buffer.hpp"

namespace {

auto editing(bool growth_bug) {
  vervet::Commands commands([=] { return GapBuffer(growth_bug); }, &GapBuffer::text);
  const auto place = [](const std::string& text) { return vervet::number(0, text.size()); };

  commands.command("insert", place, vervet::unicode(0, 8))
      .expects([](std::string& text, size_t at, const std::string& more) { text.insert(at, more); })
      .does(&GapBuffer::insert);
  commands.command("erase", place, vervet::number(0U, 40U))
      .expects([](std::string& text, size_t at, size_t count) {
        std::string removed = text.substr(at, count);
        text.erase(at, count);
        return removed;
      })
      .does(&GapBuffer::erase);
  commands.invariant("size", [](const GapBuffer& buffer) { return buffer.size() == buffer.text().size(); });
  return commands;
}

}  // namespace

TEST_CASE("the gap buffer edits as a string does") { CHECK(vervet::test(editing(false))); }

TEST_CASE("the gap buffer with the growth fault" * doctest::should_fail()) { CHECK(vervet::test(editing(true))); }
