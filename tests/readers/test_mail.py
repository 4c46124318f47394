import base64
import mailbox
import quopri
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
    message.add_alternative("<pre>Привет\nмир</pre>", subtype="html", charset=charset, cte=transfer)
    message.add_attachment(PNG, "image", "png", filename="schéma.png")
    found = read("a.eml", message.as_bytes().replace(b"\n", b"\r\n"))
    assert found.title == " ".join(["Заказ"] * 20)
    assert found.text == "Café Globex <sales@example.org>\n\nПривет\nмир\n\nschéma.png"
    assert found.metadata == {
        "from": "Café Globex <sales@example.org>",
        "to": "a@example.org, b@example.org",
        "date": "2024-01-31T14:30:00+00:00",
    }


@pytest.mark.parametrize(
    ("html", "body"),
    [("<p>Your kettle shipped.", "Your kettle shipped."), ("<img src=a.png>", "View online.")],
)
def test_the_body_is_the_version_that_a_mail_program_shows(read, html, body):
    message = mail("Order", "View online.")
    message.add_alternative(html, subtype="html")
    message.add_alternative("BEGIN:VCALENDAR", subtype="calendar", filename="invite.ics")
    assert read("a.eml", message.as_bytes()).text.partition("\n\n")[2] == body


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


@pytest.mark.parametrize(
    ("headers", "encode"),
    [
        ("message/rfc822\nContent-Transfer-Encoding: base64", base64.encodebytes),
        ("message/global\nContent-Transfer-Encoding: Quoted-Printable", quopri.encodestring),
        ("application/octet-stream; name=order.eml\nContent-Transfer-Encoding: base64", base64.encodebytes),
    ],
)
def test_an_encoded_forwarded_mail(read, headers, encode):
    inner = encode(mail("Order", "Two válves", cte="base64").as_bytes()).decode()
    outer = f"Content-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: {headers}\n\n{inner}\n--b--\n"
    assert read("a.eml", outer).text == "Order\n\nCafé Globex <sales@example.org>\n\nTwo válves"


@pytest.mark.parametrize("name", ["all.mbox", "Inbox"])
def test_each_mail_of_a_mailbox_is_a_section(read, tmp_path, name):
    box = mailbox.mbox(tmp_path / "box")
    box.add(mail("Ferry", "Late.\nFrom noon on."))
    box.add("Subject: Keys\nContent-Type: multipart/encrypted; boundary=b\n\n--b--")
    box.add(mail("Bridge", "Öpen", cte="base64"))
    box.close()
    found = read(name, (tmp_path / "box").read_bytes())
    lines = found.text.split("\n")
    assert [lines[heading.line] for heading in found.headings] == ["Ferry", "Keys", "Bridge"]
    assert {"From noon on.", "Öpen"} <= set(lines)
    assert "encrypted mail" in found.text


@pytest.mark.parametrize("ending", ["\r", "\r\n", " \n"])
def test_a_mailbox_with_other_line_endings(read, ending):
    one = "From pat\nSubject: Hi\nContent-Transfer-Encoding: base64\n\nb3Blbg==\n\n"
    content = (one * 2).replace("\n", ending).replace("\n \n", "\n\n")
    assert read("a.mbox", content).text.split() == ["Hi", "open"] * 2


def test_a_file_of_a_maildir_is_a_mail(read):
    content = mail("Bridge", "Öpen", cte="base64").as_bytes()
    assert read("1700000000.M1P2.host:2,S", content) == read("a.eml", content)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("memo", "From: Pat\nDate: Monday\nRoom: 4\n\nwords"),
        ("fix", f"From {'a' * 40} Mon Sep 17 00:00:00 2001\nFrom: Pat\nMIME-Version: 1.0\n\nwords"),
    ],
)
def test_a_memo_or_a_patch_is_not_a_mail(read, name, content):
    assert read(name, content).text == content


@pytest.mark.parametrize("name", ["a.mhtml", "a.doc"])
def test_a_saved_web_page(read, name):
    page = mail("Mills", "<title>Mill</title><h2>Hours</h2>Fermé", subtype="html", cte="quoted-printable")
    page.add_related("p {color: red}", subtype="css")
    found = read(name, page.as_bytes())
    assert (found.title, found.text, found.headings) == ("Mill", "Hours\n\nFermé", ((0, 2, "Hours", 1),))
