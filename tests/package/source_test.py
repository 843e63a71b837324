"""What someone meets who starts from a clone."""

import os
import shutil
import unittest

from support import SOURCES, run, skip_unless, temporary_folder


class Clone(unittest.TestCase):
    def setUp(self):
        self.workspace = temporary_folder(self.addCleanup)

    def test_git_for_windows_leaves_line_ends_alone(self):
        files = ["scripts/run", "scripts/common.sh", ".ci/run", "labs/scan/problem.h"]
        files.append("labs/bisection/tests/fuzz/matrices/sheet.csv")
        for name in [".gitattributes", *files]:
            (self.workspace / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(SOURCES / name, self.workspace / name)
        for words in (["init"], ["add", "."], ["checkout-index", "--all", "--prefix=windows/"]):
            run("git", "-c", "core.autocrlf=true", *words, cwd=self.workspace)
        for name in files:
            written = (self.workspace / "windows" / name).read_bytes()
            self.assertEqual(written, (SOURCES / name).read_bytes(), name)

    def test_a_build_by_pip_names_every_missing_package(self):
        skip_unless(shutil.which("dpkg-query"), "needs Debian or Ubuntu")
        command = ["cmake", "-P", SOURCES / "cmake/PackageNeeds.cmake"]
        self.assertEqual(run(*command), "")
        (self.workspace / "status").write_text("")
        bare = run(*command, env=os.environ | {"DPKG_ADMINDIR": str(self.workspace)})
        self.assertRegex(bare, r"sudo apt-get install g\+\+ .*libdw-dev .*libfmt-dev")
        self.assertNotIn("doctest", bare)

    def test_scripts_package_explains_a_bad_command_line(self):
        package = SOURCES / "scripts/package"
        self.assertIn("lacks its value", run(package, "--out", exit_code=2))
        self.assertIn("holds no build", run(package, "--from", self.workspace, exit_code=3))
