"""Peak memory of an import as its file grows tenfold, and the time to refuse one past a limit.

The files are generated.
"""

import gzip
import io
import os
import shutil
import subprocess
import tarfile
import zipfile
from multiprocessing import get_context

import openpyxl

from benchmarks import harness
from tests.installation import Installation

SMALL, LARGE = 10_000, 100_000
BODY = "Gout followed heparin in a part of the patients, and eased within days. " * 14


def _written(opening, record, closing=""):
    def write(path, count):
        with (gzip.open if path.suffix == ".gz" else open)(path, "wt", encoding="utf-8") as file:
            file.write(opening)
            file.writelines(record.replace("@", f"{n + 1:07}") for n in range(count))
            file.write(closing)

    return write


def _workbook(path, count):
    sheet = (book := openpyxl.Workbook(write_only=True)).create_sheet()
    for row in [("id", "text"), *((n, f"{n} {BODY}") for n in range(count))]:
        sheet.append(row)
    book.save(path)


def _tar(path, count):
    with tarfile.open(path, "w:gz") as tar:
        for n in range(count):
            content = f"{n} {BODY}".encode()
            (entry := tarfile.TarInfo(f"{n}.txt")).size = len(content)
            tar.addfile(entry, io.BytesIO(content))


CORPORA = {
    "pubmed.xml.gz": _written(
        "<PubmedArticleSet>",
        "<PubmedArticle><MedlineCitation><PMID>@</PMID><Abstract>"
        f"<AbstractText>@ {BODY}</AbstractText></Abstract></MedlineCitation></PubmedArticle>\n",
        "</PubmedArticleSet>",
    ),
    "medline.txt": _written("", f"PMID- @\nAB  - @ {BODY}\n\n"),
    "jats.xml": _written(
        "<pmc-articleset>",
        f"<article><front><article-meta/></front><body><p>@ {BODY}</p></body></article>\n",
        "</pmc-articleset>",
    ),
    "bioc.xml": _written(
        "<collection>",
        f"<document><id>@</id><passage><offset>0</offset>"
        f"<text>@ {BODY}</text></passage></document>\n",
        "</collection>",
    ),
    "texts.pubtator": _written("", f"@|t|@\n@|a|{BODY}\n\n"),
    "texts.jsonl": _written("", f'{{"id": "@", "text": "@ {BODY}"}}\n'),
    "texts.csv": _written("id,text\n", f'@,"@ {BODY}"\n'),
    "texts.xlsx": _workbook,
    "texts.tgz": _tar,
}
VOCABULARIES = {
    "terms.tsv": _written("id\tterm\n", "D@\tgout @\nD@\tpodagra @\n"),
    "terms.obo": _written("format-version: 1.2\n\n", "[Term]\nid: A:@\nname: gout @\n\n"),
    "MRCONSO.RRF": _written("", "C@|ENG|P|L1|PF|S1|Y|A1||||MSH|MH|D1|gout @|0|N||\n"),
}


def attempt(home, *arguments):
    """The seconds, the peak megabytes and the message of a command."""
    command = home.command(*arguments, "--name=x")
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=home.environment, **quiet) as process:
        seconds, message = harness.timed(process.stderr.read)
        return round(seconds, 1), os.wait4(process.pid, 0)[2].ru_maxrss // 1024, message.strip()


def growth(command, name, write, folder, empty):
    peaks = []
    for count in (SMALL, LARGE):
        # A command's peak starts from this process's, so the writing happens in another.
        (writer := get_context("fork").Process(target=write, args=(folder / name, count))).start()
        writer.join()
        with Installation(folder / "home", copy_of=empty) as home:
            _, peak, message = attempt(home, command, folder / name)
        if message:
            raise SystemExit(message)
        shutil.rmtree(folder / "home")
        peaks.append(peak)
    return {"peak_mb": peaks, "ratio": round(peaks[1] / peaks[0], 2)}


def refusals(folder, home):
    flood = b"\n" * 2**30
    (folder / "flood.txt.gz").write_bytes(gzip.compress(flood))
    with zipfile.ZipFile(folder / "flood.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("flood.txt", flood)
    (folder / "long.txt").write_text(BODY * 100_000)
    names = "flood.txt.gz", "flood.zip", "long.txt"
    return {name: attempt(home, "import_corpus", folder / name)[::2] for name in names}


def main():
    options = harness.parser(__doc__).parse_args()
    with harness.workplace(options.keep) as folder, Installation(folder / "empty") as empty:
        empty.attempt("migrate")
        for command, files in (("import_corpus", CORPORA), ("import_vocabulary", VOCABULARIES)):
            harness.report(**{n: growth(command, n, w, folder, empty) for n, w in files.items()})
        harness.report(refused=refusals(folder, empty))


if __name__ == "__main__":
    main()
