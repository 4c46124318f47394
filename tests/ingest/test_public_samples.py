import csv
import json

import pytest

from tfidf_store.readers.values import parse_value

WORDS = {
    "arb": "الكرامة",
    "cmn_hans": "尊严",
    "cmn_hant": "尊嚴",
    "deu_1996": "Brüderlichkeit",
    "ell_monotonic": "αξιοπρέπεια",
    "eng": "brotherhood",
    "fra": "fraternité",
    "heb": "אחוה",
    "hin": "गौरव",
    "jpn": "良心",
    "kor": "존엄",
    "rus": "братства",
    "spa": "fraternalmente",
    "tha": "มโนธรรม",
    "tur": "kardeşlik",
    "vie": "lương",
}


@pytest.mark.parametrize("kind", ["formats/pdf", "formats/docx", "formats/html", "formats/more", "misread"])
def test_every_expected_phrase_is_found(store, public_data, kind):
    folder = public_data / kind
    report = store.add_files(folder, exclude=["SOURCE.md", "expected.tsv"])
    bad = ["grayscale-image.pdf", "libreoffice-writer-password.pdf"] if kind == "formats/pdf" else []
    assert list(report.failed) == [store.file_id(folder / name) for name in bad]
    lines = (folder / "expected.tsv").read_text(encoding="utf-8").splitlines()
    for row in csv.DictReader(lines, delimiter="\t"):
        hits = store.search('"{}"'.format(row["phrase"].replace('"', " ")))
        assert store.file_id(folder / row["file"]) in [hit.id for hit in hits], row


def test_a_word_in_each_language_finds_its_file(store, public_data):
    folder = public_data / "formats/text"
    assert store.add_files(folder, include=["*.txt"]).added == len(WORDS)
    for language, word in WORDS.items():
        found = [hit.id for hit in store.search(f"+{word}")]
        assert store.file_id(folder / f"udhr-{language}.txt") in found, language
        assert len(found) <= 3


def test_the_csv_spectrum(store, public_data):
    paths = sorted((public_data / "formats/csv/csv-spectrum").glob("*.csv"))
    assert paths
    for path in paths:
        rows = json.loads(path.with_suffix(".json").read_bytes())
        for column in rows[0]:
            store.import_records(path, text=column)
            found = store.documents({"$source": store.file_id(path)})
            expected = [
                (row[column], {k: parse_value(v) for k, v in row.items() if k != column}) for row in rows
            ]
            assert [(document.text, document.metadata) for document in found] == expected
