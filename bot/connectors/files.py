"""The text of a PDF, a Word file, a page or a text file, and the pictures of a photo or a scan."""

import base64
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from io import BytesIO
from typing import TYPE_CHECKING, Any
from zipfile import ZipFile

import filetype
import webencodings

from bot.connectors.fetching import Budget, Fetcher
from core.errors import SourceError
from core.events import Upload
from core.features.sources.setups import address, with_scheme
from core.language.i18n import tr

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_BYTES = 20_000_000  # Telegram gives a bot no larger file.
MAX_PAGES = 500
MAX_TEXT = 2_000_000  # Characters
MAX_PICTURES = 20
MAX_PIXELS = 120_000_000
MAX_UNPACKED = 50_000_000  # Bytes of a Word file's XML.
LONGEST_SIDE = 1800  # Pixels. An A4 page then has 150 dpi.
SCANNED = 30  # Characters. A page with fewer is a picture.

_HEADERS = {"User-Agent": "Mozilla/5.0 (compatible; Tact)"}
_FURNITURE = (
    "nav, aside, dialog, noscript, template, [hidden], [aria-hidden=true], body > header, body > footer"
)

_pdfium = threading.Lock()  # The library is not safe for threads.


@dataclass(frozen=True)
class Pages:
    """Reads what is at an address that a user has given."""

    fetcher: Fetcher

    def read(self, link: str) -> Upload:
        try:
            answer = self.fetcher.follow(address(with_scheme(link)), _HEADERS, Budget(MAX_BYTES))
            name = "page.html" if "html" in answer.headers.get("Content-Type", "") else answer.url.path
            return read(name, answer.content(), answer.charset)
        except SourceError as error:
            raise SourceError(tr("I could not read that link. {cause}", cause=error)) from None


def read(name: str, data: bytes, charset: str | None = None, *, with_pictures: bool = True) -> Upload:
    """Read a file by its content. Each failure is a `SourceError` that names the remedy."""
    if not data:
        raise SourceError(tr("That file is empty, or I could not fetch it. Please send it again."))
    kind = filetype.guess(data)
    try:
        if kind and kind.extension == "pdf":
            upload = _pdf(data, with_pictures)
        elif kind and kind.extension in ("docx", "zip"):
            upload = _word(data)
        elif kind and kind.extension in ("jpg", "png", "webp", "tif", "bmp", "gif"):
            upload = _picture(data)
        elif kind is None or kind.extension == "xml":
            upload = _text(name, data, charset)
        else:
            raise unknown_kind()
    except SourceError:
        raise
    except Exception:  # Parsers raise errors of many types.
        raise SourceError(
            tr("That file is damaged or cut short. Save it again, or paste its text.")
        ) from None
    return joined([upload])


def joined(uploads: Sequence[Upload]) -> Upload:
    """Make one document of several files, such as the photos of a letter's pages."""
    text = "\n\n".join(upload.text for upload in uploads).strip()
    pictures = [picture for upload in uploads for picture in upload.pictures]
    if len(text) > MAX_TEXT:
        raise _too_long()
    if len(pictures) > MAX_PICTURES:
        raise _too_many_pictures()
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "").encode(errors="replace").decode()
    return Upload(title=uploads[0].title, text=text, pictures=pictures)


def from_html(html: str, without: str = "") -> Upload:
    """Read a page as a person sees it, without its menus and what the selector `without` picks."""
    import html_text
    from bs4 import BeautifulSoup

    soup = BeautifulSoup(html, "lxml")
    title = soup.title.get_text(" ", strip=True) if soup.title else ""
    for element in soup.select(", ".join(filter(None, [_FURNITURE, without]))):
        element.extract()
    return Upload(title=title, text=html_text.extract_text(str(soup.main or soup.body or soup)))


def unknown_kind() -> SourceError:
    return SourceError(
        tr("I can't read that kind of file. Send a PDF, a .docx, a JPEG or PNG, text, an .ics or a .vcf.")
    )


def too_large() -> SourceError:
    return SourceError(
        tr("That is over {n} MB. Send a smaller file, or the pages that matter.", n=MAX_BYTES // 10**6)
    )


def _pdf(data: bytes, with_pictures: bool) -> Upload:
    import pypdfium2

    with _pdfium:
        try:
            pdf = pypdfium2.PdfDocument(data)
        except pypdfium2.PdfiumError as error:
            if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
                raise SourceError(
                    tr("That PDF needs a password. Print it to a new PDF, and send that.")
                ) from None
            raise
        with pdf:
            if len(pdf) > MAX_PAGES:
                raise _too_long()
            texts = [page.get_textpage().get_text_bounded() for page in pdf]
            scans = [number for number, text in enumerate(texts) if len(text.strip()) < SCANNED]
            if (
                2 * len(scans) < len(texts) or not with_pictures
            ):  # A few are a cover, a blank page or a figure.
                scans = []
            if len(scans) > MAX_PICTURES:
                raise _too_many_pictures()
            pages = (pdf[number] for number in scans)
            images = (page.render(scale=LONGEST_SIDE / max(page.get_size())).to_pil() for page in pages)
            text = "\n\n".join(text for number, text in enumerate(texts) if number not in scans)
            return Upload(
                text=text.replace("\x02", ""), pictures=list(map(_jpeg, images))
            )  # Its mark for a hyphen.


def _word(data: bytes) -> Upload:
    import docx
    from docx.table import Table

    with ZipFile(BytesIO(data)) as archive:
        if not any(name.startswith("word/") for name in archive.namelist()):
            raise unknown_kind()
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED + MAX_BYTES:
            raise _too_long()
    document = docx.Document(BytesIO(data))
    parts: list[Any] = [*(section.header for section in document.sections[:1]), document]

    def lines() -> Iterator[str]:
        for part in parts:
            for block in part.iter_inner_content():
                if isinstance(block, Table):  # A cell that spans columns comes once for each.
                    yield from (
                        " | ".join(dict.fromkeys(cell.text for cell in row.cells)) for row in block.rows
                    )
                else:
                    yield f"{block.text}\n"

    return Upload(text="\n".join(lines()))


def _picture(data: bytes) -> Upload:
    from PIL import Image, ImageOps

    image = Image.open(BytesIO(data))
    if image.width * image.height > MAX_PIXELS:
        raise too_large()
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    return Upload(pictures=[_jpeg(ImageOps.exif_transpose(image))])


def _jpeg(image: "Image") -> str:
    """Write it anew, on white and without the camera's notes, which can hold the user's position."""
    from PIL import Image

    page, file = Image.new("RGBA", image.size, "white"), BytesIO()
    Image.alpha_composite(page, image.convert("RGBA")).convert("RGB").save(file, "JPEG", quality=85)
    return base64.b64encode(file.getvalue()).decode()


def _text(name: str, data: bytes, charset: str | None) -> Upload:
    if name.casefold().endswith((".html", ".htm")):
        from bs4 import UnicodeDammit

        return from_html(UnicodeDammit(data, [charset] if charset else [], is_html=True).unicode_markup or "")
    text: str = webencodings.decode(data, webencodings.lookup(charset or "") or webencodings.UTF8)[0]
    if "\0" in text or "\ufffd" in text:
        raise SourceError(tr("That file is not UTF-8 text. Save it as UTF-8 or as a PDF, or paste its text."))
    return Upload(text=text)


def _too_long() -> SourceError:
    text = tr("I read up to {pages} pages, or {n:,} characters. Send the part that matters.")
    return SourceError(text.format(pages=MAX_PAGES, n=MAX_TEXT))


def _too_many_pictures() -> SourceError:
    return SourceError(
        tr("I read up to {n} photos or scanned pages at once. Send those that matter.", n=MAX_PICTURES)
    )
