"""A web site whose pages a test writes."""

from tests.doubles.http import Server


class Pages(Server):
    def __init__(self):
        self.pages, self.asked = {}, []
        super().__init__()

    def respond(self, path, headers, body):
        self.asked.append(path)
        return self.pages.get(path, (404, b""))

    def show(self, path, *lines):
        body = "".join(f"<p>{line}</p>" for line in lines)
        page = f"<html><title>Oakfield</title><body><nav>Log in by 5 March</nav>{body}</body></html>"
        self.pages[path] = 200, page.encode(), ("Content-Type", "text/html; charset=utf-8")
        return self.url + path
