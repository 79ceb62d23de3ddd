"""vLLM and Qdrant, as far as Tact uses them and as their documentation has them."""

import json
from pathlib import Path
from urllib.parse import urlsplit

from qdrant_client import QdrantClient, models

from tests.doubles.http import Server
from tests.doubles.models import ModelServer


def error(status, message):
    return status, {"error": {"message": message, "code": status}}


class Vllm(ModelServer):
    def __init__(self, base):
        self.base, self.adapters, self.asleep = base, {}, False
        self.updates_allowed = self.sleep_mode = True
        super().__init__()
        self.takes |= {"chat_template_kwargs", "logprobs", "top_logprobs"}

    def answer(self, method, path, headers, body):
        request = json.loads(body or "{}")
        name = request.get("lora_name")
        match method, path:
            case "GET", "/v1/models":
                cards = [
                    {"id": one, "object": "model", "owned_by": "vllm"} for one in (self.base, *self.adapters)
                ]
                return 200, {"object": "list", "data": cards}
            case "POST", "/v1/load_lora_adapter" if self.updates_allowed:
                if name in self.adapters:
                    return error(400, "That adapter is loaded already")
                if not Path(request["lora_path"], "adapter_config.json").exists():
                    return error(404, "No adapter there")
                self.adapters[name] = request["lora_path"]
                return 200, b"Success"
            case "POST", "/v1/unload_lora_adapter" if self.updates_allowed:
                return (200, b"Success") if self.adapters.pop(name, None) else error(404, "No such adapter")
            case "POST", "/sleep?level=1" | "/wake_up" if self.sleep_mode:
                self.asleep = path != "/wake_up"
                return 200, b""
            case "POST", "/v1/chat/completions":
                if request["model"] not in (self.base, *self.adapters):
                    return error(404, "No such model")
                return error(500, "Asleep") if self.asleep else self.respond(path, headers, body)
        return 404, {"detail": "Not Found"}


class Qdrant(Server):
    """Requests are parsed by Qdrant's own REST models, and run by its client's local engine."""

    def __init__(self):
        self.engine = QdrantClient(":memory:")
        self.limited = []  # For each of the next requests, the headers of its 429.
        super().__init__()

    def answer(self, method, path, headers, body):
        if headers.get("api-key") != "qdrant-key":
            return 401, b"Invalid API key"
        if self.limited:
            return 429, {"status": {"error": "Rate limiting exceeded"}}, *self.limited.pop()
        _, _, name, *rest = urlsplit(path).path.split("/")
        done, engine = {"operation_id": 0, "status": "completed"}, self.engine
        match method, "/".join(rest):
            case "GET", "exists":
                result = {"exists": engine.collection_exists(name)}
            case "DELETE", "":
                result = engine.delete_collection(name)
            case "PUT", "":
                result = engine.create_collection(
                    name, models.CreateCollection.model_validate_json(body).vectors
                )
            case _ if not engine.collection_exists(name):
                return 404, {"status": {"error": "No such collection"}}
            case "PUT", "index":
                result = models.CreateFieldIndex.model_validate_json(body) and done
            case "PUT", "points":
                result = engine.upsert(name, models.PointsList.model_validate_json(body).points) and done
            case "POST", "points/delete":
                selector = models.FilterSelector if b"filter" in body else models.PointIdsList
                result = engine.delete(name, selector.model_validate_json(body)) and done
            case "POST", "points/count":
                result = engine.count(name).model_dump()
            case "POST", "points/query":
                query = models.QueryRequest.model_validate_json(body)
                options = {
                    "query_filter": query.filter,
                    "limit": query.limit,
                }
                result = engine.query_points(name, query.query, **options).model_dump()
        return 200, {"result": result, "status": "ok", "time": 0}
