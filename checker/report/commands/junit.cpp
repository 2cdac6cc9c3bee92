#include "report/commands/junit.hpp"

#include <fmt/core.h>

#include <pugixml.hpp>
#include <sstream>

#include "report/requirements.hpp"
#include "report/text.hpp"
#include "support/text.hpp"

namespace vervet {
namespace {

/// XML has no way to write most control characters, so they become escapes.
void set_attribute(pugi::xml_node element, const char* name, std::string_view text) {
  element.append_attribute(name) = printable(text).c_str();
}

pugi::xml_node add_text_element(pugi::xml_node parent, const char* name, const std::string& text) {
  std::string lines;
  for (const std::string& line : printable_lines(text)) lines += line + '\n';
  const pugi::xml_node element = parent.append_child(name);
  element.text() = lines.c_str();
  return element;
}

void set_totals(pugi::xml_node element, std::span<const JunitSuite> suites) {
  size_t tests = 0;
  size_t failures = 0;
  size_t errors = 0;
  size_t skipped = 0;
  double seconds = 0;
  for (const JunitSuite& suite : suites) {
    seconds += suite.seconds;
    tests += suite.cases.size();
    for (const JunitCase& test : suite.cases) {
      if (test.is_skipped) ++skipped;
      if (test.result == Result::Incomplete) ++errors;
      if (test.result == Result::Violated || test.result == Result::Vacuous) ++failures;
    }
  }
  element.append_attribute("tests") = tests;
  element.append_attribute("failures") = failures;
  element.append_attribute("errors") = errors;
  element.append_attribute("skipped") = skipped;
  set_attribute(element, "time", fmt::format("{:.3f}", seconds));
}

void add_case(pugi::xml_node parent, const JunitSuite& suite, const JunitCase& test) {
  pugi::xml_node element = parent.append_child("testcase");
  set_attribute(element, "name", test.name);
  set_attribute(element, "classname", suite.name);
  // The cases of a suite are decided together, and servers add up their times.
  set_attribute(element, "time", fmt::format("{:.3f}", suite.seconds / static_cast<double>(suite.cases.size())));
  if (!test.where.file.empty()) set_attribute(element, "file", test.where.file);
  if (test.where.line > 0) element.append_attribute("line") = test.where.line;
  if (test.is_skipped) {
    set_attribute(element.append_child("skipped"), "message", test.message);
  } else if (test.result != Result::Holds) {
    const pugi::xml_node problem = add_text_element(element, test.result == Result::Incomplete ? "error" : "failure",
                                                    test.details.empty() ? test.message : test.details);
    set_attribute(problem, "type", to_string(test.result));
    set_attribute(problem, "message", test.message);
  } else if (!test.details.empty()) {
    add_text_element(element, "system-out", test.details);
  }
}

void add_suite(pugi::xml_node parent, const JunitSuite& suite) {
  pugi::xml_node element = parent.append_child("testsuite");
  set_attribute(element, "name", suite.name);
  set_totals(element, {&suite, 1});
  pugi::xml_node properties = suite.properties.empty() ? pugi::xml_node() : element.append_child("properties");
  for (const auto& [name, value] : suite.properties) {
    const pugi::xml_node property = properties.append_child("property");
    set_attribute(property, "name", name);
    set_attribute(property, "value", value);
  }
  for (const JunitCase& test : suite.cases) add_case(element, suite, test);
}

}  // namespace

void write_junit(std::ostream& out, std::span<const JunitSuite> suites) {
  pugi::xml_document document;
  const pugi::xml_node declaration = document.append_child(pugi::node_declaration);
  set_attribute(declaration, "version", "1.0");
  set_attribute(declaration, "encoding", "utf-8");
  const pugi::xml_node root = document.append_child("testsuites");
  set_attribute(root, "name", "vervet");
  set_totals(root, suites);
  for (const JunitSuite& suite : suites) add_suite(root, suite);
  document.save(out, "  ");
}

void write_junit(std::ostream& out, const TestResult& result, const TestContext& context) {
  std::ostringstream text;
  write_text(text, result, context);
  JunitSuite suite{.name = context.model,
                   .seconds = result.seconds,
                   .properties = {{"seed", std::to_string(context.seed)},
                                  {"steps", std::to_string(result.steps)},
                                  {"repeat", context.repeat}},
                   .cases = {{context.driver, result.result(), {context.model}, headline(result), text.str()}}};
  for (auto& property : conditions_to_junit(context.conditions)) suite.properties.push_back(std::move(property));
  for (const testgen::TracedRequirement& requirement : result.requirements) {
    const std::string properties = requirement.properties.empty() ? "no property" : join(requirement.properties);
    suite.properties.emplace_back("requirement." + requirement.name,
                                  place_of(requirement) + "; checked by " + properties);
  }
  for (const TestedWalk& walk : result.walks) {
    JunitCase& test = suite.cases.emplace_back(JunitCase{.name = walk.name, .where = {context.model}});
    test.is_skipped = walk.ending == TestedWalk::Ending::NotRun;
    if (test.is_skipped) test.message = "it was not run to its end";
    if (walk.ending != TestedWalk::Ending::Failed) continue;
    test.result = Result::Violated;
    test.message = headline(result);
    test.details = text.str();
  }
  write_junit(out, {&suite, 1});
}

}  // namespace vervet
