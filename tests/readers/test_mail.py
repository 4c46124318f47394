from email.message import EmailMessage

import pytest

from tests.readers.test_files import PNG, failure


def mail(subject, body, **options):
    message = EmailMessage()
    message["Subject"], message["From"] = subject, "Café Globex <sales@example.org>"
    message.set_content(body, **options)
    return message


@pytest.mark.parametrize("transfer", ["base64", "quoted-printable", "8bit"])
@pytest.mark.parametrize("charset", ["utf-8", "koi8-r"])
def test_text_subject_sender_and_date(read, charset, transfer):
    message = mail("Заказ " * 20, "Привет\nмир", charset=charset, cte=transfer)
    message["To"], message["Date"] = "a@example.org, b@example.org", "Wed, 31 Jan 2024 09:30:00 -0500"
    message.add_alternative("<p>the same again</p>", subtype="html")
    message.add_attachment(PNG, "image", "png", filename="schéma.png")
    found = read("a.eml", message.as_bytes().replace(b"\n", b"\r\n"))
    assert found.title == " ".join(["Заказ"] * 20)
    assert found.text == "Café Globex <sales@example.org>\n\nПривет\nмир\n\nschéma.png"
    assert found.metadata == {
        "from": "Café Globex <sales@example.org>",
        "to": "a@example.org, b@example.org",
        "date": "2024-01-31T14:30:00+00:00",
    }


def test_html_and_a_forwarded_mail(read):
    message = mail("Fwd", "<style>x</style><p>See <b>below</b>", subtype="html")
    message.add_attachment(mail("Order", "Two valves"))
    sender = str(message["From"])
    assert read("a.eml", message.as_bytes()).text.split("\n\n") == [
        *(sender, "See below"),
        *("Order", sender, "Two valves"),
    ]


@pytest.mark.parametrize("charset", ["us-ascii", "unknown-8bit", "hex"])
def test_raw_utf8_under_a_wrong_label(read, charset):
    found = read(
        "a.eml", f"Subject: Café\nDate: soon\nContent-Type: text/plain; charset={charset}\n\ndéjà vu"
    )
    assert (found.title, found.text, found.metadata) == ("Café", "déjà vu", {})


@pytest.mark.parametrize("header", [b"", b"Content-Type: text/plain; charset=unknown\n"])
def test_a_stray_zero_does_not_lose_the_body(read, header):
    assert read("a.eml", b"Subject: Hi\n" + header + b"\nThe body here.\0\n").text == "The body here."


def test_bad_mail(read):
    nested = "".join(f"Content-Type: multipart/mixed; boundary={n}\n\n--{n}\n" for n in range(2000))
    assert "encrypted" in failure(read, "a.eml", "Content-Type: multipart/encrypted; boundary=b\n\n--b--")
    for content in (PNG, nested, "Content-Type: multipart/mixed; boundary=b\n\ncut"):
        assert "damaged mail" in failure(read, "a.eml", content)
