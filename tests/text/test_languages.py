import json

import numpy as np
import pytest

import knownet as kn
from knownet.text.languages import (
    LANGUAGES,
    UNKNOWN_LANGUAGE,
    detect_other_language,
    load_stop_words,
)

GERMAN = "Die Hunde liefen z. B. durch den Wald. Der große Hund fand am 3. Mai einen Knochen."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (GERMAN, "de"),
        ("Le chien a traversé la forêt et il a trouvé un os.", "fr"),
        ("El perro corrió por el bosque y encontró un hueso.", "es"),
        ("De hond was in het bos en had een bot.", "nl"),
        ("Hund Katze Baum Wald Knochen", "de"),
        ("狗跑过森林，找到了一根骨头。", UNKNOWN_LANGUAGE),
        (
            "Mbwa alikimbia msituni na akapata mfupa mkubwa. Kisha alirudi nyumbani. " * 2,
            UNKNOWN_LANGUAGE,
        ),
        ("O gato dorme na cama.", "pt"),
        ("Katten sover i sängen och hunden skäller.", "sv"),
        ("Kedi yatakta uyuyor ve köpek havlıyor.", "tr"),
        ("Das Kind spielt.", "de"),
        ("Il pleut.", "fr"),
        ("Hola mundo.", "es"),
        ("Kinases phosphorylate tau.", None),
        ("Del Toro met De Niro.", None),
        ("Van der Berg met van den Broek.", None),
        ("Leonardo da Vinci met Lorenzo de Medici.", None),
        ("Rio de Janeiro, La Paz, Santiago de Chile", None),
        ("Schrödinger, Gödel, Erdős and Poincaré argued.", None),
        ("Nguyễn Văn An met Trần Thị Bình.", None),
        ("NU-MED INC 3RD QTR JAN 31 NET", None),
        ("Xylo met Brank at Quorvath.", None),
        ("Twas brillig, and the slithy toves did gyre and gimble in the wabe.", None),
        ('She said "je ne sais pas" and left.', None),
        ("mRNA tRNA ATPase NADPH CoA", None),
    ],
)
def test_only_clearly_foreign_text_is_detected(text, expected):
    assert detect_other_language([text], "en") == expected


def test_no_real_english_text_is_refused(data):
    lines = (data / "corpora/reuters100.jsonl").read_text().splitlines()
    assert not any(detect_other_language(json.loads(line)["paragraphs"], "en") for line in lines)


def test_every_language_has_stop_words():
    assert all(len(load_stop_words(code)) > 50 for code in LANGUAGES)


def test_splitting_lemmas_and_stop_words_follow_the_language(file):
    text = kn.Text.from_prose(GERMAN, language="German")
    assert text.units == ("Hund", "laufen", "Wald", "groß", "finden", "Mai", "Knochen")
    assert len(text.cycles) == 2
    text = kn.Text.from_prose("L'homme qu'elle aimait salua M. Dupont et Anna.", language="fr")
    assert text.units[:3] == ("homme", "aimer", "saluer") and len(text.cycles) == 1
    path = file("ru.txt", "Собаки бежали по лесу.", "cp1251")
    assert kn.read_text(path, language="ru").units == ("собака", "бежать", "лес")


def test_german_is_never_scored_as_english(cli, file):
    prose = file("de.txt", GERMAN)
    table = file("de.csv", "cycle,text\n1,Der Hund lief in den Wald\n2,und er fand einen Knochen\n")
    for arguments in (["read", prose], ["read", table], ["space", "train", prose]):
        status, _, error = cli(*arguments)
        assert status == 2 and "--language de" in error
    status, _, error = cli("read", prose, "--language", "de")
    assert status == 2 and "the space is English" in error and "space train" in error
    with pytest.raises(kn.InputError, match="German"):
        kn.predict_recall(table)
    result = kn.Landscape(table, similarity=np.eye(2)).run()
    assert result.tables["recall"].equals(kn.predict_recall(kn.read_text(table, language="de")))
    assert "Outside English" in result.notes[0]


def test_space_language_is_the_default_language(cli, file):
    corpus = "Der Hund lief.\n\nDie Hunde fanden Knochen.\n\nEr fand den Wald.\n\nSie lief im Wald."
    assert cli("space", "train", file("c.txt", corpus), "--language", "de", "--out", "de")[0] == 0
    status, out, _ = cli("read", file("de.txt", GERMAN), "--space", "de")
    assert status == 0 and "7 units" in out
    status, _, error = cli("read", kn.sample("lighthouse.txt"), "--space", "de")
    assert status == 2 and "looks like English, not German" in error


def test_text_vector_language_is_inferred_from_first_entries(file):
    words = [*sorted(load_stop_words("en"))[:80], "hund", "wald"]
    space = file("v.txt", "".join(f"{word} 1 {i}\n" for i, word in enumerate(words)))
    with pytest.raises(kn.InputError, match="the space is English"):
        kn.Landscape(kn.Text.from_prose(GERMAN, language="de"), space=space)


@pytest.mark.parametrize("model", ["ci", "ceci"])
def test_propositions_are_made_in_the_language_of_the_text(cli, file, tmp_path, model):
    table = file("de.csv", "cycle,text\n1,Die Hunde liefen in den Wald\n2,und er fand ein Haus\n")
    for path in (file("de.txt", GERMAN), table):
        status, _, error = cli("read", path, "--model", model)
        assert status == 2 and "--language de" in error
    assert cli("read", table, "--model", model, "--language", "de", "--out", "o")[0] == 0
    assert "CLAUSE(Hund, laufen, Wald)" in (tmp_path / "o/propositions.csv").read_text("utf-8")
