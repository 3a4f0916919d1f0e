"""Windows files in many languages are read rightly, or refused with the option named."""

import pytest

from workbench.core.errors import WorkbenchError


def table(words):
    first, second, *labels = words.split()
    return f"{first};{second}\n" + "".join(f"{n};{labels[n % len(labels)]}\n" for n in range(60))


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1250", "wiek płeć żeńska męska"),
        ("cp1250", "věk pohlaví muž žena"),
        ("cp1250", "életkor láz erős gyenge nő"),
        ("cp1251", "возраст пол женский мужской"),
        ("cp1251", "age cough да нет"),
        ("cp1251", "вік стать жіноча чоловіча"),
        ("gbk", "年龄 性别 男 女"),
        ("cp950", "年齡 診斷 陽性 陰性"),
        ("cp932", "年齢 性別 男性 女性 あり"),
        ("cp1253", "ηλικία φύλο άνδρας γυναίκα"),
        ("cp1254", "yaş ağrı kadın hayır"),
        ("cp1252", "âge fièvre élevée modérée"),
        ("cp1252", "Größe Geschlecht männlich weiblich"),
        ("cp1252", "años presión sí no"),
        ("cp1252", "°C µmol/L naïve don’t 10–20 ×10³"),
        ("utf-8", "°C 性别 płeć да"),
        ("utf-16", "°C 性别 płeć да"),
    ],
)
def test_the_encoding_is_found(opened, encoding, words):
    source = opened(table(words).encode(encoding))
    assert source.frame.equals(opened(table(words)).frame)
    assert [notice.kind for notice in source.notices] == ["encoding"] * (
        encoding[:3] != "utf" and encoding != "cp1252"
    )


def test_too_few_letters_are_refused_until_the_encoding_is_named(opened):
    content = table("age sex м ж").encode("cp1251")
    with pytest.raises(WorkbenchError, match=r"cannot be told.*encoding="):
        opened(content)
    assert set(opened(content, encoding="cp1251").frame["sex"]) == {"м", "ж"}
