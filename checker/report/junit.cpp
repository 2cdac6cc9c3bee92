#include "report/junit.hpp"

#include <fmt/core.h>

#include <boost/property_tree/ptree.hpp>
#include <boost/property_tree/xml_parser.hpp>
#include <sstream>

#include "support/text.hpp"

namespace vervet {
namespace {

using Element = boost::property_tree::ptree;

/// XML has no way to write most control characters.
void set(Element& element, const std::string& attribute, std::string_view text) {
  element.put("<xmlattr>." + attribute, printable(text));
}

std::string printable_lines(const std::string& text) {
  std::string shown;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) shown += printable(line) + '\n';
  return shown;
}

struct Totals {
  size_t tests = 0;
  size_t failures = 0;
  size_t errors = 0;
  double seconds = 0;

  void add(const JunitSuite& suite) {
    seconds += suite.seconds;
    for (const JunitCase& test : suite.cases) {
      ++tests;
      if (test.result != Result::Holds) ++(test.result == Result::Incomplete ? errors : failures);
    }
  }

  void put_on(Element& element) const {
    set(element, "tests", std::to_string(tests));
    set(element, "failures", std::to_string(failures));
    set(element, "errors", std::to_string(errors));
    set(element, "time", fmt::format("{:.3f}", seconds));
  }
};

void add_case(Element& parent, const JunitSuite& suite, const JunitCase& test) {
  Element& element = parent.add_child("testcase", {});
  set(element, "name", test.name);
  set(element, "classname", suite.name);
  // The cases of a suite are decided together, and servers add up their times.
  set(element, "time", fmt::format("{:.3f}", suite.seconds / static_cast<double>(suite.cases.size())));
  if (!test.where.file.empty()) set(element, "file", test.where.file);
  if (test.where.line > 0) set(element, "line", std::to_string(test.where.line));
  if (test.result == Result::Holds) {
    if (!test.details.empty()) element.add("system-out", printable_lines(test.details));
    return;
  }
  Element& problem = element.add(test.result == Result::Incomplete ? "error" : "failure",
                                 printable_lines(test.details.empty() ? test.message : test.details));
  set(problem, "type", to_string(test.result));
  set(problem, "message", test.message);
}

}  // namespace

void write_junit(std::ostream& out, std::span<const JunitSuite> suites) {
  Element document;
  Element& root = document.add_child("testsuites", {});
  set(root, "name", "vervet");
  Totals all;
  for (const JunitSuite& suite : suites) {
    Element& element = root.add_child("testsuite", {});
    set(element, "name", suite.name);
    Totals own;
    own.add(suite);
    all.add(suite);
    own.put_on(element);
    set(element, "skipped", "0");
    for (const auto& [name, value] : suite.properties) {
      Element& property = element.add_child("properties.property", {});
      set(property, "name", name);
      set(property, "value", value);
    }
    for (const JunitCase& test : suite.cases) add_case(element, suite, test);
  }
  all.put_on(root);
  // Through a string, so that a full disk is the caller's error to report.
  std::ostringstream text;
  write_xml(text, document, boost::property_tree::xml_writer_make_settings<std::string>(' ', 2));
  out << text.view();
}

}  // namespace vervet
