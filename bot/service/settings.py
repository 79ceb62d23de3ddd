"""Settings, from the environment or from `.env` in the current folder."""

import io
import os
import re
from contextlib import suppress
from functools import cached_property
from ipaddress import ip_address
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal
from urllib.parse import unquote, urlsplit
from zoneinfo import ZoneInfo, available_timezones

import platformdirs
import tzlocal
import webencodings
from dotenv import set_key
from dotenv.parser import parse_stream
from pydantic import Field, HttpUrl, SecretStr, ValidationError, ValidationInfo, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from core.config import Config
from core.errors import TactError

if TYPE_CHECKING:
    from bot.connectors.mcp_config import Server
    from core.store.tables import User

ENV_FILE = Path(".env")

# The settings that set up a source for the owner, and the kind of each.
_SOURCES = {
    name: name
    for name in ("calendar", "caldav", "carddav", "mail", "weather", "activitywatch", "homeassistant")
}
_SOURCES |= {"feeds": "feed"}

_OWN_NETWORK = (".localhost", ".local", ".lan", ".internal", ".home.arpa", ".ts.net")

Ids = Annotated[tuple[int, ...], NoDecode]


def machine_zone() -> str:
    try:
        return ZoneInfo(tzlocal.get_localzone_name()).key
    except (LookupError, OSError, TypeError, ValueError):
        return "UTC"


class Settings(BaseSettings, Config):
    model_config = SettingsConfigDict(env_prefix="TACT_", env_ignore_empty=True, str_strip_whitespace=True)

    home: Path = Field(default_factory=lambda: platformdirs.user_data_path("tact", appauthor=False))
    timezone: str = Field(default_factory=machine_zone)
    tick_seconds: float = Field(default=150, ge=0.1, le=86400)
    model: str | None = None
    quantize: Literal["auto", "int8", "nf4", "none"] = "auto"
    model_calls: int = Field(default=4, ge=1, le=64)
    unload_minutes: float | None = Field(default=None, ge=0)
    context_tokens: int | None = Field(default=None, ge=1024)
    daily_tokens: int = Field(default=2_000_000, ge=0)
    train_model: str | None = None
    vllm: bool = False
    vllm_adapters: str | None = None
    database_url: SecretStr | None = Field(default=None, validation_alias="DATABASE_URL")
    qdrant_url: HttpUrl | None = Field(default=None, validation_alias="QDRANT_URL")
    qdrant_api_key: SecretStr | None = Field(default=None, validation_alias="QDRANT_API_KEY")
    qdrant_collection: str = Field(default="tact", pattern=r"^[\w-]+$")
    openai_base_url: HttpUrl | None = Field(default=None, validation_alias="OPENAI_BASE_URL")
    openai_api_key: SecretStr | None = Field(default=None, validation_alias="OPENAI_API_KEY")
    judge_url: HttpUrl | None = None
    judge_api_key: SecretStr | None = None
    telegram_bot_token: SecretStr | None = Field(default=None, validation_alias="TELEGRAM_BOT_TOKEN")
    telegram_allowed_users: Ids = Field(default=(), validation_alias="TELEGRAM_ALLOWED_USERS")
    telegram_api_url: HttpUrl = Field(
        default=HttpUrl("https://api.telegram.org"), validation_alias="TELEGRAM_API_URL"
    )
    discord_bot_token: SecretStr | None = Field(default=None, validation_alias="DISCORD_BOT_TOKEN")
    discord_allowed_users: Ids = Field(default=(), validation_alias="DISCORD_ALLOWED_USERS")
    discord_presence: bool = Field(default=False, validation_alias="DISCORD_PRESENCE")
    speech_model: str = "openai/whisper-small"
    calendar: SecretStr | None = None
    caldav: SecretStr | None = None
    carddav: SecretStr | None = None
    mail: SecretStr | None = None
    feeds: SecretStr | None = None
    weather: SecretStr | None = None
    weather_url: HttpUrl | None = None
    mcp: Path | None = None
    activitywatch: SecretStr | None = None
    homeassistant: SecretStr | None = None
    private_hosts: Annotated[tuple[str, ...], NoDecode] = ()
    webhook_host: str = "127.0.0.1"
    webhook_port: int = Field(default=8737, ge=0, le=65535)
    push_token: SecretStr | None = None

    @field_validator("home")
    @classmethod
    def _absolute(cls, home: Path) -> Path:
        return home.expanduser().absolute()

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        for zone in available_timezones():
            if zone.casefold() == name.casefold():
                return zone
        raise ValueError(f"{name!r} is no IANA time zone; use a name such as Europe/Berlin")

    @field_validator("telegram_bot_token")
    @classmethod
    def _token_shape(cls, token: SecretStr | None) -> SecretStr | None:
        if token and not re.fullmatch(r"\d+:[\w-]+", token.get_secret_value(), re.ASCII):
            raise ValueError("a token looks like 123456:ABC-def; copy all of it from @BotFather")
        return token

    @field_validator("database_url")
    @classmethod
    def _database(cls, url: SecretStr | None) -> SecretStr | None:
        shape = r"postgres(ql)?(\+\w+)?://([^/@]*@)?(\[[\w:]+\]|[^/:@?]*)(:\d+)?(/[^?]*)?(\?.*)?|sqlite:///.+"
        if url and not re.fullmatch(shape, url.get_secret_value().strip()):
            raise ValueError(
                "give one such as postgresql://tact:PASSWORD@localhost/tact, with @ and / in a password as "
                "%40 and %2F"
            )
        return url

    @field_validator("qdrant_api_key", "openai_api_key", "judge_api_key", "discord_bot_token", "push_token")
    @classmethod
    def _key_shape(cls, key: SecretStr | None) -> SecretStr | None:
        if key and not re.fullmatch(r"[ -~]*", key.get_secret_value()):
            raise ValueError("a key holds only plain ASCII characters; copy it again")
        return key

    @field_validator(*_SOURCES)
    @classmethod
    def _source_setup(cls, setup: SecretStr | None, info: ValidationInfo) -> SecretStr | None:
        if setup:
            from core.features.sources import setups

            try:
                kind = _SOURCES[str(info.field_name)]
                for one in setups.split(kind, setup.get_secret_value(), files_allowed=True):
                    setups.check(kind, one, files_allowed=True)
            except TactError as error:
                raise ValueError(str(error).rstrip(".")) from None
        return setup

    @field_validator("private_hosts", mode="before")
    @classmethod
    def _hosts(cls, hosts: Any) -> Any:
        if isinstance(hosts, str) and "/" in hosts:
            raise ValueError("give hosts with commas between them, such as nas.local,192.168.1.5:8123")
        return hosts.casefold().replace(",", " ").split() if isinstance(hosts, str) else hosts

    @field_validator("telegram_allowed_users", "discord_allowed_users", mode="before")
    @classmethod
    def _numeric_ids(cls, ids: Any) -> Any:
        if not isinstance(ids, str):
            return ids
        if not re.fullmatch(r"[\d,;\s]*", ids, re.ASCII):
            raise ValueError("give numeric ids with commas between them, such as 1234,5678, and no @names")
        return re.findall(r"\d+", ids)

    @cached_property
    def sources(self) -> dict[str, list[str]]:
        """The operator's set-ups of each kind, which are for the owner."""
        given = {kind: setup for name, kind in _SOURCES.items() if (setup := getattr(self, name))}
        if not given:
            return {}

        from core.features.sources import setups

        return {
            kind: setups.split(kind, one.get_secret_value().strip(), files_allowed=True)
            for kind, one in given.items()
        }

    @cached_property
    def tool_servers(self) -> dict[str, "Server"]:
        if self.mcp is None:
            return {}

        from bot.connectors.mcp_config import read_servers

        return read_servers(self.mcp.expanduser())

    def apart(self, home: Path, **changes: Any) -> "Settings":
        """For a scratch home, which touches neither the real user's data nor their sources and tools."""
        theirs = dict.fromkeys([*_SOURCES, "mcp", "database_url", "qdrant_url"])
        fields = {name: getattr(self, name) for name in Settings.model_fields}
        fields |= theirs | {"home": home, "daily_tokens": 0} | changes
        return Settings.model_construct(self.model_fields_set | changes.keys(), **fields)

    @property
    def trainable(self) -> bool:
        """Whether there is a model here to train an adapter on."""
        return self.vllm or not self.openai_base_url or self.train_model is not None

    @cached_property
    def model_host(self) -> str:
        """The host of the model's server if it is someone else's, going by its address. Or else nothing."""
        host = (self.openai_base_url.host or "").strip("[]") if self.openai_base_url else ""
        if host and re.search(r"[:-]cloud$", self.model or ""):  # Ollama passes these on.
            return "ollama.com"
        with suppress(ValueError):
            return host if ip_address(host).is_global else ""
        return host if "." in host and not host.endswith(_OWN_NETWORK) else ""

    def is_owner(self, account: "User") -> bool:
        """The first on the allow-list, or whoever paired. Telegram's list goes before Discord's."""
        if account.channel != ("telegram" if self.telegram_bot_token else "discord"):
            return account.channel in ("pipe", "terminal", "simulation")
        listed = self.telegram_allowed_users if self.telegram_bot_token else self.discord_allowed_users
        return account.address == str(listed[0]) if listed else account.paired

    @property
    def secrets(self) -> list[str]:
        tokens = self.openai_api_key, self.telegram_bot_token, self.discord_bot_token, self.push_token
        values = [
            token.get_secret_value() for token in (*tokens, self.qdrant_api_key, self.judge_api_key) if token
        ]
        values += re.findall(
            r":([^:/@]+)@", self.database_url.get_secret_value() if self.database_url else ""
        )
        setups = [setup for its in self.sources.values() for setup in its]
        values += [word for setup in setups for word in setup.split() if len(word) > 40]
        accounts = [*self.sources.get("caldav", ()), *self.sources.get("carddav", ())]
        values += [setup.split(maxsplit=2)[2] for setup in accounts]
        passwords = [urlsplit(setup).password or "" for setup in self.sources.get("mail", ())]
        values += [*passwords, *map(unquote, passwords)]
        # A short value, such as a zone or a flag, would be blanked out wherever it stands.
        values += [one for server in self.tool_servers.values() for one in server.secrets() if len(one) >= 12]
        values += [
            url.password or ""
            for url in (self.openai_base_url, self.telegram_api_url, self.qdrant_url, self.judge_url)
            if url
        ]
        return list(filter(None, [*values, os.environ.get("HF_TOKEN")]))


def variable(field: str) -> str:
    known = Settings.model_fields.get(field)
    return str(known.validation_alias or f"TACT_{field.upper()}") if known else field


def add_env_file_to_environment() -> None:
    """Under what is there, and so that libraries find HF_TOKEN in it too."""
    for name, value in read_env_file().items():
        if value and not os.environ.get(name):
            os.environ[name] = value


def load() -> Settings:
    add_env_file_to_environment()
    try:
        settings = Settings()
    except ValidationError as error:
        raise TactError(f"{_explain(error)}. Correct it in the environment or in .env.") from None
    if settings.openai_base_url and not settings.model:
        raise TactError("OPENAI_BASE_URL is set without TACT_MODEL. Set that to one of the server's models.")
    if settings.vllm and not settings.openai_base_url:
        raise TactError("TACT_VLLM is set without OPENAI_BASE_URL. Set that to the server's, ending in /v1.")
    if settings.train_model and (settings.vllm or not settings.openai_base_url):
        raise TactError(
            "TACT_TRAIN_MODEL is for a server other than vLLM. Unset it, and TACT_MODEL is trained."
        )
    return settings


def check(name: str, value: str) -> None:
    """Refuse a bad value for one variable."""
    field = next(field for field in Settings.model_fields if variable(field) == name)
    try:
        Settings.__pydantic_validator__.validate_assignment(Settings.model_construct(), field, value)
    except ValidationError as error:
        raise TactError(f"{_explain(error)}.") from None


def add_to_env_file(values: dict[str, str]) -> None:
    """What the file holds stays, and only its owner can read it."""
    draft = ENV_FILE.with_name(".env.new")
    draft.touch(mode=0o600)
    draft.write_text(_env_file_text(), encoding="utf-8")
    for name, value in values.items():
        set_key(draft, name, value, quote_mode="never" if re.fullmatch(r"[\w:/.,+-]+", value) else "always")
    draft.chmod(0o600)
    draft.replace(ENV_FILE)


def read_env_file() -> dict[str, str]:
    values = {}
    for binding in parse_stream(io.StringIO(_env_file_text())):
        if binding.error or (binding.key and binding.value is None):
            text = binding.original.string  # It starts with the blank lines before it.
            line = binding.original.line + text[: -len(text.lstrip())].count("\n")
            raise TactError(f"Line {line} of .env is not of the form NAME=value. Correct or remove it.")
        if binding.key and binding.value is not None:
            if "\ufffd" in binding.value:  # A guessed code page could change a password or a path unseen.
                raise TactError(f".env is not UTF-8 text, at {binding.key}. Save it again as UTF-8.")
            values[binding.key] = binding.value
    return values


def _env_file_text() -> str:
    """Windows editors add a byte-order mark, and PowerShell writes UTF-16."""
    if not ENV_FILE.is_file() or not ENV_FILE.stat().st_size:
        return ""

    text: str = webencodings.decode(ENV_FILE.read_bytes(), webencodings.UTF8)[0]
    if "\0" in text:
        raise TactError(".env is not UTF-8 text. Save it again as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _explain(error: ValidationError) -> str:
    """Without the value, which may be a secret."""
    problem = error.errors()[0]
    return f"{variable(str(problem['loc'][0]))}: {problem['msg'].removeprefix('Value error, ')}"
