"""A strict Bot API server. It refuses what Telegram refuses, and `violations` lists each time it did."""

import email
import io
import json
import threading
import time
from collections import defaultdict
from itertools import count
from urllib.parse import parse_qsl, unquote

from PIL import Image

from tests.doubles.http import Server

TOKEN = "424242:not-a-real-token_AbCdEf"
TAP_SECONDS = 150  # Telegram drops a tap that has waited so long for a poll.
ME = {"id": 424242, "is_bot": True, "first_name": "Tact", "username": "tact_test_bot"}


class RefusalError(Exception):
    pass


class BotApi(Server):
    def __init__(self):
        self.now = time.time
        self.updates = []  # Not yet confirmed.
        self.sent = defaultdict(list)  # By chat.
        self.drafts = defaultdict(list)  # By chat, each as its id and its text.
        self.answers = {}  # By callback query.
        self.menus = {}  # By language.
        self.language = None  # Of the users' apps.
        self.files = {}
        self.webhook = ""  # While one is set, no poll is answered.
        self.calls = []
        self.violations = []
        self.blocked = set()
        self.faults = defaultdict(list)  # By method: "lose", "hang", or an HTTP status.
        self.stall = lambda message: False  # Which messages arrive without the response following.
        self._ids = count(1)
        self._queries = {}  # When each tap was made.
        self._changed = threading.Condition()
        super().__init__()

    # What people do

    def say(self, user, text, chat=None, **fields):
        chat = {"id": chat, "type": "group"} if chat else {"id": user, "type": "private"}
        message = {
            "message_id": next(self._ids),
            "date": int(self.now()),
            "chat": chat,
            "from": self._person(user),
        }
        return self._push(message=message | ({"text": text} if text else {}) | fields)

    def edit(self, update, text):
        """Of the message that `say` returned."""
        return self._push(edited_message=update["message"] | {"text": text, "edit_date": int(self.now())})

    def upload(self, data, **fields):
        """The description of a file, for a message to carry."""
        self.files[name := str(next(self._ids))] = data
        return {"file_id": name, "file_unique_id": name, "file_size": len(data), **fields}

    def tap(self, user, message, label):
        """Returns the id of the callback query."""
        rows = message["reply_markup"]["inline_keyboard"]
        (data,) = [button["callback_data"] for row in rows for button in row if label in button["text"]]
        query = str(next(self._ids))
        self._queries[query] = time.monotonic()
        self._push(
            callback_query={"id": query, "from": self._person(user), "chat_instance": "1", "data": data}
            | {"message": message | {"chat": {"id": user, "type": "private"}}}
        )
        return query

    def redeliver(self, update):
        with self._changed:
            self.updates.append(update)
            self._changed.notify_all()

    def speak(self, user, audio):
        self.say(user, None, voice=self.upload(audio, duration=1))

    def _person(self, user):
        return {"id": user, "is_bot": False, "first_name": "Someone", "language_code": self.language}

    def _push(self, **content):
        update = {"update_id": next(self._ids), **content}
        self.redeliver(update)
        return update

    # What the bot does

    def respond(self, path, headers, body):
        if unquote(path).startswith(f"/file/bot{TOKEN}/voice/"):
            return 200, self.files[path.rpartition("/")[2]]
        token, _, method = path.removeprefix("/bot").partition("/")
        self.calls.append(method)
        fields = _fields(headers, body)
        fault = self.faults[method].pop(0) if self.faults[method] else None
        if token != TOKEN:
            return failure(401, "Unauthorized")
        if method == "getUpdates" and self.webhook:
            return failure(409, "Conflict: can't use getUpdates method while webhook is active")
        if fault == "hang":
            self.closing.wait(60)
            return None
        if isinstance(fault, int):
            return failure(fault, "Trouble", **({"parameters": {"retry_after": 1}} if fault == 429 else {}))
        if int(fields.get("chat_id", 0)) in self.blocked:
            return failure(403, "Forbidden: bot was blocked by the user")
        try:
            result = getattr(self, f"_{method.lower()}")(**fields)
        except (RefusalError, AttributeError, TypeError) as error:
            if "not modified" not in str(error):
                self.violations.append(f"{method}: {error}")
            return failure(400, f"Bad Request: {error}")
        return None if fault == "lose" else (200, {"ok": True, "result": result})

    def _getme(self):
        return ME

    def _getupdates(self, timeout, allowed_updates, offset=0):
        with self._changed:
            self.updates = [update for update in self.updates if update["update_id"] >= int(offset)]
            self.updates = [update for update in self.updates if not self._has_expired(update)]
            self._changed.wait_for(lambda: self.updates, float(timeout))
            return [update for update in self.updates if update.keys() & set(json.loads(allowed_updates))][
                :100
            ]

    def _has_expired(self, update):
        made = self._queries.get(update.get("callback_query", {}).get("id"), time.monotonic())
        return time.monotonic() - made > TAP_SECONDS

    def _getwebhookinfo(self):
        return {"url": self.webhook, "has_custom_certificate": False, "pending_update_count": 0}

    def _deletewebhook(self):
        self.webhook = ""
        return True

    def _setmycommands(self, commands, language_code=None):
        self.menus[language_code] = {one["command"]: one["description"] for one in json.loads(commands)}
        return True

    def _getfile(self, file_id):
        return {"file_id": file_id, "file_unique_id": file_id, "file_path": f"voice/{file_id}"}

    def _sendchataction(self, chat_id, action):
        return True

    def _sendmessage(
        self, chat_id, text, link_preview_options=None, reply_markup=None, disable_notification=None
    ):
        if not text.strip() or len(text.encode("utf-16-le")) > 2 * 4096:
            raise RefusalError("message text is empty or too long")
        return self._post(
            chat_id, text=text, disable_notification=bool(disable_notification), **_keyboard(reply_markup)
        )

    def _sendmessagedraft(self, chat_id, draft_id, text=""):
        if not 0 < int(draft_id) < 2**31 or len(text.encode("utf-16-le")) > 2 * 4096:
            raise RefusalError("RANDOM_ID_INVALID, or the text is too long")
        self.drafts[int(chat_id)].append((int(draft_id), text))
        return True

    def _sendphoto(self, chat_id, photo, caption="", reply_markup=None):
        width, height = Image.open(io.BytesIO(photo)).size
        if len(caption) > 1024 or width + height > 10_000:
            raise RefusalError("caption is too long, or PHOTO_INVALID_DIMENSIONS")
        size = {"file_id": "a", "file_unique_id": "b", "width": width, "height": height}
        return self._post(chat_id, photo=[size], caption=caption, **_keyboard(reply_markup))

    def _senddocument(self, chat_id, document, caption=""):
        self.files["tact-export.json"] = document
        return self._post(chat_id, document={"file_id": "a", "file_unique_id": "b"}, caption=caption)

    def _post(self, chat_id, **content):
        message = {"message_id": next(self._ids), "date": int(self.now()), "from": ME, **content}
        message["chat"] = {"id": int(chat_id), "type": "private"}
        self.sent[int(chat_id)].append(message)
        if self.stall(message):
            self.closing.wait(60)
        return message

    def _editmessagereplymarkup(self, chat_id, message_id, reply_markup=None):
        for message in self.sent[int(chat_id)]:
            if message["message_id"] == int(message_id):
                new = _keyboard(reply_markup)
                if new.get("reply_markup") == message.get("reply_markup"):
                    raise RefusalError("message is not modified")
                message.update(new) if new else message.pop("reply_markup")
                return message
        raise RefusalError("message to edit not found")

    def _answercallbackquery(self, callback_query_id, text=""):
        if callback_query_id not in self._queries or len(text) > 200:
            raise RefusalError("query ID is invalid, or the text too long")
        self.answers[callback_query_id] = text
        return True


def labels(message):
    rows = message.get("reply_markup", {}).get("inline_keyboard", [])
    return [button["text"] for row in rows for button in row]


def failure(code, description, **more):
    return code, {"ok": False, "error_code": code, "description": description, **more}


def _fields(headers, body):
    kind = headers.get("Content-Type", "")
    if not kind.startswith("multipart"):
        return dict(parse_qsl(body.decode(), keep_blank_values=True))
    fields = {}
    for part in email.message_from_bytes(f"Content-Type: {kind}\r\n\r\n".encode() + body).get_payload():
        name, data = part.get_param("name", header="content-disposition"), part.get_payload(decode=True)
        fields[name] = data if part.get_filename() else data.decode()
    return fields


def _keyboard(reply_markup):
    if reply_markup is None:
        return {}
    markup = json.loads(reply_markup)
    for row in markup["inline_keyboard"]:
        if len(row) > 8 or not all(1 <= len(button["callback_data"].encode()) <= 64 for button in row):
            raise RefusalError("BUTTON_DATA_INVALID")
    return {"reply_markup": markup}
