"""Projects outside the checkout, against the installed package, the .deb and FetchContent."""
import os
import shutil
import subprocess
import unittest

from support import BUILD, ROOT, SANITIZED, Case, needs_shared

EXAMPLE = ROOT / "docs" / "examples" / "library"
SPECS_ALONE = """cmake_minimum_required(VERSION 3.25)
project(specs LANGUAGES NONE)
find_package(vervet REQUIRED COMPONENTS program)
enable_testing()
vervet_add_specs(lock.vet)
"""


@unittest.skipIf(SANITIZED, "only the release build is packaged")
class Package(Case):
    def do(self, *command):
        run = subprocess.run(list(map(str, command)), cwd=self.folder, check=False, timeout=1200, encoding="utf-8",
                             stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        self.assertEqual(run.returncode, 0, run.stdout[-4000:])
        return run.stdout

    def build_and_run_example(self, *settings):
        shutil.copytree(EXAMPLE, self.folder / "user")
        self.do("cmake", "-G", "Ninja", "-S", "user", "-B", "build", "-DCMAKE_DISABLE_FIND_PACKAGE_LLVM=ON", *settings)
        self.do("cmake", "--build", "build", "--parallel", len(os.sched_getaffinity(0)))
        self.assertIn("2  open       door_open = true", self.do("build/first_test"))
        return (self.folder / "build" / "build.ninja").read_text()

    def test_installed_package_works_wherever_it_is_moved(self):
        self.do("cmake", "--install", BUILD, "--prefix", "first")
        prefix = (self.folder / "first").rename(self.folder / "a prefix")
        commands = self.build_and_run_example(f"-DCMAKE_PREFIX_PATH={prefix}")
        self.assertNotIn(str(ROOT), commands)
        self.assertNotIn("libLLVM", commands)

        self.write(SPECS_ALONE, "specs/CMakeLists.txt")
        shutil.copy(ROOT / "models" / "lock.vet", self.folder / "specs")
        self.do("cmake", "-G", "Ninja", "-S", "specs", "-B", "specs/build", f"-DCMAKE_PREFIX_PATH={prefix}")
        self.assertIn("0 tests failed out of 1", self.do("ctest", "--test-dir", "specs/build"))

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

    @needs_shared  # it compiles the engines again, so it is left to CI
    def test_fetch_content_needs_no_llvm(self):
        repository = self.folder / "repository"
        for name in ("checker", "cmake"):
            shutil.copytree(ROOT / name, repository / name)
        shutil.copy(ROOT / "CMakeLists.txt", repository)
        git = ("git", "-C", repository, "-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false")
        self.do(*git, "init", "--initial-branch=main")
        self.do(*git, "add", ".")
        self.do(*git, "commit", "--message=All of it")
        commands = self.build_and_run_example(f"-DVERVET_REPOSITORY={repository.as_uri()}")
        self.assertNotIn("/llvm-", commands)
        self.assertNotIn("vervet_native", commands)
