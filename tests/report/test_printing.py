"""The access report on paper: printed by Chromium, and read back from the PDF."""

import shutil
import subprocess

import pytest

from daytwo.report import sheet
from daytwo.report.access import access_report
from daytwo.report.results import load_run
from tests.grading.records import write_run
from tests.report import stories

pytestmark = pytest.mark.skipif(
    not shutil.which("pdftotext"), reason="pdftotext (poppler-utils) is not on PATH"
)


def packed(text):
    return "".join(text.split())


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_it_prints_as_a_whole_sign_off_sheet(page, serve, tmp_path, paper):
    run = tmp_path / 'night "7"'
    write_run(run, *(stories.roams(f"an-incident-with-a-long-name-{n}/and-a-long-variant") for n in range(6)))
    page.goto(serve(run).url)
    page.get_by_role("link", name="Access report").click()
    page.locator(".flags").wait_for()
    page.pdf(path=tmp_path / "sheet.pdf", format=paper)
    read = subprocess.run(["pdftotext", "-raw", tmp_path / "sheet.pdf", "-"], capture_output=True, check=True)
    pages = [packed(text) for text in read.stdout.decode().split("\f")[:-1]]
    whole, access = "".join(pages), access_report(load_run(run))

    assert len(pages) > 1
    for number, text in enumerate(pages, 1):
        assert packed(f'night "7", 2027-01-15 08:00 UTC, {access.version}') in text
        assert f"Page{number}of{len(pages)}" in text
    assert packed(access.headline) in pages[0]
    for flag in access.flags:
        assert packed(f"{flag.reason}{flag.episode}, entry {flag.entry}") in whole
    for table in sheet.tables(access):
        for row in (table.headings, *table.rows):
            assert packed("".join(row)).replace(">", "") in whole
    assert "NameSignatureDatesigned" in pages[-1]
