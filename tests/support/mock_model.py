"""Runs an agent's real client against a scripted model, in a network namespace that has only loopback.

    unshare -rn python mock_model.py JOB.json

The job gives `command`, `environment` and `calls`; `{url}` in them is the mock's address. The model makes
each call in turn, and then says "Done." The requests that it got are written to JOB.requests.
With `start_only`, the client is ended as soon as it has sent the prompt.
"""

import fcntl
import json
import queue
import socket
import struct
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

_SET_FLAGS, _UP = 0x8914, 1


def anthropic(call, number):
    if call:
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": call["name"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call["input"])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {
        "id": f"msg_{number}",
        "type": "message",
        "role": "assistant",
        "model": "mock",
        "content": [],
        "usage": usage,
    }
    return [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {
            "type": "message_delta",
            "delta": {"stop_reason": "tool_use" if call else "end_turn"},
            "usage": usage,
        },
        {"type": "message_stop"},
    ]


def openai(call, number):
    if not call:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
    elif isinstance(call["input"], str):
        item = {"type": "custom_tool_call", "call_id": f"call_{number}", **call}
    else:
        item = {
            "type": "function_call",
            "call_id": f"call_{number}",
            **call,
            "arguments": json.dumps(call["input"]),
        }
    return [
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"resp_{number}"}},
    ]


def google(call, number):
    part = {"functionCall": {"name": call["name"], "args": call["input"]}} if call else {"text": "Done."}
    return [{"candidates": [{"finishReason": "STOP", "content": {"role": "model", "parts": [part]}}]}]


def chat(call, number):
    """OpenCode's route. It is only ever asked for text."""
    return [{"choices": [{"index": 0, "delta": {"content": "Done."}, "finish_reason": "stop"}]}]


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        routes = {
            "/v1/messages?": anthropic,
            "/v1/responses": openai,
            ":streamGenerateContent": google,
            "/v1/chat/completions": chat,
        }
        reply = next((reply for route, reply in routes.items() if route in self.path), None)
        if reply is None:
            return self.send_error(404)
        request, calls = json.loads(body), self.server.calls
        self.server.requests.append(request)
        if self.server.start_only and "memory_consolidation" not in str(request.get("client_metadata")):
            self.server.requests[:] = [request]
            return self.server.ended.put(0)
        is_side_call = reply is not openai and not request.get("tools")
        call = calls.pop(0) if calls and not is_side_call else None
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in reply(call, f"{self.server.server_port}{len(self.server.requests)}"):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
        return None

    def log_message(self, *arguments):
        pass


def main(path):
    assert [name for _, name in socket.if_nameindex() if name.startswith(("eth", "en", "wl"))] == []
    with socket.socket() as control:
        fcntl.ioctl(control, _SET_FLAGS, struct.pack("16sH22x", b"lo", _UP))
    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    job = json.loads(path.read_text().replace("{url}", f"http://127.0.0.1:{server.server_port}"))
    server.calls, server.requests = job["calls"], []
    server.start_only, server.ended = job["start_only"], queue.Queue()
    client = subprocess.Popen(job["command"], env=job["environment"])
    threading.Thread(target=server.serve_forever, daemon=True).start()
    threading.Thread(target=lambda: server.ended.put(client.wait()), daemon=True).start()
    try:
        return server.ended.get()  # This is the first process of its namespace, so the others end with it.
    finally:
        path.with_suffix(".requests").write_text(json.dumps(server.requests))


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
