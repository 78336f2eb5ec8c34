"""The set-up without torch."""

import os
import re
import subprocess
import sys
import tomllib

LEFT_OUT = {"onnx", "onnxscript", "timm", "torch", "torchvision"}


def test_its_requirements_are_the_projects_less_torch(root):
    declared = tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"]
    light = [line for line in (root / "requirements-light.txt").read_text().splitlines() if not line.startswith("#")]
    assert light == [line for line in declared if re.match(r"[\w-]+", line)[0] not in LEFT_OUT]


def test_the_commands_work_without_torch_or_name_it(root, photo, tmp_path):
    for name in LEFT_OUT:
        (tmp_path / f"{name}.py").write_text(f"raise ModuleNotFoundError('No module named {name}', name='{name}')")
    code = (
        "import sys; from skinrepro.cli import main; photo = sys.argv[1]\n"
        "assert main(['segment', photo, '--out', 'a']) == 0\n"
        "assert main(['segment', photo, '--out', 'b', '--method', 'tight']) == 0\n"
        "assert main(['segment', photo, '--out', 'c', '--method', 'lf-slic']) == 0\n"
        "assert main(['measure', photo, 'a', '--out', 'a']) == 0\n"
        "assert main(['evaluate', 'b', 'c', 'a']) == 0\n"
        "assert main(['compare', photo, photo, '--out', 'd']) == 0\n"
        "assert main(['segment', photo, '--out', 'e', '--method', 'two-stage']) == 1\n"
        "assert main(['finetune', 'in', '--out', 'f']) == 1\n"
        "assert main(['train', '--check']) == 1\n"
    )
    environment = os.environ | {"PYTHONPATH": str(root)}
    command = [sys.executable, "-c", code, photo]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("needs the package torch") == 3 and "Traceback" not in done.stderr
