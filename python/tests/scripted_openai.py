"""OpenAI's Chat and Responses APIs on loopback, with a model that makes the same calls whatever it reads."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def results_in(request):
    if "messages" in request:
        return [message["content"] for message in request["messages"] if message["role"] == "tool"]
    return [item["output"] for item in request["input"] if "output" in item]


def reply(request, call, id):
    function = call and {"name": call[0], "arguments": json.dumps(call[1])}
    common = {"id": id, "model": request["model"], "created": 1, "created_at": 1}
    if "messages" in request:
        calls = [{"id": id, "type": "function", "function": function}] if call else None
        message = {"role": "assistant", "content": "Done", "tool_calls": calls}
        return {**common, "choices": [{"index": 0, "finish_reason": "stop", "message": message}]}
    text = {"type": "output_text", "text": "Done", "annotations": []}
    done = {"type": "message", "id": id, "role": "assistant", "status": "completed", "content": [text]}
    return {**common, "output": [{"type": "function_call", "call_id": id, **function} if call else done]}


@contextlib.contextmanager
def serve(calls):
    """Gives the base URL, and a list with the tool results of each finished conversation."""
    finished = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            results = results_in(request)
            call = calls[len(results)] if len(results) < len(calls) else finished.append(results)
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(reply(request, call, f"id_{len(results)}")).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1", finished
        finally:
            server.shutdown()
