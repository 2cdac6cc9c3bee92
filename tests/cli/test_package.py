"""Projects outside the checkout, against the installed package, the .deb and FetchContent."""
import re
import shutil
import subprocess
import unittest

from support import BUILD, ROOT, SANITIZED, Case

EXAMPLE = ROOT / "docs" / "examples" / "library"
HEADER = "cmake_minimum_required(VERSION 3.25)\nproject(user LANGUAGES CXX)\n"
SHARED_LIBRARY = """
add_library(plugin SHARED first_test.cpp)
target_link_libraries(plugin PRIVATE vervet::vervet doctest::doctest)
"""
NEWER_FMT = """include(CMakePackageConfigHelpers)
set(folder ${CMAKE_BINARY_DIR}/newer/lib/cmake/fmt)
write_basic_package_version_file(${folder}/fmt-config-version.cmake VERSION 99.0.0 COMPATIBILITY AnyNewerVersion)
file(WRITE ${folder}/fmt-config.cmake "add_library(fmt::fmt INTERFACE IMPORTED)")
list(PREPEND CMAKE_PREFIX_PATH ${CMAKE_BINARY_DIR}/newer)
"""
OWN_FMT = """add_library(fmt INTERFACE)
set_target_properties(fmt PROPERTIES VERSION 99.0.0)
add_library(fmt::fmt ALIAS fmt)
"""


@unittest.skipIf(SANITIZED, "a sanitized library needs its users to be sanitized too")
class Package(Case):
    def do(self, *command, exit_code=0):
        run = subprocess.run(list(map(str, command)), cwd=self.folder, check=False, timeout=1200, encoding="utf-8",
                             stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        self.assertEqual(run.returncode, exit_code, run.stdout[-4000:])
        return run.stdout

    def configure(self, project, *settings, exit_code=0):
        return self.do("cmake", "-G", "Ninja", "-S", project, "-B", f"{project}/build",
                       "-DCMAKE_DISABLE_FIND_PACKAGE_LLVM=ON", *settings, exit_code=exit_code)

    def install(self):
        """Returns the setting by which a project finds the package, which has been moved since it was installed."""
        self.do("cmake", "--install", BUILD, "--prefix", "first")
        return f"-DCMAKE_PREFIX_PATH={(self.folder / 'first').rename(self.folder / 'a prefix')}"

    def test_installed_package_links_into_a_program_and_a_shared_library(self):
        shutil.copytree(EXAMPLE, self.folder / "user")
        self.write((EXAMPLE / "CMakeLists.txt").read_text() + SHARED_LIBRARY, "user/CMakeLists.txt")
        self.configure("user", self.install())
        self.do("cmake", "--build", "user/build")
        self.assertIn("2  open       door_open = true", self.do("user/build/first_test"))
        commands = (self.folder / "user/build/build.ninja").read_text()
        self.assertNotIn(str(ROOT), commands)
        self.assertNotIn("libLLVM", commands)

    def test_google_test_drives_a_fixture_from_a_model_file(self):
        prefix = self.install()
        project = "a prefix/share/doc/vervet/docs/examples/library/models"
        self.configure(project, prefix)
        self.do("cmake", "--build", f"{project}/build", "--target", "queue_test")
        self.assertIn("[  PASSED  ] 2 tests", self.do(f"{project}/build/queue_test"))
        self.assertNotIn(str(ROOT), (self.folder / project / "build/build.ninja").read_text())

    def test_the_ctest_recipe_needs_no_library(self):
        manual = (ROOT / "docs" / "ci.md").read_text(encoding="utf-8")
        self.write(HEADER + re.search(r"### CTest.*?```cmake\n(.*?)```", manual, re.S)[1], "user/CMakeLists.txt")
        self.write("var on: bool\naction flip { on = not on }\nstep flips: on != old(on)", "user/specs/switch.vet")
        self.configure("user", self.install(), "-DCMAKE_DISABLE_FIND_PACKAGE_fmt=ON",
                       "-DCMAKE_DISABLE_FIND_PACKAGE_Boost=ON")
        self.assertIn("0 tests failed out of 2", self.do("ctest", "--test-dir", "user/build"))

    def test_a_fmt_that_cannot_be_linked_is_passed_over_or_refused(self):
        prefix = self.install()
        find_vervet = "find_package(vervet REQUIRED)\nmessage(STATUS \"using fmt ${fmt_VERSION}\")\n"
        self.write(HEADER + NEWER_FMT + find_vervet, "beside/CMakeLists.txt")
        self.assertRegex(self.configure("beside", prefix), r"using fmt (?!99)\d")
        for project, setup in (("found", NEWER_FMT + "find_package(fmt REQUIRED)\n"), ("built", OWN_FMT)):
            self.write(HEADER + setup + find_vervet, f"{project}/CMakeLists.txt")
            self.assertRegex(self.configure(project, prefix, exit_code=1), r"fmt\s+99\.0\.0")

    @unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "this is no Debian")
    def test_deb_runs_outside_the_checkout(self):
        self.do("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.folder)
        [package] = self.folder.glob("vervet_*.deb")
        depends = self.do("dpkg-deb", "--field", package, "Depends")
        self.assertIn("libc6", depends)
        self.assertNotIn("llvm", depends)
        self.do("dpkg-deb", "--extract", package, "root")
        self.assertIn("holds: 49,997 states", self.do("root/usr/bin/vervet", "check",
                                                      "root/usr/share/doc/vervet/specs/microwave.vet"))
        self.assertTrue((self.folder / "root/usr/include/vervet/vervet.hpp").exists())

    def test_fetch_content_needs_no_llvm(self):
        repository = self.folder / "repository"
        for name in ("checker", "cmake"):
            shutil.copytree(ROOT / name, repository / name)
        shutil.copy(ROOT / "CMakeLists.txt", repository)
        git = ("git", "-C", repository, "-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false")
        self.do(*git, "init", "--initial-branch=main")
        self.do(*git, "add", ".")
        self.do(*git, "commit", "--message=All of it")
        shutil.copytree(EXAMPLE, self.folder / "user")
        self.configure("user", f"-DVERVET_REPOSITORY={repository.as_uri()}")
        # The test of the installed package links these archives, so only the project's own file is compiled here.
        self.do("ninja", "-C", "user/build", "CMakeFiles/first_test.dir/first_test.cpp.o")
        commands = self.do("ninja", "-C", "user/build", "-t", "commands", "first_test")
        self.assertIn("libvervet_api.a", commands)
        for command in commands.splitlines():
            if "/checker/" in command and " -c " in command and "first_test" not in command:
                self.assertIn("-fPIC", command)
        self.assertNotIn("/llvm-", commands)
        self.assertNotIn("vervet_codegen", commands)
