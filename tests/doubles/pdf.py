"""Letters as PDFs and as photos."""

from io import BytesIO

import matplotlib
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure


def page(text):
    figure = Figure((8.27, 11.69))
    figure.text(0.08, 0.92, text, va="top", fontsize=13, linespacing=1.8)
    return figure


def of(*pages):
    with matplotlib.rc_context({"pdf.fonttype": 42}), PdfPages(file := BytesIO()) as document:
        for text in pages:
            document.savefig(page(text))
    return file.getvalue()


def photo(text):
    page(text).savefig(file := BytesIO(), format="jpeg", dpi=120)
    return file.getvalue()
