"""Installs the wheel in a new environment, and uses it with little but a C++ compiler beside it."""

import json
import platform
import re
import shutil
import sys
import unittest
import zipfile

from support import (
    BUILD,
    RACY_PROGRAM,
    RIGHT_PROGRAM,
    SOURCES,
    built_wheel,
    run,
    skip_unless,
    temporary_folder,
)

# What every Linux has, by the manylinux standard.
SYSTEM_LIBRARY = re.compile(r"lib(c|m|dl|rt|pthread|z|gcc_s|stdc\+\+)\.so")
NVIDIA_LIBRARY = re.compile(r"libcu(da|blas|fft|rand|solver|sparse)|libnv")


def glibc_minor(text):
    return int(re.search(r"2[._](\d+)", text)[1])


class Contents(unittest.TestCase):
    def setUp(self):
        with zipfile.ZipFile(built_wheel()) as wheel:
            self.names = [name for name in wheel.namelist() if not name.endswith("/")]
            metadata = next(name for name in self.names if name.endswith("/METADATA"))
            self.metadata = wheel.read(metadata).decode()

    def test_auditwheel_has_tagged_it_for_ubuntu_22_04(self):
        tag = re.fullmatch(r"gpulab-[\d.]+-py3-none-manylinux_(2_\d+).*\.whl", built_wheel().name)
        self.assertIsNotNone(tag, built_wheel().name)
        skip_unless(glibc_minor(platform.libc_ver()[1]) <= 36, "needs Debian 12 or Ubuntu 22.04")
        self.assertLessEqual(glibc_minor(tag[1]), 35)

    def test_it_needs_no_other_python_package(self):
        self.assertIn("Name: gpulab", self.metadata)
        self.assertNotIn("Requires-Dist", self.metadata)

    def test_it_holds_every_plugin_that_was_built(self):
        built = [file.relative_to(BUILD) for file in (BUILD / "lib/gpulab").rglob("*.so")]
        self.assertGreater(len(built), 10)
        self.assertEqual({f"gpulab/tree/{file}" for file in built} - set(self.names), set())

    def test_it_holds_no_answers_and_none_of_nvidias_libraries(self):
        names = [name for name in self.names if "/share/gpulab/template/" not in name]
        unwanted = re.compile(
            rf"ANSWERS|/variants/|\.sources$|/solutions/|/({NVIDIA_LIBRARY.pattern})\w*-"
        )
        self.assertEqual([name for name in names if unwanted.search(name)], [])


class Installed(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        home = temporary_folder(cls.addClassCleanup)
        cls.venv = home / "venv"
        run(sys.executable, "-m", "venv", cls.venv)
        run(cls.venv / "bin/python", "-m", "pip", "install", "--no-index", built_wheel())
        (cls.tree,) = cls.venv.glob("lib/*/site-packages/gpulab/tree")

        tools = home / "tools"
        tools.mkdir()
        (tools / "c++").symlink_to(shutil.which("g++-11") or shutil.which("c++"))
        for name in ("as", "ld", "ar", "ranlib", "cmake", "ninja"):
            (tools / name).symlink_to(shutil.which(name))
        cls.environment = {
            "PATH": f"{cls.venv}/bin:{tools}",
            "HOME": str(home),
            "CUDA_VISIBLE_DEVICES": "",
        }

    def setUp(self):
        self.workspace = temporary_folder(self.addCleanup)

    def type(self, *command, exit_code=0):
        return run(*command, exit_code=exit_code, cwd=self.workspace, env=self.environment)

    def test_the_compiler_is_gcc_11(self):
        skip_unless(shutil.which("g++-11"), "g++-11 is not installed")
        self.assertEqual(self.type("c++", "-dumpversion").split(".")[0].strip(), "11")

    def test_it_loads_only_its_own_libraries_and_those_of_every_linux(self):
        files = [*self.tree.glob("bin/*"), *self.tree.glob("lib/gpulab/gpulab-*")]
        files += [file for file in self.tree.rglob("*.so") if "toolkit" not in file.parts]
        loaded = set()
        for file in files:
            libraries = re.findall(r"(\S+) => (.*)", self.type(shutil.which("ldd"), file))
            loaded |= {
                (name, place)
                for name, place in libraries
                if not SYSTEM_LIBRARY.match(name) and not NVIDIA_LIBRARY.match(name)
            }
        self.assertTrue(any(name.startswith("libdw") for name, _ in loaded))
        self.assertEqual([each for each in loaded if not each[1].startswith(str(self.tree))], [])

    def test_the_quickstart_passes(self):
        output = self.type("gpulab", "run", self.tree / "share/gpulab/configs/quickstart.yaml")
        self.assertIn("Using the emulator", output)

    def test_peers_find_their_libraries(self):
        for lab, peer in (("bisection", "lapack"), ("sieve", "primesieve")):
            peers = self.tree / f"lib/gpulab/plugins/{lab}.peers"
            skip_unless((peers / f"{peer}.so").exists(), f"{lab} was built without {peer}")
            self.assertIn("1 passed", self.type("gpulab", "run", "--lab", lab, "--variant", peer))

    def test_a_starter_fails_and_a_solution_passes(self):
        check = ["gpulab", "check", "reduction/sequential", "reduction/sequential.cu"]
        self.assertIn("  " + " ".join(check), self.type("gpulab", "starter", "reduction"))
        self.assertIn("never written", self.type(*check, exit_code=1))
        solution = SOURCES / "labs/reduction/tests/solutions/sequential.cu"
        shutil.copy(solution, self.workspace / "reduction")
        self.assertRegex(self.type(*check), r"passed: (\d+) of \1 cases")

    def test_emulate_finds_a_race(self):
        (self.workspace / "race.cu").write_text(RACY_PROGRAM)
        self.type("gpulab", "emulate", "race.cu", "--json", "race.json", exit_code=1)
        finding = json.loads((self.workspace / "race.json").read_text())["findings"][0]
        self.assertEqual(finding["kind"], "race")
        self.assertEqual({place["line"] for place in finding["places"]}, {5, 6})

    def test_profile_counts_a_program_and_names_a_variants_line(self):
        (self.workspace / "right.cu").write_text(RIGHT_PROGRAM)
        self.assertIn("first: 63", self.type("gpulab", "profile", "right.cu", "--json", "p.json"))
        (launch,) = json.loads((self.workspace / "p.json").read_text())["launches"]
        self.assertEqual(launch["counts"]["global_store_sectors"], 64 * 4 // 32)
        naive = self.type("gpulab", "run", "--lab", "transpose", "--variant", "naive", "--profile")
        self.assertRegex(naive, r"naive\.cu:\d+")

    def test_the_compiler_driver_links_the_emulators_cublas(self):
        skip_unless((BUILD / "lib/gpulab/libgpulab_cublas.so").exists(), "no CBLAS was found")
        (self.workspace / "dot.cu").write_text("""
            #include <cublas_v2.h>
            #include <cstdio>
            int main() {
                float *x, dot = 0;
                cudaMallocManaged(&x, 2 * sizeof(float));
                x[0] = 3, x[1] = 4;
                cublasHandle_t handle;
                cublasCreate(&handle);
                cublasSdot(handle, 2, x, 1, x, 1, &dot);
                printf("dot: %g\\n", dot);
            }""")
        self.type("gpulab-emulator-cc", "dot.cu", "-lcublas", "-o", "dot")
        self.assertIn("dot: 25", self.type("./dot"))

    def test_a_cmake_project_builds_with_its_compiler(self):
        compiler = "-DCMAKE_CUDA_COMPILER=gpulab-emulator-cc"
        self.type("cmake", "-GNinja", "-S", SOURCES / "tests/projects/sample", "-B.", compiler)
        self.type("cmake", "--build", ".")
        self.type("./scale_test")

    def test_a_new_lab_builds_and_runs(self):
        self.type("gpulab", "new", "saxpy")
        self.assertIn("1 passed", self.type("gpulab", "run", "saxpy"))
        plugins = ["--plugin-path", "saxpy/build/plugins"]
        self.type("gpulab", "starter", "saxpy", "--notebook", *plugins)
        self.assertIn(
            "%%check saxpy/basic --plugin-path saxpy/build/plugins\\n",
            (self.workspace / "saxpy.ipynb").read_text(),
        )

    def test_python_m_keeps_the_exit_code(self):
        self.assertIn("no command", self.type("python", "-m", "gpulab", "dance", exit_code=2))
