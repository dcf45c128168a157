"""How the build finds a header library, tried on a small one served from local folders."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

CMAKE_FOLDER = Path(__file__).parents[2] / "cpp" / "cmake"

pytestmark = pytest.mark.skipif(
    not (shutil.which("cmake") and shutil.which("git")), reason="needs cmake and git"
)
needs_apt = pytest.mark.skipif(not shutil.which("apt-get"), reason="needs apt")


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def output_of(*command, cwd=None):
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=True).stdout


class Project:
    """Needs toy.h, which holds its own version, from 1.2 to 1.10."""

    def __init__(self, root):
        self.root, self.repository = root, root / "upstream"
        write(self.repository / "toy.h", "1.5")
        git = ["git", "-c", "user.name=toy", "-c", "user.email=toy@example.org"]
        for command in (["init"], ["add", "."], ["commit", "-m", "toy"], ["tag", "v1.5"]):
            output_of(*git, *command, cwd=self.repository)
        self.commit = output_of(*git, "rev-parse", "HEAD", cwd=self.repository).strip()
        self.sources = write(root / "sources.list", "")
        hook = f'{{ "touch {root}/hooked"; }};'
        self.apt_config = write(
            root / "apt.conf",
            f'Dir::Etc::SourceList "{self.sources}"; Dir::Etc::SourceParts "-";\n'
            f"APT::Update::Pre-Invoke {hook} APT::Update::Post-Invoke-Success {hook}\n",
        )

    def publish_package(self):
        package, archive = self.root / "package", self.root / "archive"
        write(package / "usr" / "include" / "toy.h", "1.2")
        control = "Package: toy-dev\nVersion: 1.2\nArchitecture: all\nDescription: toy\n"
        write(package / "DEBIAN" / "control", control)
        archive.mkdir()
        output_of("dpkg-deb", "--build", package, deb := archive / "toy.deb")
        digest = output_of("sha256sum", deb).split()[0]
        listing = f"Filename: ./toy.deb\nSize: {deb.stat().st_size}\nSHA256: {digest}\n"
        write(archive / "Packages", control + listing)
        self.sources.write_text(f"deb [trusted=yes] copy:{archive} ./\n")

    def lose_repository(self):
        self.repository.rename(self.root / "gone")

    def configure(self, *options):
        """Return whether it worked, and what it said."""
        write(
            self.root / "CMakeLists.txt",
            f"""cmake_minimum_required(VERSION 3.21)
            project(toy LANGUAGES NONE)
            include("{CMAKE_FOLDER.as_posix()}/find_headers.cmake")
            function(toy_version result folder)
              file(READ "${{folder}}/toy.h" version)
              set(${{result}} ${{version}} PARENT_SCOPE)
            endfunction()
            entrospan_find_headers(toy HEADER toy.h PACKAGE toy-dev
              REPOSITORY {self.repository.as_uri()} TAG v1.5 COMMIT {self.commit}
              READ_VERSION toy_version ACCEPTS 1.2...1.10)
            toy_version(version "${{ENTROSPAN_TOY_INCLUDE}}")
            message("using ${{version}}.")""",
        )
        done = subprocess.run(
            ["cmake", "-S", self.root, "-B", self.root / "build here", *options],
            env={**os.environ, "APT_CONFIG": str(self.apt_config), "LC_ALL": "C"},
            capture_output=True,
            text=True,
        )
        return done.returncode == 0, " ".join(done.stderr.split())


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def test_the_pinned_commit_is_cloned_once(project):
    assert project.configure() == (True, "using 1.5.")
    project.lose_repository()
    assert project.configure("-DFETCHCONTENT_FULLY_DISCONNECTED=ON") == (True, "using 1.5.")


@pytest.mark.parametrize(("version", "used"), [("1.10", "1.10"), ("1.1", "1.5"), ("1.11", "1.5")])
def test_an_installed_copy_comes_first_if_its_version_is_accepted(project, version, used):
    folder = write(project.root / "system" / "toy.h", version).parent
    assert project.configure(f"-DCMAKE_INCLUDE_PATH={folder}") == (True, f"using {used}.")


@pytest.mark.parametrize(
    ("version", "works", "words"),
    [
        ("1.3", True, "using 1.3."),
        ("2.0", False, "version '2.0', not 1.2 to 1.10"),
        (None, False, "there is no toy.h in"),
    ],
)
def test_a_given_folder_is_used_or_refused(project, version, works, words):
    if version:
        write(project.root / "own" / "toy.h", version)
    worked, said = project.configure(f"-DENTROSPAN_TOY_DIR={project.root / 'own'}")
    assert (worked, words in said) == (works, True)


def test_nothing_is_fetched_when_disconnected(project):
    worked, said = project.configure("-DFETCHCONTENT_FULLY_DISCONNECTED=ON")
    assert (worked, said.count("FETCHCONTENT_FULLY_DISCONNECTED is on")) == (False, 2)
    assert not (project.root / "build here" / "_deps").exists()


def test_a_moved_tag_is_refused(project):
    found, project.commit = project.commit, "0" * 40
    worked, said = project.configure()
    assert (worked, f"is commit {found}" in said) == (False, True)


@needs_apt
def test_apt_stands_in_for_git_and_runs_no_hook(project):
    project.publish_package()
    project.lose_repository()
    assert project.configure() == (True, "using 1.2.")
    assert not (project.root / "hooked").exists()


@needs_apt
def test_when_every_source_fails_each_tool_says_why(project):
    project.lose_repository()
    worked, said = project.configure()
    assert not worked
    assert "does not appear to be a git repository" in said
    assert "Unable to locate package toy-dev" in said


@pytest.mark.parametrize(
    ("nanoflann", "highway", "refused"),
    [
        (" 0x142", (1, 0, 3), None),
        (" 0x171", (1, 4, 0), None),
        ('_STRING "1.12.1"\n#define NANOFLANN_VERSION 0x010C01', (1, 4, 0), None),
        ('_STRING "2.0.0"\n#define NANOFLANN_VERSION 0x020000', (1, 4, 0), "2.0.0"),
        (" 0x161", (1, 4, 0), "1.6.1"),
        (" 0x171", (1, 0, 2), "1.0.2"),
    ],
)
def test_the_real_libraries_versions_are_read(tmp_path, nanoflann, highway, refused):
    write(tmp_path / "nanoflann.hpp", f"#define NANOFLANN_VERSION{nanoflann}\n")
    macros = "#define HWY_MAJOR {}\n#define HWY_MINOR {}\n#define HWY_PATCH {}\n"
    write(tmp_path / "hwy" / "highway.h", macros.format(*highway))
    json_macros = macros.replace("HWY", "NLOHMANN_JSON_VERSION").format(3, 11, 3)
    write(tmp_path / "nlohmann" / "json.hpp", json_macros)
    folders = [f"-DENTROSPAN_{name}_DIR={tmp_path}" for name in ("NANOFLANN", "HIGHWAY", "JSON")]
    command = ["cmake", *folders, "-P", CMAKE_FOLDER / "dependencies.cmake"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode == 0) == (refused is None)
    assert refused is None or f"version '{refused}'" in done.stderr
