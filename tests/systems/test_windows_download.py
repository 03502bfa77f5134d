"""The Windows archive, in a prefix that has nothing but Wine's own files. wine.py starts this."""

import os

from downloads import assert_reports_and_serves, unpack
from wine import ENVIRONMENT, LOADER


def test_the_windows_download_runs(tmp_path):
    folder = unpack("windows-x86_64.zip", tmp_path / "mes téléchargements")
    assert_reports_and_serves([*LOADER, "anemo.exe"], cwd=folder, env=os.environ | ENVIRONMENT)
