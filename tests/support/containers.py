"""Mails, portfolios and photos."""

from email.message import EmailMessage
from io import BytesIO

import pikepdf
from PIL import ExifTags, Image, ImageDraw

from tests.support.printed_pages import printed


def saying(*pages):
    return printed(*(lambda canvas, words=words: canvas.drawString(70, 700, words) for words in pages))


def mail_message(files):
    message = EmailMessage()
    message["From"], message["Subject"] = "office@example.com", "Today's post"
    message.set_content("Please find the files attached.")
    message.add_alternative("<html><body>Please find the files attached.</body></html>", subtype="html")
    for name, data in files.items():
        message.add_attachment(data, "application", "octet-stream", filename=name)
    return message


def mail(files):
    return mail_message(files).as_bytes()


def with_attached(pdf, files, collection=False, **saving):
    with pikepdf.open(BytesIO(pdf)) as document:
        for name, data in files.items():
            document.attachments[name] = data
        if collection:
            document.Root.Collection = pikepdf.Dictionary(Type=pikepdf.Name.Collection)
        document.save(result := BytesIO(), **saving)
    return result.getvalue()


def portfolio(files, cover="For the best experience, open this PDF portfolio in Adobe Reader.", **saving):
    return with_attached(saying(cover), files, collection=True, **saving)


def photo(kind="JPEG", mode="RGB", orientation=1, size=(120, 80), **saving):
    """White, with a dark block in the corner that is stored first."""
    image = Image.new("RGB", size, "white")
    ImageDraw.Draw(image).rectangle((0, 0, size[0] // 3, size[1] // 4), fill="navy")
    (exif := Image.Exif())[ExifTags.Base.Orientation] = orientation
    image.convert(mode).save(file := BytesIO(), kind, exif=exif, **saving)
    return file.getvalue()
